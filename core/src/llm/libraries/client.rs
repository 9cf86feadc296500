//! One request to a model, through genai.

use std::time::{Duration, SystemTime};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use genai::adapter::AdapterKind;
use genai::chat::{ChatMessage, ChatOptions, ChatRequest, ChatResponse, ContentPart, ReasoningEffort, Tool};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget, webc};
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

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
    target: ServiceTarget,
    options: ChatOptions,
    origin: String,
    key: Option<SecretText>,
}

fn http_for(url: &str, limit: Duration) -> Result<reqwest::Client> {
    crate::http::client(|builder| {
        if is_loopback(url) { builder.no_proxy() } else { builder }
            .gzip(true)
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(limit)
    })
}

/// The names of its models. Empty if no OpenAI-compatible server answers there.
pub(crate) async fn models_at(base_url: &str) -> Result<Vec<String>> {
    let request = http_for(base_url, LIST_TIMEOUT)?.get(format!("{base_url}/models"));
    let list: Value = async { request.send().await?.json().await }.await.unwrap_or_default();
    Ok(list["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str()).map(Into::into).collect())
}

impl Client {
    pub fn new(Choice { service, name, reply_tokens, .. }: &Choice) -> Result<Self> {
        let (origin, base_url) = (service.origin()?, &service.base_url);
        let adapter = match service.dialect() {
            Dialect::OpenAi => AdapterKind::OpenAI,
            Dialect::Anthropic => AdapterKind::Anthropic,
            Dialect::Gemini => AdapterKind::Gemini,
            Dialect::Ollama => AdapterKind::Ollama,
        };
        let auth = match &service.key {
            None if adapter == AdapterKind::OpenAI => {
                AuthData::RequestOverride { url: format!("{base_url}/chat/completions"), headers: Default::default() }
            }
            key => AuthData::from_single(key.as_ref().map_or("", |key| key.expose().trim())),
        };
        let mut options = ChatOptions::default().with_normalize_reasoning_content(true);
        options.max_tokens = *reply_tokens;
        // genai sends Ollama no key, though one behind a gateway needs it.
        if let Some(key) = service.key.as_ref().filter(|_| adapter == AdapterKind::Ollama) {
            options = options.with_extra_headers(("authorization", format!("Bearer {}", key.expose().trim())));
        }
        // genai would strip a suffix such as `-max` from the name, and take it for the reasoning effort.
        if adapter == AdapterKind::OpenAI && ReasoningEffort::from_model_name(name).0.is_some() {
            options = options.with_extra_body(json!({ "model": name, "reasoning_effort": null }));
        }
        let (endpoint, model) = (Endpoint::from_owned(format!("{base_url}/")), ModelIden::new(adapter, name));
        let genai = genai::Client::builder().with_reqwest(http_for(base_url, RESPONSE_TIMEOUT)?).build();
        let genai = genai.map_err(|_| Error::internal())?;
        Ok(Self { genai, target: ServiceTarget { endpoint, auth, model }, options, origin, key: service.key.clone() })
    }

    pub async fn send(&self, prompt: &Prompt) -> Result<Reply, SendError> {
        match self.genai.exec_chat(self.target.clone(), request_of(prompt), Some(&self.options)).await {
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
                SendError::Status { code: status.as_u16(), retry_after: retry_after(&headers), message }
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

fn request_of(Prompt { system, text, picture, tools }: &Prompt) -> ChatRequest {
    let picture =
        picture.iter().map(|it| ContentPart::from_binary_base64(&it.mime_type, STANDARD.encode(&it.bytes), None));
    let parts: Vec<_> = picture.chain([ContentPart::from_text(text)]).collect();
    let tool = |tool: &Value| {
        let [name, description] = ["name", "description"].map(|field| tool[field].as_str().unwrap_or_default());
        Tool::new(name).with_description(description).with_schema(tool["input_schema"].clone())
    };
    let mut request = ChatRequest::new(vec![ChatMessage::user(parts)]);
    request.system = Some(system.clone()).filter(|system| !system.is_empty());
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

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name, unit: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok();
    let date = || httpdate::parse_http_date(header("retry-after")?).ok();
    (number("retry-after-ms", 0.001).or(number("retry-after", 1.0)))
        .or_else(|| Some(date()?.duration_since(SystemTime::now()).unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_a_number_or_a_date() {
        let seconds = |name: &'static str, value: &str| {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            retry_after(&headers).map(|wait| wait.as_secs())
        };
        assert_eq!(seconds("retry-after", "7"), Some(7));
        assert_eq!(seconds("retry-after-ms", "2500"), Some(2));
        assert_eq!(seconds("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"), Some(0));
        assert!(seconds("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT") > Some(60));
        assert_eq!(["-1", "soon", "1e99"].map(|value| seconds("retry-after", value)), [None; 3]);
    }
}
