//! Which models a session may ask.

use clap::Args;
use serde::{Deserialize, Serialize};
use surehand::Models;

#[derive(Args, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Models (keys are in each provider's variable, or SUREHAND_LLM_API_KEY)")]
pub(super) struct ModelFlags {
    /// The model, as provider:name. Providers: openai, anthropic, gemini, groq, xai, openrouter, glm, ollama, local
    #[arg(long, visible_alias = "model", value_name = "MODEL")]
    llm_model: Option<String>,
    /// The base URL of an OpenAI-compatible API. The model's name then needs no provider
    #[arg(long, value_name = "URL")]
    llm_base_url: Option<String>,
    /// With false, the model gets no tools and replies in JSON [default: detected]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    llm_tool_calls: Option<bool>,
    /// The most tokens in one reply
    #[arg(long, value_name = "COUNT")]
    llm_reply_tokens: Option<u32>,
    /// A separate model for planning a run
    #[arg(long, value_name = "MODEL")]
    planner_model: Option<String>,
    /// A separate model for choosing a run's steps
    #[arg(long, value_name = "MODEL")]
    navigator_model: Option<String>,
    /// A separate model for judging whether a run reached its goal
    #[arg(long, value_name = "MODEL")]
    validator_model: Option<String>,
    /// The vision model: glm, local or provider:name
    #[arg(long, value_name = "MODEL")]
    vision_model: Option<String>,
    /// The base URL of an OpenAI-compatible API for the vision model; its key is in SUREHAND_VISION_API_KEY
    #[arg(long, value_name = "URL")]
    vision_base_url: Option<String>,
    /// A model for difficult images, also used while the vision model is rate limited
    #[arg(long, value_name = "MODEL")]
    vision_thinking_model: Option<String>,
    /// The loopback ports that the provider local tries [default: 11434,1234,8080]
    #[arg(long, value_name = "PORTS", value_delimiter = ',')]
    local_ports: Option<Vec<u16>>,
}

impl From<ModelFlags> for Models {
    fn from(flags: ModelFlags) -> Self {
        let mut models = Self::default();
        (models.llm_model, models.llm_base_url) = (flags.llm_model, flags.llm_base_url);
        (models.llm_tool_calls, models.llm_reply_tokens) = (flags.llm_tool_calls, flags.llm_reply_tokens);
        (models.planner_model, models.navigator_model) = (flags.planner_model, flags.navigator_model);
        (models.validator_model, models.vision_model) = (flags.validator_model, flags.vision_model);
        (models.vision_base_url, models.vision_thinking_model) = (flags.vision_base_url, flags.vision_thinking_model);
        models.local_ports = flags.local_ports;
        models
    }
}
