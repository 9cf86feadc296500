//! Checks each input before it is sent: for CAPTCHAs and other walls, password fields, and risky controls.

use schemars::JsonSchema;
use serde::Deserialize;

use super::approval_gate::RiskyAction;
use super::context::Context;
use super::write_trigger::WriteTrigger;
use crate::browser::{Document, Gesture, MouseButton, Tab, Trigger, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{ApprovalMode, Risk, Selector, Target, Wall};
use crate::observe::stopping_wall;
use crate::operation::Effect;
use crate::page::locate::{Aimed, Element};
use crate::page::snapshot::in_every_frame;
use crate::policy::{self, Control, Rules};

page_calls!(Document: fn inspect_focus(trigger: Option<&Trigger>) -> Option<Inspection>;);
page_calls!(Element: fn inspect(presses: bool) -> Inspection;);

/// What some input does, as far as the policy cares.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum InputClass {
    /// It only moves the pointer or the view, or has been checked already.
    Harmless,
    /// It uses the element that the action is aimed at.
    Pressing,
    /// It uses what has the focus, or the control that a key stands for.
    Keys(Trigger),
    /// It enters text where the focus is.
    Typing,
    /// It is the shortcut for Save.
    Saving,
    /// It has a risk that the operation knows by itself.
    Known(Risk),
    Other,
}

impl InputClass {
    pub fn known(risk: Option<Risk>) -> Self {
        risk.map_or(Self::Other, Self::Known)
    }

    pub fn of(gesture: &Gesture) -> Self {
        match gesture {
            Gesture::Move(_) | Gesture::Wheel { .. } => Self::Harmless,
            Gesture::Click(clicks) if clicks.button == MouseButton::Right => Self::Other,
            Gesture::Click(_) => Self::Pressing,
            Gesture::Insert(_) => Self::Typing,
            Gesture::Keys(chords) => match chords.iter().find_map(|chord| chord.trigger()) {
                Some(trigger) => Self::Keys(trigger),
                None if chords.iter().all(|chord| chord.saves()) => Self::Saving,
                None if chords.iter().any(|chord| chord.enters_text()) => Self::Typing,
                None => Self::Other,
            },
        }
    }
}

/// What the injected script says of the element that input is about to reach.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Inspection {
    /// Whether it is part of a CAPTCHA, or would send a form that has an unsolved one.
    meets_captcha: bool,
    is_password: bool,
    control: Option<Control>,
}

/// The policy's findings about one input.
#[derive(Default)]
pub(super) struct Assessment {
    /// What is risky about it even before it is sent.
    pub proposal: Option<RiskyAction>,
    /// `None` if approvals are off.
    pub write_trigger: Option<WriteTrigger>,
}

/// Looks at the input of one action.
#[derive(Clone, Copy)]
pub(super) struct InputPolicy<'a> {
    pub context: &'a Context<'a>,
    pub tab: &'a Tab,
    pub aimed: Option<&'a Aimed>,
    /// Whether earlier input of the action has been checked, so that the whole page need not be looked at again.
    pub is_checked: bool,
    /// Whether what is typed comes from the vault.
    pub is_from_vault: bool,
}

