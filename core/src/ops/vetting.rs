//! The look that every input gets before it is sent: at walls, at password fields, and at what it would set off.

use serde::Deserialize;
use serde_json::json;

use super::Act;
use super::clearance::{Proposal, changed_meanwhile};
use super::write_source::{Author, Source};
use crate::browser::{Document, Tab};
use crate::error::Result;
use crate::input::{Gesture, MouseButton, Trigger};
use crate::locate::Element;
use crate::model::{ApprovalMode, Risk, Wall, quote};
use crate::observe::needs_human;
use crate::operation::Effect;
use crate::policy::{self, Bearing, Signs};
use crate::snapshot::in_every_frame;
use crate::verdict::Sighting;

/// What some input does, as far as the policy cares.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Deed {
    /// It only moves the pointer or the view, or has been vetted already.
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

impl Deed {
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

/// What the agent says of the element that input is about to reach.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Inspection {
    /// Whether it is part of a CAPTCHA, or would send a form that has an unsolved one.
    meets_captcha: bool,
    is_password: bool,
    control: Option<Control>,
}

/// The control that the input would set off.
#[derive(Deserialize)]
struct Control {
    mention: String,
    /// The words of its row, which tell it from its twins.
    #[serde(default)]
    row: String,
    #[serde(flatten)]
    signs: Signs,
    fields: Vec<(String, String)>,
}

/// What vetting makes of some input.
#[derive(Default)]
pub(super) struct Assessment {
    /// What is risky about it even before it is sent.
    proposal: Option<Proposal>,
    /// `None` if it goes on with what earlier input began, or nothing is ever asked.
    source: Option<Source>,
}

