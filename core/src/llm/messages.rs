//! What a model is sent, and what comes back.

use std::time::Duration;

use serde_json::Value;

use crate::model::{Usage, quote};

#[derive(Clone, Default)]
pub(crate) struct Prompt {
    pub system: String,
    pub text: String,
    pub picture: Option<PromptImage>,
    /// Each has `name`, `description` and `input_schema`.
    pub tools: Vec<Value>,
}

#[derive(Clone)]
pub(crate) struct PromptImage {
    pub mime_type: String,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct Reply {
    pub text: String,
    /// Each tool's name, and its arguments.
    pub calls: Vec<(String, Value)>,
    /// Why the reply is unusable, if it is.
    pub fault: Option<String>,
    /// Whether the fault is the provider's error for a model without tools, or for a malformed tool call.
    pub is_tool_error: bool,
    pub(super) usage: Option<Usage>,
}

pub(crate) enum SendError {
    Status { code: u16, retry: Retry, message: String },
    NoAnswer(String),
    NotUnderstood(String),
}

/// What a refusal says about sending the request again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Retry {
    After(Duration),
    Never,
    Unsaid,
}

impl Retry {
    pub(super) fn delay(self) -> Option<Duration> {
        if let Self::After(delay) = self { Some(delay) } else { None }
    }
}

impl SendError {
    /// Providers have no error code for trouble with tools, so only their own words tell.
    pub(super) fn is_about_tools(&self) -> bool {
        let words = match self {
            Self::Status { code: 429, .. } => return false,
            Self::Status { message, .. } => quote(message).to_lowercase(),
            Self::NoAnswer(why) | Self::NotUnderstood(why) => why.to_lowercase(),
        };
        words.contains("tool") || words.contains("function")
    }
}
