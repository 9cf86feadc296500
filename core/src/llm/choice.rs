//! Which model the options name for a role, and where it is.

use url::Url;

use crate::authorities::Authorities;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Dialect, Models, Provider, SecretText, is_loopback, origin_of, quote};

/// Those of Ollama, LM Studio and llama.cpp.
const LOCAL_PORTS: [u16; 3] = [11434, 1234, 8080];
const GLM_VISION_MODEL: &str = "glm-4.6v-flash";
/// A list of models does not say which take images, but their names mostly do.
const VISION_NAME_PARTS: [&str; 9] =
    ["vl", "vision", "llava", "moondream", "minicpm-v", "gemma3", "gemma-3", "pixtral", ".6v"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    General,
    Planner,
    Navigator,
    Validator,
    Vision,
    Thinking,
}

#[derive(Clone, Debug)]
pub(crate) struct Service {
    pub provider: Option<&'static Provider>,
    /// With no slash at its end. It is empty while a local server has yet to be found.
    pub base_url: String,
    pub key: Option<SecretText>,
}

#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub service: Service,
    pub name: String,
    pub authorities: Authorities,
    pub(super) reply_tokens: Option<u32>,
    needs_vision: bool,
    pub(super) local_ports: Vec<u16>,
}

pub(super) fn no_model(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::NoModel, message)
}

fn providers() -> String {
    Provider::ALL.iter().map(|provider| provider.name).collect::<Vec<_>>().join(", ")
}

impl Role {
    /// The options that may name its model, from its own to those whose service it can share.
    fn options(self, models: &Models) -> Vec<ModelOptions<'_>> {
        let alone = |model| ModelOptions { model, base_url: &None, key: &None };
        let general =
            ModelOptions { model: &models.llm_model, base_url: &models.llm_base_url, key: &models.llm_api_key };
        let vision = ModelOptions {
            model: &models.vision_model,
            base_url: &models.vision_base_url,
            key: &models.vision_api_key,
        };
        match self {
            Self::General => vec![general],
            Self::Planner => vec![alone(&models.planner_model), general],
            Self::Navigator => vec![alone(&models.navigator_model), general],
            Self::Validator => vec![alone(&models.validator_model), general],
            Self::Vision => vec![vision, general],
            Self::Thinking => vec![alone(&models.vision_thinking_model), vision, general],
        }
    }

    fn unset(self) -> Error {
        let (what, hint) = match self {
            Self::Vision => ("vision model", "set SUREHAND_VISION_MODEL to glm, local or provider:name".into()),
            Self::Thinking => ("thinking model", "set SUREHAND_VISION_THINKING_MODEL".into()),
            _ => {
                let ways = "set SUREHAND_LLM_MODEL to provider:name, or with SUREHAND_LLM_BASE_URL to a name alone";
                ("model", format!("{ways}; the providers are {}", providers()))
            }
        };
        no_model(format!("no {what} was set when this session began")).with_hint(hint)
    }
}

struct ModelOptions<'a> {
    model: &'a Option<String>,
    base_url: &'a Option<String>,
    key: &'a Option<SecretText>,
}

impl ModelOptions<'_> {
    fn parts(&self) -> Option<(Option<&'static Provider>, &str)> {
        self.model.as_deref().filter(|model| !model.trim().is_empty()).map(Provider::named_in)
    }

    fn service(&self) -> Option<Service> {
        let provider = self.parts().and_then(|(provider, _)| provider);
        let given = self.base_url.as_deref().filter(|url| !url.trim().is_empty());
        let base_url = given.or(provider.map(|it| it.base_url.unwrap_or_default()))?;
        let base_url = base_url.trim().trim_end_matches('/').trim_end_matches("/chat/completions").into();
        Some(Service { provider, base_url, key: self.key.clone() })
    }
}

impl Choice {
    pub fn of(role: Role, models: &Models) -> Result<Self> {
        let (options, needs_vision) = (role.options(models), matches!(role, Role::Vision | Role::Thinking));
        let mut naming = options.iter().take(if needs_vision { 1 } else { options.len() });
        let (_, name) = naming.find_map(ModelOptions::parts).ok_or_else(|| role.unset())?;
        let service =
            options.iter().rev().filter_map(ModelOptions::service).reduce(Service::overridden_by).ok_or_else(|| {
                no_model(format!("the model {} names no provider", quote(name))).with_hint(format!(
                    "write provider:name, with one of {}; or set SUREHAND_{}_BASE_URL",
                    providers(),
                    if needs_vision { "VISION" } else { "LLM" }
                ))
            })?;
        let name = match (name, service.provider.map(|provider| provider.name)) {
            ("", Some("glm")) if needs_vision => GLM_VISION_MODEL,
            ("", Some(provider)) if !service.base_url.is_empty() => {
                return Err(no_model(format!("no model of {provider} is named")).with_hint("write provider:name"));
            }
            _ => name,
        };
        let local_ports = models.local_ports.clone().unwrap_or(LOCAL_PORTS.into());
        Ok(Self {
            service,
            name: name.into(),
            authorities: Authorities::default(),
            reply_tokens: models.llm_reply_tokens,
            needs_vision,
            local_ports,
        })
    }

