//! `/embeddings` of an OpenAI-compatible API.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use crate::error::{Error, ErrorCode, Result};
use crate::model::{SecretText, is_loopback, origin_of};

const ANSWER_LIMIT: Duration = Duration::from_secs(20);

pub(super) struct Api {
    url: String,
    key: Option<SecretText>,
    agent: ureq::Agent,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Api {
    pub fn new(base: &str, key: Option<SecretText>) -> Result<Self> {
        let is_sound = origin_of(base).is_some_and(|it| it.starts_with("https:") || key.is_none() || is_loopback(base));
        if !is_sound {
            let message =
                "embeddings_base_url must be an http or https address, and https if a key goes to another machine";
            return Err(Error::new(ErrorCode::InvalidConfig, message));
        }
        let proxy = ureq::Proxy::try_from_env().filter(|_| !is_loopback(base));
        let agent =
            crate::http::agent().proxy(proxy).max_redirects(0).timeout_global(Some(ANSWER_LIMIT)).build().into();
        let url = format!("{}/embeddings", base.trim().trim_end_matches('/').trim_end_matches("/embeddings"));
        Ok(Self { url, key, agent })
    }

    pub fn embed(&self, model: &str, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let failure = |why: String| Error::new(ErrorCode::Unreachable, format!("the embeddings API failed: {why}"));
        let request = self.agent.post(&self.url).content_type("application/json");
        let request =
            self.key.iter().fold(request, |it, key| it.header("authorization", format!("Bearer {}", key.expose())));
        let answer = request.send(json!({ "model": model, "input": texts }).to_string());
        let body =
            answer.and_then(|mut answer| answer.body_mut().read_to_vec()).map_err(|it| failure(it.to_string()))?;
        let Answer { mut data } = serde_json::from_slice(&body).map_err(|error| failure(error.to_string()))?;
        data.sort_by_key(|one| one.index);
        match data.len() == texts.len() {
            true => Ok(data.into_iter().map(|one| one.embedding).collect()),
            false => Err(failure(format!("it gave {} vectors for {} texts", data.len(), texts.len()))),
        }
    }
}
