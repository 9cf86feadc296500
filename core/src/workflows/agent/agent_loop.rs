//! The agent's loop: plan, run the navigator's tool calls, and have its `finish` validated.

use serde::Deserialize;
use serde_json::{Value, json};

use super::briefing::{Briefing, GoalKind};
use super::executor::{Executor, as_call};
use super::history::indented;
use super::instructions::Instructions;
use super::navigator::Navigator;
use super::proof::{Finish, Proof};
use super::record::{Abort, Ending, RunResult};
use super::toolbox::{ToolCall, Toolbox};
use crate::error::{Error, ErrorCode, Result};
use crate::llm::{FORMAT_ATTEMPTS, Model, Prompt, Role, unseen_in};
use crate::model::{clip, count, quote};
use crate::operation::Operation;
use crate::ops::{See, Snapshot};
use crate::runtime::Context;
use crate::store::unblock;

const NEW_PLANS: usize = 2;
const MOST_FINISHES: usize = 3;
const WHEN_STUCK: &str = "Describe the page, and above all what covers it, what is drawn and what its icons mean.";

/// The model for each role, and their instructions.
pub(super) struct RoleModels {
    planner: Model,
    navigator: Navigator,
    validator: Model,
    pub instructions: Instructions,
}

impl RoleModels {
    pub async fn load(context: &Context<'_>) -> Result<Self> {
        let (home, takes_tools) = (context.engine.home.clone(), context.engine.config.models.llm_tool_calls);
        Ok(Self {
            planner: context.model(Role::Planner).await?,
            navigator: Navigator { model: context.model(Role::Navigator).await?, takes_tools },
            validator: context.model(Role::Validator).await?,
            instructions: unblock(move || Instructions::read(&home)).await?,
        })
    }
}

#[derive(Default, Deserialize)]
struct Plan {
    plan: Vec<String>,
    #[serde(flatten)]
    goal_kind: GoalKind,
}

#[derive(Deserialize)]
pub(super) struct Validation {
    agrees: bool,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    pub repeatable: bool,
    pub lesson: Option<String>,
}

/// A `finish` call that both the engine and the validator have accepted.
pub(super) struct Success {
    pub answer: Option<String>,
    pub proof: Proof,
    pub validation: Validation,
    pub goal_kind: GoalKind,
}

pub(super) struct AgentLoop<'w, 'a> {
    run: &'w mut Executor<'a>,
    models: RoleModels,
    briefing: Briefing,
    toolbox: Toolbox,
    counts: Counts,
}

/// Each of these has a limit.
#[derive(Default)]
struct Counts {
    calls: usize,
    rejected_in_a_row: usize,
    new_plans: usize,
    finishes: usize,
}

fn read<T: for<'de> Deserialize<'de>>(answer: &Value) -> Result<T, String> {
    // serde would take a list for the fields in their order.
    let fields = Some(answer).filter(|answer| answer.is_object()).ok_or("it is no JSON object")?;
    T::deserialize(fields).map_err(|error| error.to_string())
}

impl<'w, 'a> AgentLoop<'w, 'a> {
    pub fn new(run: &'w mut Executor<'a>, models: RoleModels, briefing: Briefing) -> Self {
        let toolbox = Toolbox::new(&briefing, &run.context);
        Self { run, models, briefing, toolbox, counts: Counts::default() }
    }

    pub async fn run(mut self, max_steps: usize) -> RunResult<Success> {
        self.run.observe().await?;
        self.briefing.goal_kind = self.plan("").await?.goal_kind;
        while self.counts.calls < max_steps {
            if let Some(why_stuck) = self.run.history.take_stuck_reason() {
                self.replan(why_stuck).await?;
            }
            let steps_left = format!("\n\nYou have {} left.", count(max_steps - self.counts.calls, "step"));
            let prompt = self.prompt(include_str!("roles/navigator.md"), &steps_left).await;
            let prompt = Prompt { tools: self.toolbox.tools.clone(), ..prompt };
            let calls = match self.models.navigator.ask(prompt, &mut self.run.meter).await? {
                Ok(calls) => calls,
                Err(fault) => self.reject("your answer", &fault).map(|()| Vec::new())?,
            };
            for (name, arguments) in calls.into_iter().take(max_steps - self.counts.calls) {
                match self.run_call(&name, arguments).await? {
                    Next::GoOn => {}
                    Next::AskAgain => break,
                    Next::End(success) => return Ok(*success),
                }
            }
        }
        let message = format!("the goal is not reached in {}", count(max_steps, "step"));
        Err(Abort::of(Ending::OutOfSteps, Error::new(ErrorCode::LimitExceeded, message).with_hint("raise max_steps")))
    }

    async fn prompt(&mut self, role: &str, question: &str) -> Prompt {
        self.briefing.update_advice(self.run.verify.url.as_deref(), &self.run.context).await;
        let text = self.briefing.render(&self.run.history) + question;
        Prompt { system: self.models.instructions.with_role(role), text, ..Prompt::default() }
    }

