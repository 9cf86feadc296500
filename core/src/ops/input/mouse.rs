//! The mouse, step by step: for gestures that `click` and `drag` do not cover.

use schemars::JsonSchema;
use serde::Deserialize;

use super::click::Position;
use crate::browser::{Document, Drag, Gesture, MouseButton, Point, page_calls};
use crate::call::options;
use crate::error::{Error, Result};
use crate::model::{Selector, Target, Verdict};
use crate::observe::Input;
use crate::operation::operation;
use crate::page::locate::{Aim, Aimed, Element, Purpose, Use, through_frames};
use crate::runtime::{Act, Action, Held, Hold, InputClass, check_button_is_up};
use crate::verdict::{Intent, Postcondition};
use crate::widgets::dragging::{STEPS, claim_of_landing, drop_risk, rest_at, set_off};

page_calls!(Element: fn point_over(offset: Option<Position>) -> Option<Point>;);
page_calls!(Document: fn is_as_when_lifted() -> bool;);

/// Presses a mouse button and keeps it down until `mouse_up`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MouseDown {
    /// What to press. Without it the button goes down where the pointer is.
    pub target: Option<Target>,
    /// Where in the element, as on a canvas.
    pub position: Option<Position>,
    /// The button: left by default.
    pub button: Option<MouseButton>,
}
operation!(MouseDown, "mouse_down", Input, Input -> (), Acts);
options!(MouseDown { target: into Target, position: into Position, button: MouseButton });

impl Action for MouseDown {
    fn validate(&self) -> Result<()> {
        check_position(self.target.as_ref(), self.position)
    }

    fn aim(&self) -> Option<Aim<'_>> {
        self.target.as_ref().map(|target| Aim { target, usage: Use::Press, offset: self.position.map(Into::into) })
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let (tab, button) = (act.tab.clone(), self.button.unwrap_or_default());
        check_button_is_up(&tab)?;
        if act.aimed.is_none() {
            act.aimed = Some(under_pointer(act).await?);
        }
        let Aimed { element, point, .. } = act.aimed()?;
        element.lift().await?;
        act.begin(Input::Drag, Intent::State).await?;
        let drag = act.deliver_as(&class_of(button), Drag::press(&tab, point, button)).await?;
        let mut hold = Hold::begun_by(act.context, Some(element.clone()));
        let seen = act.settle().await?;
        if !seen.action.arrived || seen.action.strayed.is_some() || tab.held_button()?.is_none() {
            drop(drag);
            return Ok(Postcondition::None);
        }
        hold.note(seen);
        act.context.engine.pages.holds.put(&tab, Held::Button, hold);
        drag.keep();
        Ok(Postcondition::Holds(format!("{button} is down on {}", element.mention)))
    }
}

/// Moves the pointer. While a button is down, this drags.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MouseMove {
    /// The element to move to.
    pub target: Target,
    /// Where in the element. While a button is down, it may be outside the element.
    pub position: Option<Position>,
}
operation!(MouseMove, "mouse_move", Input, Input -> (), Acts);
options!(MouseMove { position: into Position });

impl Action for MouseMove {
    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let (tab, holds) = (act.tab.clone(), &act.context.engine.pages.holds);
        let Some(button) = tab.held_button()? else {
            let aim = Aim { target: &self.target, usage: Use::Hover, offset: self.position.map(Into::into) };
            act.aimed = Some(act.aim(aim).await?);
            let Aimed { element, point, .. } = act.aimed()?;
            act.context.record.note_healed(element.healed.clone());
            act.begin(Input::Hover, Intent::State).await?;
            act.send(Gesture::Move(point)).await?;
            return Ok(Postcondition::Holds(format!("the pointer is over {}", element.mention)));
        };
        act.aimed = Some(aim_while_down(act, &self.target, self.position).await?);
        let place = act.aimed()?.element.mention;
        act.begin(Input::None, Intent::State).await?;
        // Whatever fails, the button may still be down.
        let mut hold = scopeguard::guard(holds.take(&tab, Held::Button), |hold| holds.put(&tab, Held::Button, hold));
        drag_to_subject(act, &mut hold).await?.keep();
        hold.note(act.settle().await?);
        Ok(match tab.held_button()? {
            Some(_) => Postcondition::Holds(format!("the pointer has gone to {place}, with {button} down")),
            None => Postcondition::None,
        })
    }
}

/// Releases the button that `mouse_down` pressed. The verdict covers the whole gesture.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MouseUp {
    /// An element to drag to first. Without it, the button is released where the pointer is.
    pub target: Option<Target>,
    /// Where in the element. It may be outside the element.
    pub position: Option<Position>,
}
operation!(MouseUp, "mouse_up", Input, Input -> (), Acts);
options!(MouseUp { target: into Target, position: into Position });

