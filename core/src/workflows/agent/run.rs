//! `run`: replays the procedure that has reached the goal before, and otherwise asks the models.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::agent_loop::{AgentLoop, RoleModels, Success};
use super::briefing::Briefing;
use super::executor::Executor;
use super::recipe::{self, GoalKey, Match};
use super::record::{Abort, Ending, RunRecord, RunResult};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::llm::Schema;
use crate::model::{MemoKind, Outcome, Verdict, Verify, clip, parse_url};
use crate::operation::{Operation, operation};
use crate::ops::{AssertThat, Goto, SwitchTab};
use crate::runtime::{Context, Task};
use crate::workflows::procedure::{Replay, Replayed, Stop, give_up, learn_at};

const DEFAULT_STEPS: usize = 50;
const MOST_STEPS: usize = 500;
const DEFAULT_TOKENS: u64 = 1_000_000;
const LONGEST_GOAL: usize = 20_000;

/// Runs the built-in agent, which uses the session's model to work towards a goal. It is ok only if a validator model
/// agrees, based on evidence that surehand has checked. Risky steps wait for a person's approval, unless `approvals` is
/// set. The timeout is 15 minutes by default.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Run {
    /// What to do or find out. It is sent to the model unchanged, so refer to a secret by its name, never its value.
    pub goal: String,
    /// The page to start on: by default the current one.
    pub url: Option<String>,
    /// The most steps that the model may take: 50 by default, and at most 500.
    pub max_steps: Option<usize>,
    /// The most tokens to spend, over all models: a million by default.
    pub max_tokens: Option<u64>,
    /// A JSON Schema for the data to return, as `value`.
    pub schema: Option<Map<String, Value>>,
    /// Whether to neither replay a saved procedure nor save a new one.
    #[serde(default)]
    pub fresh: bool,
}
operation!(Run, "run", Models, Input -> RunRecord; NeedsNoBrowser, Unrecorded, NeverAStep);
options!(Run { url: into String, max_steps: usize, max_tokens: u64, schema: into Value, fresh: bool });

impl Task for Run {
    /// Fifteen minutes, by default.
    const TIMEOUT_FACTOR: u32 = 90;

    fn validate(&self) -> Result<()> {
        self.validated_schema().map(drop)
    }

    async fn run(self, context: &Context<'_>) -> Result<Outcome<RunRecord>> {
        let (schema, key) = (self.validated_schema()?, self.key(context)?);
        let may_replay = !self.fresh && schema.is_none() && context.caller.is_offered(Replay::NAME);
        let saved = key.find(&context.engine.home).await.filter(|_| may_replay);
        // A replay works with no model configured, so the models are loaded only when they are needed.
        let models = if saved.is_some() { None } else { Some(RoleModels::load(context).await?) };
        let mut run = Executor::begin(&key.goal, self.max_tokens.unwrap_or(DEFAULT_TOKENS), context)?;
        let reached = context.before_deadline(Box::pin(self.reach(saved, models, schema, &mut run))).await;
        let late =
            Error::new(ErrorCode::Timeout, "the goal is not reached by the deadline").with_hint("raise timeout_ms");
        let ended = match reached.unwrap_or_else(|| Err(Abort::of(Ending::OutOfTime, late))) {
            Ok(Reached::ByProcedure(verify)) => Ok(*verify),
            Ok(Reached::ByModels(success)) => Ok(self.conclude(*success, &key, &mut run).await),
            Err(abort) => {
                // The goal is left out: it may hold a password that is not yet known to be one.
                let failure = run.record.steps.iter().rfind(|step| !step.verdict.is_ok());
                let story = format!("A run ended as {}. {}", abort.ending, failure.map_or("", |step| &step.reason));
                learn_at(&run.verify, MemoKind::Episode, &story, 0.5, &run.context).await;
                Err(abort)
            }
        };
        Ok(run.end(ended).await)
    }
}

enum Reached {
    ByProcedure(Box<Verify>),
    ByModels(Box<Success>),
}

impl Run {
    fn validated_schema(&self) -> Result<Option<Schema>> {
        let too_much = |message| Err(Error::new(ErrorCode::LimitExceeded, message));
        match (self.goal.trim().chars().count(), self.max_steps, self.max_tokens) {
            (0, ..) => Err(Error::invalid("the goal is empty")),
            (_, Some(0), _) | (.., Some(0)) => {
                Err(Error::invalid("a limit of 0 allows nothing")
                    .with_hint("set max_steps and max_tokens to 1 or more"))
            }
            (length, ..) if length > LONGEST_GOAL => too_much(format!("a goal may have {LONGEST_GOAL} characters")),
            (_, Some(steps), _) if steps > MOST_STEPS => too_much(format!("a run may have {MOST_STEPS} steps")),
            _ => self.url.as_deref().map(parse_url).transpose(),
        }?;
        self.schema.clone().map(|schema| Schema::new(schema.into())).transpose()
    }

    fn key(&self, context: &Context<'_>) -> Result<GoalKey> {
        let open =
            || context.engine.running_browser()?.tab(context.caller.owner, context.options.tab.as_deref()).ok()?.url();
        let start = self.url.as_deref().map(parse_url).transpose()?.map(String::from).or_else(open);
        Ok(GoalKey { goal: self.goal.trim().into(), start: start.unwrap_or("about:blank".into()) })
    }

