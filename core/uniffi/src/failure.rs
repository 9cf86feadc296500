//! From the engine's answers to typed values and errors.

use std::fmt;

use serde::de::DeserializeOwned;
use serde_json::json;
use surehand::embed::Answer;
use surehand::embed::command::parse_exactly;

use crate::generated::errors::SurehandError;
use crate::generated::types::{ErrorCode, ErrorInfo, Outcome};

/// The engine and these types come from one catalogue, so only a bug can make an answer unreadable. UniFFI turns the
/// panic into an exception.
fn read<T: DeserializeOwned>(json: &str) -> T {
    parse_exactly(json)
        .and_then(serde_json::from_value)
        .unwrap_or_else(|error| panic!("the engine's answer cannot be read: {error}"))
}

pub fn typed<T: DeserializeOwned>(answer: Answer) -> Result<T, SurehandError> {
    answer.map(|json| read(&json)).map_err(SurehandError::of)
}

pub fn written(value: &impl serde::Serialize) -> String {
    json!(value).to_string()
}

impl SurehandError {
    pub(crate) fn of(outcome: String) -> Self {
        let Outcome { error, verify, .. } = read(&outcome);
        let not_ok =
            || ErrorInfo { code: ErrorCode::NotOk, message: verify.reason.clone(), hint: None, retry_after_ms: None };
        Self::new(error.unwrap_or_else(not_ok), verify)
    }
}

impl fmt::Display for SurehandError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.reason())
    }
}
