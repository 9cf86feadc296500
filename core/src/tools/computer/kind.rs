//! The providers' tools that can be answered.

use schemars::JsonSchema;
use serde::Deserialize;

/// A provider's tool, or family of tools, whose actions a model was trained on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    AnthropicBrowser,
    AnthropicComputer,
    #[serde(rename = "anthropic_computer_20251124")]
    AnthropicComputer20251124,
    #[serde(rename = "anthropic_computer_20250124")]
    AnthropicComputer20250124,
    #[serde(rename = "anthropic_computer_20241022")]
    AnthropicComputer20241022,
    OpenaiBrowser,
    OpenaiComputer,
    OpenaiComputerPreview,
}

impl Kind {
    pub fn is_openai(self) -> bool {
        matches!(self, Self::OpenaiBrowser | Self::OpenaiComputer | Self::OpenaiComputerPreview)
    }

    /// A browser tool knows of tabs. A computer tool sees one screen.
    pub fn is_browser(self) -> bool {
        matches!(self, Self::AnthropicBrowser | Self::OpenaiBrowser)
    }

    /// Whether its definition states the size of the screen.
    pub fn states_size(self) -> bool {
        !self.is_browser() && !matches!(self, Self::AnthropicComputer | Self::OpenaiComputer)
    }

    /// The factor that makes a picture as large as the provider takes it. The provider would shrink a larger one
    /// unannounced, and every point would then miss.
    pub fn room_for(self, width: f64, height: f64) -> f64 {
        let (long, short) = (width.max(height), width.min(height));
        match self.is_openai() {
            true => (2048.0 / long).min(768.0 / short),
            false => (1568.0 / long).min((1_150_000.0 / (long * short)).sqrt()),
        }
    }
}
