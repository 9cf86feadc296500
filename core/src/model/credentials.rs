//! Options that hold secrets. Their `Debug` leaves those out.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::secret::SecretText;

/// Credentials for HTTP authentication, which are sent to only one origin.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct HttpCredentials {
    /// The user's name.
    pub username: String,
    /// The password.
    pub password: SecretText,
    /// The origin that may ask for them, such as `https://example.com`: by default the current page's origin.
    pub origin: Option<String>,
}

impl HttpCredentials {
    /// A login for the origin of the tab's page.
    pub fn new(username: impl Into<String>, password: impl Into<SecretText>) -> Self {
        Self { username: username.into(), password: password.into(), origin: None }
    }

    /// For this origin instead.
    #[must_use]
    pub fn origin(mut self, origin: impl Into<String>) -> Self {
        self.origin = Some(origin.into());
        self
    }
}

impl fmt::Debug for HttpCredentials {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("HttpCredentials").field("username", &self.username).finish_non_exhaustive()
    }
}

/// A proxy for all of the browser's requests.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Proxy {
    /// Its URL, such as `http://proxy.example:3128` or `socks5://127.0.0.1:1080`.
    pub server: String,
    /// Hosts to reach directly, with commas between, such as `localhost, .example.com`.
    pub bypass: Option<String>,
    /// The user's name, if the proxy asks for one.
    pub username: Option<String>,
    /// That user's password.
    pub password: Option<SecretText>,
}

impl Proxy {
    /// The proxy at this URL.
    pub fn new(server: impl Into<String>) -> Self {
        Self { server: server.into(), bypass: None, username: None, password: None }
    }

    /// Reaches these hosts directly.
    #[must_use]
    pub fn bypass(mut self, hosts: impl Into<String>) -> Self {
        self.bypass = Some(hosts.into());
        self
    }

    /// Logs in to it.
    #[must_use]
    pub fn credentials(mut self, username: impl Into<String>, password: impl Into<SecretText>) -> Self {
        (self.username, self.password) = (Some(username.into()), Some(password.into()));
        self
    }
}

impl fmt::Debug for Proxy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // An address may begin with a login.
        formatter.debug_struct("Proxy").field("server", &self.server.rsplit('@').next()).finish_non_exhaustive()
    }
}

/// HTTP headers: each name with its value.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Headers(BTreeMap<String, String>);

impl Headers {
    /// Each name and value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

impl<N: Into<String>, V: Into<String>, I: IntoIterator<Item = (N, V)>> From<I> for Headers {
    fn from(headers: I) -> Self {
        Self(headers.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

impl fmt::Debug for Headers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.0.keys()).finish()
    }
}
