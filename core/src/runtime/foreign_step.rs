//! The life of one step of foreign input: a click, key or navigation that surehand did not send.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, timeout, timeout_at};

use super::answer::{Answering, answer};
use super::attendance::Control;
use super::caller::Caller;
use super::engine::Engine;
use super::outcome::after_denial;
use super::record::CallRecord;
use super::watcher::{Fault, FaultKind, Phase, Registration, WatchedStep};
use super::write_gate::{ScopedWriteGate, WriteGate, next_question};
use super::write_trigger::WriteTrigger;
use crate::browser::{Browser, Demonstration, Document, ForeignInput, StepKind, StepStart, Tab, TabState};
use crate::error::{ErrorCode, Result};
use crate::model::{ApprovalMode, Expect, Outcome, Risk, Verdict};
use crate::observe::{LateFailure, SettlePoint, Watch, obstacle, take_late_failures};
use crate::operation::{OperationInfo, ParentCall};
use crate::page::locate::Locator;
use crate::verdict::{Gap, Observation};

/// For the second click of a double one, and for the next character of a text.
const GAP_IN_CLICKS: Duration = Duration::from_millis(100);
const GAP_IN_TYPING: Duration = Duration::from_millis(500);
/// How long a step stays open for `watch_end` to check its expectations.
const LONGEST_WAIT_FOR_END: Duration = Duration::from_secs(60);
const SCOPING_LIMIT: Duration = Duration::from_secs(2);

/// Gives the operation under whose name a step is told.
pub(crate) type StepOperations = fn(StepKind) -> OperationInfo;

impl Engine {
    /// From now on, foreign input in this browser is judged.
    pub async fn listen(self: &Arc<Self>, browser: &Browser, operations: StepOperations) -> Result<()> {
        let holds_writes = browser.requires_approval() || self.approvals.mode(false) == ApprovalMode::Ask;
        if holds_writes {
            self.intercept_writes().await?;
        }
        let engine = Arc::downgrade(self);
        let begin = move |tab: Tab, start: StepStart| {
            // The step's task takes this handle. If it were the last, dropping it under the browser's lock would hang.
            let engine = engine.upgrade()?;
            let (op, place) = (operations(start.input.kind), engine.watcher.register(&tab));
            place.previous.iter().for_each(|previous| drop(previous.url_at_end.set(start.url.clone())));
            let dialog = place.terms.dialog;
            tokio::spawn(Step { engine, tab, op, place }.run(start));
            dialog
        };
        browser.listen(holds_writes, begin).await;
        Ok(())
    }
}

struct Step {
    engine: Arc<Engine>,
    tab: Tab,
    op: OperationInfo,
    place: Registration,
}

