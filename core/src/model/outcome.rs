//! What a call returns.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::verify::{Verdict, Verify};
use crate::error::{Error, ErrorCode};

/// The answer to a call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Outcome<T = Value> {
    /// Whether the verdict is `verified`, `changed` or `observed`.
    pub ok: bool,
    /// What the operation returns; null if it returns nothing.
    pub data: T,
    /// Why the call could not be carried out, or was cut short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// What really happened.
    pub verify: Verify,
}

impl<T> Outcome<T> {
    pub(crate) fn new(data: T, verify: Verify) -> Self {
        Self { ok: verify.verdict.is_ok(), data, error: None, verify }
    }

    /// Whether a typed method returns it, and does not make an error of it.
    pub(crate) fn is_returned(&self, strict: bool) -> bool {
        self.ok || (!strict && self.verify.verdict != Verdict::NotDone)
    }
}

impl Outcome {
    /// The answer to a request that was not carried out.
    pub fn not_done(error: Error) -> Self {
        Self::cut_short(Verdict::NotDone, error)
    }

    pub(crate) fn cut_short(verdict: Verdict, error: Error) -> Self {
        Self { ok: false, data: Value::Null, verify: Verify::new(verdict, &error.message), error: Some(error) }
    }
}

/// A call that did not end well, as the typed methods return it: the whole outcome, with its verify block.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure(Box<Outcome>);

impl Failure {
    /// The kind of fault: [`ErrorCode::NotOk`] if the call was carried out and its verdict is not ok.
    pub fn code(&self) -> ErrorCode {
        self.error().map_or(ErrorCode::NotOk, |error| error.code)
    }

    /// Why the call could not be carried out, if that is what went wrong.
    pub fn error(&self) -> Option<&Error> {
        self.0.error.as_ref()
    }

    /// What really happened.
    pub fn verify(&self) -> &Verify {
        &self.0.verify
    }

    /// The outcome, as the JSON surfaces would give it.
    pub fn outcome(&self) -> &Outcome {
        &self.0
    }
}

impl From<Outcome> for Failure {
    fn from(outcome: Outcome) -> Self {
        Self(Box::new(outcome))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Outcome::not_done(error).into()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.error() {
            Some(error) => write!(formatter, "{}: {error}", self.verify().verdict),
            None => write!(formatter, "{}: {}", self.verify().verdict, self.verify().reason),
        }
    }
}

impl std::error::Error for Failure {}
