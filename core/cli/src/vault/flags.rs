//! The flags that describe a secret.

use clap::Args;
use surehand::{SecretSource, SecretText};

/// All of a secret but its value.
#[derive(Args)]
pub(crate) struct SecretFlags {
    /// The name by which an agent refers to it
    pub name: String,
    /// An origin that may receive it, such as https://github.com; may be repeated
    #[arg(long, alias = "origins", required = true)]
    pub origin: Vec<String>,
    /// The account that it belongs to
    #[arg(long, value_name = "NAME")]
    pub username: Option<String>,
    /// It is a TOTP seed: base32, or an otpauth:// URL
    #[arg(long)]
    pub totp: bool,
}

impl SecretFlags {
    pub fn source(&self, value: SecretText) -> SecretSource {
        let mut source = SecretSource::value(value).totp(self.totp);
        (source.origins, source.username) = (self.origin.clone(), self.username.clone());
        source
    }
}
