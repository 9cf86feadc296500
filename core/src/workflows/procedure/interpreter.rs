//! Runs a procedure's steps. A resumed run takes the same path, and skips the steps that the journal has as done.

use serde_json::{Map, Value, json};

use super::compiler::{Body, FIRST_TAB, Node, Procedure, Section};
use super::format::OnFail;
use super::inputs::accept;
use super::journal::{Checkpoint, Impact, RunJournal, StepState};
use super::resumption::{Resumed, Retry};
use super::template::{Template, Values};
use super::writes::{Writes, has_sent, has_written, is_turned_away, state_after};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, Risk, RiskKind, Tone, Verdict, Verify, without_login};
use crate::operation::{BoxFuture, Effect, Operation, OperationInfo, Tag};
use crate::ops::{AssertThat, Check, Fill, FillSecret, Goto, HandleDialog, Login, Select, Uncheck};
use crate::runtime::{Context, StepRunner};

const MOST_FIELDS_CHECKED: usize = 50;
const MOST_STEPS_RUN: usize = 10_000;

/// Why a run goes no further.
pub(super) struct StepFailure {
    pub step: String,
    pub line: u64,
    pub request: Option<Value>,
    pub outcome: Outcome,
    pub state: StepState,
    /// Whether the app has surely kept nothing of it.
    pub is_refused: bool,
    pub in_precondition: bool,
}

type StepResult<T = ()> = Result<T, Box<StepFailure>>;

impl StepFailure {
    /// Whether `on_fail` may take over: only if the step has not landed, or the page has clearly refused it.
    fn may_be_passed_over(&self) -> bool {
        let verify = &self.outcome.verify;
        let is_refused = verify.verdict == Verdict::Failed
            && verify.messages.iter().any(|it| it.tone == Tone::Error)
            && verify.failed_requests.iter().all(|it| it.status.is_some_and(|status| status < 500));
        self.is_caused_by_page()
            && verify.verdict != Verdict::Unsettled
            && (self.state == StepState::Repeatable || is_refused)
    }

    /// As against the policy, the browser or the caller.
    pub fn is_caused_by_page(&self) -> bool {
        self.outcome.error.as_ref().is_none_or(|error| error.code.is_about_target() || error.code == ErrorCode::Timeout)
    }
}

struct CurrentStep<'a> {
    node: &'a Node,
    /// Such as `3.2.1`.
    path: String,
    /// Whether the next step is `handle_dialog`.
    is_answered_next: bool,
}

impl CurrentStep<'_> {
    fn failure(&self, request: Option<Value>, outcome: Outcome, state: StepState) -> Box<StepFailure> {
        let (step, line) = (self.path.clone(), self.node.line);
        Box::new(StepFailure { step, line, request, outcome, state, is_refused: false, in_precondition: false })
    }

    fn unsent(&self, error: Error) -> Box<StepFailure> {
        self.failure(None, Outcome::not_done(error), StepState::Repeatable)
    }
}

pub(super) struct Interpreter<'a> {
    pub context: &'a Context<'a>,
    pub job: StepRunner<'a>,
    pub journal: RunJournal,
    pub resumed: Option<Resumed>,
    pub summary: Summary,
    first_tab: String,
    /// False until the first `goto` has left whatever page was open before the run.
    is_on_own_page: bool,
    /// Each step that has set a field of this page, and the assertion that the field still has that value.
    fields: Vec<(String, Value)>,
    writes: Writes,
}

#[derive(Default)]
pub(super) struct Summary {
    /// Of the last step that did more than read.
    pub last: Option<Verify>,
    pub has_acted: bool,
    pub steps_run: usize,
    /// What the caller should know of steps that were not simply ok.
    pub remarks: Vec<String>,
}

impl<'a> Interpreter<'a> {
    pub fn new(context: &'a Context<'a>, journal: RunJournal, first_tab: String) -> Self {
        let (job, summary) = (StepRunner::new(context, None), Summary::default());
        let (fields, writes) = Default::default();
        Self { context, job, journal, resumed: None, summary, first_tab, is_on_own_page: false, fields, writes }
    }

    /// Returns its outputs. One whose step gave nothing is null.
    pub async fn procedure(&mut self, procedure: &Procedure, prefix: &str, mut values: Values) -> StepResult<Values> {
        values.insert(FIRST_TAB.into(), self.first_tab.clone().into());
        self.steps(&procedure.steps, prefix, &mut values).await?;
        Ok(procedure.outputs.iter().map(|(name, it)| (name.clone(), it.fill(&values).unwrap_or_default())).collect())
    }