    /// `models` is `None` if there is a procedure to try first.
    async fn reach(
        &self,
        saved: Option<Match>,
        models: Option<RoleModels>,
        schema: Option<Schema>,
        run: &mut Executor<'_>,
    ) -> RunResult<Reached> {
        if let Some(tab) = run.context.options.tab.take() {
            run.context.step(SwitchTab::call(tab)).await.error.map_or(Ok(()), Err)?;
        }
        let replayed = match saved {
            Some(saved) => replay(saved, run).await?,
            None => None,
        };
        let models = match (&replayed, models) {
            (Some(done), _) if done.verdict == Verdict::Verified => {
                return Ok(Reached::ByProcedure(done.clone().into()));
            }
            (Some(stopped), _) => RoleModels::load(&run.context).await.map_err(|error| Abort {
                reason: format!("its procedure has not shown it ({}), and {}", stopped.reason, error.message),
                may_be_done: run.inputs.is_closed,
                ..*Abort::of(Ending::Broken, error)
            })?,
            (None, Some(models)) => models,
            (None, None) => RoleModels::load(&run.context).await?,
        };
        if let Some(url) = self.url.as_ref().filter(|_| replayed.is_none()) {
            let Outcome { error, verify, .. } = run.step(Goto::call(url)).await?;
            error.filter(|_| verify.verdict == Verdict::NotDone).map_or(Ok(()), Err)?;
        }
        run.verify.pending.extend_from_slice(&models.instructions.remarks);
        let briefing = Briefing::gather(self.goal.trim().into(), schema, self.fresh, &run.context).await;
        let success = AgentLoop::new(run, models, briefing).run(self.max_steps.unwrap_or(DEFAULT_STEPS)).await?;
        Ok(Reached::ByModels(success.into()))
    }

    /// Saves the procedure and the lesson. The run is still a success if that fails.
    async fn conclude(&self, success: Success, key: &GoalKey, run: &mut Executor<'_>) -> Verify {
        if !self.fresh && run.record.procedure.is_none() {
            let saved = save(&success, key, run).await;
            run.verify.pending.extend(saved.unwrap_or_else(|it| Some(format!("it is not saved: {}", it.message))));
        }
        let Success { answer, proof, validation, .. } = success;
        if !proof.unseen.is_empty() {
            let unseen = clip(&json!(proof.unseen).to_string(), 300);
            run.verify.pending.push(format!("no page had these of the model's values as written: {unseen}"));
        }
        let lesson = clip(&validation.lesson.unwrap_or_default(), 500);
        learn_at(&run.verify, MemoKind::Lesson, &lesson, 0.5, &run.context).await;
        let reason = format!("the validator agrees, and {}", proof.findings.join(", and "));
        (run.record.answer, run.record.value, run.record.evidence) = (answer, proof.value, proof.findings);
        Verify { expectations: proof.expectations, ..Verify::new(Verdict::Verified, reason) }
    }
}

/// Saves the run as a procedure. Returns a remark if the next run will unexpectedly need the models again.
async fn save(success: &Success, key: &GoalKey, run: &mut Executor<'_>) -> Result<Option<String>> {
    let Success { answer, proof, validation, goal_kind } = success;
    if run.inputs.has_gap {
        return Ok(Some("it is not saved as a procedure, as a person helped or a step's end was unknown".into()));
    }
    let is_question = proof.value.is_some() || goal_kind.wants_answer.unwrap_or(answer.is_some());
    let is_repeatable =
        validation.repeatable && !is_question && !goal_kind.may_change_nothing && !run.inputs.has_toggled;
    let (name, is_known) =
        key.save(proof.with_checks(std::mem::take(&mut run.ok_steps)), is_repeatable, &run.context).await?;
    run.record.procedure = Some(name.to_string());
    Ok((!is_known && !is_question)
        .then(|| "its steps may not be right another time, so this goal will not replay them".into()))
}

/// `None` if the procedure never started. One that fails is not replayed for this goal again.
async fn replay(Match { procedure, inputs }: Match, run: &mut Executor<'_>) -> RunResult<Option<Verify>> {
    run.record.procedure = Some(procedure.to_string());
    let outcome = run.step(Replay::call(procedure.to_string()).with("inputs", inputs)).await?;
    let stop = Replayed::deserialize(&outcome.data).ok().and_then(|replayed| replayed.stopped);
    if let Some(stop) = &stop {
        let _ = give_up(stop.handle.clone(), &run.context).await;
    }
    let may_be_done = |stop: Stop| stop.may_have_landed || stop.request.is_some_and(|it| it["op"] == AssertThat::NAME);
    run.inputs.is_closed = outcome.ok || stop.is_some_and(may_be_done);
    if outcome.ok {
        let checks = run.record.steps.iter().filter(|step| step.op == AssertThat::NAME);
        let is_proven = outcome.verify.verdict == Verdict::Verified;
        run.record.evidence = checks.filter(|_| is_proven).map(|check| check.reason.clone()).collect();
        return Ok(Some(outcome.verify));
    }
    if let Some(error) = outcome.error.filter(|it| [ErrorCode::ReadOnly, ErrorCode::Denied].contains(&it.code)) {
        return Err(Abort::of(Ending::Denied, error));
    }
    let _ = recipe::forget(procedure, &run.context.engine.home).await;
    if outcome.verify.verdict == Verdict::NotDone {
        (run.record.procedure, run.inputs.has_gap) = (None, false);
        return Ok(None);
    }
    Ok(Some(outcome.verify))
}
