//! Asking a language model. Each request stands alone, so no provider's rules on past turns come into it.

mod choice;
mod json;
#[cfg_attr(not(feature = "llm"), path = "absent.rs")]
mod libraries;
mod retrying;

pub(crate) use choice::{Choice, Role, Service};
pub(crate) use json::{unseen_in, values_in};
pub(crate) use libraries::{Schema, picture_type};
use serde_json::Value;

use crate::error::{Error, ErrorCode, Result};
use crate::model::{Usage, clip};

/// How often a model is asked for an answer in the right form.
pub(crate) const TRIES_FOR_THE_FORM: usize = 3;
const BYTES_IN_A_TOKEN: usize = 4;

#[derive(Clone, Default)]
pub(crate) struct Prompt {
    pub system: String,
    pub text: String,
    pub picture: Option<Picture>,
    /// Each has `name`, `description` and `input_schema`.
    pub tools: Vec<Value>,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "llm"), expect(dead_code, reason = "only the client reads it"))]
pub(crate) struct Picture {
    pub mime_type: String,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct Reply {
    pub text: String,
    /// Each tool's name, and its arguments.
    pub calls: Vec<(String, Value)>,
    /// Why it cannot be taken as it is.
    pub fault: Option<String>,
    usage: Option<Usage>,
}

/// What has been spent, and what may be.
#[derive(Default)]
pub(crate) struct Meter {
    pub usage: Usage,
    pub most_tokens: Option<u64>,
}

pub(crate) struct Model {
    pub name: String,
    /// Whether a 429 is given back at once, as another model can stand in.
    pub has_stand_in: bool,
    client: libraries::Client,
}

fn tokens_in(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_IN_A_TOKEN) as u64
}

impl Model {
    /// A local server is looked for now.
    pub async fn open(mut choice: Choice) -> Result<Self> {
        if choice.service.base_url.is_empty() {
            choice.find_local().await?;
        }
        Ok(Self { client: libraries::Client::new(&choice)?, name: choice.name, has_stand_in: false })
    }

    pub async fn ask(&self, prompt: &Prompt, meter: &mut Meter) -> Result<Reply> {
        let tools: usize = prompt.tools.iter().map(|tool| tool.to_string().len()).sum();
        let input_tokens = tokens_in(prompt.system.len() + prompt.text.len() + tools);
        let spent = meter.usage.input_tokens + meter.usage.output_tokens;
        if let Some(most) = meter.most_tokens.filter(|most| spent + input_tokens > *most) {
            let message = format!("{spent} tokens are spent, and one more question would pass the limit of {most}");
            return Err(Error::new(ErrorCode::LimitExceeded, message).with_hint("raise max_tokens"));
        }
        let reply = self.send_patiently(prompt).await?;
        let calls: usize = reply.calls.iter().map(|(name, arguments)| name.len() + arguments.to_string().len()).sum();
        let guessed = Usage { calls: 1, input_tokens, output_tokens: tokens_in(reply.text.len() + calls) };
        meter.usage += reply.usage.unwrap_or(guessed);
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
        for _ in 0..TRIES_FOR_THE_FORM {
            let reply = self.ask(&prompt, meter).await?;
            fault = match reply.fault.map_or_else(|| json::only_fitting(&reply.text, &read), Err) {
                Ok(answer) => return Ok(answer),
                Err(fault) => clip(&fault, 600),
            };
            prompt.text =
                format!("{question}\n\nYour last answer was not usable: {fault}. Answer with the JSON alone.");
        }
        Err(self.failure(format!("gave no usable answer in {TRIES_FOR_THE_FORM} tries: {fault}")))
    }

    pub fn failure(&self, what: impl std::fmt::Display) -> Error {
        Error::new(ErrorCode::ModelFailed, format!("the model {} {what}", self.name))
    }
}
