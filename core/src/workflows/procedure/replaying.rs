//! Running a procedure, and telling how that ended.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::compiling::{Procedure, compile};
use super::health::{Ending, Health};
use super::inputs::{Sort, accept, check_complete};
use super::journal::{Header, Mark, Residue, State};
use super::library::Library;
use super::running::{Halt, Runner};
use super::template::Values;
use crate::call::Call;
use crate::error::{Error, ErrorCode, Result};
use crate::memory::Site;
use crate::model::{MemoKind, OptionalJson, Outcome, Verdict, Verify, count};
use crate::operation::{Effect, operation};
use crate::runtime::{Compact, Context, Step, Task};
use crate::store::{Name, unblock};

/// An hour, by default.
pub(super) const DEADLINES_TO_RUN: u32 = 360;
const SNAPSHOT_BUDGET: usize = 6000;

/// Runs a procedure, with no model. It checks each step, and stops before it would act on a doubtful element.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Replay {
    /// The procedure.
    pub name: String,
    /// Values for its inputs, by name.
    #[serde(default)]
    pub inputs: BTreeMap<String, Value>,
}
operation!(Replay, "replay", Procedures, Input -> Replayed; NeedsNoBrowser, ListsSteps, NeverAStep);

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
    /// Where it stopped, if it did not.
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
    /// Whether the step may have had its effect, so that `resume` will not simply run it again.
    pub may_have_landed: bool,
    /// The page as it is now.
    pub snapshot: String,
    /// What `resume` takes.
    pub handle: String,
}

impl Compact for Replayed {
    fn compact(&self) -> String {
        let Some(Stop { line, request, may_have_landed, snapshot, handle, .. }) = &self.stopped else {
            let outputs = self.outputs.iter().map(|(name, value)| format!("\n  {name} = {value}"));
            return format!("  status: {}{}", self.health.status, outputs.collect::<String>());
        };
        let state = if *may_have_landed { "it may have landed" } else { "it has not landed" };
        format!("  step, at line {line}: {} ({state})\n  handle for resume: {handle}\n{snapshot}", json!(request))
    }
}

impl Task for Replay {
    fn deadlines(&self) -> u32 {
        DEADLINES_TO_RUN
    }

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Replayed>> {
        let (name, library) = (Name::new(&self.name)?, Library(context.engine.home.clone()));
        let texts = library.run({
            let name = name.clone();
            move |library| library.load(&name)
        });
        let texts = texts.await?;
        let procedure = compile(&name, &texts, context.dispatch)?;
        let values = take_inputs(&procedure, self.inputs, context)?;
        check_complete(&procedure.inputs, |name| values.contains_key(name))?;
        let first_tab = prepare(&procedure, context).await?;
        let is_open = |(name, value): &(String, Value)| {
            procedure.inputs[name].sort != Sort::Password
                && context.engine.secrets().scrubbed(value.clone()).as_ref() == Some(value)
        };
        let header = Header { name, inputs: values.clone().into_iter().filter(is_open).collect(), texts };
        let journal = library.run(move |library| library.begin_run(&header)).await?;
        finish(Runner::new(context, journal, first_tab), procedure, values).await
    }
}

impl Library {
    pub(super) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let library = self.clone();
        unblock(move || work(library)).await
    }
}

/// A password is masked from here on.
pub(super) fn take_inputs(
    procedure: &Procedure,
    given: impl IntoIterator<Item = (String, Value)>,
    context: &Context<'_>,
) -> Result<Values> {
    let values = accept(&procedure.inputs, given)?;
    let passwords = values.iter().filter(|(name, _)| procedure.inputs[*name].sort == Sort::Password);
    passwords.filter_map(|(_, value)| value.as_str()).for_each(|password| context.engine.secrets().add(password));
    Ok(values)
}

pub(super) fn check_allowed(op: &str, effect: Effect, context: &Context<'_>) -> Result<()> {
    if !context.caller.is_offered(op) {
        return Err(Error::new(ErrorCode::Denied, format!("the procedure has a step {op}, which is not a tool here"))
            .with_hint("only the user can add it: ask them"));
    }
    context.engine.rules().check_effect(op, effect)
}

/// Refuses now what would be refused after the first steps had landed. Returns the tab to begin in.
pub(super) async fn prepare(procedure: &Procedure, context: &Context<'_>) -> Result<String> {
    procedure.operations.iter().try_for_each(|(op, effect)| check_allowed(op, *effect, context))?;
    let browser = context.engine.browsers.get(true).await?;
    if context.options.tab.is_none() && browser.tab(context.caller.owner, None).is_err() {
        browser.open_tab(context.caller.owner, false).await?;
    }
    let tab = browser.tab(context.caller.owner, context.options.tab.as_deref())?;
    if context.options.tab.is_some() {
        tab.activate().await?;
    }
    context.record.note_late(crate::observe::take_late(&tab, None));
    Ok(tab.id.to_string())
}