    fn steps<'b>(
        &'b mut self,
        nodes: &'b [Node],
        prefix: &'b str,
        values: &'b mut Values,
    ) -> BoxFuture<'b, StepResult> {
        Box::pin(async move {
            for (nth, node) in nodes.iter().enumerate() {
                let is_answered_next = nodes.get(nth + 1).is_some_and(Node::answers_dialog);
                let step = CurrentStep { node, path: format!("{prefix}{}", node.label), is_answered_next };
                if let Err(mut failure) = self.step_or_fallback(&step, values).await {
                    failure.in_precondition |= node.section == Section::Preconditions;
                    return Err(failure);
                }
            }
            Ok(())
        })
    }

    async fn step_or_fallback(&mut self, step: &CurrentStep<'_>, values: &mut Values) -> StepResult {
        let CurrentStep { node, path, .. } = step;
        node.id.iter().for_each(|id| drop(values.remove(id)));
        if self.state_of(path) != Some(StepState::PassedOver) {
            let Err(failure) = self.step(step, values).await else { return Ok(()) };
            if matches!(node.on_fail, OnFail::Stop) || !failure.may_be_passed_over() {
                return Err(failure);
            }
            self.save(step, Checkpoint { step: path.clone(), state: StepState::PassedOver, ..Checkpoint::default() })
                .await?;
        }
        self.summary.remarks.push(format!("step {path} failed, as its on_fail allows"));
        let OnFail::Instead(steps) = &node.on_fail else { return Ok(()) };
        self.steps(steps, &format!("{path}.on_fail."), values).await
    }

    async fn step(&mut self, step: &CurrentStep<'_>, values: &mut Values) -> StepResult {
        let CurrentStep { node, path, .. } = step;
        let (unsent, bad_value) = (|error| step.unsent(error), |fault| step.unsent(Error::invalid(fault)));
        self.summary.steps_run += 1;
        if self.summary.steps_run > MOST_STEPS_RUN {
            return Err(unsent(Error::new(ErrorCode::LimitExceeded, format!("a run may have {MOST_STEPS_RUN} steps"))));
        }
        let resumption = self.resumed.as_mut().and_then(|resumed| resumed.stopped.take_if(|it| it.step == *path));
        let result = match (&node.body, self.checkpoint_of(path).filter(|it| it.state == StepState::Done)) {
            (_, Some(done)) => done.result.clone(),
            _ if resumption.as_ref().is_some_and(|resumption| resumption.skips) => {
                self.summary.remarks.push(format!("step {path} was skipped"));
                let was_unsent = self.state_of(path) == Some(StepState::Repeatable);
                self.take_as_done(step, !was_unsent).await?
            }
            (Body::Request { op, fields, .. }, _) => {
                let mut request = fields.fill(values).map_err(Error::invalid);
                request.iter_mut().for_each(|request| request["op"] = op.name.into());
                let retry = match resumption {
                    Some(resumption) => resumption.decide(request, self.context).await,
                    None => request.map(|request| Retry::Run(request, *op)),
                };
                match retry.map_err(unsent)? {
                    Retry::Run(request, op) => self.request(step, request, op).await?,
                    Retry::Landed(remark) => {
                        self.summary.remarks.extend(remark);
                        self.take_as_done(step, true).await?
                    }
                }
            }
            (Body::ForEach { list, item, steps }, _) => {
                let Value::Array(items) = list.value(values).map_err(bad_value)? else {
                    return Err(bad_value(format!("{list} is no list")));
                };
                self.authorize(step, format!("run step {path} for {} items", items.len())).await?;
                for (nth, value) in (1..).zip(items) {
                    values.insert(item.clone(), value);
                    self.steps(steps, &format!("{path}.{nth}."), values).await?;
                }
                Value::Null
            }
            (Body::Call { procedure, inputs }, _) => {
                // A resumed run lacks the passwords that only its finished steps needed.
                let fill = |(name, it): &(String, Template)| match it.fill(values) {
                    Err(_) if self.resumed.is_some() => None,
                    filled => Some(filled.map(|value| (name.clone(), value))),
                };
                let given: Map<_, _> = inputs.iter().filter_map(fill).collect::<Result<_, _>>().map_err(bad_value)?;
                let given = accept(&procedure.inputs, given).map_err(unsent)?;
                self.authorize(step, format!("run the procedure {}", procedure.name)).await?;
                self.procedure(procedure, &format!("{path}."), given).await?.into()
            }
        };
        values.extend(node.id.clone().filter(|_| !result.is_null()).map(|id| (id, result)));
        Ok(())
    }

    async fn authorize(&self, step: &CurrentStep<'_>, action: String) -> StepResult {
        let Some(risk) = risk_of(step.node) else { return Ok(()) };
        self.context.authorize_risk(risk, action).await.map_err(|error| step.unsent(error))
    }

    async fn request(&mut self, step: &CurrentStep<'_>, request: Value, op: OperationInfo) -> StepResult<Value> {
        let CurrentStep { node, path, .. } = step;
        let is_repeatable = op.is(Tag::Repeatable) && matches!(request["submit"], Value::Null | Value::Bool(false));
        let is_harmless = is_repeatable || matches!(op.effect, Effect::Read | Effect::Browse | Effect::Configure);
        // A patched step that does nothing does not undo what its first try may have done.
        let before = self.state_of(path).filter(|it| matches!(it, StepState::Landed | StepState::Doubtful));
        let before = before.unwrap_or(StepState::Repeatable);
        self.is_on_own_page |= op.name != Goto::NAME;
        self.save(step, self.checkpoint(path, if is_harmless { before } else { StepState::Doubtful })).await?;
        let is_needed = matches!(node.on_fail, OnFail::Stop) && node.section != Section::Preconditions;
        let outcome = self.job.step_at(request.clone(), risk_of(node), is_needed).await;
        let verify = &outcome.verify;
        self.summary.has_acted |= op.effect != Effect::Read && verify.verdict != Verdict::NotDone;
        let awaits_answer = step.is_answered_next && verify.dialogs.iter().any(|dialog| dialog.answer.is_none());
        let is_secret = |text: &str| !self.context.engine.secrets().ranges_in(text.as_bytes()).is_empty();
        let types_secret = op.name == FillSecret::NAME || request["text"].as_str().is_some_and(is_secret);
        let is_login = self.writes.take_step(verify, types_secret, is_harmless) || op.name == Login::NAME;
        if !outcome.ok && !awaits_answer {
            let state = Some(state_after(verify)).filter(|it| !is_harmless && *it != StepState::Repeatable);
            let is_refused = before == StepState::Repeatable
                && (is_login || (state == Some(StepState::Doubtful) && is_turned_away(verify)));
            let failure = step.failure(Some(request), outcome, state.unwrap_or(before));
            return Err(Box::new(StepFailure { is_refused, ..*failure }));
        }
        let impact = match op.effect {
            Effect::Read => Impact::Nothing,
            _ if verify.navigated_from.is_some() || (has_written(verify) && !is_repeatable) => Impact::Lasting,
            _ if is_harmless || awaits_answer => Impact::Setting,
            _ => Impact::InPage,
        };
        // While a dialog blocks the page, nothing can be known of what was true before.
        let met_before = op.name != HandleDialog::NAME && verify.expectations.iter().any(|it| it.already_true);
        if verify.verdict == Verdict::Changed && met_before {
            self.summary.remarks.push(format!("what step {path} expects was so before it"));
        }
        self.is_on_own_page = true;
        self.fields.retain(|(_, check)| verify.navigated_from.is_none() && check["target"] != request["target"]);
        self.fields.extend(assertion_for(op, &request).map(|check| (path.clone(), check)));
        let result = node.id.as_ref().map(|_| json!(outcome)).unwrap_or_default();
        let (done, wrote) = (self.checkpoint(path, StepState::Done), !is_harmless && !is_login && has_sent(verify));
        self.save(step, Checkpoint { impact, wrote, result: result.clone(), ..done }).await?;
        if verify.verdict != Verdict::Observed || self.summary.last.is_none() {
            self.summary.last = Some(outcome.verify);
        }
        Ok(result)
    }

    /// From the run that this one resumes.
    pub fn checkpoint_of(&self, path: &str) -> Option<&Checkpoint> {
        self.resumed.as_ref()?.checkpoints.get(path)
    }

    fn state_of(&self, path: &str) -> Option<StepState> {
        self.checkpoint_of(path).map(|checkpoint| checkpoint.state)
    }

    /// A new one, with the page as it is now.
    pub fn checkpoint(&self, path: &str, state: StepState) -> Checkpoint {
        let (url, document) = self.page().filter(|_| self.is_on_own_page).unzip();
        let url = url.map(|url| self.context.engine.secrets().masked(without_login(&url)));
        Checkpoint { step: path.into(), state, url, document, ..Checkpoint::default() }
    }

    /// The steps whose fields still hold what they were given.
    pub async fn intact_fields(&self) -> Vec<String> {
        let mut intact = Vec::new();
        for (path, check) in self.fields.iter().rev().take(MOST_FIELDS_CHECKED) {
            intact.extend(self.job.probe(check.clone()).await.ok.then(|| path.clone()));
        }
        intact
    }

    /// The current tab's URL, and the id of its document.
    pub fn page(&self) -> Option<(String, String)> {
        let tab = self.context.engine.running_browser()?.tab(self.context.caller.owner, None).ok()?;
        Some((tab.url()?, tab.documents().ok()?.first()?.id().to_owned()))
    }

    async fn take_as_done(&self, step: &CurrentStep<'_>, wrote: bool) -> StepResult<Value> {
        let impact = if wrote { Impact::Lasting } else { Impact::Nothing };
        self.save(step, Checkpoint { impact, wrote, ..self.checkpoint(&step.path, StepState::Done) }).await?;
        Ok(Value::Null)
    }

    async fn save(&self, step: &CurrentStep<'_>, checkpoint: Checkpoint) -> StepResult {
        self.journal.save(&checkpoint).await.map_err(|error| step.unsent(error))
    }
}

/// The request that checks whether a field still has the value that `request` gave it.
fn assertion_for(op: OperationInfo, request: &Value) -> Option<Value> {
    let check = match op.name {
        Fill::NAME => AssertThat::call().value(request["text"].as_str()?),
        Select::NAME => AssertThat::call().value(request["option"].as_str()?),
        Check::NAME | Uncheck::NAME => AssertThat::call().checked(op.name == Check::NAME),
        _ => return None,
    };
    Some(check.with("target", &request["target"]).into())
}

fn risk_of(node: &Node) -> Option<Risk> {
    node.is_risky.then(|| Risk::new(RiskKind::Marked, "its procedure says that it is risky"))
}
