//! Real, trusted input.
//!
//! A gesture is queued whole before anything is awaited, so a call that is dropped never leaves a key or button down.

mod keys;

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchMouseEventParams, DispatchMouseEventType, InsertTextParams, MouseButton,
};
pub(crate) use keys::Chord;
use serde::{Deserialize, Serialize};

use crate::browser::Tab;
use crate::cdp::Reply;
use crate::error::Result;

/// A place in a viewport, in CSS pixels.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
}

pub(crate) enum Gesture {
    Move(Point),
    Click(Point),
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
        use DispatchMouseEventType::{MouseMoved, MousePressed, MouseReleased, MouseWheel};
        let mouse = |kind, Point { x, y }| DispatchMouseEventParams::new(kind, x, y);
        let button = |kind, at, buttons| DispatchMouseEventParams {
            button: Some(MouseButton::Left),
            buttons: Some(buttons),
            click_count: Some(1),
            ..mouse(kind, at)
        };
        let events = match self {
            Self::Move(to) => vec![mouse(MouseMoved, to)],
            // A move by itself waits for the next frame. With a press behind it, it goes at once.
            Self::Click(at) => vec![mouse(MouseMoved, at), button(MousePressed, at, 1), button(MouseReleased, at, 0)],
            Self::Wheel { at, right, down } => {
                vec![DispatchMouseEventParams { delta_x: Some(right), delta_y: Some(down), ..mouse(MouseWheel, at) }]
            }
            Self::Keys(chords) => return chords.iter().flat_map(Chord::events).map(|event| tab.send(event)).collect(),
            Self::Insert(text) => return Ok(vec![tab.send(InsertTextParams::new(text))?]),
        };
        events.into_iter().map(|event| tab.send(event)).collect()
    }
}
