//! A run's steps, and what they add up to. No model is asked here.

use serde::Deserialize;
use serde_json::{Value, json};

use super::deeds::{Deeds, may_have_worked};
use super::history::History;
use super::journal;
use super::record::{Ending, Flow, Halt, RunRecord};
use crate::error::{ErrorCode, Result};
use crate::llm::Meter;
use crate::model::{Outcome, Usage, Verdict, Verify};
use crate::observers::{RecordedStep, Recorder, RunLog};
use crate::operation::{Effect, ParentCall};
use crate::runtime::{Context, Step};
use crate::store::unblock;

/// After one of these, no step can work.
const FATAL: [ErrorCode; 5] = [
    ErrorCode::Closed,
    ErrorCode::BrowserNotFound,
    ErrorCode::LaunchFailed,
    ErrorCode::ProfileLocked,
    ErrorCode::InvalidConfig,
];

/// One that is dropped before its end goes into the journal as cancelled.
pub(super) struct Walk<'a> {
    pub context: Context<'a>,
    pub record: RunRecord,
    pub meter: Meter,
    pub history: History,
    pub deeds: Deeds,
    /// What its block gathers from all steps.
    pub verify: Verify,
    /// The steps that were ok, of which a procedure is made.
    pub landed: Vec<RecordedStep>,
    /// Whether something that may have mattered is not among those.
    pub has_gap: bool,
    /// Whether a procedure may have done the job already, so that no more input may be sent.
    pub only_looks: bool,
    /// The operation that is sending input right now.
    in_flight: Option<String>,
    has_sent: bool,
    run_log: RunLog<'a>,
    is_kept: bool,
}

impl<'a> Walk<'a> {
    pub fn begin(goal: &str, most_tokens: u64, context: &Context<'a>) -> Result<Self> {
        let run_log = context.engine.observers.get::<Recorder>()?.begin_run();
        Ok(Self {
            context: Context { job: ParentCall { run: Some(run_log.run), ..context.job.clone() }, ..context.clone() },
            record: journal::begin(goal)?,
            meter: Meter { most_tokens: Some(most_tokens), ..Meter::default() },
            history: History::default(),
            deeds: Deeds::default(),
            verify: Verify::default(),
            landed: Vec::new(),
            has_gap: false,
            only_looks: false,
            in_flight: None,
            has_sent: false,
            run_log,
            is_kept: false,
        })
    }

    /// Takes a step, and stops the run at what no model may work round.
    pub async fn step(&mut self, request: Value) -> Flow<Outcome> {
        let outcome = self.take(request).await?;
        let is_unapproved = outcome.verify.risk.as_ref().is_some_and(|risk| !risk.approved);
        match outcome.error.clone() {
            Some(error) if FATAL.contains(&error.code) => Err(error.into()),
            Some(error) if error.code == ErrorCode::Denied && is_unapproved => Err(error.into()),
            _ => self.mind_wall(&outcome).await.map(|()| outcome),
        }
    }

    /// Takes a step, whatever comes of it.
    pub(super) async fn take(&mut self, request: Value) -> Result<Outcome> {
        let op = request["op"].as_str().unwrap_or_default().to_owned();
        let effect = self.context.dispatch.check(request.clone())?.effect;
        let reads = effect == Effect::Read;
        self.deeds.prepare_for(&request, effect, &self.context).await;
        self.in_flight = (!reads).then(|| op.clone());
        let outcome = self.context.step_as(request.clone(), reads && op != "wait_for", None).await;
        self.in_flight = None;
        self.landed.extend(self.run_log.take());
        self.deeds.note(&request, effect, &outcome);
        self.gather(&op, reads, &outcome);
        let Verify { verdict, reason, .. } = &outcome.verify;
        self.context.report_progress(format!("{op} {verdict}: {reason}"));
        let answer = self.context.dispatch.tell(&op, outcome.clone());
        self.history.add_step(&as_call(request), &answer, &outcome.verify, reads);
        Ok(outcome)
    }

