//! `replay`: runs a procedure, and reports how it ended.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::FutureExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::advise::learn_at;
use super::compiler::{Procedure, Section, check_allowed};
use super::health::{Health, RunEnd};
use super::inputs::{InputType, accept, check_complete};
use super::interpreter::{Interpreter, StepFailure, Summary};
use super::journal::{Checkpoint, Header, StepState};
use super::library::in_library;
use super::library_ops::open;
use super::template::Values;
use crate::call::{Call, options};
use crate::error::Result;
use crate::model::{MemoKind, OptionalJson, Outcome, Verdict, Verify, count};
use crate::operation::operation;
use crate::ops::{DetectWall, Snapshot};
use crate::runtime::{Compact, Context, Step, Task};
use crate::store::{Name, unblock};

const SNAPSHOT_BUDGET: usize = 6000;

/// Runs a procedure without a model. It verifies each step, and stops if it is not sure which element to use.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Replay {
    /// The procedure.
    pub name: String,
    /// Values for its inputs, by name.
    #[serde(default)]
    pub inputs: BTreeMap<String, Value>,
    /// Whether to start even though an earlier run with the same inputs may have taken effect. That run is abandoned.
    #[serde(default)]
    pub anew: bool,
}
operation!(Replay, "replay", Procedures, Input -> Replayed;
    NeedsNoBrowser, ListsSteps, NeverAStep, NeedsNoPage, RunTool(&["name", "inputs"]));
options!(Replay { anew: bool });

impl Call<Replay> {
    /// Gives one of [`Replay::inputs`].
    pub fn input(self, name: &str, value: impl Serialize) -> Self {
        self.with_entry("inputs", name, value)
    }
}

/// What a run of a procedure did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Replayed {
    /// The steps that this call tried, in order.
    pub steps: Vec<Step>,
    /// The procedure's outputs, if it reached its end.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub outputs: BTreeMap<String, Value>,
    /// Where it stopped, if it did not reach its end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stop>,
    /// The procedure's health, with this run.
    pub health: Health,
}

/// Where a run stopped, and what is needed to go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Stop {
    /// The step: `3`, or `3.2.1` for the first step of the second item of step 3.
    pub step: String,
    /// The step's line in its file.
    pub line: u64,
    /// What the step asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "OptionalJson")]
    pub request: Option<Value>,
    /// Why it stopped.
    pub reason: String,
    /// Whether the step may have taken effect. If so, `resume` will not simply run it again.
    pub may_have_landed: bool,
    /// The page as it is now.
    pub snapshot: String,
    /// The handle to pass to `resume`.
    pub handle: String,
}

impl Compact for Replayed {
    fn compact(&self) -> String {
        let Some(Stop { line, request, may_have_landed, snapshot, handle, .. }) = &self.stopped else {
            let outputs = self.outputs.iter().map(|(name, value)| format!("\n  {name} = {value}"));
            return format!("  status: {}{}", self.health.status, outputs.collect::<String>());
        };
        let state = if *may_have_landed { "it may have taken effect" } else { "it has not taken effect" };
        let request = request.as_ref().map(|request| format!(": {request}")).unwrap_or_default();
        format!("  step, at line {line}{request} ({state})\n  handle for resume: {handle}\n{snapshot}")
    }
}

impl Task for Replay {
    /// An hour, by default.
    const TIMEOUT_FACTOR: u32 = 360;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Replayed>> {
        let name = Name::new(&self.name)?;
        let (procedure, texts) = open(&name, None, context).await?;
        let values = take_inputs(&procedure, self.inputs.into_iter().collect(), context)?;
        check_complete(&procedure.inputs, |name| values.contains_key(name))?;
        let first_tab = prepare(&procedure, context).await?;
        let is_storable = |(name, value): &(String, Value)| {
            procedure.inputs[name].kind != InputType::Password
                && context.engine.secrets().scrubbed(value.clone()).as_ref() == Some(value)
        };
        let header = Header { name, inputs: values.clone().into_iter().filter(is_storable).collect(), texts };
        let journal = in_library(context, move |library| library.begin_run(&header, self.anew)).await?;
        finish(Interpreter::new(context, journal, first_tab), procedure, values).await
    }
}

/// For a caller that takes over from a stop, and so will never resume it.
pub(crate) async fn give_up(handle: String, context: &Context<'_>) -> Result<()> {
    in_library(context, move |library| library.give_up_run(&handle)).await
}

/// Checks the inputs, and has passwords masked from now on.
pub(super) fn take_inputs(procedure: &Procedure, given: Values, context: &Context<'_>) -> Result<Values> {
    let values = accept(&procedure.inputs, given)?;
    let passwords = values.iter().filter(|(name, _)| procedure.inputs[*name].kind == InputType::Password);
    passwords.filter_map(|(_, value)| value.as_str()).for_each(|password| context.engine.secrets().add(password));
    Ok(values)
}

/// Refuses a forbidden operation before any step has run. Returns the tab to start in.
pub(super) async fn prepare(procedure: &Procedure, context: &Context<'_>) -> Result<String> {
    procedure.operations.values().try_for_each(|op| check_allowed(*op, context))?;
    let browser = context.engine.browsers.get(true).await?;
    if context.options.tab.is_none() && browser.tab(context.caller.owner, None).is_err() {
        browser.open_tab(context.caller.owner, false).await?;
    }
    let tab = browser.tab(context.caller.owner, context.options.tab.as_deref())?;
    if context.options.tab.is_some() {
        tab.activate().await?;
    }
    context.record.note_late(crate::observe::take_late_failures(&tab, None).into_iter().map(|failure| failure.text));
    Ok(tab.id.to_string())
}

