//! Asking a language model. Each request stands alone, so no provider's rules on past turns come into it.
#![cfg_attr(not(feature = "llm"), allow(dead_code, reason = "much is only for the client"))]

mod choice;
mod json;
#[cfg_attr(not(feature = "llm"), path = "absent.rs")]
mod libraries;
mod messages;

use std::time::Duration;

pub(crate) use choice::{Choice, Role, Service};
pub(crate) use json::{unseen_in, values_in};
pub(crate) use libraries::{Schema, picture_type};
pub(crate) use messages::{Prompt, PromptImage};
use serde_json::Value;
use tokio::time::sleep;

use choice::no_model;
use messages::{Reply, Retry, SendError};

use crate::call::millis;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Usage, clip, quote};

/// How often a model is asked, until its answer has the right format.
pub(crate) const FORMAT_ATTEMPTS: usize = 3;
const BYTES_IN_A_TOKEN: usize = 4;
/// The delay before each retry, unless the server names one.
const RETRY_DELAYS: [Duration; 3] = [Duration::from_millis(500), Duration::from_secs(2), Duration::from_secs(6)];
const MAX_RETRY_DELAY: Duration = Duration::from_secs(60);

/// The tokens used so far, and their limit.
#[derive(Default)]
pub(crate) struct Meter {
    pub usage: Usage,
    pub most_tokens: Option<u64>,
    /// What did not go as planned, for the call's `pending`.
    pub remarks: Vec<String>,
}

impl Meter {
    pub fn remark(&mut self, remark: String) {
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }
}

pub(crate) struct Model {
    pub name: String,
    /// Whether a 429 fails at once, because there is a fallback model.
    pub has_fallback: bool,
    may_cut_prompts: bool,
    client: libraries::Client,
}

fn tokens_in(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_IN_A_TOKEN) as u64
}

impl Model {
    /// For the provider `local`, this searches for the server.
    pub async fn open(mut choice: Choice) -> Result<Self> {
        if choice.service.base_url.is_empty() {
            find_local(&mut choice).await?;
        }
        let (client, may_cut_prompts) = (libraries::Client::new(&choice)?, choice.service.may_cut_prompts());
        Ok(Self { client, may_cut_prompts, name: choice.name, has_fallback: false })
    }

    pub async fn ask(&self, prompt: &Prompt, meter: &mut Meter) -> Result<Reply> {
        let tools: usize = prompt.tools.iter().map(|tool| tool.to_string().len()).sum();
        let input_tokens = tokens_in(prompt.system.len() + prompt.text.len() + tools);
        let spent = meter.usage.input_tokens + meter.usage.output_tokens;
        if let Some(most) = meter.most_tokens.filter(|most| spent + input_tokens > *most) {
            let message = format!("{spent} tokens are spent, and one more question would pass the limit of {most}");
            return Err(Error::new(ErrorCode::LimitExceeded, message).with_hint("raise max_tokens"));
        }
        let reply = self.send_with_retries(prompt).await?;
        let calls: usize = reply.calls.iter().map(|(name, arguments)| name.len() + arguments.to_string().len()).sum();
        let guessed = Usage { calls: 1, input_tokens, output_tokens: tokens_in(reply.text.len() + calls) };
        let usage = reply.usage.unwrap_or(guessed);
        meter.usage += usage;
        if let Some(path) = self.client.fallback_path() {
            meter.remark(format!("the model {} was asked at {path}, as the usual endpoint refused", self.name));
        }
        if self.may_cut_prompts && (1..input_tokens / 2).contains(&usage.input_tokens) {
            let advice = "give it a longer context, in Ollama with OLLAMA_CONTEXT_LENGTH";
            meter.remark(format!("the model {} seems to have read less than half of its prompt: {advice}", self.name));
        }
        Ok(reply)
    }

