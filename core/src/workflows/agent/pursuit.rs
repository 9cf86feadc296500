//! The loop: plan, take steps, and have a claim of success judged.

use serde::Deserialize;
use serde_json::{Value, json};

use super::briefing::Briefing;
use super::deeds::is_input;
use super::history::indented;
use super::instructions::Instructions;
use super::navigator::Navigator;
use super::proof::{Claim, Proof};
use super::record::{Ending, Flow, Halt};
use super::toolbox::{Move, Toolbox};
use super::walk::{Walk, as_call};
use crate::error::{Error, ErrorCode, Result};
use crate::llm::{Model, Prompt, Role, TRIES_FOR_THE_FORM, unseen_in};
use crate::model::{clip, count, quote};
use crate::runtime::Context;
use crate::store::unblock;

const NEW_PLANS: usize = 2;
const CLAIMS_HEARD: usize = 3;
const WHEN_STUCK: &str = "Describe the page, and above all what covers it, what is drawn and what its icons mean.";

/// The three models, and what they are told to be.
pub(super) struct Crew {
    planner: Model,
    navigator: Navigator,
    validator: Model,
    pub instructions: Instructions,
}

impl Crew {
    pub async fn assemble(context: &Context<'_>) -> Result<Self> {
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
    aim: Aim,
}

/// What kind of goal it is.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Aim {
    pub wants_answer: Option<bool>,
    pub may_change_nothing: bool,
}

#[derive(Deserialize)]
pub(super) struct Judgement {
    agrees: bool,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    pub repeatable: bool,
    pub lesson: Option<String>,
}

/// A claim that has passed both the engine and the validator.
pub(super) struct Success {
    pub answer: Option<String>,
    pub proof: Proof,
    pub judgement: Judgement,
    pub aim: Aim,
}

pub(super) struct Pursuit<'w, 'a> {
    walk: &'w mut Walk<'a>,
    crew: Crew,
    briefing: Briefing,
    toolbox: Toolbox,
    /// As the first plan said, before there was anything to excuse.
    aim: Aim,
    moves: usize,
    slips_in_a_row: usize,
    new_plans: usize,
    claims: usize,
}

fn read<T: for<'de> Deserialize<'de>>(answer: &Value) -> Result<T, String> {
    // serde would take a list for the fields in their order.
    let fields = Some(answer).filter(|answer| answer.is_object()).ok_or("it is no JSON object")?;
    T::deserialize(fields).map_err(|error| error.to_string())
}

impl<'w, 'a> Pursuit<'w, 'a> {
    pub fn new(walk: &'w mut Walk<'a>, crew: Crew, briefing: Briefing) -> Self {
        let toolbox = Toolbox::new(&briefing, &walk.context);
        Self {
            walk,
            crew,
            briefing,
            toolbox,
            aim: Aim::default(),
            moves: 0,
            slips_in_a_row: 0,
            new_plans: 0,
            claims: 0,
        }
    }

    pub async fn pursue(mut self, max_steps: usize) -> Flow<Success> {
        self.walk.look().await?;
        self.aim = self.plan("").await?.aim;
        while self.moves < max_steps {
            if let Some(impasse) = self.walk.history.take_impasse() {
                self.plan_anew(impasse).await?;
            }
            let steps_left = format!("\n\nYou have {} left.", count(max_steps - self.moves, "step"));
            let prompt = self.prompt(include_str!("roles/navigator.md"), &steps_left).await;
            let prompt = Prompt { tools: self.toolbox.tools.clone(), ..prompt };
            let calls = match self.crew.navigator.ask(prompt, &mut self.walk.meter).await? {
                Ok(calls) => calls,
                Err(fault) => self.slip("your answer", &fault).map(|()| Vec::new())?,
            };
            for (name, arguments) in calls.into_iter().take(max_steps - self.moves) {
                match self.make(&name, arguments).await? {
                    Next::GoOn => {}
                    Next::AskAgain => break,
                    Next::End(success) => return Ok(*success),
                }
            }
        }
        let error =
            Error::new(ErrorCode::LimitExceeded, format!("the goal is not reached in {}", count(max_steps, "step")));
        Err(Halt::of(Ending::OutOfSteps, error.with_hint("raise max_steps")))
    }

    async fn prompt(&mut self, role: &str, question: &str) -> Prompt {
        self.briefing.follow(self.walk.verify.url.as_deref(), &self.walk.context).await;
        let text = self.briefing.told(&self.walk.history) + question;
        Prompt { system: self.crew.instructions.with_role(role), text, ..Prompt::default() }
    }

    async fn plan(&mut self, trouble: &str) -> Flow<Plan> {
        let prompt = self.prompt(include_str!("roles/planner.md"), trouble).await;
        let plan: Plan = match self.crew.planner.ask_for(prompt, &mut self.walk.meter, read).await {
            // A plan is only advice.
            Err(error) if error.code == ErrorCode::ModelFailed => {
                self.walk.context.report_progress(format!("there is no plan, as {}", error.message));
                return Ok(Plan::default());
            }
            plan => plan?,
        };
        self.walk.context.report_progress(format!("plan: {}", self.briefing.adopt(&plan.plan)));
        Ok(plan)
    }