    pub(super) fn best_of<'a>(&self, names: &'a [String]) -> Option<&'a String> {
        if !self.name.is_empty() {
            return names.iter().find(|name| [name, name.trim_end_matches(":latest")].contains(&&*self.name));
        }
        let chatting: Vec<_> = names.iter().filter(|name| !name.to_lowercase().contains("embed")).collect();
        let sees = |name: &&String| VISION_NAME_PARTS.iter().any(|sign| name.to_lowercase().contains(sign));
        match chatting[..] {
            [_, _, ..] if self.needs_vision => chatting.into_iter().find(sees),
            _ => chatting.first().copied(),
        }
    }
}

impl Service {
    /// A role that names the same provider and no URL shares this service.
    fn overridden_by(self, nearer: Self) -> Self {
        match nearer.provider == self.provider && nearer.is_providers_own() {
            true => Self { key: nearer.key.or(self.key), ..self },
            false => nearer,
        }
    }

    pub fn is_providers_own(&self) -> bool {
        self.provider.is_some_and(|provider| provider.base_url.unwrap_or_default() == self.base_url)
    }

    pub(super) fn is_openai(&self) -> bool {
        let (openai, _) = Provider::named_in("openai");
        self.provider == openai || openai.is_some_and(|it| it.base_url == Some(&self.base_url))
    }

    /// Whether it may be Ollama, which cuts a prompt that is too long and answers as if it had not.
    pub(super) fn may_cut_prompts(&self) -> bool {
        self.provider.is_some_and(|provider| provider.variables.is_empty())
    }

    pub(super) fn dialect(&self) -> Dialect {
        self.provider.map_or(Dialect::OpenAi, |provider| provider.dialect)
    }

    /// Errors do not quote the URL, as it may hold a key.
    pub(super) fn origin(&self) -> Result<String> {
        let is_plain = |url: Url| url.query().is_none() && !url.authority().contains('@');
        let origin = origin_of(&self.base_url).filter(|_| Url::parse(&self.base_url).is_ok_and(is_plain));
        match origin {
            Some(origin) if self.key.is_none() || origin.starts_with("https:") || is_loopback(&origin) => Ok(origin),
            Some(origin) => Err(no_model(format!("a key would go to {origin} in the clear")).with_hint("use https")),
            None => Err(no_model("a model's base URL must be http or https, with no login and no query")
                .with_hint("write it as http://localhost:8000/v1")),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::{Value, json};

    use super::*;

    fn chosen(role: Role, models: &Value) -> String {
        match Choice::of(role, &Models::deserialize(models).unwrap()) {
            Ok(Choice { service: Service { base_url, key, .. }, name, .. }) => {
                format!("{name} at {base_url}{}", if key.is_some() { " with the key" } else { "" })
            }
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn a_role_shares_the_service_unless_it_names_another() {
        let custom = json!({
            "llm_model": "qwen3:8b", "llm_base_url": "https://a.test/v1/chat/completions/", "llm_api_key": "k",
            "planner_model": "openai/gpt-oss", "validator_model": "Groq: big", "vision_model": "glm",
            "vision_thinking_model": "glm-4.6v",
        });
        assert_eq!(chosen(Role::Navigator, &custom), "qwen3:8b at https://a.test/v1 with the key");
        assert_eq!(chosen(Role::Planner, &custom), "openai/gpt-oss at https://a.test/v1 with the key");
        assert_eq!(chosen(Role::Validator, &custom), "big at https://api.groq.com/openai/v1");
        assert_eq!(chosen(Role::Vision, &custom), "glm-4.6v-flash at https://api.z.ai/api/paas/v4");
        assert_eq!(chosen(Role::Thinking, &custom), "glm-4.6v at https://api.z.ai/api/paas/v4");
        let gateway =
            json!({ "llm_model": "anthropic:a", "llm_base_url": "https://a.test", "planner_model": "anthropic:b" });
        assert_eq!(chosen(Role::Planner, &gateway), "b at https://a.test");
    }

    #[test]
    fn what_is_missing_is_named() {
        assert!(chosen(Role::Planner, &json!({})).contains("SUREHAND_LLM_MODEL"));
        assert!(chosen(Role::Vision, &json!({ "llm_model": "openai:a" })).contains("SUREHAND_VISION_MODEL"));
        assert!(chosen(Role::General, &json!({ "llm_model": "openai/gpt" })).contains("write provider:name"));
        assert!(chosen(Role::General, &json!({ "llm_model": "xai" })).contains("no model of xai"));
    }
}