impl Step {
    async fn run(self, mut start: StepStart) {
        let _answered = scopeguard::guard((), |()| {
            self.engine.watcher.forget(self.tab.id, &self.place.progress);
            self.place.progress.phase.send_replace(Phase::Answered);
        });
        let (engine, record, started) = (&self.engine, CallRecord::default(), Instant::now());
        record.note_from_view(engine.attendance.control() == Control::Person);
        let caller = Caller { owner: self.tab.owner().unwrap_or_default(), ..Caller::default() };
        let trigger = WriteTrigger::of_foreign(self.op.name, &start.input, engine.rules());
        let mut gate = (self.tab.take_held_writes(&mut start))
            .map(|writes| WriteGate::over(writes, engine, &caller, self.op.name, &self.tab, trigger.clone()));
        let mut watch = Watch::follow(&self.tab, &engine.pages.sites, &start).await;
        (watch.expect, watch.met_before) =
            (self.place.terms.expect.clone(), self.place.terms.met_before.get(&self.tab.id).cloned());
        self.place.progress.phase.send_replace(Phase::Watching);
        let document = self.tab.documents_at(&start).into_iter().find(|it| Some(&it.frame) == start.frame.as_ref());

        let mut seen = self.observe(&mut watch, start.input.kind, &mut gate, &caller, &record).await;
        watch.take_secret().inspect(|secret| engine.secrets().add(secret));
        let denial = gate.as_ref().and_then(|gate| gate.denial.clone());
        if gate.is_none() && engine.approvals.mode(false) != ApprovalMode::Off {
            let of_control = start.input.control.as_ref().and_then(|control| engine.rules().risk_of(&control.signs));
            let of_writes =
                || (!watch.is_overtaken()).then(|| trigger.risk_since(start.since, &self.tab, engine.rules()))?;
            of_control.or_else(of_writes).into_iter().for_each(|risk| record.note_risk(risk));
        }
        drop((watch, gate));
        self.wait_for_previous(&mut seen).await;

        let url = self.tab.url();
        let mut verify = seen.verify(self.place.progress.url_at_end.get().cloned().or(url));
        let interruption = seen.interruption.clone().filter(|_| verify.verdict == Verdict::Unsettled);
        let error = denial.clone().or(interruption).or(obstacle(&seen, verify.verdict));
        if let Some(denial) = &denial {
            verify = after_denial(verify, denial, &seen);
        }
        let own_fault = fault_in(&seen);
        let late = take_late_failures(&self.tab, Some(start.since));
        record.note_late(late.iter().map(|failure| failure.text.clone()));
        record.note_foreign_step(&self.tab, start.since, start.input.subject.clone(), seen);
        record.note_demonstration(self.demonstration(start.input.id, document).await, start.opened_url.take());
        let (outcome, request) = (Outcome { error, ..Outcome::new(Value::Null, verify) }, self.request(&start.input));
        let parent = ParentCall { is_internal: true, ..ParentCall::default() };
        let outcome = answer(
            Answering {
                engine,
                caller: &caller,
                parent: &parent,
                record: &record,
                op: Some(self.op),
                request: &request,
                started,
            },
            Ok(outcome),
        )
        .await;
        self.tell_brackets(start.input, outcome, own_fault, &late);
    }

    /// Watches until the step is over, and meanwhile asks a person about its risky writes.
    async fn observe(
        &self,
        watch: &mut Watch,
        kind: StepKind,
        gate: &mut Option<ScopedWriteGate>,
        caller: &Caller,
        record: &CallRecord,
    ) -> Observation {
        let gap = if kind == StepKind::Fill { GAP_IN_TYPING } else { GAP_IN_CLICKS };
        // A person's time does not count.
        let mut paused = Duration::ZERO;
        loop {
            let question = tokio::select! {
                seen = self.settle(watch, gap, paused) => return seen,
                question = next_question(gate) => question,
            };
            let asked_at = Instant::now();
            let answer = self.engine.ask_person(caller, self.op.name, &question, (&self.tab).into()).await;
            paused += asked_at.elapsed();
            record.note_risk(Risk { approved: answer.is_ok(), ..question.risk.clone() });
            if let Some(gate) = gate {
                gate.take_answer(answer, question, &self.engine);
            }
        }
    }

