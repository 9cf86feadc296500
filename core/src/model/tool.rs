//! What a model's own loop gives and gets.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::image::Image;
use super::verify::Verify;
use crate::error::Error;

/// The API that tool definitions are written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum ToolFormat {
    /// OpenAI's Chat Completions API, and the many servers that are compatible with it.
    #[serde(rename = "openai")]
    OpenAi,
    /// OpenAI's Responses.
    #[serde(rename = "openai_responses")]
    OpenAiResponses,
    /// Anthropic's Messages.
    #[serde(rename = "anthropic")]
    Anthropic,
}

/// The result of a model's tool call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ToolResult {
    /// Whether the verdict is ok. If not, mark the result as an error for the model.
    pub ok: bool,
    /// The text to send to the model: the verdict first, then what changed or was read.
    pub text: String,
    /// The screenshot that the call took, to pass on as an image.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    /// Why the call could not be carried out, or was cut short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// What really happened.
    pub verify: Verify,
}

impl fmt::Display for ToolResult {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