impl InputPolicy<'_> {
    pub(super) async fn assess(&self, class: &InputClass) -> Result<Assessment> {
        let rules = self.context.engine.rules();
        let (wall, inspected) = tokio::try_join!(self.wall(), self.inspect(class))?;
        let (frame_url, Inspection { meets_captcha, is_password, control }) = inspected.unwrap_or_default();
        if let Some(wall) = wall.or(meets_captcha.then_some(Wall::Captcha)) {
            return Err(self.context.stop_at(wall));
        }
        if is_password && self.guards_passwords(class) {
            let refusal = policy::denied("a password field takes only a secret from the vault".into(), "");
            return Err(refusal.with_hint("use fill_secret or login; the operator has set vault_only_passwords"));
        }
        if self.context.approvals() == ApprovalMode::Off {
            return Ok(Assessment::default());
        }
        let url = self.tab.url();
        let own = match class {
            InputClass::Known(risk) => Some(risk.clone()),
            _ => control.as_ref().and_then(|control| rules.risk_of(&control.signs)),
        };
        let on_domain = || rules.risk_on(url.as_deref().into_iter().chain([&*frame_url]));
        let page_risk = || on_domain().or(self.context.parent.risk.clone()).filter(|_| !self.is_checked);
        let write_trigger = self.write_trigger_of(class, control.as_ref());
        let proposal = own.or_else(page_risk).map(|risk| {
            let WriteTrigger { action, control: mention, .. } = write_trigger.clone();
            let Some(Control { signs, fields, .. }) = control else { return self.context.proposal(risk, action, url) };
            let request = signs.request();
            let destination = request.as_ref().map(|it| format!("{} {}", it.method, it.url));
            let shape = request.and_then(|it| it.shape());
            RiskyAction { risk, action, url, destination, fields, control: mention, shape }
        });
        Ok(Assessment { proposal, write_trigger: Some(write_trigger) })
    }

    fn write_trigger_of(&self, class: &InputClass, control: Option<&Control>) -> WriteTrigger {
        let (op, rules) = (self.context.op.name, self.context.engine.rules());
        match (control, self.aimed) {
            (Some(control), _) => WriteTrigger::of_control(control, *class == InputClass::Pressing, rules),
            (None, Some(aimed)) => WriteTrigger::of_field(op, &aimed.element.mention, rules),
            (None, None) => WriteTrigger::of_page(op, *class == InputClass::Saving),
        }
    }

    /// A CAPTCHA or abuse notice over the whole page. Checked once per action.
    async fn wall(&self) -> Result<Option<Wall>> {
        let is_blocked = self.tab.with(|tab| tab.open_dialog.is_some())?;
        let is_leaving = self.context.op.effect == Effect::Browse;
        if self.is_checked || is_blocked || is_leaving { Ok(None) } else { stopping_wall(self.tab).await }
    }

    fn guards_passwords(&self, class: &InputClass) -> bool {
        let enters_text = matches!(class, InputClass::Typing | InputClass::Keys(Trigger::Space));
        enters_text && !self.is_from_vault && self.context.engine.rules().policy.vault_only_passwords == Some(true)
    }

    /// With the address of the frame that the input goes to.
    async fn inspect(&self, class: &InputClass) -> Result<Option<(String, Inspection)>> {
        let ask = async |element: &Element, presses: bool| {
            Ok(Some((element.document.url.clone(), element.inspect(presses).await?)))
        };
        let target = self.aimed.map(|aimed| (&aimed.element, aimed.facts.takes_text));
        let stays_in_field = target.is_some_and(|(_, takes_text)| takes_text) && self.context.op.effect == Effect::Edit;
        let trigger = match (class, target) {
            (InputClass::Pressing, Some((element, _))) => return ask(element, true).await,
            (InputClass::Keys(Trigger::Space | Trigger::Delete), _) if stays_in_field && self.is_checked => {
                return Ok(None);
            }
            (InputClass::Keys(trigger), _) => Some(trigger),
            (InputClass::Typing, _) if self.guards_passwords(class) => None,
            _ if self.is_checked => return Ok(None),
            (_, Some((element, _))) => return ask(element, false).await,
            (InputClass::Typing, None) => None,
            _ => return Ok(None),
        };
        let at_focus = async |document: Document| document.inspect_focus(trigger).await;
        let answers = in_every_frame(self.tab, at_focus).await?.into_iter();
        Ok(answers.filter_map(|(document, inspection)| Some((document.url, inspection?))).next_back())
    }
}

/// A dialog's "Cancel" may have gone, and left only "Cancel order".
pub(super) fn check_it_is_meant(target: &Target, element: &Element, rules: &Rules) -> Result<()> {
    let (Selector::Text(words) | Selector::Role { name: Some(words), .. }) = target.query()?.selector else {
        return Ok(());
    };
    let Element { name, mention, number, .. } = element;
    if rules.understates(&words, name) {
        let message = format!("nothing is called {target}, and {mention} [e{number}] does more than that says");
        return Err(Error::new(ErrorCode::NotFound, message).with_hint("if it is meant, give its ref or whole name"));
    }
    Ok(())
}
