//! A secret, and the interface of the backends that store it.

use serde::{Deserialize, Serialize};

use super::totp::{self, Seed};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{SecretInfo, SecretName, SecretSource, SecretText, named_origin, quote};

const MAX_SECRET_BYTES: usize = 16 << 10;

/// A secret as it is kept.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Secret {
    pub value: SecretText,
    pub origins: Vec<String>,
    pub username: Option<String>,
    pub totp: bool,
}

impl Secret {
    /// Refuses what could never be used.
    pub fn new(value: SecretText, source: &SecretSource) -> Result<Self> {
        let origins = origins_of(source)?;
        match value.expose() {
            text if text.trim().is_empty() => return Err(Error::invalid("the secret is empty")),
            text if text.len() > MAX_SECRET_BYTES => {
                return Err(Error::new(ErrorCode::LimitExceeded, "the secret is longer than 16 KiB"));
            }
            _ => {}
        }
        let totp = source.totp || totp::is_otpauth_url(value.expose());
        totp.then(|| Seed::parse(value.expose())).transpose()?;
        Ok(Self { value, origins, username: source.username.clone(), totp })
    }

    pub fn info(&self, name: &SecretName) -> SecretInfo {
        let Self { origins, username, totp, .. } = self.clone();
        SecretInfo { name: name.to_string(), origins, username, totp }
    }

    /// Each form in which a site may display it.
    pub fn spellings(&self) -> Vec<SecretText> {
        let seed = Seed::parse(self.value.expose()).ok().filter(|_| self.totp);
        [self.value.clone()].into_iter().chain(seed.iter().flat_map(Seed::spellings)).collect()
    }
}

impl Seed {
    pub fn of(name: &SecretName, secret: &Secret) -> Result<Self> {
        match secret.totp {
            true => Self::parse(secret.value.expose()),
            false => Err(Error::invalid(format!("the secret {name} is no seed of one-time codes"))
                .with_hint("a seed is added with --totp")),
        }
    }
}

pub(super) fn origins_of(source: &SecretSource) -> Result<Vec<String>> {
    let hint = "write it as https://example.com, with its port if it has one, and no wildcard";
    let origin = |text: &String| {
        named_origin(text).ok_or_else(|| Error::invalid(format!("{} is no origin", quote(text))).with_hint(hint))
    };
    match source.origins.is_empty() {
        true => Err(Error::invalid("a secret needs an origin that may be given it")
            .with_hint("add one to `origins`, such as https://example.com")),
        false => source.origins.iter().map(origin).collect(),
    }
}

pub(super) type Change<'a> = &'a mut dyn FnMut(Option<Secret>) -> Result<Option<Secret>>;

/// Where secrets are kept.
pub(super) trait Backend: Send + Sync {
    /// Fails if nothing could be stored.
    fn check(&self) -> Result<()>;
    fn names(&self) -> Result<Vec<SecretName>>;
    fn get(&self, name: &SecretName) -> Result<Option<Secret>>;
    /// Stores what `change` makes of a secret, with no other process in between. `None` is no secret.
    fn change(&self, name: &SecretName, change: Change<'_>) -> Result<()>;
}

pub(super) fn unavailable(message: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorCode::VaultUnavailable, message).with_hint(hint)
}
