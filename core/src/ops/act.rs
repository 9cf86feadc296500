//! The one gate through which an operation's input reaches a page.

use std::future::{Future, pending};
use std::pin::pin;

use futures_util::future::OptionFuture;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Duration, Instant, timeout_at};

use super::clearance::Proposal;
use super::vetting::{Assessment, Deed};
use super::write_gate::WriteGate;
use super::write_source::Source;
use super::{Context, Engine, Position};
use crate::browser::{DialogPolicy, Tab};
use crate::error::{Error, ErrorCode, Result};
use crate::input::Gesture;
use crate::locate::{Aim, Aimed, Element, Use};
use crate::model::{ApprovalMode, DialogAnswer, RiskKind, Target, Verdict};
use crate::observe::{Arming, Input, Look, Setting, Watch};
use crate::operation::Acts;
use crate::policy::Outgoing;
use crate::verdict::{Claim, Intent, Observation};

/// A page whose write was denied may say "Saving…" for ever.
const AFTER_DENIAL: Duration = Duration::from_secs(1);

/// An operation that sends input. The pipeline aims before it, and settles and judges after it.
pub(crate) trait Action: Acts<Output = ()> {
    /// Whether it waits for the tab's running action to end.
    const QUEUES: bool = true;
    /// Whether it gets out of a crashed, stuck or blocked tab, and a dead browser.
    const RECOVERS: bool = false;

    /// Refuses bad parameters before anything starts.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// Refuses parameters that the policy forbids.
    fn check_policy(&self, _: &Engine) -> Result<()> {
        Ok(())
    }

    fn target(&self) -> Option<(&Target, Use)> {
        None
    }

    /// The very point of the target to aim at.
    fn position(&self) -> Option<Position> {
        None
    }

    /// Sends the input, and says what became of the operation's own postcondition.
    fn perform(&self, act: &mut Act<'_>) -> impl Future<Output = Result<Claim>> + Send;
}

/// What a field holds now.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FieldState {
    pub value: Option<String>,
    pub checked: Option<serde_json::Value>,
    pub disabled: bool,
    pub secret: bool,
    /// Whether it is a native list.
    pub is_list: bool,
    /// Over how many boxes a value may be split from this one on.
    pub boxes: usize,
}

pub(crate) struct Act<'a> {
    pub context: &'a Context<'a>,
    pub tab: Tab,
    pub aimed: Option<Aimed>,
    pub watch: Option<Watch>,
    /// What was last seen, if no input has been sent since.
    settled: Option<Observation>,
    /// How often input has been delivered.
    pub deliveries: usize,
    /// Why the action was given up part way.
    pub refusal: Option<Error>,
    /// Whether any input has been through vetting, which then need not look at the whole page again.
    pub(super) is_vetted: bool,
    /// What vetting has found of the next input, if it has looked already.
    pub(super) assessed: Option<Result<Assessment>>,
    /// What the input so far would set off its writes by.
    pub(super) source: Option<Source>,
    /// The risks of its controls that a person has approved.
    pub(super) approved: Vec<RiskKind>,
    gate: Option<WriteGate>,
    /// Whether vetting has stopped the latest input.
    pub was_stopped: bool,
    /// Whether it must not be aimed again.
    pub is_final: bool,
    /// Whether what it types comes from the vault.
    pub(super) is_from_vault: bool,
}

impl<'a> Act<'a> {
    pub fn new(context: &'a Context<'a>, tab: Tab, aimed: Option<Aimed>) -> Self {
        let [is_vetted, was_stopped, is_final, is_from_vault] = [false; 4];
        let (watch, settled, refusal) = (None, None, None);
        Self {
            context,
            tab,
            aimed,
            watch,
            settled,
            deliveries: 0,
            refusal,
            is_vetted,
            assessed: None,
            source: None,
            approved: Vec::new(),
            gate: None,
            was_stopped,
            is_final,
            is_from_vault,
        }
    }

