//! The options of a session, as flags. Secrets come from the environment, since any process can read a command line.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use surehand::{
    ApprovalMode, ColorScheme, Config, Geolocation, HttpCredentials, InputKind, Pace, Policy, Proxy, VaultKind,
};

const HTTP_PASSWORD: &str = "SUREHAND_HTTP_PASSWORD";
const PROXY_PASSWORD: &str = "SUREHAND_PROXY_PASSWORD";

#[derive(Args, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SessionFlags {
    /// The browser to run [default: SUREHAND_BROWSER, or the first one found]
    #[arg(long, value_name = "PATH")]
    browser: Option<PathBuf>,
    /// One more flag for the browser; may be repeated
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    browser_arg: Vec<String>,
    /// Show the browser's window
    #[arg(long)]
    headed: bool,
    /// Hide it, whatever config.toml says
    #[arg(long, conflicts_with = "headed")]
    headless: bool,
    /// A named profile, which keeps its logins
    #[arg(long, value_name = "NAME", conflicts_with = "attach")]
    profile: Option<String>,
    /// Use a running browser: its address, auto for your own, or extension
    #[arg(long, value_name = "ADDRESS")]
    attach: Option<String>,
    /// A header for that address, as "Name: value" or "Name=VARIABLE"; may be repeated
    #[arg(long, value_name = "HEADER")]
    attach_header: Vec<String>,
    /// How clicks and keys reach the page: protocol, or os in a build with that feature [default: protocol]
    #[arg(long, value_name = "KIND", value_parser = word::<InputKind>)]
    input: Option<InputKind>,
    /// The deadline of a call that names none [default: 10000]
    #[arg(long, value_name = "MS")]
    timeout_ms: Option<u64>,
    /// Start with the cookies and local storage in this file
    #[arg(long, value_name = "PATH")]
    storage_state: Option<PathBuf>,
    /// Another folder for config.toml, the vault and the audit log; the policy in SUREHAND_HOME still holds
    #[arg(long, value_name = "PATH")]
    home: Option<PathBuf>,
    /// Where the vault is: keychain, or file with SUREHAND_VAULT_PASSPHRASE
    #[arg(long, value_name = "KIND", value_parser = word::<VaultKind>)]
    vault: Option<VaultKind>,
    /// How long a person has to approve an action [default: 120000]
    #[arg(long, value_name = "MS")]
    approval_timeout_ms: Option<u64>,
    /// Keep a trace for `surehand report` [default: false; by MCP, true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    trace: Option<bool>,
    /// Keep nothing about sites unasked, and tell no notes unasked
    #[arg(long)]
    no_memory: bool,
    /// For recall by meaning: an OpenAI-compatible API, whose key is in SUREHAND_EMBEDDINGS_KEY
    #[arg(long, value_name = "URL")]
    embeddings_url: Option<String>,
    /// The model to ask that API for
    #[arg(long, value_name = "NAME")]
    embeddings_model: Option<String>,
    /// Instead, the folder of a sentence model, in a build with the feature local-embeddings
    #[arg(long, value_name = "PATH")]
    embeddings_folder: Option<PathBuf>,
    #[command(flatten)]
    policy: PolicyFlags,
    #[command(flatten)]
    emulation: EmulationFlags,
    #[command(flatten)]
    network: NetworkFlags,
}

#[derive(Args, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Policy (it can only tighten config.toml; lists have commas between)")]
struct PolicyFlags {
    /// Refuse edits, and let no write leave the browser
    #[arg(long)]
    read_only: bool,
    /// Addresses at which a POST or a socket only reads, such as /graphql
    #[arg(long, value_name = "URLS", value_delimiter = ',')]
    read_only_allow: Option<Vec<String>>,
    /// What becomes of a risky action: ask, flag or off [default: flag; by MCP, ask]
    #[arg(long, value_name = "MODE", value_parser = word::<ApprovalMode>)]
    approvals: Option<ApprovalMode>,
    /// Domains on which all input is risky
    #[arg(long, value_name = "DOMAINS", value_delimiter = ',')]
    ask_domains: Option<Vec<String>>,
    /// More words that make a control risky
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    risky_words: Option<Vec<String>>,
    /// The only domains that requests may go to
    #[arg(long, value_name = "DOMAINS", value_delimiter = ',')]
    allow_domains: Option<Vec<String>>,
    /// Domains that no request may go to
    #[arg(long, value_name = "DOMAINS", value_delimiter = ',')]
    deny_domains: Option<Vec<String>>,
    /// Which of file, chrome and javascript may be gone to
    #[arg(long, value_name = "SCHEMES", value_delimiter = ',')]
    allow_schemes: Option<Vec<String>>,
    /// Allow keys that close a tab or the browser
    #[arg(long)]
    allow_closing_keys: bool,
    /// The folders that files may be uploaded from [default: the working folder]
    #[arg(long, value_name = "PATHS", value_delimiter = ',')]
    upload_folders: Option<Vec<PathBuf>>,
    /// Let a password field take only a secret from the vault
    #[arg(long)]
    vault_only_passwords: bool,
    /// The most actions in any minute
    #[arg(long, value_name = "COUNT")]
    actions_per_minute: Option<u32>,
    /// The same for each tab
    #[arg(long, value_name = "COUNT")]
    tab_actions_per_minute: Option<u32>,
    /// How quickly actions follow each other: fast, slow or human [default: fast]
    #[arg(long, value_parser = word::<Pace>)]
    pace: Option<Pace>,
}

