//! One attempt at an action. All input to a page goes through here, so the policy sees all of it.

use std::pin::pin;

use futures_util::future::{Either, OptionFuture};
use tokio::time::{Duration, Instant, timeout_at};

use super::approval_gate::{RiskyAction, changed_meanwhile};
use super::context::Context;
use super::hold_policy::check_nothing_held_hinders;
use super::input_policy::{Assessment, InputClass, InputPolicy, check_it_is_meant};
use super::write_gate::{ScopedWriteGate, WriteGate, next_question};
use super::write_trigger::WriteTrigger;
use crate::browser::{Clicks, DialogPolicy, Document, Gesture, Handle, Moment, Tab, Trigger, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{ApprovalMode, DialogAnswer, Risk, RiskKind, Verdict};
use crate::observe::{Input, SettlePoint, Watch, WatchKind, WatchOptions};
use crate::operation::Effect;
use crate::page::locate::{Aim, Aimed, Element, FieldState, Offer, Retry, Use};
use crate::policy::Outgoing;
use crate::verdict::{Intent, Observation, Postcondition};

/// A page whose write was denied may say "Saving…" for ever.
const AFTER_DENIAL: Duration = Duration::from_secs(1);

page_calls!(Document: fn successor_of(field: Handle) -> Offer<()>;);

pub(crate) struct Act<'a> {
    pub context: &'a Context<'a>,
    pub tab: Tab,
    pub aimed: Option<Aimed>,
    pub watch: Option<Watch>,
    /// What was last seen, if no input has been sent since.
    settled: Option<Observation>,
    /// How many inputs have been sent.
    pub(super) deliveries: usize,
    /// The latest click, until it has been completed a second time.
    click: Option<Clicks>,
    /// Why the operation gave up part way.
    pub(super) refusal: Option<Error>,
    /// How far it got, if it stopped part way.
    pub shortfall: Option<String>,
    /// Whether the text that it types comes from the vault.
    pub is_from_vault: bool,
    checks: PolicyChecks,
}

/// What the policy has made of the action's input so far.
#[derive(Default)]
struct PolicyChecks {
    /// `None` until the first input is checked. Only that check looks at the whole page.
    last: Option<CheckResult>,
    /// The assessment of the next input, if it was made while the watch was being armed.
    next: Option<Result<Assessment>>,
    trigger: Option<WriteTrigger>,
    /// The risks of the action's controls that a person has approved.
    approved: Vec<RiskKind>,
    gate: Option<ScopedWriteGate>,
}

#[derive(Clone, Copy, PartialEq)]
enum CheckResult {
    Passed,
    Refused,
    /// A person approved it, but the page changed while they were asked.
    ApprovalLapsed,
}

impl<'a> Act<'a> {
    pub fn new(context: &'a Context<'a>, tab: Tab) -> Self {
        let (aimed, watch, settled, deliveries, click, refusal, shortfall, is_from_vault, checks) = Default::default();
        Self { context, tab, aimed, watch, settled, deliveries, click, refusal, shortfall, is_from_vault, checks }
    }

    /// Finds the element that the action is about, and a point that reaches it.
    pub(super) async fn aim_at_subject(&mut self, aim: Aim<'_>, retry: Retry) -> Result<()> {
        let Context { engine, record, .. } = self.context;
        let aimed = aim.take(self.context.locator(&self.tab), retry, self.context.deadline()).await?;
        if aimed.element.matched.is_some() && matches!(aim.usage, Use::Press | Use::Script) {
            check_it_is_meant(aim.target, &aimed.element, engine.rules())?;
        }
        record.note_healed(aimed.element.healed.clone());
        record.note_found(aim.target, aimed.durable.clone());
        record.note_subject(self.aimed.insert(aimed));
        Ok(())
    }

    pub(super) fn may_aim_again_after(&self, error: &Error) -> bool {
        is_gone(error) && self.aimed.is_some() && self.checks.last != Some(CheckResult::ApprovalLapsed)
    }

    /// Whether the policy stopped the latest input.
    pub(super) fn was_stopped(&self) -> bool {
        self.checks.last.is_some_and(|result| result != CheckResult::Passed)
    }

