//! `run`: from a goal to its outcome, by a procedure if one has reached it before, and else by the models.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::briefing::Briefing;
use super::pursuit::{Crew, Pursuit, Success};
use super::recipe::{self, Job, Known};
use super::record::{Ending, Flow, Halt, RunRecord};
use super::walk::Walk;
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::llm::Schema;
use crate::memory::Site;
use crate::model::{MemoKind, Outcome, Verdict, Verify, clip, parse_url};
use crate::operation::operation;
use crate::runtime::{Context, Task};

/// Fifteen minutes, by default.
const DEADLINES: u32 = 90;
const DEFAULT_STEPS: usize = 50;
const MOST_STEPS: usize = 500;
const DEFAULT_TOKENS: u64 = 1_000_000;
const LONGEST_GOAL: usize = 20_000;

/// Has the session's model work towards a goal. It is ok only if a validator agrees, on evidence that the engine has
/// checked. Risky steps wait for a person, unless `approvals` is set. The deadline is 15 minutes by default.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Run {
    /// What to do or find out. The model is sent it as it is, so name a secret and do not write one.
    pub goal: String,
    /// The page to begin at: by default the one that is open.
    pub url: Option<String>,
    /// The most steps that the model may take: 50 by default, and at most 500.
    pub max_steps: Option<usize>,
    /// The most tokens to spend, over all models: a million by default.
    pub max_tokens: Option<u64>,
    /// A JSON Schema for the data to return, as `value`.
    pub schema: Option<Map<String, Value>>,
    /// Whether to use no procedure, and save none.
    #[serde(default)]
    pub fresh: bool,
}
operation!(Run, "run", Models, Input -> RunRecord; NeedsNoBrowser, Unrecorded, NeverAStep);
options!(Run { url: into String, max_steps: usize, max_tokens: u64, schema: into Value, fresh: bool });

impl Task for Run {
    fn deadlines(&self) -> u32 {
        DEADLINES
    }

    fn validate(&self) -> Result<()> {
        self.checked_schema().map(drop)
    }

    async fn run(self, context: &Context<'_>) -> Result<Outcome<RunRecord>> {
        let (schema, job) = (self.checked_schema()?, self.job(context)?);
        let may_replay = !self.fresh && schema.is_none() && context.caller.is_offered("replay");
        let known = job.known(&context.engine.home).await.filter(|_| may_replay);
        // What a procedure can do needs no model, not even one that is set.
        let crew = if known.is_some() { None } else { Some(Crew::assemble(context).await?) };
        let mut walk = Walk::begin(&job.goal, self.max_tokens.unwrap_or(DEFAULT_TOKENS), context)?;
        let reached = context.before_deadline(Box::pin(self.reach(&job, known, crew, schema, &mut walk))).await;
        let late =
            Error::new(ErrorCode::Timeout, "the goal is not reached by the deadline").with_hint("raise timeout_ms");
        let ended = match reached.unwrap_or_else(|| Err(Halt::of(Ending::OutOfTime, late))) {
            Ok(Reached::ByProcedure(verify)) => Ok(*verify),
            Ok(Reached::ByModels(success)) => Ok(self.harvest(*success, &job, &mut walk).await),
            Err(halt) => {
                // The goal is left out: it may hold a password that has yet to be known as one.
                let failure = walk.record.steps.iter().rfind(|step| !step.verdict.is_ok());
                let story = format!("A run ended as {}. {}", halt.ending, failure.map_or("", |step| &step.reason));
                learn(MemoKind::Episode, &story, &walk).await;
                Err(halt)
            }
        };
        Ok(walk.end(ended).await)
    }
}

enum Reached {
    ByProcedure(Box<Verify>),
    ByModels(Box<Success>),
}

impl Run {
    fn checked_schema(&self) -> Result<Option<Schema>> {
        let (code, fault) = match (self.goal.trim().chars().count(), self.max_steps, self.max_tokens) {
            (0, ..) => (ErrorCode::InvalidRequest, "the goal is empty".into()),
            (_, Some(0), _) | (.., Some(0)) => (ErrorCode::InvalidRequest, "a limit of 0 allows nothing".into()),
            (length, ..) if length > LONGEST_GOAL => {
                (ErrorCode::LimitExceeded, format!("a goal may have {LONGEST_GOAL} characters"))
            }
            (_, Some(steps), _) if steps > MOST_STEPS => {
                (ErrorCode::LimitExceeded, format!("a run may have {MOST_STEPS} steps"))
            }
            _ => {
                self.url.as_deref().map(parse_url).transpose()?;
                return self.schema.clone().map(|schema| Schema::new(schema.into())).transpose();
            }
        };
        Err(Error::new(code, fault))
    }

    fn job(&self, context: &Context<'_>) -> Result<Job> {
        let open = || context.engine.started()?.tab(context.caller.owner, context.options.tab.as_deref()).ok()?.url();
        let start = self.url.as_deref().map(parse_url).transpose()?.map(String::from).or_else(open);
        Ok(Job { goal: self.goal.trim().into(), start: start.unwrap_or("about:blank".into()) })
    }

