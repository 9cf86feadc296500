//! What an operator says of an app, so that its verdicts need no guess.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::address::origin_of;

/// Where an app's API is, and how it reports errors.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct App {
    /// Origins on other sites that are the app's own API, such as `https://api.example.net`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub api_origins: Vec<String>,
    /// A JSON Pointer, such as `/fault/text`. A response with a value there is a refusal, unless the value is null,
    /// false, empty or one of `ok_values`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_pointer: Option<String>,
    /// The values at `error_pointer` that mean success, such as `0` or `OK`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ok_values: Vec<String>,
}

impl App {
    pub(crate) fn has_api_at(&self, url: &str) -> bool {
        origin_of(url).is_some_and(|origin| self.api_origins.contains(&origin))
    }

    /// Whether an answer is in the envelope that the operator has named.
    pub(crate) fn describes(&self, body: &Value) -> bool {
        self.error_in(body).is_some()
    }

    fn error_in<'a>(&self, body: &'a Value) -> Option<&'a Value> {
        body.pointer(self.error_pointer.as_ref()?)
    }

    pub(crate) fn refusal_in(&self, body: &Value) -> Option<String> {
        let error = self.error_in(body)?;
        let said = error.as_str().map_or_else(|| error.to_string(), str::to_owned);
        let is_empty = ["", "null", "false", "[]", "{}"].contains(&&*said);
        let is_ok = self.ok_values.iter().any(|value| value.eq_ignore_ascii_case(&said));
        // Where `true` is named as success, `false` is none.
        (!is_ok && (!is_empty || (said == "false" && !self.ok_values.is_empty()))).then_some(said)
    }
}
