//! What a run did, and how it ended.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, ErrorCode};
use crate::model::{OptionalJson, Usage, count};
use crate::runtime::{Compact, Step};

/// What a run did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RunRecord {
    /// Its id, to pass to `journal`.
    pub id: String,
    /// When it began, in RFC 3339.
    pub began: String,
    /// Its goal.
    pub goal: String,
    /// How it ended.
    pub ending: Ending,
    /// Why.
    pub reason: String,
    /// If it is done: the answer in words, where a model gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    /// If it is done: the data that `schema` asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "OptionalJson")]
    pub value: Option<Value>,
    /// If it is done: the evidence that surehand confirmed on the page.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
    /// The procedure that it replayed, or was saved as.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub procedure: Option<String>,
    /// What it spent on models.
    pub usage: Usage,
    /// The steps that it tried, in order.
    pub steps: Vec<Step>,
}

/// How a run ended. Only `done` is ok.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// The validator agreed and the evidence was confirmed, or a procedure saved from such a run replayed to its end.
    Done,
    /// The model claimed success, but that could not be confirmed.
    Unproven,
    /// The model said that it could not be done.
    GaveUp,
    /// It made no progress, even with new plans.
    Stuck,
    /// It reached `max_steps`.
    OutOfSteps,
    /// It timed out.
    OutOfTime,
    /// It reached `max_tokens`.
    OutOfTokens,
    /// A login form, a CAPTCHA or an abuse notice blocks it, and a person must clear that.
    NeedsHuman,
    /// A step needed a person's approval, and did not get it.
    Denied,
    /// A model, the browser or a procedure failed.
    Broken,
    /// Its caller cancelled it.
    #[default]
    Cancelled,
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl Compact for RunRecord {
    fn compact(&self) -> String {
        let tokens = self.usage.input_tokens + self.usage.output_tokens;
        let (steps, calls) = (count(self.steps.len(), "step"), count(self.usage.calls as usize, "model call"));
        let lines = [
            self.answer.as_ref().map(|answer| format!("answer: {}", json!(answer))),
            self.value.as_ref().map(|value| format!("value: {value}")),
            self.procedure.as_ref().map(|name| format!("procedure: {name}")),
            Some(format!("run {}: {}, in {steps}, {calls} and {tokens} tokens", self.id, self.ending)),
        ];
        lines.into_iter().flatten().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
    }
}

/// Why a run stops short of its goal.
pub(super) struct Abort {
    pub ending: Ending,
    pub reason: String,
    pub error: Option<Error>,
    /// Whether the goal may have been reached all the same.
    pub may_be_done: bool,
}

pub(super) type RunResult<T = ()> = Result<T, Box<Abort>>;

impl Abort {
    pub fn new(ending: Ending, reason: impl Into<String>) -> Box<Self> {
        Box::new(Self { ending, reason: reason.into(), error: None, may_be_done: false })
    }

    pub fn of(ending: Ending, error: Error) -> Box<Self> {
        Box::new(Self { ending, reason: error.message.clone(), error: Some(error), may_be_done: false })
    }
}

impl From<Error> for Box<Abort> {
    fn from(error: Error) -> Self {
        let ending = match error.code {
            ErrorCode::LimitExceeded => Ending::OutOfTokens,
            ErrorCode::NeedsHuman => Ending::NeedsHuman,
            ErrorCode::Denied => Ending::Denied,
            _ => Ending::Broken,
        };
        Abort::of(ending, error)
    }
}