    async fn reach(
        &self,
        job: &Job,
        known: Option<Known>,
        crew: Option<Crew>,
        schema: Option<Schema>,
        walk: &mut Walk<'_>,
    ) -> Flow<Reached> {
        if let Some(tab) = walk.context.options.tab.take() {
            walk.context.step(json!({ "op": "switch_tab", "tab": tab })).await.error.map_or(Ok(()), Err)?;
        }
        let replayed = match known {
            Some(known) => replay(known, walk).await?,
            None => None,
        };
        let crew = match (replayed, crew) {
            (Some(done), _) if done.verify.verdict == Verdict::Verified => {
                return Ok(Reached::ByProcedure(done.verify.into()));
            }
            (Some(stopped), _) => Crew::assemble(&walk.context).await.map_err(|error| Halt {
                reason: format!("its procedure has not shown it ({}), and {}", stopped.verify.reason, error.message),
                is_open: walk.only_looks,
                ..*Halt::of(Ending::Broken, error)
            })?,
            (None, crew) => {
                let crew = match crew {
                    Some(crew) => crew,
                    None => Crew::assemble(&walk.context).await?,
                };
                self.go_to_start(walk).await.map(|()| crew)?
            }
        };
        walk.verify.pending.extend_from_slice(&crew.instructions.remarks);
        let briefing = Briefing::gather(job.goal.clone(), schema, self.fresh, &walk.context).await;
        let success = Pursuit::new(walk, crew, briefing).pursue(self.max_steps.unwrap_or(DEFAULT_STEPS)).await?;
        Ok(Reached::ByModels(success.into()))
    }

    async fn go_to_start(&self, walk: &mut Walk<'_>) -> Flow {
        let Some(url) = &self.url else { return Ok(()) };
        let Outcome { error, verify, .. } = walk.step(json!({ "op": "goto", "url": url })).await?;
        Ok(error.filter(|_| verify.verdict == Verdict::NotDone).map_or(Ok(()), Err)?)
    }

    /// Keeps what a success has taught. What cannot be kept takes nothing from it.
    async fn harvest(&self, success: Success, job: &Job, walk: &mut Walk<'_>) -> Verify {
        if !self.fresh && walk.record.procedure.is_none() {
            let remark = save(&success, job, walk)
                .await
                .unwrap_or_else(|error| Some(format!("it is not saved: {}", error.message)));
            walk.verify.pending.extend(remark);
        }
        let Success { answer, proof, judgement, .. } = success;
        if !proof.unseen.is_empty() {
            let unseen = clip(&json!(proof.unseen).to_string(), 300);
            walk.verify.pending.push(format!("no page had these of the model's values as written: {unseen}"));
        }
        learn(MemoKind::Lesson, &clip(&judgement.lesson.unwrap_or_default(), 500), walk).await;
        let reason = format!("the validator agrees, and {}", proof.findings.join(", and "));
        (walk.record.answer, walk.record.value, walk.record.evidence) = (answer, proof.value, proof.findings);
        Verify { expectations: proof.expectations, ..Verify::new(Verdict::Verified, reason) }
    }
}

/// Returns why the next run will need the model all the same, where that is news.
async fn save(
    Success { answer, proof, judgement, aim }: &Success,
    job: &Job,
    walk: &mut Walk<'_>,
) -> Result<Option<String>> {
    if walk.has_gap {
        return Ok(Some("it is not saved as a procedure, as a person helped or a step's end was unknown".into()));
    }
    let is_question = proof.value.is_some() || aim.wants_answer.unwrap_or(answer.is_some());
    let is_repeatable = judgement.repeatable && !is_question && !aim.may_change_nothing && !walk.deeds.has_flipped;
    let (name, is_known) =
        job.save(proof.after(std::mem::take(&mut walk.landed)), is_repeatable, &walk.context).await?;
    walk.record.procedure = Some(name.to_string());
    Ok((!is_known && !is_question)
        .then(|| "its steps may not be right another time, so this goal will not replay them".into()))
}

/// `None` if it never began. One that no longer does the job is not tried for it again.
async fn replay(Known { procedure, inputs }: Known, walk: &mut Walk<'_>) -> Flow<Option<Outcome>> {
    walk.record.procedure = Some(procedure.to_string());
    let outcome = walk.step(json!({ "op": "replay", "name": procedure, "inputs": inputs })).await?;
    let stop = &outcome.data["stopped"];
    walk.only_looks = outcome.ok || stop["may_have_landed"] == true || stop["request"]["op"] == "assert_that";
    if outcome.ok {
        let checks = walk.record.steps.iter().filter(|step| step.op == "assert_that");
        let is_proven = outcome.verify.verdict == Verdict::Verified;
        walk.record.evidence = checks.filter(|_| is_proven).map(|check| check.reason.clone()).collect();
        return Ok(Some(outcome));
    }
    if let Some(error) = outcome.error.clone().filter(|it| [ErrorCode::ReadOnly, ErrorCode::Denied].contains(&it.code))
    {
        return Err(Halt::of(Ending::Denied, error));
    }
    let _ = recipe::forget(procedure, &walk.context.engine.home).await;
    if outcome.verify.verdict == Verdict::NotDone {
        (walk.record.procedure, walk.has_gap) = (None, false);
        return Ok(None);
    }
    Ok(Some(outcome))
}

async fn learn(kind: MemoKind, text: &str, Walk { context, verify, .. }: &Walk<'_>) {
    if let Some(site) = verify.url.as_deref().and_then(Site::of).filter(|_| context.engine.config.has_memory()) {
        let _ = context.learn(kind, Some(site), text, 0.5).await;
    }
}
