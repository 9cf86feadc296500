//! One request to a model, through genai.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use genai::adapter::AdapterKind;
use genai::chat::{
    CacheControl, ChatMessage, ChatOptions, ChatRequest, ChatResponse, ContentPart, ReasoningEffort, Tool,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget, webc};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::retry::advice_in;
use crate::authorities::Authorities;
use crate::error::{Error, Result};
use crate::llm::choice::Choice;
use crate::llm::messages::{Prompt, Reply, SendError};
use crate::model::{Dialect, SecretText, Usage, is_loopback};
use crate::redact::MASK;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A model on a processor may well take minutes.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(300);
const LIST_TIMEOUT: Duration = Duration::from_secs(3);

pub(crate) struct Client {
    genai: genai::Client,
    route: Route,
    /// OpenAI's dialect has two endpoints. This is the one to try if the server turns the model away from the first.
    other_route: Option<Route>,
    has_switched: AtomicBool,
    is_openai: bool,
    origin: String,
    key: Option<SecretText>,
}

/// An endpoint, and what each request to it has.
struct Route {
    target: ServiceTarget,
    options: ChatOptions,
}

fn http_for(url: &str, authorities: &Authorities, limit: Duration) -> Result<reqwest::Client> {
    crate::http::client(authorities, |builder| {
        if is_loopback(url) { builder.no_proxy() } else { builder }
            .gzip(true)
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(limit)
    })
}

/// The names of its models. Empty if no OpenAI-compatible server answers there.
pub(crate) async fn models_at(base_url: &str) -> Result<Vec<String>> {
    let request = http_for(base_url, &Authorities::default(), LIST_TIMEOUT)?.get(format!("{base_url}/models"));
    let list: Value = async { request.send().await?.json().await }.await.unwrap_or_default();
    Ok(list["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str()).map(Into::into).collect())
}

fn path_of(adapter: AdapterKind) -> &'static str {
    if adapter == AdapterKind::OpenAIResp { "/responses" } else { "/chat/completions" }
}

impl Route {
    fn new(adapter: AdapterKind, Choice { service, name, reply_tokens, .. }: &Choice) -> Self {
        let auth = match (&service.key, service.dialect()) {
            (None, Dialect::OpenAi) => {
                let url = format!("{}{}", service.base_url, path_of(adapter));
                AuthData::RequestOverride { url, headers: Default::default() }
            }
            (key, _) => AuthData::from_single(key.as_ref().map_or("", |key| key.expose().trim())),
        };
        let mut options = ChatOptions::default().with_normalize_reasoning_content(true);
        options.max_tokens = *reply_tokens;
        // genai sends Ollama no key, though one behind a gateway needs it.
        if let Some(key) = service.key.as_ref().filter(|_| adapter == AdapterKind::Ollama) {
            options = options.with_extra_headers(("authorization", format!("Bearer {}", key.expose().trim())));
        }
        // genai would strip a suffix such as `-max` from the name, and take it for the reasoning effort.
        if service.dialect() == Dialect::OpenAi && ReasoningEffort::from_model_name(name).0.is_some() {
            let effort = if adapter == AdapterKind::OpenAIResp { "reasoning" } else { "reasoning_effort" };
            options = options.with_extra_body(json!({ "model": name, effort: null }));
        }
        let (endpoint, model) = (Endpoint::from_owned(format!("{}/", service.base_url)), ModelIden::new(adapter, name));
        Self { target: ServiceTarget { endpoint, auth, model }, options }
    }

    /// Whether the error says that the model, or the server, has only the other endpoint.
    fn is_turned_away_by(&self, error: &SendError) -> bool {
        match (self.target.model.adapter_kind, error) {
            (AdapterKind::OpenAIResp, SendError::Status { code: 404 | 405 | 501, .. }) => true,
            (AdapterKind::OpenAI, SendError::Status { code: 400 | 404, message, .. }) => message.contains("/responses"),
            _ => false,
        }
    }
}

impl Client {
    pub fn new(choice @ Choice { service, name, .. }: &Choice) -> Result<Self> {
        use AdapterKind::{Anthropic, Gemini, Ollama, OpenAI, OpenAIResp};
        let (origin, is_openai) = (service.origin()?, service.is_openai());
        let wants_responses = is_openai && AdapterKind::from_model(name).is_ok_and(|kind| kind == OpenAIResp);
        let (adapter, other) = match service.dialect() {
            Dialect::OpenAi if wants_responses => (OpenAIResp, Some(OpenAI)),
            Dialect::OpenAi => (OpenAI, Some(OpenAIResp)),
            Dialect::Anthropic => (Anthropic, None),
            Dialect::Gemini => (Gemini, None),
            Dialect::Ollama => (Ollama, None),
        };
        let genai = genai::Client::builder()
            .with_reqwest(http_for(&service.base_url, &choice.authorities, RESPONSE_TIMEOUT)?)
            .build();
        Ok(Self {
            genai: genai.map_err(|_| Error::internal())?,
            route: Route::new(adapter, choice),
            other_route: other.map(|adapter| Route::new(adapter, choice)),
            has_switched: AtomicBool::new(false),
            is_openai,
            origin,
            key: service.key.clone(),
        })
    }

    pub async fn send(&self, prompt: &Prompt) -> Result<Reply, SendError> {
        let Some(other) = &self.other_route else { return self.send_by(&self.route, prompt).await };
        if self.has_switched.load(Relaxed) {
            return self.send_by(other, prompt).await;
        }
        let refusal = match self.send_by(&self.route, prompt).await {
            Err(error) if self.route.is_turned_away_by(&error) => error,
            answer => return answer,
        };
        let answer = self.send_by(other, prompt).await;
        self.has_switched.store(answer.is_ok(), Relaxed);
        answer.map_err(|error| if other.is_turned_away_by(&error) { refusal } else { error })
    }

    /// The endpoint that is in use, if it is not the one that was tried first.
    pub fn fallback_path(&self) -> Option<&'static str> {
        let other = self.other_route.as_ref().filter(|_| self.has_switched.load(Relaxed));
        other.map(|route| path_of(route.target.model.adapter_kind))
    }

    async fn send_by(&self, Route { target, options }: &Route, prompt: &Prompt) -> Result<Reply, SendError> {
        let mut options = options.clone();
        // OpenAI sends the requests that have one key to one cache. Other servers may refuse the field.
        options.prompt_cache_key = self.is_openai.then(|| STANDARD.encode(Sha256::digest(&prompt.system)));
        let request = request_of(prompt, target.model.adapter_kind);
        match self.genai.exec_chat(target.clone(), request, Some(&options)).await {
            Ok(response) => Ok(reply_of(response)),
            // Arguments that are not JSON end here.
            Err(genai::Error::ChatResponseGeneration { cause, .. }) => {
                Ok(Reply { fault: Some(format!("it could not be read ({cause})")), ..Reply::default() })
            }
            Err(genai::Error::WebModelCall { webc_error, .. }) => Err(self.classify(webc_error)),
            Err(error) => Err(SendError::NotUnderstood(format!("could not be asked: {error}"))),
        }
    }

    fn classify(&self, error: webc::Error) -> SendError {
        match error {
            webc::Error::ResponseFailedStatus { status, body, headers } => {
                let response: Value = serde_json::from_str(&body).unwrap_or_default();
                let message =
                    [&response["error"]["message"], &response["error"], &response["message"], &response["detail"]];
                let message = message.into_iter().find_map(Value::as_str).unwrap_or(&body);
                // Masked before it is clipped, as a part of a key would not be recognized.
                let message =
                    self.key.iter().fold(message.to_owned(), |message, key| message.replace(key.expose().trim(), MASK));
                SendError::Status { code: status.as_u16(), retry: advice_in(&headers, &response), message }
            }
            webc::Error::Reqwest(error) if error.is_builder() => {
                SendError::NotUnderstood("has a key that cannot be sent in HTTP".into())
            }
            webc::Error::Reqwest(error) => {
                SendError::NoAnswer(format!("gave no answer at {}: {}", self.origin, crate::http::cause(error)))
            }
            _ => SendError::NotUnderstood(format!("did not answer in JSON at {}", self.origin)),
        }
    }
}

