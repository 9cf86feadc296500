//! Real, trusted input.
//!
//! A gesture is queued whole before anything is awaited, so a call that is dropped never leaves a key or button down.

mod drag;
mod keys;
mod pointer;

use chromiumoxide_cdp::cdp::browser_protocol::input::InsertTextParams;
pub(crate) use drag::Drag;
pub(crate) use keys::{Chord, Trigger};
pub(crate) use pointer::{Clicks, Point};
pub use pointer::{Modifier, MouseButton};

use super::tab::Tab;
use crate::driver::cdp::Reply;
use crate::error::Result;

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
