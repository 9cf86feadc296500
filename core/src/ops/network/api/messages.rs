//! The request that `api` sends, and the answer that it returns.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::model::exact_numbers::with_plain_numbers;
use crate::model::{OptionalJson, SecretText};
use crate::runtime::Compact;

/// A service's HTTP response.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ApiAnswer {
    /// Its HTTP status.
    pub status: u16,
    /// Its body, parsed if it is JSON. Over `max_chars`, it is the start of the text. Numbers are never rounded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "OptionalJson")]
    pub body: Option<Value>,
    /// Whether it was over `max_chars`, and was cut.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// Its `link`, `location` and `retry-after` headers, if it has them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
}

impl Compact for ApiAnswer {
    fn compact(&self) -> String {
        let cut = self.truncated.then(|| "… the rest is left out: ask for less, or raise max_chars".into());
        let headers = self.headers.iter().map(|(name, value)| format!("{name}: {}", Value::from(&**value)));
        headers.chain(self.body.iter().map(to_json)).chain(cut).collect::<Vec<_>>().join("\n")
    }
}

/// A request that the policy has let through.
#[cfg_attr(not(feature = "api"), expect(dead_code, reason = "only the HTTP client reads it"))]
pub(super) struct ApiRequest {
    pub method: String,
    pub url: Url,
    pub headers: Vec<(String, SecretText)>,
    pub body: String,
    pub is_write: bool,
    pub idempotency_key: Option<String>,
    pub max_chars: Option<usize>,
}

pub(super) fn to_json(json: &Value) -> String {
    with_plain_numbers(&json.to_string()).into()
}