    pub fn aimed(&self) -> Result<Aimed> {
        self.aimed.clone().ok_or_else(|| Error::invalid("this needs a target"))
    }

    /// Aims at one more element that the action needs.
    pub async fn aim(&self, aim: Aim<'_>) -> Result<Aimed> {
        let aimed = aim.take(self.context.locator(&self.tab), self.context.retry(), self.context.deadline()).await?;
        self.context.record.note_found(aim.target, aimed.durable.clone());
        Ok(aimed)
    }

    /// Makes this element the subject, starts to watch afresh, and clicks it.
    pub async fn click(&mut self, aimed: Aimed, intent: Intent) -> Result<()> {
        let point = self.aimed.insert(aimed).point;
        self.watch_and_send(Gesture::Click(point.into()), Input::Press, intent).await
    }

    /// The same, for a part of a widget that has yet to be aimed at.
    pub async fn click_element(&mut self, element: &Element) -> Result<()> {
        let aimed = self.aim(Aim::new(&element.target(), Use::Press)).await?;
        self.click(aimed, Intent::State).await
    }

    /// Waits between two inputs. True if something went wrong, so that the action must stop.
    pub async fn settle_and_check_failed(&mut self) -> Result<bool> {
        Ok(self.settle().await?.verdict_with(&Postcondition::Holds(String::new())) != Verdict::Verified)
    }

    /// Ends the action with an error that showed only while acting. If no input was sent, the verdict is `not_done`.
    pub fn refuse(&mut self, error: Error) -> Postcondition {
        Postcondition::Broken(self.refusal.insert(error).message.clone())
    }

    pub fn dialog_policy(&self) -> DialogPolicy {
        let answer = self.context.action.dialog;
        // A `confirm()` may be the first sign that an action is risky. It is then left open for `handle_dialog`.
        let is_approved = self.context.record.has_approved_risk();
        let needs_approval = self.context.approvals() == ApprovalMode::Ask && !is_approved;
        DialogPolicy {
            question: answer,
            leaving: answer,
            leaves_risks: needs_approval && answer == Some(DialogAnswer::Accept),
        }
    }

    /// Starts to watch. A second call starts again, and what earlier input did no longer counts as evidence.
    pub async fn begin(&mut self, input: Input, intent: Intent) -> Result<()> {
        self.arm_watch(None, input, intent).await
    }

    /// Starts to watch, and sends a gesture. To save a round trip, the policy inspects the target meanwhile.
    pub async fn watch_and_send(&mut self, gesture: Gesture, input: Input, intent: Intent) -> Result<()> {
        let gesture = gesture.with_held_keys(&self.tab)?;
        self.arm_watch(Some(&InputClass::of(&gesture)), input, intent).await?;
        self.send(gesture).await
    }

    async fn arm_watch(&mut self, class: Option<&InputClass>, input: Input, intent: Intent) -> Result<()> {
        let Context { engine, action, record, .. } = self.context;
        let met_before = self.watch.take().map(|mut earlier| std::mem::take(&mut earlier.met_before));
        let options = WatchOptions {
            input,
            intent,
            target: self.aimed.as_ref().map(|aimed| &aimed.element),
            dialogs: self.dialog_policy(),
            expect: action.expect.clone().unwrap_or_default(),
            deadline: self.context.deadline(),
            saves_since: None,
        };
        let policy = self.policy();
        let assessing = OptionFuture::from(class.map(|class| policy.assess(class)));
        let (watch, assessed) =
            tokio::join!(Watch::arm(&self.tab, &engine.pages.refs, &engine.pages.sites, options), assessing);
        let mut watch = watch?;
        self.checks.next = assessed;
        watch.met_before = met_before.unwrap_or(std::mem::take(&mut watch.met_before));
        record.note_start(watch.since);
        self.watch = Some(watch);
        Ok(())
    }

    /// Starts a new watch of the same kind as an earlier one.
    pub async fn watch_again(&mut self, WatchKind { input, intent, is_guarded }: WatchKind) -> Result<()> {
        self.begin(input, intent).await?;
        if let Some(watch) = self.watch.as_mut().filter(|_| !is_guarded) {
            watch.drop_guard().await;
        }
        Ok(())
    }