    async fn plan_anew(&mut self, impasse: &str) -> Flow {
        if self.new_plans == NEW_PLANS {
            let last = self.walk.record.steps.last().map_or("", |step| &step.reason);
            return Err(Halt::new(Ending::Stuck, format!("{impasse}, after {NEW_PLANS} new plans: {last}")));
        }
        self.new_plans += 1;
        self.walk.look().await?;
        if self.briefing.can_see {
            self.walk.step(json!({ "op": "see", "prompt": WHEN_STUCK, "marks": true })).await?;
        }
        self.plan(&format!("\n\nThe run is stuck: {impasse}.")).await.map(drop)
    }

    async fn make(&mut self, name: &str, arguments: Value) -> Flow<Next> {
        let chosen = match self.toolbox.read(name, arguments, &self.walk.context) {
            Ok(Move::Step(request)) if self.walk.deeds.is_blind_repeat(&request) => {
                Err((as_call(request), "it may have landed already, so read the page first".into()))
            }
            Ok(Move::Step(request))
                if self.walk.only_looks
                    && self.walk.context.dispatch.check(request.clone()).is_ok_and(|op| is_input(op.effect)) =>
            {
                Err((
                    as_call(request),
                    "the procedure may have done the job, so only look, and then finish or give up".into(),
                ))
            }
            read => read.map_err(|fault| (quote(name), fault)),
        };
        let chosen = match chosen {
            Ok(chosen) => chosen,
            Err((asked, fault)) => return self.slip(&asked, &fault).map(|()| Next::AskAgain),
        };
        (self.moves, self.slips_in_a_row) = (self.moves + 1, 0);
        match chosen {
            Move::Step(request) => {
                return Ok(if self.walk.step(request).await?.ok { Next::GoOn } else { Next::AskAgain });
            }
            Move::Note(text) => self.briefing.note(&text),
            Move::HandOver(why) => {
                self.walk.hand_over(None, &format!("the model asks for a person: {}", quote(&why))).await?
            }
            Move::GiveUp(why) => return Err(Halt::new(Ending::GaveUp, format!("the model gave up: {}", quote(&why)))),
            Move::Finish(claim) => return self.hear(claim).await,
        }
        Ok(Next::GoOn)
    }

    /// Tells the navigator of a call that is not run.
    fn slip(&mut self, asked: &str, fault: &str) -> Flow {
        let fault = clip(fault, 600).replace('\n', " ");
        (self.moves, self.slips_in_a_row) = (self.moves + 1, self.slips_in_a_row + 1);
        self.walk.context.report_progress(format!("a call was not run: {fault}"));
        self.walk.history.remark(asked, &format!("not run: {fault}"));
        match self.slips_in_a_row > TRIES_FOR_THE_FORM {
            true => {
                Err(self.crew.navigator.model.failure(format!("keeps making calls that cannot be run: {fault}")).into())
            }
            false => Ok(()),
        }
    }

    async fn hear(&mut self, claim: Claim) -> Flow<Next> {
        self.claims += 1;
        let objection = match claim.prove(self.aim.may_change_nothing, self.briefing.schema.as_ref(), self.walk).await {
            Ok(mut proof) => match self.judge(&claim, &mut proof).await? {
                judgement if judgement.agrees => {
                    let answer = claim.answer.filter(|answer| !answer.trim().is_empty());
                    return Ok(Next::End(Success { answer, proof, judgement, aim: self.aim }.into()));
                }
                judgement => format!("the validator disagrees: {}", quote(&judgement.reason)),
            },
            Err(objection) => objection,
        };
        self.walk.context.report_progress(format!("a claim of success is refused: {objection}"));
        self.walk.history.remark("finish", &format!("refused: {objection}"));
        match self.claims < CLAIMS_HEARD {
            true => Ok(Next::AskAgain),
            false => Err(Halt::new(Ending::Unproven, format!("the model claims success, but {objection}"))),
        }
    }

    async fn judge(&mut self, claim: &Claim, proof: &mut Proof) -> Flow<Judgement> {
        let look = self.walk.context.step(json!({ "op": "snapshot", "max_chars": 6000 })).await;
        let page = self.walk.context.dispatch.tell("snapshot", look);
        let shown = self.walk.history.shown(|_| true) + &page;
        proof.unseen = proof.value.iter().flat_map(|value| unseen_in(&shown, value)).collect();
        let question = format!(
            "\n\n# The claim\n{}\n\n# What the engine has found to be so\n{}\n\n# The page now\n{}",
            json!({ "answer": claim.answer, "value": proof.value, "values_that_no_page_showed": proof.unseen }),
            indented(&proof.findings.join("\n")),
            indented(&page),
        );
        let prompt = self.prompt(include_str!("roles/validator.md"), &question).await;
        self.crew.validator.ask_for(prompt, &mut self.walk.meter, read).await.map_err(|error| {
            let reason = format!("the evidence holds, but no validator has agreed: {}", error.message);
            Box::new(Halt { ending: Ending::Unproven, reason, error: Some(error), is_open: true })
        })
    }
}

/// What follows a move. The rest of an answer's calls were chosen in the hope that it would work.
enum Next {
    GoOn,
    AskAgain,
    End(Box<Success>),
}
