//! Walks a procedure's steps. One that the journal has as done is not run again, so a resumed run takes the same walk.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::compiling::{FIRST_TAB, Node, Procedure, Work};
use super::format::OnFail;
use super::inputs::accept;
use super::journal::{Journal, Mark, Residue, State};
use super::resuming::Resumption;
use super::template::{Fault, Template, Values};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, Risk, RiskKind, Tone, Verdict, Verify, without_login};
use crate::operation::{BoxFuture, Effect};
use crate::runtime::{Context, Job};
use crate::verdict::describe_expectation;

const SETTINGS_CHECKED: usize = 50;
const MOST_STEPS_RUN: usize = 10_000;
/// Done twice, these leave the page as done once.
const SETTINGS: [&str; 7] = ["fill", "fill_secret", "fill_form", "select", "check", "uncheck", "hover"];

/// Why a run goes no further.
pub(super) struct Halt {
    pub step: String,
    pub line: u64,
    pub request: Value,
    pub outcome: Outcome,
    pub state: State,
}

type Walked<T = ()> = Result<T, Box<Halt>>;

impl Halt {
    fn unsent(step: &str, node: &Node, error: Error) -> Box<Self> {
        let (step, outcome) = (step.into(), Outcome::not_done(error));
        Box::new(Self { step, line: node.line, request: Value::Null, outcome, state: State::Repeatable })
    }

    /// Only if it has not landed, or the page has said that it refuses it.
    fn may_be_passed_over(&self) -> bool {
        let verify = &self.outcome.verify;
        let is_refused = verify.verdict == Verdict::Failed && verify.messages.iter().any(|it| it.tone == Tone::Error);
        let is_certain =
            is_refused && verify.failed_requests.iter().all(|it| it.status.is_some_and(|status| status < 500));
        self.is_of_page() && verify.verdict != Verdict::Unsettled && (self.state == State::Repeatable || is_certain)
    }

    /// Whether the page is the cause, as against the policy, the browser or the caller.
    pub fn is_of_page(&self) -> bool {
        use ErrorCode::{Ambiguous, Covered, Disabled, NotEditable, NotFound, NotVisible, Stale, Timeout};
        let of_page = [Ambiguous, Covered, Disabled, NotEditable, NotFound, NotVisible, Stale, Timeout];
        self.outcome.error.as_ref().is_none_or(|error| of_page.contains(&error.code))
    }
}

pub(super) struct Runner<'a> {
    pub context: &'a Context<'a>,
    pub job: Job<'a>,
    pub journal: Journal,
    pub marks: HashMap<String, Mark>,
    pub resumption: Option<Resumption>,
    pub is_resumed: bool,
    /// Whether the tab's page is the run's own, and not one that it is about to leave.
    is_on_its_page: bool,
    /// Each step that has set a field of this page, and the request that asks whether that is still so.
    settings: Vec<(String, Value)>,
    pub first_tab: String,
    /// The outcome of the last step that did more than read.
    pub telling: Option<Outcome>,
    pub has_acted: bool,
    pub steps_walked: usize,
    /// What the caller should know of steps that were not simply ok.
    pub remarks: Vec<String>,
}

impl<'a> Runner<'a> {
    pub fn new(context: &'a Context<'a>, journal: Journal, first_tab: String) -> Self {
        let (job, marks, remarks) = (Job::new(context, None), HashMap::new(), Vec::new());
        Self {
            context,
            job,
            journal,
            marks,
            resumption: None,
            is_resumed: false,
            is_on_its_page: false,
            settings: Vec::new(),
            first_tab,
            telling: None,
            has_acted: false,
            steps_walked: 0,
            remarks,
        }
    }

    /// Returns its outputs. One whose step gave nothing is null.
    pub async fn procedure(&mut self, procedure: &Procedure, within: &str, mut values: Values) -> Walked<Values> {
        values.insert(FIRST_TAB.into(), self.first_tab.clone().into());
        self.all(&procedure.steps, within, &mut values).await?;
        Ok(procedure.outputs.iter().map(|(name, it)| (name.clone(), it.fill(&values).unwrap_or_default())).collect())
    }

    fn all<'b>(&'b mut self, nodes: &'b [Node], within: &'b str, values: &'b mut Values) -> BoxFuture<'b, Walked> {
        Box::pin(async move {
            for (nth, node) in nodes.iter().enumerate() {
                self.guarded(node, nodes.get(nth + 1), &format!("{within}{}", node.label), values).await?;
            }
            Ok(())
        })
    }

