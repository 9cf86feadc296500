//! What a caller expects of an action.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::target::Target;

/// What should be true after an action. The action waits until all the given parts hold, or until the timeout.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Expect {
    /// A text that the page shows, in any letter case. What is typed in a field does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Several such texts, all of which the page shows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub texts: Vec<String>,
    /// A regular expression that matches a line of the page or a short-lived message, such as `Order \d+ placed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// A field's value, such as `{"target": "Total", "text": "12.50"}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<ExpectedValue>,
    /// A text or an element that the page no longer shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gone: Option<Target>,
    /// Part of the URL, or with `*` a pattern for all of it. The query string is ignored unless this has `?` or `=`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// An element that the page shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visible: Option<Target>,
    /// A request that the action makes, such as `{"method": "POST", "url": "/api/orders"}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<ExpectedRequest>,
    /// Part of the name of a file that the action downloads; empty for any file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub download: Option<String>,
}

impl Expect {
    pub(crate) fn all_texts(&self) -> impl Iterator<Item = &String> {
        self.text.iter().chain(&self.texts)
    }
}

/// The value that a field should have after an action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExpectedValue {
    /// The field.
    pub target: Target,
    /// Its value, ignoring the page's formatting. For a list, the selected option.
    pub text: String,
}

impl ExpectedValue {
    /// That `target` holds `text`.
    pub fn of(target: impl Into<Target>, text: impl Into<String>) -> Self {
        Self { target: target.into(), text: text.into() }
    }
}

/// A request that an action should make.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExpectedRequest {
    /// Its method; any if not given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// Its URL, matched in the same way as `expect.url`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Its status; any below 400 if not given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
}

impl ExpectedRequest {
    /// A request whose URL matches `url`.
    pub fn to(url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..Self::default() }
    }

    /// Only with this method.
    #[must_use]
    pub fn method(mut self, method: impl Into<String>) -> Self {
        self.method = Some(method.into());
        self
    }

    /// Only with this status. An error status that is expected does not fail the action.
    #[must_use]
    pub fn status(mut self, status: u16) -> Self {
        self.status = Some(status);
        self
    }
}

/// An answer to a native dialog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DialogAnswer {
    /// OK, or Leave.
    Accept,
    /// Cancel, or Stay.
    Dismiss,
}
