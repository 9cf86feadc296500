//! What is tried again, and how a model's failure is told.

use std::time::Duration;

use tokio::time::sleep;

use super::{Model, Prompt, Reply};
use crate::call::millis;
use crate::error::{Error, ErrorCode, Result};
use crate::model::quote;

/// Before each further try, if the server names no time.
const PAUSES: [Duration; 3] = [Duration::from_millis(500), Duration::from_secs(2), Duration::from_secs(6)];
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

#[cfg_attr(not(feature = "llm"), expect(dead_code, reason = "only the client makes one"))]
pub(super) enum Fault {
    Status { code: u16, retry_after: Option<Duration>, words: String },
    NoAnswer(String),
    NotUnderstood(String),
}

impl Model {
    pub(super) async fn send_patiently(&self, prompt: &Prompt) -> Result<Reply> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let fault = match Box::pin(self.client.send(prompt)).await {
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            let pause = pauses.next().and_then(|usual| match fault {
                Fault::Status { code: 429, .. } if self.has_stand_in => None,
                Fault::Status { code: 408 | 429 | 500.., retry_after, .. } => Some(retry_after.unwrap_or(usual)),
                Fault::NoAnswer(_) => Some(usual),
                _ => None,
            });
            match pause.filter(|pause| *pause <= LONGEST_PAUSE) {
                Some(pause) => sleep(pause).await,
                None => return Err(self.error_of(fault)),
            }
        }
    }

    fn error_of(&self, fault: Fault) -> Error {
        let (code, retry_after, words) = match fault {
            Fault::Status { code, retry_after, words } => (code, retry_after, words),
            Fault::NoAnswer(why) => return Error { code: ErrorCode::Unreachable, ..self.failure(why) },
            Fault::NotUnderstood(why) => return self.failure(why).with_hint("a base address mostly ends in /v1"),
        };
        let error = self.failure(format!("answered HTTP {code}: {}", quote(&words)));
        match code {
            401 | 403 => Error { code: ErrorCode::NoModel, ..error }.with_hint("check its key"),
            300..=399 | 404 | 405 => Error { code: ErrorCode::NoModel, ..error }
                .with_hint("check its name, and its base address, which mostly ends in /v1"),
            429 => Error { code: ErrorCode::RateLimited, retry_after_ms: retry_after.map(millis), ..error },
            408 | 500.. => Error { code: ErrorCode::Unreachable, retry_after_ms: retry_after.map(millis), ..error },
            _ => error,
        }
    }
}