    /// Lets the page settle, and does so again for as long as more of the same input comes within `gap`.
    async fn settle(&self, watch: &mut Watch, gap: Duration, paused: Duration) -> Observation {
        let mut finish = self.place.progress.finish.subscribe();
        loop {
            let asked = *finish.borrow_and_update();
            if asked.is_some_and(|it| !it.checks_expectations) {
                watch.expect = Expect::default();
            }
            let has_expectations = watch.expect != Expect::default();
            let own_deadline = Instant::now() + self.place.terms.timeout.unwrap_or(self.engine.timeout());
            let deadline = asked.map_or(own_deadline, |it| it.by + paused);
            let events = self.tab.with(|tab| tab.foreign.events).unwrap_or_default();
            let drops_expectations = || has_expectations && finish.borrow().is_some_and(|it| !it.checks_expectations);
            let is_wanted =
                || drops_expectations() || finish.borrow().is_some_and(|it| Instant::now() >= it.by + paused);
            let seen = watch.settle_unless(&self.engine.pages.refs, deadline, SettlePoint::Last, is_wanted).await;

            let is_blocked = seen.interruption.as_ref().map(|error| error.code == ErrorCode::DialogOpen);
            if watch.has_final_reports() || is_blocked == Some(false) {
                return seen;
            }
            let has_more =
                |tab: &TabState| tab.foreign.events != events || (is_blocked.is_some() && tab.open_dialog.is_none());
            let is_stale = |watch: &Watch| watch.is_overtaken() || self.tab.with(|tab| has_more(tab)).unwrap_or(false);
            let is_overdue = finish.borrow().is_some_and(|it| Instant::now() >= it.by + paused);
            if drops_expectations() || (is_stale(watch) && !is_overdue) {
                continue;
            }
            if finish.borrow().is_some() {
                return seen;
            }
            let (is_down, quiet) = self
                .tab
                .with(|tab| (tab.foreign.is_button_down, tab.foreign.since_event.elapsed()))
                .unwrap_or_default();
            let until = match () {
                () if has_expectations => Instant::now() + LONGEST_WAIT_FOR_END,
                () if is_down || is_blocked.is_some() => deadline,
                () => Instant::now() + gap.saturating_sub(quiet).max(GAP_IN_CLICKS),
            };
            tokio::select! {
                more = timeout_at(until, self.tab.until_even_blocked(has_more)) => if more.is_err() { return seen },
                _ = finish.changed() => if !has_expectations && !is_stale(watch) { return seen },
            }
        }
    }

    /// Steps are answered in order. An answer on a socket does not say which message it is for.
    async fn wait_for_previous(&self, seen: &mut Observation) {
        let is_socket_busy = seen.action.was_cut_short && seen.channels.iter().any(|channel| channel.sent > 0);
        self.place.progress.left_socket_busy.store(is_socket_busy, Ordering::Relaxed);
        self.place.progress.was_cut_short.store(seen.action.was_cut_short, Ordering::Relaxed);
        let Some(previous) = &self.place.previous else { return };
        previous.reaches(Phase::Answered).await;
        seen.action.follows_cut_short = previous.was_cut_short.load(Ordering::Relaxed);
        if previous.left_socket_busy.load(Ordering::Relaxed) {
            seen.gaps.extend(seen.channels.first().map(|channel| Gap::SocketShared(channel.url.clone())));
        }
    }

    /// With its targets scoped to the frame that got the input.
    async fn demonstration(&self, step: u32, document: Option<Document>) -> Option<Demonstration> {
        let (mut demonstration, document) = (self.tab.take_demonstration(step)?, document?);
        let locator = Locator { tab: &self.tab, refs: &self.engine.pages.refs };
        let Demonstration { element, hovered, destination, .. } = &mut demonstration;
        for durable in [element, hovered, destination].into_iter().flatten() {
            let scoping = timeout(SCOPING_LIMIT, locator.in_its_frame(&document, std::mem::take(durable)));
            *durable = scoping.await.unwrap_or_default();
        }
        Some(demonstration)
    }

    /// The request that would have done the same, as far as a trace keeps it.
    fn request(&self, input: &ForeignInput) -> Value {
        let field = if input.kind == StepKind::Goto { "url" } else { "keys" };
        json!({ "op": self.op.name, field: input.argument })
    }

    fn tell_brackets(&self, input: ForeignInput, outcome: Outcome, own: Option<FaultKind>, late: &[LateFailure]) {
        let subject = input.subject.map(|subject| self.engine.secrets().masked(subject));
        let step = WatchedStep { op: self.op.name.into(), subject, ok: outcome.ok, verify: outcome.verify };
        let own = own.map(|kind| Fault { kind, text: format!("{}: {}", step.name(), step.verify) });
        let faults: Vec<_> = late.iter().filter_map(Fault::of_late).chain(own).collect();
        for bracket in &self.place.brackets {
            bracket.add(self.place.number, step.clone());
            bracket.add_faults(&faults);
        }
    }
}

fn fault_in(seen: &Observation) -> Option<FaultKind> {
    if seen.script_errors.is_empty() {
        seen.has_lost_write().then_some(FaultKind::LostWrite)
    } else {
        Some(FaultKind::ScriptError)
    }
}
