//! Where a tab's pointer is, and which of its buttons and keys are down.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::driver::cdp::domains::input;

/// A place in a viewport, in CSS pixels.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    /// The point that is this part of the way to another.
    pub fn towards(self, other: Self, part: f64) -> Self {
        Self { x: self.x + (other.x - self.x) * part, y: self.y + (other.y - self.y) * part }
    }

    pub fn distance_to(self, other: Self) -> f64 {
        (other.x - self.x).hypot(other.y - self.y)
    }
}

/// A button of the mouse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MouseButton {
    /// The primary button.
    #[default]
    Left,
    /// The button that opens a context menu.
    Right,
    /// The wheel button.
    Middle,
}

impl fmt::Display for MouseButton {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Left => "the left button",
            Self::Right => "the right button",
            Self::Middle => "the middle button",
        })
    }
}

/// A button that is down, or files that are being brought in from the desktop.
#[derive(Clone)]
pub(crate) struct Grip {
    pub button: MouseButton,
    pub from: Point,
    /// The data of an HTML5 drag. The browser then sends the page drag events, and no longer the mouse's.
    pub data: Option<Value>,
}

#[derive(Default)]
pub(crate) struct InputState {
    /// `None` until it has first moved.
    pub pointer: Option<Point>,
    pub(in crate::browser) grip: Option<Grip>,
    /// The events with which the held keys went down, in order.
    pub(in crate::browser) keys: Vec<input::DispatchKeyEvent>,
}

impl InputState {
    /// A new page has seen nothing go down.
    pub(in crate::browser) fn forget_held(&mut self) {
        (self.grip, self.keys) = (None, Vec::new());
    }
}