    async fn guarded(&mut self, node: &Node, next: Option<&Node>, step: &str, values: &mut Values) -> Walked {
        node.id.iter().for_each(|id| drop(values.remove(id)));
        if self.marks.get(step).is_none_or(|mark| mark.state != State::PassedOver) {
            let Err(halt) = self.one(node, next, step, values).await else { return Ok(()) };
            if matches!(node.on_fail, OnFail::Stop) || !halt.may_be_passed_over() {
                return Err(halt);
            }
            self.note(node, Mark { step: step.into(), state: State::PassedOver, ..Mark::default() }).await?;
        }
        self.remarks.push(format!("step {step} failed, as its on_fail allows"));
        match &node.on_fail {
            OnFail::Instead(steps) => self.all(steps, &format!("{step}.on_fail."), values).await,
            OnFail::Stop => Ok(()),
        }
    }

    async fn one(&mut self, node: &Node, next: Option<&Node>, step: &str, values: &mut Values) -> Walked {
        let unsent = |error| Halt::unsent(step, node, error);
        self.steps_walked += 1;
        if self.steps_walked > MOST_STEPS_RUN {
            return Err(unsent(Error::new(ErrorCode::LimitExceeded, format!("a run may have {MOST_STEPS_RUN} steps"))));
        }
        let resumption = self.resumption.take_if(|resumption| resumption.step == step);
        let result = match (&node.work, self.marks.get(step).filter(|mark| mark.state == State::Done)) {
            (_, Some(done)) => done.result.clone(),
            _ if resumption.as_ref().is_some_and(|resumption| resumption.skips) => {
                self.remarks.push(format!("step {step} was skipped"));
                let was_unsent = self.marks.get(step).is_some_and(|mark| mark.state == State::Repeatable);
                let residue = if was_unsent { Residue::Nothing } else { Residue::Lasting };
                self.note(node, self.mark(step, State::Done, residue)).await.map(|()| Value::Null)?
            }
            (Work::Request { op, effect, fields, .. }, _) => {
                let request = fields.fill(values).map_err(bad_value).map(|mut request| {
                    request["op"] = json!(op);
                    request
                });
                let (request, effect) = match resumption {
                    Some(resumption) => match resumption.request_for(request, self).await.map_err(unsent)? {
                        Some(patched) => patched,
                        None => return self.note(node, self.mark(step, State::Done, Residue::Lasting)).await,
                    },
                    None => (request.map_err(unsent)?, *effect),
                };
                self.request(node, next, step, request, effect).await?
            }
            (Work::ForEach { list, item, steps }, _) => {
                let Value::Array(items) = list.value(values).map_err(bad_value).map_err(unsent)? else {
                    return Err(unsent(bad_value(format!("{list} is no list"))));
                };
                self.clear(node, format!("run step {step} for {} items", items.len())).await.map_err(unsent)?;
                for (nth, value) in (1..).zip(items) {
                    values.insert(item.clone(), value);
                    self.all(steps, &format!("{step}.{nth}."), values).await?;
                }
                Value::Null
            }
            (Work::Call { procedure, inputs }, _) => {
                // A resumed run lacks the passwords that only its finished steps needed.
                let fill = |(name, it): &(String, Template)| match it.fill(values) {
                    Err(_) if self.is_resumed => None,
                    filled => Some(filled.map(|value| (name.clone(), value)).map_err(bad_value)),
                };
                let given: Map<_, _> = inputs.iter().filter_map(fill).collect::<Result<_>>().map_err(unsent)?;
                let given = accept(&procedure.inputs, given).map_err(unsent)?;
                self.clear(node, format!("run the procedure {}", procedure.name)).await.map_err(unsent)?;
                self.procedure(procedure, &format!("{step}."), given).await?.into()
            }
        };
        values.extend(node.id.clone().filter(|_| !result.is_null()).map(|id| (id, result)));
        Ok(())
    }

    async fn clear(&self, node: &Node, action: String) -> Result<()> {
        match risk_of(node) {
            Some(risk) => self.context.authorize_risk(risk, action).await,
            None => Ok(()),
        }
    }

