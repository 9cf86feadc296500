//! Risky actions, and what a person is asked about them.

use std::fmt;
use std::future::Future;
use std::sync::Arc;

use futures_util::FutureExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text::quote;

/// Why an action is risky.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Risk {
    /// Its class.
    pub kind: RiskKind,
    /// What puts it in that class.
    pub reason: String,
    /// Whether a person approved it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub approved: bool,
}

impl Risk {
    pub(crate) fn new(kind: RiskKind, reason: impl Into<String>) -> Self {
        Self { kind, reason: reason.into(), approved: false }
    }
}

impl fmt::Display for Risk {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}, as {}{}", self.kind, self.reason, if self.approved { " (approved)" } else { "" })
    }
}

/// A class of risky action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RiskKind {
    /// It orders, books or subscribes.
    Buy,
    /// It moves money.
    Pay,
    /// It sends or publishes something.
    Send,
    /// It deletes or ends something.
    Delete,
    /// It gives access.
    Grant,
    /// It is input on a domain of `ask_domains`, or on a built-in one.
    Domain,
    /// It has one of `risky_words`.
    Keyword,
    /// It runs the caller's script.
    Eval,
    /// It sends a secret to an origin that the secret is not bound to, or uploads a credentials file. This needs
    /// approval in every mode.
    Secret,
    /// A procedure marks the step as risky.
    Marked,
    /// It sends a write that is not known to be routine.
    Unknown,
}

/// A person's answer to an [`ApprovalRequest`]. `true` is `Once`, and `false` is `Denied`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Consent {
    /// No.
    #[default]
    Denied,
    /// Yes, this time.
    Once,
    /// Yes, and for this control on this site from now on, if the request [can last](ApprovalRequest::can_last).
    Always,
}

impl From<bool> for Consent {
    fn from(is_approved: bool) -> Self {
        if is_approved { Self::Once } else { Self::Denied }
    }
}

/// What a person is asked to approve. Its text comes from the page, so show it as plain text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ApprovalRequest {
    /// Its number in this session.
    pub id: u64,
    /// Why approval is needed.
    pub risk: Risk,
    /// What would be done, such as `click button "Pay now"`.
    pub action: String,
    /// The URL of the page, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Where it would be sent, such as `POST https://shop.example/orders`, if that is known in advance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub destination: Option<String>,
    /// What would be sent. Secrets are masked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<SentField>,
    /// Whether a person can approve it permanently, for this control on this site.
    #[serde(default)]
    pub can_last: bool,
    /// All of this as lines for a person.
    pub text: String,
}

/// A value that an action would send.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SentField {
    /// Its label or name.
    pub name: String,
    /// Its value.
    pub value: String,
}

impl ApprovalRequest {
    /// The page's words are quoted, so none can pass for a line of this.
    pub(crate) fn with_text(self) -> Self {
        let mut lines = vec![format!("An agent wants to {}.", self.action), format!("Risk: {}", self.risk)];
        lines.extend(self.url.iter().map(|url| format!("Page: {url}")));
        lines.extend(self.destination.iter().map(|destination| format!("Goes to: {destination}")));
        let field = |it: &SentField| format!("Sends {}: {}", quote(&it.name), serde_json::Value::from(&*it.value));
        lines.extend(self.fields.iter().map(field));
        Self { text: lines.join("\n"), ..self }
    }
}

type Decision = std::pin::Pin<Box<dyn Future<Output = Consent> + Send>>;

/// The host's way to ask a person.
#[derive(Clone)]
pub(crate) struct Approver(Arc<dyn Fn(ApprovalRequest) -> Decision + Send + Sync>);

impl Approver {
    pub fn new<F: Future<Output: Into<Consent>> + Send + 'static>(
        ask: impl Fn(ApprovalRequest) -> F + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(move |request| Box::pin(ask(request).map(Into::into))))
    }

    pub fn ask(&self, request: ApprovalRequest) -> Decision {
        self.0(request)
    }
}

impl RiskKind {
    pub(crate) fn moves_money(self) -> bool {
        matches!(self, Self::Pay | Self::Buy)
    }
}
