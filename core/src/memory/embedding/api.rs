//! `/embeddings` of an OpenAI-compatible API.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use crate::authorities::Authorities;
use crate::error::{Error, ErrorCode, Result};
use crate::http;
use crate::model::{SecretText, is_loopback, origin_of};

const RESPONSE_TIMEOUT: Duration = Duration::from_secs(20);

pub(super) struct Api {
    url: String,
    key: Option<SecretText>,
    authorities: Authorities,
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
    pub fn new(base: &str, key: Option<SecretText>, authorities: Authorities) -> Result<Self> {
        let is_valid_url =
            origin_of(base).is_some_and(|it| it.starts_with("https:") || key.is_none() || is_loopback(base));
        if !is_valid_url {
            let message =
                "embeddings_base_url must be an http or https URL, and https if a key goes to another machine";
            return Err(Error::new(ErrorCode::InvalidConfig, message));
        }
        let url = format!("{}/embeddings", base.trim().trim_end_matches('/').trim_end_matches("/embeddings"));
        Ok(Self { url, key, authorities })
    }

    pub fn embed(&self, model: &str, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let failure = |why: String| {
            Error::new(ErrorCode::Unreachable, format!("the embeddings API failed: {why}"))
                .with_hint("check embeddings_base_url, embeddings_model and embeddings_api_key")
        };
        let proxy = if is_loopback(&self.url) { http::proxy(None, "") } else { http::proxy_from_env() };
        let request =
            http::client(&self.authorities, |builder| builder.proxy(proxy).timeout(RESPONSE_TIMEOUT))?.post(&self.url);
        let request = self.key.iter().fold(request, |request, key| request.bearer_auth(key.expose()));
        let request = request.header("content-type", "application/json");
        let body = http::block_on(async {
            let response = request.body(json!({ "model": model, "input": texts }).to_string()).send().await;
            let response = response.and_then(|it| it.error_for_status()).map_err(http::cause).map_err(failure)?;
            http::read_body(response, http::MAX_BODY_BYTES).await.map_err(failure)
        })?;
        let Answer { mut data } = serde_json::from_slice(&body).map_err(|error| failure(error.to_string()))?;
        data.sort_by_key(|one| one.index);
        match data.len() == texts.len() {
            true => Ok(data.into_iter().map(|one| one.embedding).collect()),
            false => Err(failure(format!("it gave {} vectors for {} texts", data.len(), texts.len()))),
        }
    }
}