    /// Resumes an action that a native dialog interrupted.
    pub fn resume(&mut self, mut watch: Watch) -> Result<()> {
        watch.set_dialog_policy(self.dialog_policy())?;
        if let Some(expect) = self.context.action.expect.clone().filter(|expect| *expect != watch.expect) {
            watch.expect_instead(expect);
        }
        self.context.record.note_start(watch.since);
        self.watch = Some(watch);
        Ok(())
    }

    pub fn last_seen(&self) -> Option<&Observation> {
        self.settled.as_ref()
    }

    pub async fn send(&mut self, gesture: Gesture) -> Result<()> {
        self.click = if let Gesture::Click(clicks) = &gesture { Some(clicks.clone()) } else { None };
        let (tab, gesture) = (self.tab.clone(), gesture.with_held_keys(&self.tab)?);
        check_nothing_held_hinders(&gesture, &tab, self.context.op.effect)?;
        let (class, point) = (InputClass::of(&gesture), gesture.point());
        let note_pointer = || tab.with(|tab| tab.input.pointer = point.or(tab.input.pointer));
        // The system knows nothing of the keys that are held.
        #[cfg(feature = "os-input")]
        if let Some(os_input) = crate::page::os_input::OsInput::of(&self.context.engine.config)
            && tab.held_modifiers()?.is_empty()
        {
            os_input.check_in_front(&tab).await?;
            return self.deliver_as(&class, async { note_pointer().and(os_input.perform(gesture, &tab).await) }).await;
        }
        self.deliver_as(&class, async { note_pointer().and(gesture.perform(&tab).await) }).await
    }

    /// For input other than the pointer and keys, such as a navigation or setting files.
    pub async fn deliver<T>(&mut self, input: impl IntoFuture<Output = Result<T>>) -> Result<T> {
        self.deliver_as(&InputClass::Other, input).await
    }

    /// Checks the input against the policy, and sends it. From then on the call cannot end as `not_done`.
    pub async fn deliver_as<T>(&mut self, class: &InputClass, input: impl IntoFuture<Output = Result<T>>) -> Result<T> {
        self.check_input(class).await?;
        self.hold_writes().await?;
        self.context.record.note_input_sent();
        (self.settled, self.deliveries) = (None, self.deliveries + 1);
        let stuck = |_| {
            Error::new(ErrorCode::Timeout, "the page has not answered the input").with_hint("goto replaces a stuck tab")
        };
        let mut input = pin!(input.into_future());
        loop {
            // A synchronous request keeps the page from answering for as long as it is held.
            let question = tokio::select! {
                answer = timeout_at(self.context.deadline(), &mut input) => return answer.map_err(stuck)?,
                question = next_question(&mut self.checks.gate) => question,
            };
            self.ask(question).await;
        }
    }