impl Act<'_> {
    /// Fails if the input may not be sent. It may wait for a person, and then watches afresh.
    pub(super) async fn vet(&mut self, deed: &Deed) -> Result<()> {
        let is_harmless =
            matches!(self.context.effect, Effect::Read | Effect::Browse) && !matches!(deed, Deed::Known(_));
        if (is_harmless || *deed == Deed::Harmless) && (self.is_vetted || self.context.marked.is_none()) {
            return Ok(());
        }
        let vetted = self.clear(deed).await;
        self.is_vetted = true;
        self.was_stopped = vetted.is_err();
        vetted
    }

    async fn clear(&mut self, deed: &Deed) -> Result<()> {
        let assessed = match self.assessed.take() {
            Some(assessed) => assessed,
            None => self.assess(deed).await,
        };
        let Assessment { proposal, source } = assessed?;
        self.source = source.or(self.source.take());
        let Some(proposal) = proposal else { return Ok(()) };
        // No input follows unless it is approved.
        self.approved.push(proposal.risk.kind);
        if !self.context.must_ask(&proposal) {
            return self.context.clear(&proposal).await;
        }
        // What the page does by itself meanwhile is no evidence. A blocked page does nothing.
        let is_blocked = self.tab.with(|tab| tab.question.is_some())?;
        let setting = self.watch.take_if(|_| !is_blocked).map(|watch| watch.setting());
        let cleared = self.context.clear(&proposal).await;
        let is_same =
            cleared.is_ok() && self.assess(deed).await.is_ok_and(|now| now.proposal.as_ref() == Some(&proposal));
        if let Some(setting) = setting.filter(|_| is_same || self.deliveries > 0) {
            self.begin_as(setting).await?;
        }
        cleared?;
        if is_same {
            return Ok(());
        }
        // Not as an error of aiming, which would be tried again.
        self.is_final = true;
        Err(changed_meanwhile())
    }

    pub(super) async fn assess(&self, deed: &Deed) -> Result<Assessment> {
        let rules = self.context.engine.rules();
        let (wall, inspected) = tokio::try_join!(self.wall(), self.inspect(deed))?;
        let (frame_url, Inspection { meets_captcha, is_password, control }) = inspected.unwrap_or_default();
        if let Some(wall) = wall.or(meets_captcha.then_some(Wall::Captcha)) {
            self.context.trail.lock().wall = Some(wall);
            return Err(needs_human(wall));
        }
        if is_password && self.guards_passwords(deed) {
            let refusal = policy::denied("a password field takes only a secret from the vault".into(), "");
            return Err(refusal.with_hint("use fill_secret or login; the operator has set vault_only_passwords"));
        }
        if self.context.approvals() == ApprovalMode::Off {
            return Ok(Assessment::default());
        }
        let url = self.tab.url();
        let own = match deed {
            Deed::Known(risk) => Some(risk.clone()),
            _ => control.as_ref().and_then(|control| rules.risk_of(&control.signs)),
        };
        let on_domain = || rules.risk_on(url.as_deref().into_iter().chain([&*frame_url]));
        let of_the_whole = || on_domain().or(self.context.marked.clone()).filter(|_| !self.is_vetted);
        let source = self.source_of(deed, control.as_ref());
        let proposal = own.or_else(of_the_whole).map(|risk| {
            let Source { action, control: mention, .. } = source.clone();
            let Some(Control { signs, fields, .. }) = control else { return self.context.proposal(risk, action, url) };
            let request = signs.request();
            let destination = request.as_ref().map(|it| format!("{} {}", it.method, it.url));
            let shape = request.and_then(|it| it.shape());
            Proposal { risk, action, url, destination, fields, control: mention, shape }
        });
        let is_news = self.source.is_none() || matches!(deed, Deed::Pressing | Deed::Keys(Trigger::Enter));
        Ok(Assessment { proposal, source: is_news.then_some(source) })
    }

    fn source_of(&self, deed: &Deed, control: Option<&Control>) -> Source {
        let (op, rules) = (self.context.op, self.context.engine.rules());
        match (control, self.aimed.as_ref().map(|aimed| &aimed.element.mention)) {
            (Some(Control { mention, row, signs, .. }), _) => {
                let verb = if *deed == Deed::Pressing { "click" } else { "press a key for" };
                let setting =
                    [row, &signs.around].into_iter().find(|it| !it.is_empty()).map(|it| format!(" in {}", quote(it)));
                let action = format!("{verb} {mention}{}", setting.unwrap_or_default());
                let bearing = rules.bearing_of(signs);
                // A socket carries every click, so only a button that is not everyday casts doubt on its messages.
                let casts_doubt = signs.is_button && !matches!(bearing, Bearing::Slight | Bearing::General);
                let messages = Some(if casts_doubt { Author::Action } else { Author::Unknown });
                Source { bearing, action, control: Some(mention.clone()), messages }
            }
            (None, Some(mention)) => Source {
                bearing: rules.bearing_of_field(mention),
                action: format!("{op} {mention}"),
                control: Some(mention.clone()),
                messages: None,
            },
            (None, None) => Source {
                bearing: if *deed == Deed::Saving { Bearing::General } else { Bearing::Unknown },
                action: format!("run {op}"),
                control: None,
                messages: None,
            },
        }
    }

    /// What stands in the way of the whole page. It is looked for once in an action.
    async fn wall(&self) -> Result<Option<Wall>> {
        let is_blocked = self.tab.with(|tab| tab.question.is_some())?;
        let is_leaving = self.context.effect == Effect::Browse;
        if self.is_vetted || is_blocked || is_leaving { Ok(None) } else { stopping_wall(&self.tab).await }
    }

    fn guards_passwords(&self, deed: &Deed) -> bool {
        let enters_text = matches!(deed, Deed::Typing | Deed::Keys(Trigger::Space));
        enters_text && !self.is_from_vault && self.context.engine.rules().policy.vault_only_passwords == Some(true)
    }

    /// With the address of the frame that the input goes to.
    async fn inspect(&self, deed: &Deed) -> Result<Option<(String, Inspection)>> {
        let ask = async |element: &Element, presses: bool| {
            Ok(Some((element.document.url.clone(), element.ask("inspect", json!({ "presses": presses })).await?)))
        };
        let target = self.aimed.as_ref().map(|aimed| (&aimed.element, aimed.facts.takes_text));
        let stays_in_field = target.is_some_and(|(_, takes_text)| takes_text) && self.context.effect == Effect::Edit;
        let trigger = match (deed, target) {
            (Deed::Pressing, Some((element, _))) => return ask(element, true).await,
            (Deed::Keys(Trigger::Space | Trigger::Delete), _) if stays_in_field && self.is_vetted => return Ok(None),
            (Deed::Keys(trigger), _) => Some(trigger),
            (Deed::Typing, _) if self.guards_passwords(deed) => None,
            _ if self.is_vetted => return Ok(None),
            (_, Some((element, _))) => return ask(element, false).await,
            (Deed::Typing, None) => None,
            _ => return Ok(None),
        };
        let at_focus = async |document: Document| document.ask::<Option<Inspection>>("inspectFocus", trigger).await;
        let answers = in_every_frame(&self.tab, at_focus).await?.into_iter();
        Ok(answers.filter_map(|(document, inspection)| Some((document.url, inspection?))).next_back())
    }
}

/// The CAPTCHA or abuse notice that stands before the whole of a tab's page.
pub(super) async fn stopping_wall(tab: &Tab) -> Result<Option<Wall>> {
    let Some(main) = tab.documents()?.into_iter().find(|document| document.parent.is_none()) else { return Ok(None) };
    Ok(main.ask::<Option<Sighting>>("wall", ()).await?.filter(|seen| seen.stops).map(|seen| seen.kind))
}
