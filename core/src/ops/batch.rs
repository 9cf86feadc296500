//! Several calls in one.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::accounts::{VaultCapture, mask_uncaptured};
use super::input::Upload;
use super::script::Script;
use crate::error::{Error, Result};
use crate::model::{Outcome, Verdict, Verify, check_count};
use crate::operation::{Operation, OperationInfo, operation};
use crate::runtime::{Context, StepRunner, Steps, Task};

const MOST_STEPS: usize = 200;

/// Runs operations in order, and stops at the first that is not ok. Returns the last action's verdict.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Batch {
    /// Each is an object with the operation's name in `op`, and its fields: `{"op":"click","target":"Save"}`.
    pub steps: Vec<Value>,
}
operation!(Batch, "batch", Input, Input -> Steps; DefaultTool, NeedsNoBrowser, Unrecorded, ListsSteps, NeverAStep);

impl Task for Batch {
    fn timeout_factor(&self) -> u32 {
        self.steps.len().clamp(1, MOST_STEPS) as u32
    }

    fn extra_time(&self) -> Duration {
        let asked = self.steps.iter().flat_map(|step| ["timeout_ms", "time_ms"].map(|field| step[field].as_u64()));
        Duration::from_millis(asked.flatten().fold(0, u64::saturating_add))
    }

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Steps>> {
        self.check(context)?;
        let context = &context.deferring_saves();
        let mut job = StepRunner::of_callers_steps(context, context.options.tab.clone());
        let mut last_action = Outcome::new(Value::Null, Verify::new(Verdict::Observed, ""));
        let mut url = None;
        let last_capture = self.steps.iter().rposition(|step| step["op"] == VaultCapture::NAME);
        let mut shown = Vec::new();
        for (nth, step) in self.steps.into_iter().enumerate() {
            let outcome = job.step(step).await;
            let awaits_capture = last_capture >= Some(nth);
            shown.extend(awaits_capture.then(|| Verify { url: None, requests: Vec::new(), ..outcome.verify.clone() }));
            if !outcome.ok {
                for verify in shown.iter().filter(|_| awaits_capture) {
                    mask_uncaptured(context, &verify.to_string());
                }
                return Ok(job.stopped_by(outcome));
            }
            url = outcome.verify.url.clone();
            if outcome.verify.verdict != Verdict::Observed || last_action.verify.verdict == Verdict::Observed {
                last_action = outcome;
            }
        }
        if let Some(Verify { verdict, reason, .. }) = job.late_doubt() {
            (last_action.verify.verdict, last_action.verify.reason) = (verdict, reason);
        }
        last_action.verify.url = url;
        Ok(job.end_once_saved(last_action).await)
    }
}

impl Batch {
    /// Validates all steps first, so that a mistake in a late one is found before the early ones run.
    fn check(&self, context: &Context<'_>) -> Result<()> {
        check_count("batch", "steps", self.steps.len(), MOST_STEPS)?;
        for (nth, step) in (1..).zip(&self.steps) {
            let in_step = |error: Error| Error { message: format!("in step {nth}, {}", error.message), ..error };
            let op @ OperationInfo { name, effect, .. } = context.dispatch.check(step.clone()).map_err(in_step)?;
            context.engine.rules().check_effect(name, effect).map_err(in_step)?;
            if name == Upload::NAME {
                Upload::check_files_of(step).map_err(in_step)?;
            }
            context.caller.check_offered(name).map_err(in_step)?;
            if op.is_privileged() || [Self::NAME, Script::NAME].contains(&name) {
                let error = Error::invalid(format!("{} cannot be a step", step["op"]));
                return Err(in_step(error.with_hint("call it by itself")));
            }
        }
        Ok(())
    }
}