    fn gather(&mut self, op: &str, reads: bool, Outcome { data, verify, ok, .. }: &Outcome) {
        let own = || vec![Step { op: op.into(), verdict: verify.verdict, reason: verify.reason.clone(), data: None }];
        let steps = Vec::<Step>::deserialize(&data["steps"]).ok().filter(|steps| !steps.is_empty()).unwrap_or_else(own);
        self.record.steps.extend(steps.into_iter().map(|step| Step { data: None, ..step }));
        self.meter.usage += Usage::deserialize(&data["usage"]).unwrap_or_default();
        self.has_sent |= !reads && verify.verdict != Verdict::NotDone;
        self.has_gap |= !reads && !ok && (op == "replay" || may_have_worked(verify));
        self.verify.url = verify.url.clone().or(self.verify.url.take());
        self.verify.opened_tabs.extend_from_slice(&verify.opened_tabs);
        self.verify.downloads.extend_from_slice(&verify.downloads);
    }

    /// Checks something on the page. What is so comes with the step that would check it again.
    pub async fn check(&mut self, mut fact: Value) -> (Outcome, Vec<RecordedStep>) {
        fact["op"] = "assert_that".into();
        let outcome = self.context.step_as(fact.clone(), false, None).await;
        self.deeds.note(&fact, Effect::Read, &outcome);
        (outcome, self.run_log.take())
    }

    pub async fn look(&mut self) -> Flow {
        self.step(json!({ "op": "observe", "max_chars": 4000 })).await.map(drop)
    }

    /// `ended` has the block of a run that is done.
    pub async fn end(mut self, ended: Flow<Verify>) -> Outcome<RunRecord> {
        let (told, ending, error) = match ended {
            Ok(verify) => (verify, Ending::Done, None),
            Err(halt) => (self.block_of(&halt), halt.ending, halt.error),
        };
        let Verify { verdict, reason, expectations, .. } = told;
        let mut verify = Verify { verdict, reason, expectations, ..std::mem::take(&mut self.verify) };
        (self.record.ending, self.record.reason) = (ending, verify.reason.clone());
        let kept = unblock(self.keeping()).await;
        verify.pending.extend(kept.err().map(|error| format!("the run is not in the journal: {}", error.message)));
        Outcome { error, ..Outcome::new(std::mem::take(&mut self.record), verify) }
    }

    fn block_of(&self, halt: &Halt) -> Verify {
        let verdict = match () {
            () if self.in_flight.is_some() || self.deeds.is_unsettled() => Verdict::Unsettled,
            () if !self.has_sent && halt.error.is_some() => Verdict::NotDone,
            () if halt.is_open && self.has_sent => Verdict::Unsettled,
            () => Verdict::Failed,
        };
        Verify::new(verdict, &halt.reason)
    }

    /// The work of putting it into the journal.
    fn keeping(&mut self) -> impl FnOnce() -> Result<()> + use<> {
        let cut_short = |op| Step { op, verdict: Verdict::Unsettled, reason: "it was cut short".into(), data: None };
        self.record.steps.extend(self.in_flight.take().map(cut_short));
        (self.record.usage, self.is_kept) = (self.meter.usage, true);
        let (engine, id, mut record) = (self.context.engine, self.record.id.clone(), json!(self.record));
        engine.secrets().scrub_json(&mut record, false);
        let home = engine.home.clone();
        move || journal::keep(&home, &id, record)
    }
}

impl Drop for Walk<'_> {
    fn drop(&mut self) {
        if !self.is_kept {
            self.record.reason = "the run was cancelled".into();
            let _ = self.keeping()();
        }
    }
}

/// As the model would have written it.
pub(super) fn as_call(mut request: Value) -> String {
    let op = request["op"].take();
    request.as_object_mut().into_iter().for_each(|fields| fields.retain(|name, _| name != "op" && name != "max_chars"));
    format!("{} {request}", op.as_str().unwrap_or_default())
}