    /// Asks until the answer holds one JSON value that `read` takes, and tells the model what was wrong.
    pub async fn ask_for<T>(
        &self,
        mut prompt: Prompt,
        meter: &mut Meter,
        read: impl Fn(&Value) -> Result<T, String>,
    ) -> Result<T> {
        let (question, mut fault) = (prompt.text.clone(), String::new());
        for _ in 0..FORMAT_ATTEMPTS {
            let reply = self.ask(&prompt, meter).await?;
            fault = match reply.fault.map_or_else(|| json::only_valid(&reply.text, &read), Err) {
                Ok(answer) => return Ok(answer),
                Err(fault) => clip(&fault, 600),
            };
            prompt.text =
                format!("{question}\n\nYour last answer was not usable: {fault}. Answer with the JSON alone.");
        }
        Err(self.failure(format!("gave no usable answer in {FORMAT_ATTEMPTS} tries: {fault}")))
    }

    pub fn failure(&self, what: impl std::fmt::Display) -> Error {
        Error::new(ErrorCode::ModelFailed, format!("the model {} {what}", self.name))
    }

    async fn send_with_retries(&self, prompt: &Prompt) -> Result<Reply> {
        let mut pauses = RETRY_DELAYS.into_iter();
        loop {
            let fault = match Box::pin(self.client.send(prompt)).await {
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            let pause = pauses.next().and_then(|usual| match fault {
                SendError::Status { code: 429, .. } if self.has_fallback => None,
                SendError::Status { retry: Retry::Never, .. } => None,
                SendError::Status { code: 408 | 429 | 500.., retry, .. } => Some(retry.delay().unwrap_or(usual)),
                SendError::NoAnswer(_) => Some(usual),
                _ => None,
            });
            match pause.filter(|pause| *pause <= MAX_RETRY_DELAY) {
                Some(pause) => sleep(pause).await,
                None if !prompt.tools.is_empty() && fault.is_about_tools() => {
                    let (fault, usage) = (Some(self.error_of(fault).message), Some(Usage::default()));
                    return Ok(Reply { fault, is_tool_error: true, usage, ..Reply::default() });
                }
                None => return Err(self.error_of(fault)),
            }
        }
    }

    fn error_of(&self, fault: SendError) -> Error {
        let (code, retry, message) = match fault {
            SendError::Status { code, retry, message } => (code, retry, message),
            SendError::NoAnswer(why) => return Error { code: ErrorCode::Unreachable, ..self.failure(why) },
            SendError::NotUnderstood(why) => return self.failure(why).with_hint("a base URL usually ends in /v1"),
        };
        let error = self.failure(format!("answered HTTP {code}: {}", quote(&message)));
        match code {
            401 | 403 => Error { code: ErrorCode::NoModel, ..error }.with_hint("check its key"),
            300..=399 | 404 | 405 => Error { code: ErrorCode::NoModel, ..error }
                .with_hint("check its name, and its base URL, which usually ends in /v1"),
            429 if retry == Retry::Never => error.with_hint("check the account's quota and billing"),
            429 => Error { code: ErrorCode::RateLimited, retry_after_ms: retry.delay().map(millis), ..error },
            408 | 500.. => Error { code: ErrorCode::Unreachable, retry_after_ms: retry.delay().map(millis), ..error },
            _ => error,
        }
    }
}

/// Takes the first server that has the model, or with none named, one that suits.
async fn find_local(choice: &mut Choice) -> Result<()> {
    let mut seen = Vec::new();
    for port in &choice.local_ports {
        let base_url = format!("http://127.0.0.1:{port}/v1");
        let names = libraries::models_at(&base_url).await?;
        if let Some(name) = choice.best_of(&names) {
            (choice.name, choice.service.base_url) = (name.clone(), base_url);
            return Ok(());
        }
        seen.extend(names);
    }
    let ports: Vec<String> = choice.local_ports.iter().map(u16::to_string).collect();
    Err(match seen.is_empty() {
        true => no_model(format!("no server with a model answers at the ports {}", ports.join(", ")))
            .with_hint("start Ollama, LM Studio or llama.cpp, or set SUREHAND_LOCAL_PORTS"),
        false => no_model("no local model is the one that is wanted")
            .with_hint(format!("write local:name, with one of {}", quote(&seen.join(", ")))),
    })
}
