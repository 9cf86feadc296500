//! An entry of the table of APIs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A service's official API.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Service {
    /// The address that its paths start from, such as `https://git.example/api/v1`. The key goes to this origin only.
    pub url: String,
    /// The header that carries the key, with `{key}` in its place: `Authorization: Bearer {key}` by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auth: Option<String>,
    /// Headers that every call has.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// The domains of its web pages, by which `api_detect` knows it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sites: Vec<String>,
    /// The address of its documentation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub docs: Option<String>,
    /// Whether it takes a body as a form, and not as JSON.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub form: bool,
    /// The header in which it takes a key that makes a POST safe to repeat, such as `Idempotency-Key`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub idempotency_header: Option<String>,
    /// The only paths at which it heeds that header, if not every path does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub idempotent_paths: Option<Vec<String>>,
}

impl Service {
    /// The API at this address, which takes a bearer token and JSON.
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