#[derive(Args, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Emulation")]
struct EmulationFlags {
    /// A preset of the next four flags, such as "iPhone 15", "Pixel 7" or "Desktop"
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// The size of the view, in CSS pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    viewport: Option<(u32, u32)>,
    /// Device pixels to a CSS pixel
    #[arg(long, value_name = "FACTOR")]
    device_scale_factor: Option<f64>,
    /// Lay pages out as on a phone
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    is_mobile: Option<bool>,
    /// Have a touch screen
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    has_touch: Option<bool>,
    /// The language and formats, such as de-DE
    #[arg(long, value_name = "TAG")]
    locale: Option<String>,
    /// The time zone, such as Europe/Berlin
    #[arg(long, value_name = "NAME")]
    timezone_id: Option<String>,
    /// The preferred colour scheme: light or dark
    #[arg(long, value_name = "SCHEME", value_parser = word::<ColorScheme>)]
    color_scheme: Option<ColorScheme>,
    /// The position, which every page may then read
    #[arg(long, value_name = "LATITUDE,LONGITUDE", value_parser = position, allow_hyphen_values = true)]
    geolocation: Option<Geolocation>,
    /// What every page is granted, with commas between
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    permissions: Option<Vec<String>>,
}

#[derive(Args, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Network")]
struct NetworkFlags {
    /// A header to add, as "Name: value", or as "Name=VARIABLE" to read it from the environment; may be repeated
    #[arg(long, value_name = "HEADER", requires = "header_origin")]
    extra_http_header: Vec<String>,
    /// An origin that gets those headers, or * for all; may be repeated
    #[arg(long, value_name = "ORIGIN", requires = "extra_http_header")]
    header_origin: Option<Vec<String>>,
    /// The user for HTTP authentication, whose password is in SUREHAND_HTTP_PASSWORD
    #[arg(long, value_name = "NAME", requires = "http_origin")]
    http_username: Option<String>,
    /// The origin that may ask for that login
    #[arg(long, value_name = "ORIGIN", requires = "http_username")]
    http_origin: Option<String>,
    /// A proxy for all requests, such as http://proxy.example:3128
    #[arg(long, value_name = "SERVER")]
    proxy: Option<String>,
    /// Hosts to reach without the proxy, with commas between
    #[arg(long, value_name = "HOSTS", requires = "proxy")]
    proxy_bypass: Option<String>,
    /// The user for the proxy, whose password is in SUREHAND_PROXY_PASSWORD
    #[arg(long, value_name = "NAME", requires = "proxy")]
    proxy_username: Option<String>,
}

impl TryFrom<SessionFlags> for Config {
    type Error = String;

    fn try_from(flags: SessionFlags) -> Result<Self, String> {
        let mut config = Config::default();
        config.headless = (flags.headed || flags.headless).then_some(flags.headless);
        config.timeout = flags.timeout_ms.map(Duration::from_millis);
        config.approval_timeout = flags.approval_timeout_ms.map(Duration::from_millis);
        (config.home, config.vault, config.policy) = (flags.home, flags.vault, flags.policy.into());
        (config.browser, config.browser_args) = (flags.browser, flags.browser_arg);
        (config.storage_state, config.input) = (flags.storage_state, flags.input);
        (config.profile, config.attach) = (flags.profile, flags.attach.map(Into::into));
        (config.memory, config.embeddings_folder) = (flags.no_memory.then_some(false), flags.embeddings_folder);
        (config.embeddings_url, config.embeddings_model) = (flags.embeddings_url, flags.embeddings_model);
        config.trace = flags.trace;
        let headers = flags.attach_header.iter().map(|text| header(text)).collect::<Result<Vec<_>, _>>()?;
        config.attach_headers = (!headers.is_empty()).then(|| headers.into());
        flags.network.add_to(flags.emulation.add_to(config))
    }
}

