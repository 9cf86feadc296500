//! What follows for other calls from a button or a key that is down.

use super::context::Context;
use super::engine::Engine;
use super::holds::Hold;
use crate::browser::{Gesture, Owner, Tab};
use crate::error::{Error, Result};
use crate::operation::Effect;
use crate::page::locate::Element;

impl Hold {
    /// Of the call that has pressed.
    pub fn begun_by(context: &Context<'_>, pressed: Option<Element>) -> Self {
        Self { pressed, approved: context.record.policy().approved.clone(), ..Self::default() }
    }

    /// Gives the approvals of the press to the call that lets go.
    pub fn pass_approvals_to(&mut self, context: &Context<'_>) {
        context.record.policy().approved.append(&mut self.approved);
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
