//! The events of a mouse, or of a finger.

use chromiumoxide_cdp::cdp::browser_protocol::input::{self, DispatchMouseEventParams, DispatchMouseEventType};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::keys::{Chord, Modifiers};
use crate::browser::state::{MouseButton, Point};
use crate::browser::tab::Tab;
use crate::driver::cdp::{Reply, Untyped};
use crate::error::Result;

/// A key to hold down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum Modifier {
    /// Alt, or Option.
    Alt,
    /// Control.
    Control,
    /// Meta on macOS, and Control elsewhere.
    ControlOrMeta,
    /// Command, or the Windows key.
    Meta,
    /// Shift.
    Shift,
}

/// One click, or several in quick succession.
#[derive(Clone)]
pub(crate) struct Clicks {
    pub at: Point,
    pub button: MouseButton,
    pub count: u8,
    pub modifiers: Vec<Modifier>,
}

impl From<Point> for Clicks {
    fn from(at: Point) -> Self {
        Self { at, button: MouseButton::Left, count: 1, modifiers: Vec::new() }
    }
}

impl Clicks {
    pub(super) fn queue(self, tab: &Tab, held: Modifiers) -> Result<Vec<Reply>> {
        let is_plain = self.button == MouseButton::Left && self.modifiers.is_empty() && held.is_empty();
        if is_plain && tab.with(|state| state.has_touch)? {
            return (0..self.count).flat_map(|_| tap(self.at)).map(|event| tab.send(event)).collect();
        }
        let names: Vec<_> = self.modifiers.iter().map(|modifier| format!("{modifier:?}")).collect();
        let mut downs =
            if names.is_empty() { Vec::new() } else { Chord::parse(&names.join("+"))?.under(held).events() };
        let ups = downs.split_off(downs.len() / 2);
        let modifiers = downs.last().map_or(held.bits(), |down| down.modifiers);
        let presses =
            (1..=self.count).flat_map(|nth| [true, false].map(|down| button(self.at, self.button, down, nth)));
        // A move by itself waits for the next animation frame. With a press queued behind it, it goes at once.
        let mouse = [move_to(self.at)].into_iter().chain(presses);
        (downs.into_iter().map(|key| tab.send(key)))
            .chain(mouse.map(|event| tab.send(DispatchMouseEventParams { modifiers, ..event })))
            .chain(ups.into_iter().map(|key| tab.send(key)))
            .collect()
    }
}

/// The generated command leaves out an empty list of points, which the browser requires.
fn tap(at: Point) -> [Untyped; 2] {
    [json!({ "type": "touchStart", "touchPoints": [at] }), json!({ "type": "touchEnd", "touchPoints": [] })]
        .map(|touch| Untyped::new("Input.dispatchTouchEvent", touch))
}

pub(super) fn move_to(Point { x, y }: Point) -> DispatchMouseEventParams {
    DispatchMouseEventParams::new(DispatchMouseEventType::MouseMoved, x, y)
}

pub(super) fn wheel(Point { x, y }: Point, right: f64, down: f64) -> DispatchMouseEventParams {
    let turn = DispatchMouseEventParams::new(DispatchMouseEventType::MouseWheel, x, y);
    DispatchMouseEventParams { delta_x: Some(right), delta_y: Some(down), ..turn }
}

pub(super) fn button(at: Point, which: MouseButton, is_down: bool, nth: u8) -> DispatchMouseEventParams {
    let (button, bit) = match which {
        MouseButton::Left => (input::MouseButton::Left, 1),
        MouseButton::Right => (input::MouseButton::Right, 2),
        MouseButton::Middle => (input::MouseButton::Middle, 4),
    };
    DispatchMouseEventParams {
        r#type: if is_down { DispatchMouseEventType::MousePressed } else { DispatchMouseEventType::MouseReleased },
        button: Some(button),
        buttons: Some(if is_down { bit } else { 0 }),
        click_count: Some(nth.into()),
        ..move_to(at)
    }
}
