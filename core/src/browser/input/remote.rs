//! The mouse of a person who is elsewhere, passed on event by event.

use serde::Deserialize;

use super::drag::held_move;
use super::keys::Modifiers;
use super::pointer::{Modifier, button, move_to, wheel};
use crate::browser::state::{Grip, MouseButton, Point};
use crate::browser::tab::Tab;
use crate::driver::cdp::domains::input;
use crate::error::Result;

#[derive(Deserialize)]
pub(crate) struct MouseEvent {
    at: Point,
    modifiers: Vec<Modifier>,
    #[serde(flatten)]
    pub action: MouseAction,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub(crate) enum MouseAction {
    Move,
    Down { button: MouseButton, count: u8 },
    Up { count: u8 },
    Wheel { right: f64, down: f64 },
}

impl Tab {
    /// Waits until the page has handled a press or a release. A button that is down is in the tab's state.
    pub async fn pass_on(&self, MouseEvent { at, modifiers, action }: MouseEvent) -> Result<()> {
        let event = self.with(|tab| {
            let input = &mut tab.input;
            input.pointer = Some(at);
            match action {
                MouseAction::Move => Some(input.grip.as_ref().map_or(move_to(at), |grip| held_move(at, grip.button))),
                MouseAction::Down { button: which, count } => {
                    input.grip = Some(Grip { button: which, from: at, data: None });
                    Some(button(at, which, true, count))
                }
                MouseAction::Up { count } => input.grip.take().map(|grip| button(at, grip.button, false, count)),
                MouseAction::Wheel { right, down } => Some(wheel(at, right, down)),
            }
        })?;
        let Some(event) = event else { return Ok(()) };
        let modifiers = Modifiers::named(modifiers.iter().map(|modifier| format!("{modifier:?}"))).bits();
        let reply = self.send(input::DispatchMouseEvent { modifiers, ..event })?;
        match action {
            MouseAction::Move | MouseAction::Wheel { .. } => Ok(()),
            _ => self.until_handled(vec![reply]).await,
        }
    }
}