    async fn request(
        &mut self,
        node: &Node,
        next: Option<&Node>,
        step: &str,
        request: Value,
        effect: Effect,
    ) -> Walked<Value> {
        let is_setting = SETTINGS.iter().any(|op| request["op"] == *op)
            && matches!(request["submit"], Value::Null | Value::Bool(false));
        let is_harmless = is_setting || matches!(effect, Effect::Read | Effect::Browse | Effect::Configure);
        // A patch that comes to nothing does not undo what the step's first try may have done.
        let least = self.marks.get(step).map_or(State::Repeatable, |mark| mark.state);
        let least = if matches!(least, State::Landed | State::Doubtful) { least } else { State::Repeatable };
        self.is_on_its_page |= request["op"] != "goto";
        self.note(node, self.mark(step, if is_harmless { least } else { State::Doubtful }, Residue::Nothing)).await?;
        let outcome = self.job.step_at(request.clone(), risk_of(node)).await;
        let verify = &outcome.verify;
        self.has_acted |= effect != Effect::Read && verify.verdict != Verdict::NotDone;
        let is_answered_next = verify.dialogs.iter().any(|dialog| dialog.answer.is_none())
            && next.is_some_and(|next| matches!(&next.work, Work::Request { op, .. } if op == "handle_dialog"));
        let residue = match effect {
            Effect::Read => Residue::Nothing,
            _ if verify.navigated_from.is_some() || (has_written(verify) && !is_setting) => Residue::Lasting,
            _ if is_harmless || is_answered_next => Residue::Setting,
            _ => Residue::InPage,
        };
        if !outcome.ok && !is_answered_next {
            let state =
                Some(state_after(verify)).filter(|it| !is_harmless && *it != State::Repeatable).unwrap_or(least);
            return Err(Box::new(Halt { step: step.into(), line: node.line, request, outcome, state }));
        }
        // What held before cannot be asked of a page that a question blocks.
        let held_before = request["op"] != "handle_dialog" && verify.expectations.iter().any(|it| it.already_true);
        if verify.verdict == Verdict::Changed && held_before {
            self.remarks.push(format!("what step {step} expects was so before it"));
        }
        self.is_on_its_page = true;
        self.settings.retain(|(_, check)| verify.navigated_from.is_none() && check["target"] != request["target"]);
        self.settings.extend(check_of(&request).map(|check| (step.into(), check)));
        let result = node.id.as_ref().map(|_| json!(outcome)).unwrap_or_default();
        self.note(node, Mark { result: result.clone(), ..self.mark(step, State::Done, residue) }).await?;
        if verify.verdict != Verdict::Observed || self.telling.is_none() {
            self.telling = Some(outcome);
        }
        Ok(result)
    }

    /// With the page as it is now.
    pub fn mark(&self, step: &str, state: State, residue: Residue) -> Mark {
        let (url, document) = self.page().filter(|_| self.is_on_its_page).unzip();
        let url = url.map(|url| self.context.engine.secrets().masked(without_login(&url)));
        Mark { step: step.into(), state, residue, url, document, ..Mark::default() }
    }

    /// The steps whose fields still hold what they were given.
    pub async fn standing_settings(&self) -> Vec<String> {
        let mut standing = Vec::new();
        for (step, check) in self.settings.iter().rev().take(SETTINGS_CHECKED) {
            standing.extend(self.job.probe(check.clone()).await.ok.then(|| step.clone()));
        }
        standing
    }

    /// The current tab's address, and the id of its document.
    pub fn page(&self) -> Option<(String, String)> {
        let tab = self.context.engine.started()?.tab(self.context.caller.owner, None).ok()?;
        Some((tab.url()?, tab.documents().ok()?.first()?.id().to_owned()))
    }

    async fn note(&self, node: &Node, mark: Mark) -> Walked {
        self.journal.note(&mark).await.map_err(|error| Halt::unsent(&mark.step, node, error))
    }
}

fn check_of(request: &Value) -> Option<Value> {
    let (field, value) = match request["op"].as_str()? {
        "fill" => ("value", request["text"].clone()),
        "select" => ("value", request["option"].as_str()?.into()),
        op @ ("check" | "uncheck") => ("checked", (op == "check").into()),
        _ => return None,
    };
    Some(json!({ "op": "assert_that", "target": request["target"], field: value }))
}

fn risk_of(node: &Node) -> Option<Risk> {
    node.is_risky.then(|| Risk::new(RiskKind::Marked, "its procedure says that it is risky"))
}

fn bad_value(fault: Fault) -> Error {
    Error::invalid(fault)
}

fn has_written(verify: &Verify) -> bool {
    verify.requests.iter().any(|request| request.method != "GET") || !verify.downloads.is_empty()
}

/// Of a step that sends input, and was not ok.
fn state_after(verify: &Verify) -> State {
    let is_only_unexpected = verify.expectations.iter().any(|it| !it.met && verify.reason == describe_expectation(it));
    let has_effect =
        verify.navigated_from.is_some() || has_written(verify) || verify.changes.iter().any(|it| !it.starts_with('?'));
    match verify.verdict {
        Verdict::NotDone | Verdict::NoEffect => State::Repeatable,
        Verdict::Failed if is_only_unexpected && has_effect => State::Landed,
        _ => State::Doubtful,
    }
}