impl From<PolicyFlags> for Policy {
    fn from(flags: PolicyFlags) -> Self {
        let mut policy = Self::default();
        (policy.read_only, policy.read_only_allow) = (flags.read_only.then_some(true), flags.read_only_allow);
        (policy.approvals, policy.ask_domains, policy.risky_words) =
            (flags.approvals, flags.ask_domains, flags.risky_words);
        (policy.allow_domains, policy.deny_domains) = (flags.allow_domains, flags.deny_domains);
        (policy.allow_schemes, policy.upload_folders) = (flags.allow_schemes, flags.upload_folders);
        policy.allow_closing_keys = flags.allow_closing_keys.then_some(true);
        policy.vault_only_passwords = flags.vault_only_passwords.then_some(true);
        (policy.actions_per_minute, policy.pace) = (flags.actions_per_minute, flags.pace);
        policy.tab_actions_per_minute = flags.tab_actions_per_minute;
        policy
    }
}

impl EmulationFlags {
    fn add_to(self, config: Config) -> Config {
        let mut config =
            self.viewport.into_iter().fold(config, |config, (width, height)| config.viewport(width, height));
        let emulation = &mut config.emulation;
        (emulation.device, emulation.device_scale_factor) = (self.device, self.device_scale_factor);
        (emulation.is_mobile, emulation.has_touch) = (self.is_mobile, self.has_touch);
        (emulation.locale, emulation.timezone_id) = (self.locale, self.timezone_id);
        (emulation.geolocation, emulation.permissions) = (self.geolocation, self.permissions);
        emulation.color_scheme = self.color_scheme;
        config
    }
}

impl NetworkFlags {
    fn add_to(self, mut config: Config) -> Result<Config, String> {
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

/// Not a parser of clap's, whose errors quote the value. Nor is a variable named: it may be a value, put there in error.
fn header(text: &str) -> Result<(String, String), String> {
    match text.find([':', '=']).map(|at| (&text[..at], &text[at..=at], &text[at + 1..])) {
        Some((name, ":", value)) => Ok((name.into(), value.into())),
        Some((name, _, variable)) => env::var(variable)
            .map(|value| (name.into(), value))
            .map_err(|_| format!("the variable for {name} is not set")),
        None => Err(r#"a header is written "Name: value" or "Name=VARIABLE""#.into()),
    }
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    pair(text, &['x', 'X', '×', ',']).ok_or("write it as 1280x720")
}

fn position(text: &str) -> Result<Geolocation, &'static str> {
    pair(text, &[',']).map(|(north, east)| Geolocation::new(north, east)).ok_or("write it as 48.86,2.35")
}

fn pair<T: std::str::FromStr>(text: &str, separators: &[char]) -> Option<(T, T)> {
    let (first, second) = text.split_once(separators)?;
    first.trim().parse().ok().zip(second.trim().parse().ok())
}

fn word<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_value(text.to_lowercase().into())
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        flags: SessionFlags,
    }

    fn config_of(line: &str) -> Result<Config, String> {
        Line::try_parse_from(format!("exec {line}").split(' ')).map_err(|error| error.to_string())?.flags.try_into()
    }

    #[test]
    fn flags_become_options() {
        let line = "--viewport 800x600 --has-touch --geolocation -3.5,4 --color-scheme dark --permissions camera,midi \
            --extra-http-header X-Run:a=b --extra-http-header X-Key=CARGO_PKG_NAME --header-origin https://a.test \
            --proxy proxy.test:3128 --proxy-bypass localhost";
        let expected = Config::default()
            .viewport(800, 600)
            .has_touch(true)
            .geolocation(Geolocation::new(-3.5, 4.0))
            .color_scheme(ColorScheme::Dark)
            .permissions(["camera", "midi"])
            .extra_http_headers([("X-Key", ""), ("X-Run", "")])
            .header_origins(["https://a.test"])
            .proxy(Proxy::new("proxy.test:3128"));
        let config = config_of(line).unwrap();
        assert_eq!(format!("{config:?}"), format!("{expected:?}"));
        let headers = config.emulation.extra_http_headers.unwrap();
        assert_eq!(Vec::from_iter(headers.iter()), [("X-Key", env!("CARGO_PKG_NAME")), ("X-Run", "a=b")]);
    }

    #[test]
    fn every_option_of_the_policy_is_a_flag() {
        for (key, schema) in surehand::protocol()["$defs"]["Policy"]["properties"].as_object().unwrap() {
            let flag = format!("--{}", key.replace('_', "-"));
            let config = ["", "=7", "=ask", "=slow"].iter().find_map(|value| config_of(&format!("{flag}{value}")).ok());
            let policy = serde_json::json!(config.unwrap_or_else(|| panic!("no {flag} for {schema}")).policy);
            assert_eq!(Vec::from_iter(policy.as_object().unwrap().keys()), [key]);
        }
    }

    #[test]
    fn a_bad_header_is_not_quoted() {
        for header in ["s3cret", "X-Key=s3cret"] {
            assert!(
                !config_of(&format!("--header-origin * --extra-http-header {header}")).unwrap_err().contains("s3cret")
            );
        }
    }
}