fn request_of(Prompt { system, text, picture, tools }: &Prompt, adapter: AdapterKind) -> ChatRequest {
    let picture =
        picture.iter().map(|it| ContentPart::from_binary_base64(&it.mime_type, STANDARD.encode(&it.bytes), None));
    let parts: Vec<_> = picture.chain([ContentPart::from_text(text)]).collect();
    let tool = |tool: &Value| {
        let [name, description] = ["name", "description"].map(|field| tool[field].as_str().unwrap_or_default());
        let tool = Tool::new(name).with_description(description).with_schema(tool["input_schema"].clone());
        // There `strict` is on by default, and would make every field required.
        if adapter == AdapterKind::OpenAIResp { tool.with_strict(false) } else { tool }
    };
    // The tools and the system message are the same for each question of a role, so the cached part ends there.
    let system = (!system.is_empty()).then(|| ChatMessage::system(system).with_options(CacheControl::Ephemeral));
    let mut request = ChatRequest::new(system.into_iter().chain([ChatMessage::user(parts)]).collect());
    request.tools = (!tools.is_empty()).then(|| tools.iter().map(tool).collect());
    request
}

fn reply_of(response: ChatResponse) -> Reply {
    let counted = |tokens: Option<i32>| u64::try_from(tokens?).ok().filter(|tokens| *tokens > 0);
    let usage = counted(response.usage.prompt_tokens).map(|input_tokens| Usage {
        calls: 1,
        input_tokens,
        output_tokens: counted(response.usage.completion_tokens).unwrap_or(0),
    });
    let is_cut_short = response.stop_reason.as_ref().is_some_and(|reason| reason.is_max_tokens());
    Reply {
        text: response.content.joined_texts().unwrap_or_default(),
        calls: response.into_tool_calls().into_iter().map(|call| (call.fn_name, call.fn_arguments)).collect(),
        fault: is_cut_short.then(|| "it was cut short by the limit on a reply's tokens".into()),
        is_tool_error: false,
        usage,
    }
}
