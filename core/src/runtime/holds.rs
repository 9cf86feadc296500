//! What a session keeps while a button or a key is down, from the call that presses it to the one that lets go.

use parking_lot::Mutex;

use super::approval_gate::RiskyAction;
use crate::browser::Tab;
use crate::model::Risk;
use crate::page::locate::Element;
use crate::verdict::Observation;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Held {
    Button,
    /// One that sets a control off, such as Enter.
    Key,
}

#[derive(Clone, Default)]
pub(crate) struct Hold {
    /// What the button went down on.
    pub pressed: Option<Element>,
    pub has_moved: bool,
    /// Whether the press or a move has changed the page.
    pub has_result: bool,
    /// Whether they have sent something to the app.
    pub has_sent: bool,
    /// The risk of a drop on the target of the latest move.
    pub drop_risk: Option<Risk>,
    /// What a person approved for the press. The release does not ask about it again.
    pub(super) approved: Vec<RiskyAction>,
}

impl Hold {
    pub fn note(&mut self, seen: &Observation) {
        self.has_result |= seen.has_result();
        self.has_sent |= seen.sent();
    }
}

#[derive(Default)]
pub(crate) struct Holds(Mutex<Vec<(Tab, Held, Hold)>>);

impl Holds {
    pub fn put(&self, tab: &Tab, held: Held, hold: Hold) {
        let mut holds = self.0.lock();
        holds.retain(|(other, what, _)| (other.id, *what) != (tab.id, held) && other.owner().is_some());
        holds.push((tab.clone(), held, hold));
    }

    pub fn take(&self, tab: &Tab, held: Held) -> Hold {
        let mut holds = self.0.lock();
        let own = holds.iter().position(|(other, what, _)| (other.id, *what) == (tab.id, held));
        own.map(|index| holds.swap_remove(index).2).unwrap_or_default()
    }
}
