//! The language models that a session may ask.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::provider::Provider;
use super::secret::SecretText;

/// Which models `run`, `see`, `vision`, `synthesize` and `extract` with a schema ask. Nothing else asks any.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Models {
    /// The language model, as `provider:name`. With `llm_base_url`, give only the name that the server uses.
    pub llm_model: Option<String>,
    /// The base URL of the provider's API, or of any OpenAI-compatible one, such as `http://localhost:8000/v1`.
    pub llm_base_url: Option<String>,
    /// The model's API key: by default the provider's usual environment variable, or else the secret with the
    /// provider's name.
    pub llm_api_key: Option<SecretText>,
    /// Whether the model supports tool calls. If not, it is asked to reply in JSON. By default this is detected.
    pub llm_tool_calls: Option<bool>,
    /// The most tokens in one reply: by default the server's own limit.
    pub llm_reply_tokens: Option<u32>,
    /// A separate model for planning a run.
    pub planner_model: Option<String>,
    /// A separate model for choosing a run's steps.
    pub navigator_model: Option<String>,
    /// A separate model for judging whether a run has reached its goal.
    pub validator_model: Option<String>,
    /// The vision model: `glm`, `local`, `provider:name`, or a model name at `vision_base_url`.
    pub vision_model: Option<String>,
    /// The base URL of an OpenAI-compatible API for the vision model.
    pub vision_base_url: Option<String>,
    /// The vision model's API key. It has the same defaults as `llm_api_key`.
    pub vision_api_key: Option<SecretText>,
    /// A model for difficult images. It is also used while `vision_model` is rate limited.
    pub vision_thinking_model: Option<String>,
    /// The loopback ports that the provider `local` tries: by default those of Ollama, LM Studio and llama.cpp.
    pub local_ports: Option<Vec<u16>>,
}

impl Models {
    /// What this lacks is taken from `lower`, but a key goes to no other service than the one that it came with.
    pub(crate) fn or(self, lower: Self) -> Self {
        let stays = |[model, lower_model, url, lower_url]: [&Option<String>; 4]| {
            let provider = |model: &Option<String>| Some(Provider::named_in(model.as_ref()?).0?.name.to_owned());
            let before = lower_url.clone().or(provider(lower_model));
            let after = url.clone().or(lower_url.clone()).or(provider(model));
            before.zip(after).is_none_or(|(before, after)| before == after)
        };
        let llm_stays = stays([&self.llm_model, &lower.llm_model, &self.llm_base_url, &lower.llm_base_url]);
        let vision_stays =
            stays([&self.vision_model, &lower.vision_model, &self.vision_base_url, &lower.vision_base_url]);
        Self {
            llm_model: self.llm_model.or(lower.llm_model),
            llm_base_url: self.llm_base_url.or(lower.llm_base_url),
            llm_api_key: self.llm_api_key.or(lower.llm_api_key.filter(|_| llm_stays)),
            llm_tool_calls: self.llm_tool_calls.or(lower.llm_tool_calls),
            llm_reply_tokens: self.llm_reply_tokens.or(lower.llm_reply_tokens),
            planner_model: self.planner_model.or(lower.planner_model),
            navigator_model: self.navigator_model.or(lower.navigator_model),
            validator_model: self.validator_model.or(lower.validator_model),
            vision_model: self.vision_model.or(lower.vision_model),
            vision_base_url: self.vision_base_url.or(lower.vision_base_url),
            vision_api_key: self.vision_api_key.or(lower.vision_api_key.filter(|_| vision_stays)),
            vision_thinking_model: self.vision_thinking_model.or(lower.vision_thinking_model),
            local_ports: self.local_ports.or(lower.local_ports),
        }
    }
}

/// Model usage. If a server does not report tokens, they are estimated at one for every four bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Usage {
    /// How many replies the models gave.
    pub calls: u64,
    /// The tokens that were sent.
    pub input_tokens: u64,
    /// The tokens that came back.
    pub output_tokens: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.calls += more.calls;
        self.input_tokens += more.input_tokens;
        self.output_tokens += more.output_tokens;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_key_stays_with_its_service() {
        let keeps_key = |mut lower: Value, upper: Value| {
            lower["llm_api_key"] = "k".into();
            Models::deserialize(upper).unwrap().or(Models::deserialize(lower).unwrap()).llm_api_key.is_some()
        };
        let (custom, openai) = (json!({ "llm_base_url": "https://a.test" }), json!({ "llm_model": "openai:a" }));
        assert!(keeps_key(json!({}), custom.clone()) && keeps_key(custom.clone(), json!({ "llm_model": "b:3b" })));
        assert!(keeps_key(openai.clone(), json!({ "llm_model": "OpenAI:b" })));
        assert!(!keeps_key(openai.clone(), custom.clone()) && keeps_key(custom, openai.clone()));
        assert!(!keeps_key(openai, json!({ "llm_model": "groq:a" })));
    }

    #[test]
    fn naming_a_provider_never_leaves_a_private_address() {
        let private = Models { llm_base_url: Some("https://a.test".into()), ..Models::default() };
        let named = Models { llm_model: Some("openai:a".into()), ..Models::default() };
        assert_eq!(named.or(private).llm_base_url.unwrap(), "https://a.test");
    }
}
