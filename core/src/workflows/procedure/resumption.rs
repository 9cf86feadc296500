//! What a resumed run does with the step that stopped it: run it, patch it, take it as done, or refuse.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::compiler::{check_allowed, check_step};
use super::journal::{Checkpoint, StepState};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::model::Expect;
use crate::operation::OperationInfo;
use crate::ops::AssertThat;
use crate::runtime::Context;

pub(super) struct Resumed {
    /// The latest of each step.
    pub checkpoints: HashMap<String, Checkpoint>,
    pub stopped: Option<Resumption>,
}

/// The step that stopped the run, and what the caller has said of it.
pub(super) struct Resumption {
    pub step: String,
    pub skips: bool,
    pub state: StepState,
    pub patch: Option<Value>,
}

pub(super) enum Retry {
    Run(Value, OperationInfo),
    /// It has landed, and is not repeated. There is a remark if it lacked the expected effect.
    Landed(Option<String>),
}

impl Resumption {
    /// `written` is the step as its procedure has it.
    pub async fn decide(self, written: Result<Value>, context: &Context<'_>) -> Result<Retry> {
        let (step, patch) = (&self.step, self.patch.as_ref().and_then(Value::as_object));
        let is_other =
            patch.and_then(|it| it.get("op")).is_some_and(|op| written.as_ref().map_or(true, |it| it["op"] != *op));
        let mut request = if is_other { json!({}) } else { written? };
        patch.into_iter().flatten().for_each(|(name, value)| request[name] = value.clone());
        let op = check_step(&request, context.dispatch)?;
        check_allowed(op, context)?;
        let only_checks = patch.is_none_or(|patch| patch.keys().eq(["expect"]));
        match self.state {
            _ if self.state == StepState::Repeatable || is_other => Ok(Retry::Run(request, op)),
            StepState::Doubtful if !only_checks => Ok(Retry::Run(request, op)),
            _ if !only_checks => Err(Error::invalid(format!("step {step} has taken effect, and is not repeated"))
                .with_hint("resume without `step`, or with only `expect` in it")),
            _ if shows_expected(&request["expect"], context).await => Ok(Retry::Landed(None)),
            StepState::Landed if patch.is_none() => {
                Ok(Retry::Landed(Some(format!("step {step} took effect, but not as expected"))))
            }
            _ => Err(Error::invalid(format!(
                "step {step} may have taken effect, and the page does not show that it has"
            ))
            .with_hint("look, and resume with `skip` if it has; if it has not, with `step` set to its target")),
        }
    }
}

/// A URL alone proves nothing here, as `resume` may have opened it itself.
async fn shows_expected(expect: &Value, context: &Context<'_>) -> bool {
    type Check = Call<AssertThat>;
    let Expect { text, pattern, visible, url, gone, .. } = Expect::deserialize(expect).unwrap_or_default();
    let is_proof = text.is_some() || pattern.is_some() || visible.is_some();
    let check =
        AssertThat::call().maybe(text, Check::text).maybe(pattern, Check::pattern).maybe(visible, Check::visible);
    is_proof && context.step(check.maybe(url, Check::url).maybe(gone, Check::gone)).await.ok
}
