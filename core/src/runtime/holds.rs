//! What a session keeps while a button or a key is down, from the call that presses it to the one that lets go.

use parking_lot::Mutex;

use super::approval_gate::RiskyAction;
use super::context::Context;
use super::engine::Engine;
use crate::browser::{Gesture, Owner, Tab};
use crate::error::{Error, Result};
use crate::model::Risk;
use crate::operation::Effect;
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
    approved: Vec<RiskyAction>,
}

impl Hold {
    /// Of the call that has pressed.
    pub fn begun_by(context: &Context<'_>, pressed: Option<Element>) -> Self {
        Self { pressed, approved: context.record.policy().approved.clone(), ..Self::default() }
    }

    pub fn note(&mut self, seen: &Observation) {
        self.has_result |= seen.has_result();
        self.has_sent |= seen.sent();
    }

    /// Gives the approvals of the press to the call that lets go.
    pub fn pass_approvals_to(&mut self, context: &Context<'_>) {
        context.record.policy().approved.append(&mut self.approved);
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

/// Lets go of all that a caller holds down, if its call is dropped before it has ended.
pub(super) struct ReleaseOnCancel<'a>(Option<(&'a Engine, Owner)>);

impl<'a> ReleaseOnCancel<'a> {
    pub fn new(engine: &'a Engine, owner: Owner) -> Self {
        Self(Some((engine, owner)))
    }

    pub fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for ReleaseOnCancel<'_> {
    fn drop(&mut self) {
        let Some((engine, owner)) = self.0 else { return };
        let tabs = engine.running_browser().map(|browser| browser.all_tabs()).unwrap_or_default();
        tabs.iter().filter(|tab| tab.owner() == Some(owner)).for_each(|tab| drop(tab.let_go()));
    }
}

/// Any other use of the pointer would drag or drop what the button holds, unseen by the policy.
pub(crate) fn check_button_is_up(tab: &Tab) -> Result<()> {
    match tab.held_button()? {
        Some(button) => Err(Error::invalid(format!("{button} is down")).with_hint("use mouse_move, and mouse_up")),
        None => Ok(()),
    }
}

pub(super) fn check_nothing_held_hinders(gesture: &Gesture, tab: &Tab, effect: Effect) -> Result<()> {
    match gesture {
        Gesture::Move(_) | Gesture::Click(_) => check_button_is_up(tab),
        Gesture::Keys(_) | Gesture::Insert(_) if effect == Effect::Edit && tab.held_modifiers()?.make_shortcuts() => {
            let message = format!("{} is down, so the keys would be shortcuts", tab.held_keys()?.join("+"));
            Err(Error::invalid(message).with_hint("let go with key_up, or use press"))
        }
        _ => Ok(()),
    }
}