    async fn plan(&mut self, trouble: &str) -> RunResult<Plan> {
        let prompt = self.prompt(include_str!("roles/planner.md"), trouble).await;
        let plan: Plan = match self.models.planner.ask_for(prompt, &mut self.run.meter, read).await {
            // A plan is only advice.
            Err(error) if error.code == ErrorCode::ModelFailed => {
                self.run.context.report_progress(format!("there is no plan, as {}", error.message));
                return Ok(Plan::default());
            }
            plan => plan?,
        };
        self.run.context.report_progress(format!("plan: {}", self.briefing.set_plan(&plan.plan)));
        Ok(plan)
    }

    async fn replan(&mut self, why_stuck: &str) -> RunResult {
        if self.counts.new_plans == NEW_PLANS {
            let last = self.run.record.steps.last().map_or("", |step| &step.reason);
            return Err(Abort::new(Ending::Stuck, format!("{why_stuck}, after {NEW_PLANS} new plans: {last}")));
        }
        self.counts.new_plans += 1;
        self.run.observe().await?;
        if self.briefing.can_see {
            self.run.step(See::call(WHEN_STUCK).marks(true)).await?;
        }
        self.plan(&format!("\n\nThe run is stuck: {why_stuck}.")).await.map(drop)
    }

    async fn run_call(&mut self, name: &str, arguments: Value) -> RunResult<Next> {
        let call = match self.toolbox.read(name, arguments, &self.run.context) {
            Ok(call) => call,
            Err(fault) => return self.reject(&quote(name), &fault).map(|()| Next::AskAgain),
        };
        if let ToolCall::Step(request, op) = &call
            && let Some(objection) = self.run.inputs.objection_to(request, *op)
        {
            return self.reject(&as_call(request.clone()), objection).map(|()| Next::AskAgain);
        }
        (self.counts.calls, self.counts.rejected_in_a_row) = (self.counts.calls + 1, 0);
        match call {
            ToolCall::Step(request, _) => {
                return Ok(if self.run.step(request).await?.ok { Next::GoOn } else { Next::AskAgain });
            }
            ToolCall::Note(text) => self.briefing.add_note(&text),
            ToolCall::HandOver(why) => {
                self.run.hand_over(None, &format!("the model asks for a person: {}", quote(&why))).await?
            }
            ToolCall::GiveUp(why) => {
                return Err(Abort::new(Ending::GaveUp, format!("the model gave up: {}", quote(&why))));
            }
            ToolCall::Finish(finish) => return self.finish(finish).await,
        }
        Ok(Next::GoOn)
    }

    /// Tells the navigator of a call that is not run.
    fn reject(&mut self, call: &str, fault: &str) -> RunResult {
        let fault = clip(fault, 600).replace('\n', " ");
        (self.counts.calls, self.counts.rejected_in_a_row) = (self.counts.calls + 1, self.counts.rejected_in_a_row + 1);
        self.run.context.report_progress(format!("a call was not run: {fault}"));
        self.run.history.remark(call, &format!("not run: {fault}"));
        if self.counts.rejected_in_a_row <= FORMAT_ATTEMPTS {
            return Ok(());
        }
        Err(self.models.navigator.model.failure(format!("keeps making calls that cannot be run: {fault}")).into())
    }

    async fn finish(&mut self, finish: Finish) -> RunResult<Next> {
        self.counts.finishes += 1;
        let objection = match finish.prove(&self.briefing, self.run).await {
            Ok(mut proof) => match self.validate(&finish, &mut proof).await? {
                validation if validation.agrees => {
                    let answer = finish.answer.filter(|answer| !answer.trim().is_empty());
                    let goal_kind = self.briefing.goal_kind;
                    return Ok(Next::End(Success { answer, proof, validation, goal_kind }.into()));
                }
                validation => format!("the validator disagrees: {}", quote(&validation.reason)),
            },
            Err(objection) => objection,
        };
        self.run.context.report_progress(format!("a claim of success is refused: {objection}"));
        self.run.history.remark("finish", &format!("refused: {objection}"));
        match self.counts.finishes < MOST_FINISHES {
            true => Ok(Next::AskAgain),
            false => Err(Abort::new(Ending::Unproven, format!("the model claims success, but {objection}"))),
        }
    }

    async fn validate(&mut self, finish: &Finish, proof: &mut Proof) -> RunResult<Validation> {
        let snapshot = self.run.context.step(Snapshot::call().max_chars(6000)).await;
        let page = self.run.context.dispatch.render_for_model(Snapshot::NAME, snapshot);
        let shown = self.run.history.shown(|_| true) + &page;
        proof.unseen = proof.value.iter().flat_map(|value| unseen_in(&shown, value)).collect();
        let question = format!(
            "\n\n# The claim\n{}\n\n# What the engine has found to be so\n{}\n\n# The page now\n{}",
            json!({ "answer": finish.answer, "value": proof.value, "values_that_no_page_showed": proof.unseen }),
            indented(&proof.findings.join("\n")),
            indented(&page),
        );
        let prompt = self.prompt(include_str!("roles/validator.md"), &question).await;
        self.models.validator.ask_for(prompt, &mut self.run.meter, read).await.map_err(|error| {
            let reason = format!("the evidence holds, but no validator has agreed: {}", error.message);
            Box::new(Abort { ending: Ending::Unproven, reason, error: Some(error), may_be_done: true })
        })
    }
}

/// What follows a tool call. After one that fails, the other calls of the same answer are dropped.
enum Next {
    GoOn,
    AskAgain,
    End(Box<Success>),
}