impl Action for MouseUp {
    fn validate(&self) -> Result<()> {
        check_position(self.target.as_ref(), self.position)
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let tab = act.tab.clone();
        let button = tab.held_button()?.ok_or_else(|| {
            Error::invalid("no button is down").with_hint("a navigation or a cancelled call lets go of it")
        })?;
        if let Some(target) = &self.target {
            act.aimed = Some(aim_while_down(act, target, self.position).await?);
            act.aimed()?.element.note_destination(self.position.map(Into::into)).await?;
        }
        let mut hold = act.context.engine.pages.holds.take(&tab, Held::Button);
        hold.pass_approvals_to(act.context);
        let drag = match self.target {
            Some(_) => {
                act.begin(Input::None, Intent::Open).await?;
                drag_to_subject(act, &mut hold).await?
            }
            None => Drag::resume(&tab)?,
        };
        let under = under_pointer(act).await?;
        act.aimed = Some(under.clone());
        if act.watch.is_none() {
            act.begin(Input::None, Intent::Open).await?;
        }
        let class = hold.drop_risk.take().map_or(class_of(button), InputClass::Known);
        act.deliver_as(&class, drag.release()).await?;
        judge_gesture(act, &hold, &under).await
    }
}

/// The release alone may show nothing, or only undo what the moves have shown.
async fn judge_gesture(act: &mut Act<'_>, hold: &Hold, under: &Aimed) -> Result<Postcondition> {
    let Some(pressed) = &hold.pressed else { return Ok(Postcondition::None) };
    let seen = act.settle().await?;
    let verdict = seen.verdict_with(&Postcondition::None);
    let has_written = hold.has_sent || seen.sent() || seen.stores > 0;
    if hold.has_moved {
        let dropped = under.given_point.filter(|_| under.element.document.id() == pressed.document.id());
        match claim_of_landing(seen, pressed, dropped, true).await {
            Postcondition::None => {}
            claim => return Ok(claim),
        }
    }
    let is_as_before = pressed.document.is_as_when_lifted().await.unwrap_or(false);
    Ok(match (hold.has_result, is_as_before) {
        (true, false) if verdict == Verdict::NoEffect => {
            Postcondition::Shows("the page changed while the button was down".into())
        }
        (true, true) if hold.has_moved && verdict == Verdict::Changed && !has_written => {
            Postcondition::Broken("the page is as it was before the button went down".into())
        }
        _ => Postcondition::None,
    })
}

async fn drag_to_subject(act: &mut Act<'_>, hold: &mut Hold) -> Result<Drag> {
    let (tab, Aimed { element, point, .. }) = (act.tab.clone(), act.aimed()?);
    let pressed_in = &hold.pressed.as_ref().unwrap_or(&element).document;
    let travel = async {
        let mut drag = Drag::resume(&tab)?;
        set_off(&mut drag, pressed_in, point).await?;
        drag.move_to(point, STEPS).await?;
        rest_at(&mut drag, &element.document, point).await.map(|()| drag)
    };
    let drag = act.deliver(travel).await?;
    (hold.has_moved, hold.drop_risk) = (true, drop_risk(act, &element));
    Ok(drag)
}

/// What is being dragged may well cover the target.
async fn aim_while_down(act: &Act<'_>, target: &Target, position: Option<Position>) -> Result<Aimed> {
    if let Selector::Point { x, y } = target.query()?.selector {
        return aim_at(act, Point { x, y }).await;
    }
    let element = act.context.find(&act.tab, target, Purpose::Press).await?;
    if let Some(in_frame) = element.point_over(position).await?
        && let Some(point) = through_frames(&element.document, in_frame).await?
    {
        return Ok(unchecked_aim(element, point, in_frame));
    }
    act.aim(Aim { target, usage: Use::Hover, offset: position.map(Into::into) }).await
}

async fn under_pointer(act: &Act<'_>) -> Result<Aimed> {
    let pointer = act.tab.with(|tab| tab.input.pointer)?;
    aim_at(act, pointer.ok_or_else(|| Error::invalid("the pointer is not on the page yet").with_hint("give a target"))?)
        .await
}

async fn aim_at(act: &Act<'_>, point: Point) -> Result<Aimed> {
    let (element, in_frame) = act.context.locator(&act.tab).element_at(point).await?;
    Ok(unchecked_aim(element, point, in_frame))
}

fn unchecked_aim(element: Element, point: Point, in_frame: Point) -> Aimed {
    let (facts, durable, sight) = Default::default();
    Aimed { element, point, given_point: Some(in_frame), facts, durable, sight }
}

/// A control may act as the button goes down, or as it comes up.
fn class_of(button: MouseButton) -> InputClass {
    if button == MouseButton::Right { InputClass::Other } else { InputClass::Pressing }
}

fn check_position(target: Option<&Target>, position: Option<Position>) -> Result<()> {
    match (target, position) {
        (None, Some(_)) => Err(Error::invalid("a position needs a target")),
        _ => Ok(()),
    }
}
