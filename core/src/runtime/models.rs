//! Gives a call the session's language models.

use super::context::Context;
use crate::authorities::Authorities;
use crate::error::{Error, ErrorCode, Result};
use crate::llm::{Choice, Model, Role, Service};
use crate::model::{SecretName, SecretText, origin_of};

/// Three minutes, by default.
pub(crate) const MODEL_TIMEOUT_FACTOR: u32 = 18;

impl Context<'_> {
    pub(crate) async fn model(&self, role: Role) -> Result<Model> {
        let mut choice = Choice::of(role, &self.engine.config.models)?;
        let given = choice.service.key.take().filter(|key| !key.expose().trim().is_empty());
        choice.service.key = if given.is_some() { given } else { self.key_for(&choice.service).await? };
        choice.service.key.iter().for_each(|key| self.engine.secrets().add_whole(key.expose().trim()));
        choice.authorities = Authorities::of(&self.engine.config)?;
        Model::open(choice).await
    }

    /// A key from the environment goes only to its provider's own URL, and a vault secret only to an origin that it is
    /// bound to.
    async fn key_for(&self, service: &Service) -> Result<Option<SecretText>> {
        let Some(provider) = service.provider.filter(|provider| !provider.variables.is_empty()) else {
            return Ok(None);
        };
        let variable = |name| std::env::var(name).ok().filter(|key| !key.trim().is_empty());
        if let Some(key) = provider.variables.iter().find_map(variable).filter(|_| service.is_providers_own()) {
            return Ok(Some(key.into()));
        }
        let (name, origin) = (SecretName::new(provider.name)?, origin_of(&service.base_url).unwrap_or_default());
        match self.secret(&name).await {
            Ok(secret) if secret.origins.contains(&origin) && !secret.totp => {
                self.note_use(&name, &origin, "its value as a model's key".into()).await.map(|()| Some(secret.value))
            }
            _ if !service.is_providers_own() => Ok(None),
            _ => Err(Error::new(ErrorCode::NoModel, format!("there is no key for {name}")).with_hint(format!(
                "set {}, or run `surehand vault add {name} --origin {origin}`",
                provider.variables[0]
            ))),
        }
    }

    /// For the part of a call that waits for a model.
    pub(crate) async fn in_time<T>(&self, asking: impl Future<Output = Result<T>>) -> Result<T> {
        let late =
            || Error::new(ErrorCode::Timeout, "the model has not answered in time").with_hint("raise timeout_ms");
        self.before_deadline(asking).await.unwrap_or_else(|| Err(late()))
    }
}
