//! Real, trusted input.
//!
//! A gesture is queued whole before anything is awaited, so a call that is dropped never leaves a key or button down.

mod drag;
mod keys;
mod pointer;

use chromiumoxide_cdp::cdp::browser_protocol::input::InsertTextParams;
pub(crate) use drag::Drag;
pub(crate) use keys::{Chord, Trigger};
pub(crate) use pointer::Clicks;
pub use pointer::{Modifier, MouseButton};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tab::Tab;
use crate::driver::cdp::Reply;
use crate::error::Result;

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

pub(crate) enum Gesture {
    Move(Point),
    Click(Clicks),
    Wheel {
        at: Point,
        right: f64,
        down: f64,
    },
    Keys(Vec<Chord>),
    /// Text as an input method gives it, with no key events.
    Insert(String),
}

impl Gesture {
    /// Keys as `press` takes them.
    pub fn keys(names: &str) -> Result<Self> {
        Chord::parse_all(names).map(Self::Keys)
    }

    /// Sends the gesture, and waits until the page has handled it.
    pub async fn perform(self, tab: &Tab) -> Result<()> {
        let replies = self.queue(tab)?;
        tab.unless_blocked(async {
            for reply in replies {
                reply.done().await?;
            }
            Ok(())
        })
        .await
    }

    fn queue(self, tab: &Tab) -> Result<Vec<Reply>> {
        match self {
            Self::Move(to) => Ok(vec![tab.send(pointer::move_to(to))?]),
            Self::Click(clicks) => clicks.queue(tab),
            Self::Wheel { at, right, down } => Ok(vec![tab.send(pointer::wheel(at, right, down))?]),
            Self::Keys(chords) => chords.iter().flat_map(Chord::events).map(|event| tab.send(event)).collect(),
            Self::Insert(text) => Ok(vec![tab.send(InsertTextParams::new(text))?]),
        }
    }
}
