//! What a call has done so far. It outlives the call's future, so that a call which is cut short is answered truthfully.

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use serde_json::Value;

use super::approval_gate::RiskyAction;
use super::attendance::Scene;
use super::camera::{ViewportShot, view_of};
use crate::browser::{Demonstration, Durable, Moment, Tab};
use crate::model::{Healed, Risk, Target, Verify, Wall};
use crate::page::locate::Aimed;
use crate::trace::Outline;
use crate::verdict::Observation;

#[derive(Default)]
pub(crate) struct CallRecord(Mutex<CallFacts>);

#[derive(Default)]
pub(super) struct CallFacts {
    pub target: TargetFacts,
    pub input: InputFacts,
    pub policy: PolicyFacts,
    /// What had to be done before the call could begin.
    pub recovery: Option<String>,
    /// What went wrong after earlier calls had been answered.
    pub late: Vec<String>,
    /// The data of a call that was cut short.
    pub partial_data: Value,
}

/// What the call was aimed at.
#[derive(Default)]
pub(crate) struct TargetFacts {
    pub tab: Option<Tab>,
    pub healed: Vec<Healed>,
    pub matched: Option<String>,
    /// The element's role and name, and where it was.
    pub subject: Option<String>,
    pub outline: Option<Outline>,
    /// Each target that was found, and how to find it again.
    pub found: Vec<(Target, Durable)>,
    /// Whether it is a password field.
    pub is_secret: bool,
}

#[derive(Default)]
pub(crate) struct InputFacts {
    pub is_sent: bool,
    /// Whether another program or a person sent it.
    pub is_foreign: bool,
    /// Whether that was a person who has taken over in the live view.
    pub is_from_view: bool,
    /// Where the call's own action begins in the tab's journal.
    pub since: Option<Moment>,
    /// Whether the call is made of steps, each of which is audited and traced by itself.
    pub has_steps: bool,
    /// What the verdict rests on.
    pub observation: Option<Observation>,
    /// Of foreign input: how to do the same, and the URL that a person had opened before it.
    pub demonstration: Option<Demonstration>,
    pub opened_url: Option<String>,
}

#[derive(Default)]
pub(super) struct PolicyFacts {
    /// The first risk that the call or a step has run.
    pub risk: Option<Risk>,
    /// The wall that stopped it.
    pub wall: Option<Wall>,
    /// An action that is aimed again is not asked about again.
    pub approved: Vec<RiskyAction>,
    /// The page just before the input, to show with a question.
    picture: Option<ViewportShot>,
}

impl CallRecord {
    pub(super) fn take(&self) -> CallFacts {
        std::mem::take(&mut self.0.lock())
    }

    /// Keeps only the first.
    pub(super) fn note_risk(&self, risk: Risk) {
        self.0.lock().policy.risk.get_or_insert(risk);
    }

    pub(super) fn has_approved_risk(&self) -> bool {
        self.0.lock().policy.risk.as_ref().is_some_and(|risk| risk.approved)
    }

    /// Only for `authorize.rs`, which owns these facts.
    pub(super) fn policy(&self) -> MappedMutexGuard<'_, PolicyFacts> {
        MutexGuard::map(self.0.lock(), |facts| &mut facts.policy)
    }

    pub fn tab(&self) -> Option<Tab> {
        self.0.lock().target.tab.clone()
    }

    pub(super) fn scene(&self) -> Scene {
        let CallFacts { target: TargetFacts { tab, outline, .. }, policy, .. } = &*self.0.lock();
        Scene { tab: tab.as_ref().map(|tab| tab.id), outline: outline.clone(), picture: policy.picture.clone() }
    }

    pub(super) fn note_picture(&self, picture: Option<ViewportShot>) {
        self.0.lock().policy.picture = picture;
    }

    pub fn set_tab(&self, tab: Option<Tab>) {
        self.0.lock().target.tab = tab;
    }

    pub fn note_found(&self, target: &Target, durable: Durable) {
        let found = &mut self.0.lock().target.found;
        found.retain(|(noted, _)| noted != target);
        found.push((target.clone(), durable));
    }

    pub fn note_healed(&self, healed: impl IntoIterator<Item = Healed>) {
        let known = &mut self.0.lock().target.healed;
        let news: Vec<_> = healed.into_iter().filter(|one| !known.contains(one)).collect();
        known.extend(news);
    }

    pub fn has_healed(&self) -> bool {
        !self.0.lock().target.healed.is_empty()
    }

    /// An element in a frame has no outline, as the frame may have been scrolled.
    pub(super) fn note_subject(&self, Aimed { element, sight, .. }: &Aimed) {
        let outline = || Outline { bounds: sight.bounds, view: view_of(&element.document, sight.scroll) };
        let target = &mut self.0.lock().target;
        (target.subject, target.matched) = (Some(element.mention.clone()), element.matched.clone());
        target.outline = element.document.parent.is_none().then(outline);
    }

    pub(super) fn note_secret_target(&self, is_secret: bool) {
        self.0.lock().target.is_secret = is_secret;
    }

    pub fn has_sent_input(&self) -> bool {
        self.0.lock().input.is_sent
    }

    /// From now on a call that ends in an error is `unsettled`, and no longer `not_done`.
    pub fn note_input_sent(&self) {
        self.0.lock().input.is_sent = true;
    }

    /// Only for input that is known to have changed nothing, so that the call is safe to repeat.
    pub fn retract_input(&self) {
        self.0.lock().input.is_sent = false;
    }

    pub(super) fn note_start(&self, since: Moment) {
        self.0.lock().input.since.get_or_insert(since);
    }

    pub(super) fn note_observation(&self, seen: Observation) {
        self.0.lock().input.observation = Some(seen);
    }

    /// All at once, for a step of foreign input that has been watched.
    pub(super) fn note_foreign_step(&self, tab: &Tab, since: Moment, subject: Option<String>, seen: Observation) {
        let CallFacts { target, input, .. } = &mut *self.0.lock();
        (target.tab, target.subject) = (Some(tab.clone()), subject);
        (input.is_sent, input.is_foreign, input.since, input.observation) = (true, true, Some(since), Some(seen));
    }

    pub(super) fn note_from_view(&self, is_from_view: bool) {
        self.0.lock().input.is_from_view = is_from_view;
    }

    pub(super) fn note_demonstration(&self, demonstration: Option<Demonstration>, opened_url: Option<String>) {
        let input = &mut self.0.lock().input;
        (input.demonstration, input.opened_url) = (demonstration, opened_url);
    }

    /// Copies a step's healed refs, late failures and risk to this call.
    pub fn note_step(&self, verify: &Verify) {
        self.note_healed(verify.healed.clone());
        let CallFacts { input, policy, late, .. } = &mut *self.0.lock();
        late.extend_from_slice(&verify.late);
        (policy.risk, input.has_steps) = (policy.risk.take().or(verify.risk.clone()), true);
    }

    pub(super) fn note_recovery(&self, recovery: Option<String>) {
        let first = &mut self.0.lock().recovery;
        *first = first.take().or(recovery);
    }

    pub fn note_partial_data(&self, data: Value) {
        self.0.lock().partial_data = data;
    }

    pub fn note_late(&self, trouble: impl IntoIterator<Item = String>) {
        self.0.lock().late.extend(trouble);
    }

    pub fn late(&self) -> Vec<String> {
        self.0.lock().late.clone()
    }
}
