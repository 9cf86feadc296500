//! Headers, logins, the proxy and certificates.

use std::env;
use std::path::PathBuf;

use clap::Args;
use serde::{Deserialize, Serialize};
use surehand::{Config, HttpCredentials, Proxy};

const HTTP_PASSWORD: &str = "SUREHAND_HTTP_PASSWORD";
const PROXY_PASSWORD: &str = "SUREHAND_PROXY_PASSWORD";

#[derive(Args, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Network")]
pub(super) struct NetworkFlags {
    /// A header to add, as "Name: value", or as "Name=VARIABLE" to read it from the environment; may be repeated
    #[arg(long, alias = "extra-http-headers", value_name = "HEADER", requires = "header_origin")]
    extra_http_header: Vec<String>,
    /// An origin that gets those headers, or * for all; may be repeated
    #[arg(long, alias = "header-origins", value_name = "ORIGIN", requires = "extra_http_header")]
    header_origin: Option<Vec<String>>,
    /// The user for HTTP authentication, whose password is in SUREHAND_HTTP_PASSWORD
    #[arg(long, value_name = "NAME", requires = "http_origin")]
    http_username: Option<String>,
    /// The origin that may ask for those credentials
    #[arg(long, value_name = "ORIGIN", requires = "http_username")]
    http_origin: Option<String>,
    /// A proxy for all requests, such as http://proxy.example:3128
    #[arg(long, value_name = "SERVER")]
    proxy: Option<String>,
    /// Hosts to reach without the proxy, comma-separated
    #[arg(long, value_name = "HOSTS", requires = "proxy")]
    proxy_bypass: Option<String>,
    /// The user for the proxy, whose password is in SUREHAND_PROXY_PASSWORD
    #[arg(long, value_name = "NAME", requires = "proxy")]
    proxy_username: Option<String>,
    /// A PEM or DER file of certificate authorities to trust beside the public ones
    #[arg(long, value_name = "PATH")]
    ca_certificates: Option<PathBuf>,
}

impl NetworkFlags {
    pub fn add_to(self, mut config: Config) -> Result<Config, String> {
        config.ca_certificates = self.ca_certificates;
        if let Some(origins) = self.header_origin {
            let headers = self.extra_http_header.iter().map(|text| header(text)).collect::<Result<Vec<_>, _>>()?;
            config = config.extra_http_headers(headers).header_origins(origins);
        }
        if let Some((username, origin)) = self.http_username.zip(self.http_origin) {
            config = config.http_credentials(HttpCredentials::new(username, variable(HTTP_PASSWORD)?).origin(origin));
        }
        if let Some(server) = self.proxy {
            let proxy = self.proxy_bypass.into_iter().fold(Proxy::new(server), Proxy::bypass);
            config = config.proxy(match self.proxy_username {
                Some(username) => proxy.credentials(username, variable(PROXY_PASSWORD)?),
                None => proxy,
            });
        }
        Ok(config)
    }
}

fn variable(name: &str) -> Result<String, String> {
    env::var(name).map_err(|_| format!("the variable {name} is not set"))
}

/// Parsed here because clap's errors would print the value, which may be a secret. So may a mistyped variable's name.
pub(super) fn header(text: &str) -> Result<(String, String), String> {
    match text.find([':', '=']).map(|at| (&text[..at], &text[at..=at], &text[at + 1..])) {
        Some((name, ":", value)) => Ok((name.into(), value.into())),
        Some((name, _, variable)) => env::var(variable)
            .map(|value| (name.into(), value))
            .map_err(|_| format!("the variable for {name} is not set")),
        None => Err(r#"a header is written "Name: value" or "Name=VARIABLE""#.into()),
    }
}
