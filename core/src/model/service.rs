//! An entry of the table of APIs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A service's official API.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Service {
    /// The base URL, such as `https://git.example/api/v1`. The key is sent only to this origin.
    pub url: String,
    /// The header that carries the key, with `{key}` as a placeholder: `Authorization: Bearer {key}` by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auth: Option<String>,
    /// Headers that every call has.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// The domains of its web pages, which `api_detect` uses to recognize it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sites: Vec<String>,
    /// The URL of its documentation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub docs: Option<String>,
    /// Whether request bodies are form-encoded instead of JSON.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub form: bool,
    /// The header for an idempotency key, which makes a POST safe to repeat, such as `Idempotency-Key`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub idempotency_header: Option<String>,
    /// The paths that support that header, if not all do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub idempotent_paths: Option<Vec<String>>,
}

impl Service {
    /// The API at this base URL, which takes a bearer token and JSON.
    pub fn new(url: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            auth: None,
            headers: BTreeMap::new(),
            sites: Vec::new(),
            docs: None,
            form: false,
            idempotency_header: None,
            idempotent_paths: None,
        }
    }

    /// Sets [`Service::auth`].
    #[must_use]
    pub fn auth(mut self, header: impl Into<String>) -> Self {
        self.auth = Some(header.into());
        self
    }
}
