//! Secrets, as far as a caller may know them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::error::{Error, Result};

const LONGEST_NAME: usize = 64;

/// The name of a secret: letters, digits, `-`, `_`, `.` and `@`, in any letter case.
///
/// It is a type of its own, so that a password is not passed in its place by mistake.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, with = "String", description = "")]
pub struct SecretName(String);

impl SecretName {
    /// # Errors
    ///
    /// [`InvalidRequest`](crate::error::ErrorCode::InvalidRequest) if it is no name. The error does not quote it.
    pub fn new(name: impl AsRef<str>) -> Result<Self> {
        let name = name.as_ref().trim().to_lowercase();
        let is_allowed = |letter: char| letter.is_alphanumeric() || "-_.@".contains(letter);
        match (1..=LONGEST_NAME).contains(&name.chars().count()) && name.chars().all(is_allowed) {
            true => Ok(Self(name)),
            false => Err(Error::invalid(format!(
                "a secret's name has 1 to {LONGEST_NAME} letters, digits, `-`, `_`, `.` and `@`"
            ))),
        }
    }

    /// The name, in lower case.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for SecretName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::new(name).map_err(|error| error.message)
    }
}

impl From<&Self> for SecretName {
    fn from(name: &Self) -> Self {
        name.clone()
    }
}

impl fmt::Display for SecretName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A secret's value. It is wiped from memory when it is dropped, and its `Debug` leaves it out.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline, description = "")]
pub struct SecretText(#[schemars(with = "String")] Zeroizing<String>);

impl SecretText {
    /// The value itself.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl<T: Into<String>> From<T> for SecretText {
    fn from(text: T) -> Self {
        Self(Zeroizing::new(text.into()))
    }
}

impl fmt::Debug for SecretText {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("SecretText(..)")
    }
}

/// A secret without its value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SecretInfo {
    /// Its name.
    pub name: String,
    /// The origins that may receive it.
    pub origins: Vec<String>,
    /// The account that it belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub username: Option<String>,
    /// Whether it is a TOTP seed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub totp: bool,
}

impl fmt::Display for SecretInfo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{} for {}", self.name, if self.totp { " (totp)" } else { "" }, self.origins.join(", "))?;
        self.username.iter().try_for_each(|username| write!(formatter, " as {}", super::text::quote(username)))
    }
}

/// A secret that is kept outside the vault. It has exactly one of `env`, `command` and `value`.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SecretSource {
    /// The origins that may receive it.
    pub origins: Vec<String>,
    /// The environment variable that holds it.
    pub env: Option<String>,
    /// A program that prints it, and that program's arguments. No shell is used.
    pub command: Option<Vec<String>>,
    /// The secret itself. It cannot be set in `config.toml`.
    pub value: Option<SecretText>,
    /// The account that it belongs to.
    pub username: Option<String>,
    /// Whether it is a TOTP seed.
    #[serde(default)]
    pub totp: bool,
}

impl SecretSource {
    /// One that an environment variable holds.
    pub fn env(variable: impl Into<String>) -> Self {
        Self { env: Some(variable.into()), ..Self::default() }
    }

    /// One that a program prints, such as a password manager's.
    pub fn command(program_and_arguments: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { command: Some(super::all(program_and_arguments)), ..Self::default() }
    }

    /// One that the host has already.
    pub fn value(secret: impl Into<SecretText>) -> Self {
        Self { value: Some(secret.into()), ..Self::default() }
    }

    /// Binds it to one more origin.
    #[must_use]
    pub fn origin(mut self, origin: impl Into<String>) -> Self {
        self.origins.push(origin.into());
        self
    }

    /// Names its account.
    #[must_use]
    pub fn username(mut self, username: impl Into<String>) -> Self {
        self.username = Some(username.into());
        self
    }

    /// Says whether it is the seed of one-time codes.
    #[must_use]
    pub fn totp(mut self, totp: bool) -> Self {
        self.totp = totp;
        self
    }
}

impl fmt::Debug for SecretSource {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SecretSource").field("origins", &self.origins).finish_non_exhaustive()
    }
}

/// Where the vault is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum VaultKind {
    /// In the system's keychain.
    #[default]
    Keychain,
    /// In a file, encrypted with `SUREHAND_VAULT_PASSPHRASE`.
    File,
}