    pub(super) fn aimed(&self) -> Result<Aimed> {
        self.aimed.clone().ok_or_else(|| Error::invalid("this needs a target"))
    }

    /// Aims at one more element that the action needs.
    pub(super) async fn aim(&self, target: &Target, usage: Use, position: Option<Position>) -> Result<Aimed> {
        let aim = Aim { target, usage, offset: position.map(Into::into) };
        let aimed = aim.take(self.context.locator(&self.tab), self.context.patience(), self.context.deadline()).await?;
        self.context.note_target(target, aimed.durable.clone());
        Ok(aimed)
    }

    /// Makes this element the subject, starts to watch afresh, and clicks it.
    pub(super) async fn click(&mut self, aimed: Aimed, intent: Intent) -> Result<()> {
        let point = self.aimed.insert(aimed).point;
        self.begin_with(Gesture::Click(point.into()), Input::Press, intent).await
    }

    /// Settles, between two inputs. If this is true, the action must end with what it has seen.
    pub(super) async fn has_gone_wrong(&mut self) -> Result<bool> {
        Ok(self.settle().await?.verdict_with(&Claim::Holds(String::new())) != Verdict::Verified)
    }

    /// Ends the action with an error that could be found only by acting. With no input sent, it is simply not done.
    pub fn refuse(&mut self, error: Error) -> Claim {
        Claim::Broken(self.refusal.insert(error).message.clone())
    }

    pub(super) fn dialog_policy(&self) -> DialogPolicy {
        let answer = self.context.action.dialog;
        // A question may be the first to say what an action does. `handle_dialog` then has a person asked.
        let is_approved = self.context.trail.lock().risk.as_ref().is_some_and(|risk| risk.approved);
        let is_wary = self.context.approvals() == ApprovalMode::Ask && !is_approved;
        DialogPolicy {
            question: answer,
            leaving: answer,
            leaves_risks: is_wary && answer == Some(DialogAnswer::Accept),
        }
    }

    /// Starts to watch. Called again, it starts afresh: what the earlier input did is then no evidence.
    pub(super) async fn begin(&mut self, input: Input, intent: Intent) -> Result<()> {
        self.begin_for(None, input, intent).await
    }

    /// Starts to watch, and sends a gesture. The page is asked what that would set off while it is being armed.
    pub(super) async fn begin_with(&mut self, gesture: Gesture, input: Input, intent: Intent) -> Result<()> {
        self.begin_for(Some(&Deed::of(&gesture)), input, intent).await?;
        self.send(gesture).await
    }

    async fn begin_for(&mut self, deed: Option<&Deed>, input: Input, intent: Intent) -> Result<()> {
        let Context { engine, action, trail, .. } = self.context;
        let held_before = self.watch.take().map(|mut earlier| std::mem::take(&mut earlier.held_before));
        let arming = Arming {
            input,
            intent,
            target: self.aimed.as_ref().map(|aimed| &aimed.element),
            dialogs: self.dialog_policy(),
            expect: action.expect.clone().unwrap_or_default(),
            deadline: self.context.deadline(),
            saves_since: None,
        };
        let assessing = OptionFuture::from(deed.map(|deed| self.assess(deed)));
        let (watch, assessed) = tokio::join!(Watch::arm(&self.tab, &engine.refs, &engine.sites, arming), assessing);
        let mut watch = watch?;
        self.assessed = assessed;
        watch.held_before = held_before.unwrap_or(std::mem::take(&mut watch.held_before));
        trail.lock().acted_since.get_or_insert(watch.since);
        self.watch = Some(watch);
        Ok(())
    }

    /// Watches afresh, as an earlier watch did.
    pub(super) async fn begin_as(&mut self, Setting { input, intent, is_guarded }: Setting) -> Result<()> {
        self.begin(input, intent).await?;
        if let Some(watch) = self.watch.as_mut().filter(|_| !is_guarded) {
            watch.drop_guard().await;
        }
        Ok(())
    }