/// Runs the steps, and records the result in the procedure's health and in the memory.
pub(super) async fn finish(
    mut run: Interpreter<'_>,
    procedure: Arc<Procedure>,
    values: Values,
) -> Result<Outcome<Replayed>> {
    let context = run.context;
    let earlier_late = context.record.late().len();
    let result = run.procedure(&procedure, "", values).await;
    let (late, is_healed) = (context.record.late().into_iter().nth(earlier_late), context.record.has_healed());
    let is_drift = result.as_ref().err().is_none_or(|failure| failure.is_caused_by_page() && !failure.in_precondition);
    let (mut outcome, outputs, stopped) = match result {
        Ok(outputs) => {
            let journal = run.journal.clone();
            unblock(move || journal.end()).await?;
            (success(&run.summary, &procedure, late), outputs.into_iter().collect(), None)
        }
        Err(failure) => stop(&run, *failure).map(|(outcome, stop)| (outcome, BTreeMap::new(), Some(stop))).await,
    };
    outcome.verify.url = run.page().map(|(url, _)| url);
    let reason = &outcome.verify.reason;
    let (story, importance) =
        if outcome.ok { ("ran to its end".into(), 0.3) } else { (format!("stopped {reason}"), 0.6) };
    let story = format!("The procedure {} {story}", procedure.name);
    learn_at(&outcome.verify, MemoKind::Episode, &story, importance, context).await;
    let ending = match outcome.ok {
        true if is_healed || run.resumed.is_some() => RunEnd::Mended,
        true => RunEnd::Clean,
        false => RunEnd::Stopped { reason: reason.clone(), is_drift },
    };
    let health = in_library(context, move |library| library.note_run(&procedure, ending)).await;
    outcome.verify.pending.extend(health.as_ref().err().map(|it| format!("its health is not kept: {}", it.message)));
    let Outcome { ok, data, error, verify } = run.job.end(outcome);
    let data = Replayed { steps: data.steps, outputs, stopped, health: health.unwrap_or_default() };
    Ok(Outcome { ok, data, error, verify })
}

/// `late` is what went wrong after a step had answered.
fn success(summary: &Summary, procedure: &Procedure, late: Option<String>) -> Outcome {
    let mut verify = summary.last.clone().unwrap_or_else(|| Verify::new(Verdict::Observed, "no step was left to run"));
    let has_criteria = procedure.steps.iter().any(|step| step.section == Section::Success);
    if verify.verdict == Verdict::Verified && !summary.remarks.is_empty() && !has_criteria {
        verify.verdict = Verdict::Changed;
    }
    let remarks = match &summary.remarks[..] {
        [] => String::new(),
        [only] => format!(" ({only})"),
        [first, more @ ..] => format!(" ({first}, and {} more did not go as written)", more.len()),
    };
    let (name, steps) = (&procedure.name, count(summary.steps_run, "step"));
    (verify.verdict, verify.reason) = match late {
        Some(late) => (Verdict::Unsettled, format!("{name} ran to its end, but {late}")),
        None => (verify.verdict, format!("{name} ran to its end in {steps}{remarks}: {}", verify.reason)),
    };
    Outcome::new(Value::Null, verify)
}

async fn stop(run: &Interpreter<'_>, failure: StepFailure) -> (Outcome, Stop) {
    let is_caused_by_page = failure.is_caused_by_page();
    let StepFailure { step, line, request, mut outcome, state, is_refused, .. } = failure;
    // A refusal to resume must not turn a step that may have worked into one that is safe to repeat.
    let earlier = run.checkpoint_of(&step).filter(|_| request.is_none());
    let (state, verify) = (earlier.map_or(state, |earlier| earlier.state), &mut outcome.verify);
    if earlier.is_none() {
        let intact_fields = run.intact_fields().await;
        let checkpoint = Checkpoint { intact_fields, is_refused, ..run.checkpoint(&step, state) };
        verify.pending.extend(run.journal.save(&checkpoint).await.err().map(|error| error.message));
    }
    let page = run.context.read(Snapshot::call().max_chars(SNAPSHOT_BUDGET)).await;
    let snapshot = page.map(|page| page.text).unwrap_or_default();
    if verify.wall.is_none() && is_caused_by_page {
        let found = run.context.step(DetectWall::call()).await.verify;
        verify.wall = found.wall;
        verify.reason.extend(found.wall.map(|_| format!(", and {}", found.reason)));
    }
    let place = if step.starts_with(|it: char| it.is_ascii_digit()) { format!("step {step}") } else { step.clone() };
    let reason = verify.reason.clone();
    verify.reason = format!("at {place}, {reason}");
    if run.summary.has_acted && matches!(verify.verdict, Verdict::NotDone | Verdict::NoEffect) {
        verify.verdict = Verdict::Failed;
    }
    let (may_have_landed, handle) = (state != StepState::Repeatable, run.journal.handle.clone());
    (outcome, Stop { step, line, request, reason, may_have_landed, snapshot, handle })
}
