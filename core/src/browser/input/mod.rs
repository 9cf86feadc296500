//! Real, trusted input.
//!
//! A gesture is queued whole before anything is awaited, so a call that is dropped never leaves a key or button down.
//! What is meant to stay down is noted in the tab's state, and `Tab::let_go` releases it.

mod drag;
mod held;
mod keys;
mod pointer;
#[cfg(feature = "view")]
mod remote;

pub(crate) use drag::Drag;
pub(crate) use keys::{Chord, Trigger};
pub(crate) use pointer::Clicks;
pub use pointer::Modifier;
#[cfg(feature = "view")]
pub(crate) use remote::{MouseAction, MouseEvent};

use super::state::Point;
use super::tab::Tab;
use crate::driver::cdp::Reply;
use crate::driver::cdp::domains::input;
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

    /// The same gesture with the keys that are held in the tab.
    pub fn with_held_keys(self, tab: &Tab) -> Result<Self> {
        let held = tab.held_modifiers()?;
        Ok(match self {
            Self::Keys(chords) => Self::Keys(chords.into_iter().map(|chord| chord.under(held)).collect()),
            other => other,
        })
    }

    /// Where it leaves the pointer, if it moves that.
    pub fn point(&self) -> Option<Point> {
        match self {
            Self::Move(at) | Self::Click(Clicks { at, .. }) | Self::Wheel { at, .. } => Some(*at),
            Self::Keys(_) | Self::Insert(_) => None,
        }
    }

    /// Sends the gesture, and waits until the page has handled it.
    pub async fn perform(self, tab: &Tab) -> Result<()> {
        tab.until_handled(self.queue(tab)?).await
    }

    fn queue(self, tab: &Tab) -> Result<Vec<Reply>> {
        let held = tab.held_modifiers()?;
        let send = |event| Ok(vec![tab.send(input::DispatchMouseEvent { modifiers: held.bits(), ..event })?]);
        match self {
            Self::Move(to) => send(pointer::move_to(to)),
            Self::Click(clicks) => clicks.queue(tab, held),
            Self::Wheel { at, right, down } => send(pointer::wheel(at, right, down)),
            Self::Keys(chords) => chords.iter().flat_map(Chord::events).map(|event| tab.send(event)).collect(),
            Self::Insert(text) => Ok(vec![tab.send(input::InsertText::new(text))?]),
        }
    }
}
