//! Runs the steps of a run, and adds up their results. No model is asked here.

use serde::Deserialize;
use serde_json::{Value, json};

use super::history::History;
use super::input_log::InputLog;
use super::journal;
use super::record::{Ending, RunRecord, RunResult};
use crate::error::{ErrorCode, Result};
use crate::llm::Meter;
use crate::model::{Outcome, Verdict, Verify};
use crate::observers::{RecordedStep, Recorder, RunLog};
use crate::operation::{Effect, Operation, OperationInfo, ParentCall};
use crate::ops::{AssertThat, Observe, Sight, WaitFor};
use crate::runtime::{Context, Step, Steps};
use crate::store::{self, unblock};

/// After one of these, no step can work.
const FATAL: [ErrorCode; 5] = [
    ErrorCode::Closed,
    ErrorCode::BrowserNotFound,
    ErrorCode::LaunchFailed,
    ErrorCode::ProfileLocked,
    ErrorCode::InvalidConfig,
];

/// If it is dropped before `end`, the run goes into the journal as cancelled.
pub(super) struct Executor<'a> {
    pub context: Context<'a>,
    pub record: RunRecord,
    pub meter: Meter,
    pub history: History,
    pub inputs: InputLog,
    /// The run's verify block, gathered from all steps.
    pub verify: Verify,
    /// The steps that were ok, of which a procedure is made.
    pub ok_steps: Vec<RecordedStep>,
    run_log: RunLog<'a>,
    is_saved: bool,
}

impl<'a> Executor<'a> {
    pub fn begin(goal: &str, most_tokens: u64, context: &Context<'a>) -> Result<Self> {
        let run_log = context.engine.observers.get::<Recorder>()?.begin_run();
        let (id, began) = (store::timestamped_name()?, store::now_millis());
        Ok(Self {
            context: Context {
                parent: ParentCall { run: Some(run_log.run), ..context.parent.clone() },
                ..context.clone()
            },
            record: RunRecord { id, began, goal: goal.into(), ..RunRecord::default() },
            meter: Meter { most_tokens: Some(most_tokens), ..Meter::default() },
            history: History::default(),
            inputs: InputLog::default(),
            verify: Verify::default(),
            ok_steps: Vec::new(),
            run_log,
            is_saved: false,
        })
    }

    /// Runs a step. The run ends at a fatal error, a refused approval or a wall, which no model may work around.
    pub async fn step(&mut self, request: impl Into<Value>) -> RunResult<Outcome> {
        let outcome = self.execute(request.into()).await?;
        let is_unapproved = outcome.verify.risk.as_ref().is_some_and(|risk| !risk.approved);
        match outcome.error.clone() {
            Some(error) if FATAL.contains(&error.code) => Err(error.into()),
            Some(error) if error.code == ErrorCode::Denied && is_unapproved => Err(error.into()),
            _ => self.handle_wall(&outcome).await.map(|()| outcome),
        }
    }

    /// Runs a step, whatever its outcome.
    pub(super) async fn execute(&mut self, request: Value) -> Result<Outcome> {
        let op = self.context.dispatch.check(request.clone())?;
        let reads = op.effect == Effect::Read;
        self.inputs.before_step(&request, op, &self.context).await;
        let outcome = self.context.step_as(request.clone(), reads && op.name != WaitFor::NAME, None).await;
        self.ok_steps.extend(self.run_log.take());
        self.inputs.after_step(&request, op, &outcome);
        self.accumulate(op.name, &outcome);
        let Verify { verdict, reason, .. } = &outcome.verify;
        self.context.report_progress(format!("{} {verdict}: {reason}", op.name));
        let answer = self.context.dispatch.render_for_model(op.name, outcome.clone());
        self.history.add_step(&as_call(request), &answer, &outcome.verify, reads);
        Ok(outcome)
    }

    fn accumulate(&mut self, op: &str, Outcome { data, verify, .. }: &Outcome) {
        let own = || vec![Step { op: op.into(), verdict: verify.verdict, reason: verify.reason.clone(), data: None }];
        let steps = Steps::deserialize(data).ok().map(|job| job.steps).filter(|it| !it.is_empty()).unwrap_or_else(own);
        self.record.steps.extend(steps.into_iter().map(|step| Step { data: None, ..step }));
        self.meter.usage += Sight::deserialize(data).map(|sight| sight.usage).unwrap_or_default();
        self.verify.url = verify.url.clone().or(self.verify.url.take());
        self.verify.opened_tabs.extend_from_slice(&verify.opened_tabs);
        self.verify.downloads.extend_from_slice(&verify.downloads);
    }

    /// Asserts a fact on the page. If it holds, the recorded assertion is returned too.
    pub async fn check(&mut self, mut fact: Value) -> (Outcome, Vec<RecordedStep>) {
        fact["op"] = AssertThat::NAME.into();
        let outcome = self.context.step_as(fact.clone(), false, None).await;
        self.inputs.after_step(&fact, OperationInfo::of::<AssertThat>(), &outcome);
        (outcome, self.run_log.take())
    }

    pub async fn observe(&mut self) -> RunResult {
        self.step(Observe::call().max_chars(4000)).await.map(drop)
    }

    /// `ended` has the verify block if the goal is reached.
    pub async fn end(mut self, ended: RunResult<Verify>) -> Outcome<RunRecord> {
        let (last, ending, error) = match ended {
            Ok(verify) => (verify, Ending::Done, None),
            Err(abort) => (Verify::new(self.inputs.verdict_of(&abort), abort.reason), abort.ending, abort.error),
        };
        let Verify { verdict, reason, expectations, .. } = last;
        let mut verify = Verify { verdict, reason, expectations, ..std::mem::take(&mut self.verify) };
        (self.record.ending, self.record.reason) = (ending, verify.reason.clone());
        verify.pending.append(&mut self.meter.remarks);
        let saved = unblock(self.journal_writer()).await;
        verify.pending.extend(saved.err().map(|error| format!("the run is not in the journal: {}", error.message)));
        Outcome { error, ..Outcome::new(std::mem::take(&mut self.record), verify) }
    }

    /// Returns the blocking work that writes the run to the journal.
    fn journal_writer(&mut self) -> impl FnOnce() -> Result<()> + use<> {
        let cut_short = |op| Step { op, verdict: Verdict::Unsettled, reason: "it was cut short".into(), data: None };
        self.record.steps.extend(self.inputs.in_flight.take().map(cut_short));
        (self.record.usage, self.is_saved) = (self.meter.usage, true);
        let (engine, id, mut record) = (self.context.engine, self.record.id.clone(), json!(self.record));
        engine.secrets().scrub_json(&mut record, false);
        let home = engine.home.clone();
        move || journal::save(&home, &id, record)
    }
}

impl Drop for Executor<'_> {
    fn drop(&mut self) {
        if !self.is_saved {
            self.record.reason = "the run was cancelled".into();
            let _ = self.journal_writer()();
        }
    }
}

/// A request as the model would have written it.
pub(super) fn as_call(mut request: Value) -> String {
    let op = request["op"].take();
    request.as_object_mut().into_iter().for_each(|fields| fields.retain(|name, _| name != "op" && name != "max_chars"));
    format!("{} {request}", op.as_str().unwrap_or_default())
}