    fn policy(&self) -> InputPolicy<'_> {
        let Self { context, ref tab, is_from_vault, .. } = *self;
        let is_checked = self.checks.last.is_some();
        InputPolicy { context, tab, aimed: self.aimed.as_ref(), is_checked, is_from_vault }
    }

    /// Fails if the policy forbids the input. If a person is asked, the watch restarts afterwards.
    pub async fn check_input(&mut self, class: &InputClass) -> Result<()> {
        let is_harmless =
            matches!(self.context.op.effect, Effect::Read | Effect::Browse) && !matches!(class, InputClass::Known(_));
        let is_marked = self.checks.last.is_none() && self.context.parent.risk.is_some();
        if (is_harmless || *class == InputClass::Harmless) && !is_marked {
            return Ok(());
        }
        let result = Box::pin(self.authorize(class)).await;
        self.checks.last = Some(*result.as_ref().unwrap_or(&CheckResult::Refused));
        if result? == CheckResult::Passed { Ok(()) } else { Err(changed_meanwhile()) }
    }

    async fn authorize(&mut self, class: &InputClass) -> Result<CheckResult> {
        let Assessment { proposal, write_trigger } = match self.checks.next.take() {
            Some(assessed) => assessed?,
            None => self.policy().assess(class).await?,
        };
        if self.checks.trigger.is_none() || matches!(class, InputClass::Pressing | InputClass::Keys(Trigger::Enter)) {
            self.checks.trigger = write_trigger.or(self.checks.trigger.take());
        }
        let Some(proposal) = proposal else { return Ok(CheckResult::Passed) };
        // Safe to note already: without approval no input is sent.
        self.checks.approved.push(proposal.risk.kind);
        if !self.context.must_ask(&proposal) {
            return self.context.authorize(&proposal).await.map(|()| CheckResult::Passed);
        }
        // Stop watching while a person is asked, as what the page does meanwhile is no evidence. Behind an open dialog
        // it does nothing.
        let is_blocked = self.tab.with(|tab| tab.open_dialog.is_some())?;
        let kind = self.watch.take_if(|_| !is_blocked).map(|watch| watch.kind());
        let authorized = self.context.authorize(&proposal).await;
        let is_same = authorized.is_ok()
            && self.policy().assess(class).await.is_ok_and(|now| now.proposal.as_ref() == Some(&proposal));
        if let Some(kind) = kind.filter(|_| is_same || self.deliveries > 0) {
            self.watch_again(kind).await?;
        }
        authorized.map(|()| if is_same { CheckResult::Passed } else { CheckResult::ApprovalLapsed })
    }

    async fn hold_writes(&mut self) -> Result<()> {
        let asks = self.context.approvals() == ApprovalMode::Ask;
        self.tab.with(|tab| tab.journal.skips_write_approval = !asks)?;
        let Some(write_trigger) = self.checks.trigger.clone().filter(|_| asks) else { return Ok(()) };
        if write_trigger.posts_form {
            Box::pin(self.context.keep_picture(&self.tab)).await;
        }
        let gate = match &mut self.checks.gate {
            Some(gate) => gate,
            none => none.insert(WriteGate::hold(self.context, &self.tab, write_trigger.clone())?),
        };
        if let Some(watch) = self.watch.as_ref().filter(|_| write_trigger.messages.is_some()) {
            watch.hold_messages().await;
        }
        gate.set_trigger(write_trigger, &self.checks.approved);
        Ok(())
    }

    async fn ask(&mut self, question: RiskyAction) {
        if let Some(gate) = &mut self.checks.gate {
            Box::pin(gate.ask(question, self.context)).await;
        }
    }

    /// A person's time does not count, so the wait restarts after each approval request.
    async fn wait_until_settled(&mut self, point: SettlePoint) -> Result<Observation> {
        loop {
            let after_denial = self.denial().map(|_| Instant::now() + AFTER_DENIAL);
            let deadline = after_denial.into_iter().fold(self.context.deadline(), Instant::min);
            let watch = self.watch.as_mut().ok_or_else(not_watching)?;
            // Boxed, as a debug build copies a future onto the stack for each place that awaits it.
            let next = tokio::select! {
                seen = Box::pin(watch.settle(&self.context.engine.pages.refs, deadline, point)) => Either::Left(seen),
                question = next_question(&mut self.checks.gate) => Either::Right(question),
            };
            match next {
                Either::Left(seen) if seen.action.has_slipped && Box::pin(self.complete_click()).await => {}
                Either::Left(seen) => return Ok(seen),
                Either::Right(question) => self.ask(question).await,
            }
        }
    }

    /// Follows an element that moved during the press, and releases on it. This is tried once, and says if it was sent.
    async fn complete_click(&mut self) -> bool {
        let (Some(clicks), Some(Aimed { element, .. })) = (self.click.take(), &self.aimed) else { return false };
        let (locator, retry) = (self.context.locator(&self.tab), self.context.retry());
        let Ok(moved) = Aim::new(&element.target(), Use::Press).take(locator, retry, retry.until).await else {
            return false;
        };
        let sent = self.send(Gesture::Click(Clicks { at: moved.point, ..clicks })).await;
        self.click = None;
        sent.is_ok()
    }

    /// The error, if one of the action's writes was denied.
    pub fn denial(&self) -> Option<Error> {
        self.checks.gate.as_ref()?.denial.clone()
    }

    /// Waits for the page to deal with the input so far. Fails if it cannot be looked at.
    pub async fn settle(&mut self) -> Result<&Observation> {
        let seen = self.wait_until_settled(SettlePoint::Between).await?;
        let seen = self.settled.insert(seen);
        seen.interruption.clone().map_or(Ok(seen), Err)
    }

    /// What the target holds now, found again if the page has redrawn it. `None` if it has left the page.
    pub async fn read_back(&mut self) -> Result<Option<FieldState>> {
        let Aimed { element, .. } = self.aimed()?;
        match element.read_back().await {
            Err(error) if is_gone(&error) => {}
            state => return state.map(Some),
        }
        let successor =
            Element::offered(element.document.successor_of(element.handle), &self.context.engine.pages.refs);
        let found = match successor.await {
            Ok(Some((successor, ()))) => Ok(successor),
            _ => self.context.locator(&self.tab).resolve(element.number).await,
        };
        match found {
            Ok(again) if again.document.id() == element.document.id() => {
                let state = again.read_back().await.ok();
                self.aimed.iter_mut().for_each(|aimed| aimed.element = again.clone());
                Ok(state)
            }
            Err(error) if !is_gone(&error) => Err(error),
            _ => Ok(None),
        }
    }

    pub async fn read_value(&mut self) -> Result<Option<String>> {
        Ok(self.read_back().await?.and_then(|state| state.value))
    }

    /// Waits for the page to settle for the last time, and gives the observation that the verdict rests on.
    pub async fn conclude(&mut self, claim: &Postcondition) -> Result<Observation> {
        let was_stopped = self.was_stopped();
        let watch = self.watch.as_mut().ok_or_else(not_watching)?;
        let intent =
            if *claim == Postcondition::None && watch.intent == Intent::State { Intent::Open } else { watch.intent };
        let has_expectations = watch.expect != Default::default();
        let point = match (was_stopped, self.context.parent.defers_saves) {
            (true, _) => SettlePoint::Between,
            (false, true) => SettlePoint::LastOfStep,
            (false, false) => SettlePoint::Last,
        };
        let has_more_to_see = |seen: &Observation| {
            has_expectations
                || intent != watch.intent
                || (point == SettlePoint::Last && seen.work.due_saves().next().is_some())
        };
        // There is no use in waiting for more once the operation itself has failed.
        let settled =
            self.settled.take().filter(|seen| matches!(claim, Postcondition::Broken(_)) || !has_more_to_see(seen));
        watch.intent = intent;
        let since = watch.since;
        let mut seen = match settled {
            Some(seen) => seen,
            None => self.wait_until_settled(point).await?,
        };
        while let Some(gate) = &mut self.checks.gate
            && let Some(question) = gate.next_question(false).await
        {
            self.ask(question).await;
            seen = self.wait_until_settled(point).await?;
        }
        seen.action.claim = claim.clone();
        // A tab that closes counts as success only if the caller gave no `expect`.
        if has_expectations && seen.interruption.is_some() && seen.expectations.is_empty() {
            seen.action.intent = Intent::State;
        }
        if let Some(risk) = self.risk_taken(&seen, since).filter(|_| self.context.approvals() != ApprovalMode::Off) {
            self.context.record.note_risk(risk);
        }
        Ok(seen)
    }

    /// A risk that showed only after the input: in an accepted dialog, or in a write that was not held.
    fn risk_taken(&self, seen: &Observation, since: Moment) -> Option<Risk> {
        let rules = self.context.engine.rules();
        let accepted = seen.dialogs.iter().filter(|dialog| dialog.answer == Some(DialogAnswer::Accept));
        let risk = accepted.filter_map(|dialog| rules.risk_of_question(dialog)).next();
        let unheld = self.checks.trigger.as_ref().filter(|_| self.checks.gate.is_none());
        let by_socket = || {
            let (write_trigger, socket) = (unheld?, seen.channels.iter().find(|channel| channel.sent > 0)?);
            write_trigger.risk_of(&Outgoing::message(&socket.url, ""), write_trigger.messages?, rules)
        };
        risk.or_else(|| unheld?.risk_since(since, &self.tab, rules)).or_else(by_socket)
    }
}

fn is_gone(error: &Error) -> bool {
    matches!(error.code, ErrorCode::Stale | ErrorCode::Protocol)
}

fn not_watching() -> Error {
    Error::new(ErrorCode::Protocol, "the input was sent, and the page could not be watched")
}