    /// Goes on with an action that a native question interrupted.
    pub(super) fn resume(&mut self, mut watch: Watch) -> Result<()> {
        watch.set_dialog_policy(self.dialog_policy())?;
        if let Some(expect) = self.context.action.expect.clone().filter(|expect| *expect != watch.expect) {
            watch.expect_instead(expect);
        }
        self.context.trail.lock().acted_since = Some(watch.since);
        self.watch = Some(watch);
        Ok(())
    }

    pub(super) fn last_seen(&self) -> Option<&Observation> {
        self.settled.as_ref()
    }

    pub(super) async fn send(&mut self, gesture: Gesture) -> Result<()> {
        let (tab, deed) = (self.tab.clone(), Deed::of(&gesture));
        #[cfg(feature = "os-input")]
        if let Some(desk) = crate::input::Desk::of(&self.context.engine.config) {
            desk.check_in_front(&tab).await?;
            return self.deliver_as(&deed, desk.perform(gesture, &tab)).await;
        }
        self.deliver_as(&deed, gesture.perform(&tab)).await
    }

    /// For input that is no gesture.
    pub(super) async fn deliver<T>(&mut self, input: impl Future<Output = Result<T>>) -> Result<T> {
        self.deliver_as(&Deed::Other, input).await
    }

    /// Once the input is vetted, the call can no longer end as `not_done`.
    pub(super) async fn deliver_as<T>(&mut self, deed: &Deed, input: impl Future<Output = Result<T>>) -> Result<T> {
        self.vet(deed).await?;
        self.hold_writes().await?;
        self.context.trail.lock().sent_input = true;
        (self.settled, self.deliveries) = (None, self.deliveries + 1);
        let stuck = |_| {
            Error::new(ErrorCode::Timeout, "the page has not answered the input").with_hint("goto replaces a stuck tab")
        };
        let mut input = pin!(input);
        loop {
            // A synchronous request keeps the page from answering for as long as it is held.
            let question = tokio::select! {
                answer = timeout_at(self.context.deadline(), &mut input) => return answer.map_err(stuck)?,
                question = next_question(&mut self.gate) => question,
            };
            self.ask(question).await;
        }
    }

    async fn hold_writes(&mut self) -> Result<()> {
        let Some(source) = self.source.clone().filter(|_| self.context.approvals() == ApprovalMode::Ask) else {
            return Ok(());
        };
        let gate = match &mut self.gate {
            Some(gate) => gate,
            none => none.insert(WriteGate::shut(self.context, &self.tab, source.clone())?),
        };
        if let Some(watch) = self.watch.as_ref().filter(|_| source.messages.is_some()) {
            watch.hold_messages().await;
        }
        gate.expect(source, &self.approved);
        Ok(())
    }

    async fn ask(&mut self, question: Proposal) {
        if let Some(gate) = &mut self.gate {
            gate.ask(question, self.context).await;
        }
    }

    /// A person's time does not count, so the wait begins anew after each question.
    async fn watch_to_the_end(&mut self, look: Look) -> Result<Observation> {
        loop {
            let after_denial = self.denial().map(|_| Instant::now() + AFTER_DENIAL);
            let deadline = after_denial.into_iter().fold(self.context.deadline(), Instant::min);
            let watch = self.watch.as_mut().ok_or_else(not_watching)?;
            let question = tokio::select! {
                seen = watch.settle(&self.context.engine.refs, deadline, look) => return Ok(seen),
                question = next_question(&mut self.gate) => question,
            };
            self.ask(question).await;
        }
    }

    /// Why a write of the action's was kept from leaving.
    pub fn denial(&self) -> Option<Error> {
        self.gate.as_ref()?.denial()
    }

