//! A job of several steps, each a call of its own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::compact::{Compact, lines};
use super::context::Context;
use crate::call::millis;
use crate::model::{OptionalJson, Outcome, Risk, Verdict, Verify};
use crate::operation::ParentCall;

/// A probe does not wait for a missing element.
const PROBE_MS: u64 = 50;

/// What a job of several steps did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Steps {
    /// The steps that were tried, in order.
    pub steps: Vec<Step>,
}

/// One step of a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Step {
    /// Its operation.
    pub op: String,
    /// How it ended.
    pub verdict: Verdict,
    /// Why.
    pub reason: String,
    /// The data that it returned, as in the wire protocol.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "OptionalJson")]
    pub data: Option<Value>,
}

impl Step {
    /// What it returned, under its number. A read that returned no text gives its reason instead.
    pub(crate) fn numbered(&self, nth: usize, text: &str) -> String {
        match text {
            "" if self.verdict == Verdict::Observed => format!("step {nth}: {}", self.reason),
            "" => String::new(),
            _ => format!("step {nth}:\n{text}"),
        }
    }
}

/// Lists the earlier steps only after a failure. Otherwise the verify block says enough.
impl Compact for Steps {
    fn compact(&self) -> String {
        let landed =
            self.steps.split_last().filter(|(last, _)| !last.verdict.is_ok()).map_or(&[][..], |(_, rest)| rest);
        lines(landed, |step| format!("  done before: {}", step.reason))
    }
}

pub(crate) struct StepRunner<'a> {
    context: &'a Context<'a>,
    /// Whether the caller gave the steps, as in `batch`, or the operation chose them, as in `login`.
    is_from_caller: bool,
    keeps_data: bool,
    /// For the steps that name none.
    tab: Option<String>,
    steps: Vec<Step>,
    /// The tabs, downloads, dialogs and failed requests of all steps so far, for the final verify block.
    earlier: Verify,
    /// The first thing that went wrong after a step with input had been answered.
    late_failure: Option<String>,
}

impl<'a> StepRunner<'a> {
    pub fn new(context: &'a Context<'a>, tab: Option<String>) -> Self {
        let (steps, earlier, late_failure) = Default::default();
        Self { context, is_from_caller: false, keeps_data: true, tab, steps, earlier, late_failure }
    }

    /// A runner for steps that the caller wrote. A recording keeps each of them.
    pub fn of_callers_steps(context: &'a Context<'a>, tab: Option<String>) -> Self {
        Self { is_from_caller: true, ..Self::new(context, tab) }
    }

    /// For a job that has other uses for what its steps return.
    pub fn without_data(self) -> Self {
        Self { keeps_data: false, ..self }
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Asks something of the page as it is now, without listing that as a step.
    pub async fn probe(&self, request: impl Into<Value>) -> Outcome {
        let mut request = request.into();
        request["timeout_ms"] = json!(PROBE_MS);
        self.context.step(self.completed(request)).await
    }

    fn completed(&self, mut request: Value) -> Value {
        let time = self.context.options.timeout_ms.map(|_| millis(self.context.remaining()).max(1));
        for (field, shared) in [("tab", json!(self.tab)), ("timeout_ms", json!(time))] {
            if request[field].is_null() {
                request[field] = shared;
            }
        }
        request
    }

    pub async fn step(&mut self, request: impl Into<Value>) -> Outcome {
        self.step_at(request.into(), None, self.context.parent.is_patient).await
    }

    pub async fn step_at(&mut self, mut request: Value, risk: Option<Risk>, is_patient: bool) -> Outcome {
        let op = request["op"].as_str().unwrap_or_default().to_owned();
        if let Some(dialog) = self.context.action.dialog {
            request["dialog"] = json!(dialog);
        }
        let context =
            Context { parent: ParentCall { is_patient, ..self.context.parent.clone() }, ..self.context.clone() };
        // It stays so if the job is cut short meanwhile.
        self.steps.push(Step {
            op: op.clone(),
            verdict: Verdict::Unsettled,
            reason: "it was cut short".into(),
            data: None,
        });
        let outcome = context.step_as(self.completed(request), !self.is_from_caller, risk).await;
        self.steps.pop();
        let Outcome { verify, data, .. } = &outcome;
        let data = (self.keeps_data && !data.is_null()).then(|| data.clone());
        if !verify.dialogs.is_empty() {
            // The step that answers an open dialog lists it again.
            self.earlier.dialogs.retain(|dialog| dialog.answer.is_some());
        }
        if self.late_failure.is_none() && self.steps.iter().any(|step| step.verdict != Verdict::Observed) {
            self.late_failure = verify.late.first().cloned();
        }
        self.steps.push(Step { op, verdict: verify.verdict, reason: verify.reason.clone(), data });
        self.earlier.opened_tabs.extend_from_slice(&verify.opened_tabs);
        self.earlier.downloads.extend_from_slice(&verify.downloads);
        self.earlier.dialogs.extend_from_slice(&verify.dialogs);
        self.earlier.failed_requests.extend_from_slice(&verify.failed_requests);
        outcome
    }

    /// The job's verdict, if a step that seemed to have worked may not have.
    pub fn late_doubt(&self) -> Option<Verify> {
        let reason = format!("after an earlier step had been answered, {}", self.late_failure.as_ref()?);
        Some(Verify::new(Verdict::Unsettled, reason))
    }

    /// Whether any step has sent input.
    pub fn has_landed(&self) -> bool {
        self.steps.iter().any(|step| step.verdict != Verdict::NotDone)
    }

    /// Ends at a step that was not ok. After an earlier step has run, `not_done` and `no_effect` become `failed`.
    pub fn stopped_by(self, mut outcome: Outcome) -> Outcome<Steps> {
        let verify = &mut outcome.verify;
        verify.reason = format!("at step {}, {}", self.steps.len(), verify.reason);
        if self.steps.len() > 1 && matches!(verify.verdict, Verdict::NotDone | Verdict::NoEffect) {
            verify.verdict = Verdict::Failed;
        }
        self.end(outcome)
    }

    /// Waits for the steps' debounced saves, and then ends.
    pub async fn end_once_saved(mut self, outcome: Outcome) -> Outcome<Steps> {
        let pages = self.context.engine.running_browser().map(|browser| browser.documents()).unwrap_or_default();
        for tab in pages.iter().map(|page| &page.tab).filter(|tab| tab.owner() == Some(self.context.caller.owner)) {
            if let Some(verify) = self.context.await_saves(tab, false).await {
                self.earlier.failed_requests.extend_from_slice(&verify.failed_requests);
                return self.end(Outcome::new(Value::Null, verify));
            }
        }
        self.end(outcome)
    }

    pub fn end(self, Outcome { error, verify, .. }: Outcome) -> Outcome<Steps> {
        let Verify { opened_tabs, downloads, dialogs, failed_requests, .. } = self.earlier;
        let verify = Verify { opened_tabs, downloads, dialogs, failed_requests, ..verify };
        Outcome { error, ..Outcome::new(Steps { steps: self.steps }, verify) }
    }
}
