//! The events of a mouse, or of a finger.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keys::{Chord, Modifiers};
use crate::browser::state::{MouseButton, Point};
use crate::browser::tab::Tab;
use crate::driver::cdp::Reply;
use crate::driver::cdp::domains::input;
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
            .chain(mouse.map(|event| tab.send(input::DispatchMouseEvent { modifiers, ..event })))
            .chain(ups.into_iter().map(|key| tab.send(key)))
            .collect()
    }
}

fn tap(Point { x, y }: Point) -> [input::DispatchTouchEvent; 2] {
    [
        input::DispatchTouchEvent::new(input::TouchEventType::TouchStart, [input::TouchPoint { x, y }]),
        input::DispatchTouchEvent::new(input::TouchEventType::TouchEnd, []),
    ]
}

pub(super) fn move_to(Point { x, y }: Point) -> input::DispatchMouseEvent {
    input::DispatchMouseEvent::new(input::MouseEventType::MouseMoved, x, y)
}

pub(super) fn wheel(Point { x, y }: Point, right: f64, down: f64) -> input::DispatchMouseEvent {
    let turn = input::DispatchMouseEvent::new(input::MouseEventType::MouseWheel, x, y);
    input::DispatchMouseEvent { delta_x: Some(right), delta_y: Some(down), ..turn }
}

pub(super) fn button(at: Point, which: MouseButton, is_down: bool, nth: u8) -> input::DispatchMouseEvent {
    let (button, bit) = match which {
        MouseButton::Left => (input::MouseButton::Left, 1),
        MouseButton::Right => (input::MouseButton::Right, 2),
        MouseButton::Middle => (input::MouseButton::Middle, 4),
    };
    input::DispatchMouseEvent {
        r#type: if is_down { input::MouseEventType::MousePressed } else { input::MouseEventType::MouseReleased },
        button: Some(button),
        buttons: Some(if is_down { bit } else { 0 }),
        click_count: Some(nth.into()),
        ..move_to(at)
    }
}