    /// Waits for the page to deal with the input so far. Fails if it cannot be looked at.
    pub(super) async fn settle(&mut self) -> Result<&Observation> {
        let seen = self.watch_to_the_end(Look::Between).await?;
        let seen = self.settled.insert(seen);
        seen.interruption.clone().map_or(Ok(seen), Err)
    }

    /// What the target holds now, found again if the page has redrawn it. `None` if it has left the page.
    pub(super) async fn read_back(&mut self) -> Result<Option<FieldState>> {
        let Aimed { element, .. } = self.aimed()?;
        let is_gone = |error: &Error| matches!(error.code, ErrorCode::Stale | ErrorCode::Protocol);
        let read = async |element: &Element| element.ask("readBack", json!({})).await;
        match read(&element).await {
            Err(error) if is_gone(&error) => {}
            state => return state.map(Some),
        }
        match self.context.locator(&self.tab).resolve(element.number).await {
            Ok(again) if again.document.id() == element.document.id() => {
                let state = read(&again).await.ok();
                self.aimed.iter_mut().for_each(|aimed| aimed.element = again.clone());
                Ok(state)
            }
            Err(error) if !is_gone(&error) => Err(error),
            _ => Ok(None),
        }
    }

    /// What the verdict is to rest on.
    pub async fn conclude(&mut self, claim: &Claim) -> Result<Observation> {
        let watch = self.watch.as_mut().ok_or_else(not_watching)?;
        let intent = if *claim == Claim::None && watch.intent == Intent::State { Intent::Open } else { watch.intent };
        let is_expectant = watch.expect != Default::default();
        let look = match (self.was_stopped, self.context.defers_saves) {
            (true, _) => Look::Between,
            (false, true) => Look::LastOfStep,
            (false, false) => Look::Last,
        };
        let has_more_to_see = |seen: &Observation| {
            is_expectant || intent != watch.intent || (look == Look::Last && seen.work.due_saves().next().is_some())
        };
        // There is no use in waiting for more once the operation itself has failed.
        let settled = self.settled.take().filter(|seen| matches!(claim, Claim::Broken(_)) || !has_more_to_see(seen));
        watch.intent = intent;
        let since = watch.since;
        let mut seen = match settled {
            Some(seen) => seen,
            None => self.watch_to_the_end(look).await?,
        };
        while let Some(gate) = &mut self.gate
            && let Some(question) = gate.next_question(false).await
        {
            self.ask(question).await;
            seen = self.watch_to_the_end(look).await?;
        }
        seen.action.claim = claim.clone();
        // A tab that closes is a result only for a caller who expected none.
        if is_expectant && seen.interruption.is_some() && seen.expectations.is_empty() {
            seen.action.intent = Intent::State;
        }
        let rules = self.context.engine.rules();
        let accepted = seen.dialogs.iter().filter(|dialog| dialog.answer == Some(DialogAnswer::Accept));
        let risk = accepted.filter_map(|dialog| rules.risk_of_question(dialog)).next();
        let unheld = self.source.as_ref().filter(|_| self.gate.is_none());
        let by_socket = || {
            let (source, socket) = (unheld?, seen.channels.iter().find(|channel| channel.sent > 0)?);
            source.risk_of(&Outgoing::message(&socket.url, ""), source.messages?, rules)
        };
        let risk = risk.or_else(|| unheld?.risk_since(since, &self.tab, rules)).or_else(by_socket);
        let mut trail = self.context.trail.lock();
        trail.risk = trail.risk.take().or(risk.filter(|_| self.context.approvals() != ApprovalMode::Off));
        Ok(seen)
    }
}

/// It never comes if no write is being held.
async fn next_question(gate: &mut Option<WriteGate>) -> Proposal {
    match OptionFuture::from(gate.as_mut().map(|gate| gate.next_question(true))).await.flatten() {
        Some(question) => question,
        None => pending().await,
    }
}

fn not_watching() -> Error {
    Error::new(ErrorCode::Protocol, "the input was sent, and the page could not be watched")
}