pub(super) async fn finish(
    mut runner: Runner<'_>,
    procedure: Arc<Procedure>,
    values: Values,
) -> Result<Outcome<Replayed>> {
    let context = runner.context;
    let earlier_trouble = context.record.late().len();
    let walked = runner.procedure(&procedure, "", values).await;
    let (late, is_healed) = (context.record.late().into_iter().nth(earlier_trouble), context.record.has_healed());
    let (mut outcome, outputs, stopped, ending) = match walked {
        Ok(outputs) => {
            let journal = runner.journal.clone();
            unblock(move || journal.end()).await?;
            let outcome = success(&mut runner, &procedure, late);
            let ending = match outcome.ok {
                true if is_healed || runner.is_resumed => Ending::Mended,
                true => Ending::Clean,
                false => Ending::Stopped { reason: outcome.verify.reason.clone(), is_drift: true },
            };
            (outcome, outputs, None, ending)
        }
        Err(halt) => {
            let is_drift = halt.is_of_page() && !halt.step.contains("precondition");
            let (outcome, stop) = stop(&runner, *halt).await;
            let ending = Ending::Stopped { reason: outcome.verify.reason.clone(), is_drift };
            (outcome, Values::new(), Some(stop), ending)
        }
    };
    outcome.verify.url = runner.page().map(|(url, _)| url);
    note_episode(&procedure, &outcome, context).await;
    let noted = Library(context.engine.home.clone()).run(move |library| library.note_run(&procedure, ending)).await;
    outcome
        .verify
        .pending
        .extend(noted.as_ref().err().map(|error| format!("its health is not kept: {}", error.message)));
    let Outcome { ok, data, error, verify } = runner.job.end(outcome);
    let data = Replayed {
        steps: data.steps,
        outputs: outputs.into_iter().collect(),
        stopped,
        health: noted.unwrap_or_default(),
    };
    Ok(Outcome { ok, data, error, verify })
}

/// `late` is what went wrong after a step had answered.
fn success(runner: &mut Runner<'_>, procedure: &Procedure, late: Option<String>) -> Outcome {
    let last = runner.telling.take().map(|outcome| outcome.verify);
    let mut verify = last.unwrap_or_else(|| Verify::new(Verdict::Observed, "no step was left to run"));
    let has_criteria = procedure.steps.last().is_some_and(|step| step.label.starts_with("success"));
    if verify.verdict == Verdict::Verified && !runner.remarks.is_empty() && !has_criteria {
        verify.verdict = Verdict::Changed;
    }
    let remarks = match &runner.remarks[..] {
        [] => String::new(),
        [only] => format!(" ({only})"),
        [first, more @ ..] => format!(" ({first}, and {} more did not go as written)", more.len()),
    };
    let steps = count(runner.steps_walked, "step");
    verify.reason = format!("{} ran to its end in {steps}{remarks}: {}", procedure.name, verify.reason);
    if let Some(late) = late {
        (verify.verdict, verify.reason) =
            (Verdict::Unsettled, format!("{} ran to its end, but {late}", procedure.name));
    }
    Outcome::new(Value::Null, verify)
}

async fn stop(runner: &Runner<'_>, halt: Halt) -> (Outcome, Stop) {
    let is_of_page = halt.is_of_page();
    let Halt { step, line, request, mut outcome, state } = halt;
    // A refusal to resume must not make a step that may have landed one to repeat.
    let earlier = runner.marks.get(&step).filter(|_| request.is_null());
    let state = earlier.map_or(state, |earlier| earlier.state);
    if earlier.is_none() {
        let noted = runner
            .journal
            .note(&Mark { standing: runner.standing_settings().await, ..runner.mark(&step, state, Residue::Nothing) })
            .await;
        outcome.verify.pending.extend(noted.err().map(|error| error.message));
    }
    let look = runner.context.step(json!({ "op": "snapshot", "max_chars": SNAPSHOT_BUDGET })).await;
    let snapshot = look.data["text"].as_str().unwrap_or_default().into();
    let verify = &mut outcome.verify;
    if verify.wall.is_none() && is_of_page {
        let found = runner.context.step(json!({ "op": "detect_wall" })).await.verify;
        verify.wall = found.wall;
        verify.reason.extend(found.wall.map(|_| format!(", and {}", found.reason)));
    }
    let place = if step.starts_with(|it: char| it.is_ascii_digit()) { format!("step {step}") } else { step.clone() };
    let reason = verify.reason.clone();
    verify.reason = format!("at {place}, {reason}");
    if runner.has_acted && matches!(verify.verdict, Verdict::NotDone | Verdict::NoEffect) {
        verify.verdict = Verdict::Failed;
    }
    let (request, handle) = (Some(request).filter(|it| !it.is_null()), runner.journal.handle.clone());
    (outcome, Stop { step, line, request, reason, may_have_landed: state != State::Repeatable, snapshot, handle })
}

async fn note_episode(procedure: &Procedure, Outcome { ok, verify, .. }: &Outcome, context: &Context<'_>) {
    let (story, importance) = match ok {
        true => ("ran to its end".into(), 0.3),
        false => (format!("stopped {}", verify.reason), 0.6),
    };
    if let Some(site) = verify.url.as_deref().and_then(Site::of).filter(|_| context.engine.config.has_memory()) {
        let _ = context
            .learn(MemoKind::Episode, Some(site), &format!("The procedure {} {story}", procedure.name), importance)
            .await;
    }
}
