//! The options of a session, as flags. Secrets come from the environment, since any process can read a command line.

mod emulation;
mod models;
mod network;
mod parsers;
mod policy;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use emulation::EmulationFlags;
use models::ModelFlags;
use network::{NetworkFlags, header};
use parsers::word;
use policy::PolicyFlags;
use serde::{Deserialize, Serialize};
use surehand::embed::command::effective_config;
use surehand::{Config, Error, InputKind, Policy, VaultKind};

const IDLE_TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// The options of a session that no one command ends.
#[derive(Args, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SessionOptions {
    /// How long an idle session stays open [default: 1800000]
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    idle_timeout_ms: Option<u64>,
    #[command(flatten)]
    flags: SessionFlags,
}

impl SessionOptions {
    pub fn config(&self) -> Result<Config, String> {
        self.flags.clone().try_into()
    }

    pub fn idle_timeout(&self) -> Duration {
        self.idle_timeout_ms.map_or(IDLE_TIMEOUT, Duration::from_millis)
    }

    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }
}

#[derive(Args, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SessionFlags {
    /// The browser to run [default: SUREHAND_BROWSER, or the first one found]
    #[arg(long, value_name = "PATH")]
    browser: Option<PathBuf>,
    /// An extra flag for the browser; may be repeated
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    browser_arg: Vec<String>,
    /// Show the browser's window
    #[arg(long)]
    headed: bool,
    /// Hide the browser's window, even if config.toml says otherwise
    #[arg(long, conflicts_with = "headed")]
    headless: bool,
    /// A named profile, which keeps its logins
    #[arg(long, value_name = "NAME", conflicts_with = "attach")]
    profile: Option<String>,
    /// Use a running browser: its CDP URL, auto for your own, or extension
    #[arg(long, value_name = "URL")]
    attach: Option<String>,
    /// A header for that URL, as "Name: value" or "Name=VARIABLE"; may be repeated
    #[arg(long, value_name = "HEADER")]
    attach_header: Vec<String>,
    /// How clicks and keys reach the page: protocol, or os in a build with that feature [default: protocol]
    #[arg(long, value_name = "KIND", value_parser = word::<InputKind>)]
    input: Option<InputKind>,
    /// The default timeout of a call [default: 10000]
    #[arg(long, value_name = "MS")]
    timeout_ms: Option<u64>,
    /// Start with the cookies and local storage in this file
    #[arg(long, value_name = "PATH")]
    storage_state: Option<PathBuf>,
    /// The folder of an unpacked extension to load; may be repeated
    #[arg(long, alias = "extensions", value_name = "PATH")]
    extension: Vec<PathBuf>,
    /// A JavaScript file to run in every page, before its own scripts; may be repeated
    #[arg(long, alias = "init-scripts", value_name = "PATH")]
    init_script: Vec<PathBuf>,
    /// Another folder for config.toml, the vault and the audit log; the policy in SUREHAND_HOME still applies
    #[arg(long, value_name = "PATH")]
    home: Option<PathBuf>,
    /// Where the vault is: keychain, or file with SUREHAND_VAULT_PASSPHRASE
    #[arg(long, value_name = "KIND", value_parser = word::<VaultKind>)]
    vault: Option<VaultKind>,
    /// How long a person has to approve an action [default: 120000]
    #[arg(long, value_name = "MS")]
    approval_timeout_ms: Option<u64>,
    /// Record a trace for `surehand report` [default: false; true for MCP]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    trace: Option<bool>,
    /// Serve the live view, where you watch, approve and take over; `surehand view` opens it
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    view: Option<bool>,
    /// The live view's port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "PORT")]
    view_port: Option<u16>,
    /// Do not automatically remember anything about sites, or add saved notes to results
    #[arg(long)]
    no_memory: bool,
    /// For semantic search of memory: an OpenAI-compatible API, whose key is in SUREHAND_EMBEDDINGS_API_KEY
    #[arg(long, value_name = "URL")]
    embeddings_base_url: Option<String>,
    /// The embedding model to use with that API
    #[arg(long, value_name = "NAME")]
    embeddings_model: Option<String>,
    /// The folder of a local embedding model to use instead; needs the feature local-embeddings
    #[arg(long, value_name = "PATH")]
    embeddings_folder: Option<PathBuf>,
    #[command(flatten)]
    models: ModelFlags,
    #[command(flatten)]
    policy: PolicyFlags,
    #[command(flatten)]
    emulation: EmulationFlags,
    #[command(flatten)]
    network: NetworkFlags,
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
        (config.extensions, config.init_scripts) = (flags.extension, flags.init_script);
        (config.profile, config.attach) = (flags.profile, flags.attach.map(Into::into));
        (config.memory, config.embeddings_folder) = (flags.no_memory.then_some(false), flags.embeddings_folder);
        (config.embeddings_base_url, config.embeddings_model) = (flags.embeddings_base_url, flags.embeddings_model);
        (config.trace, config.models) = (flags.trace, flags.models.into());
        (config.view, config.view_port) = (flags.view, flags.view_port);
        let headers = flags.attach_header.iter().map(|text| header(text)).collect::<Result<Vec<_>, _>>()?;
        config.attach_headers = (!headers.is_empty()).then(|| headers.into());
        flags.network.add_to(flags.emulation.add_to(config))
    }
}

/// The policy that a session with these options would have now.
pub(crate) fn policy_of(options: Config) -> Result<Policy, Error> {
    effective_config(options).map(|config| config.policy)
}

/// Whether these options, the environment or `config.toml` name a profile, or a browser to attach to.
pub(crate) fn names_browser(options: Config) -> Result<bool, Error> {
    effective_config(options).map(|config| config.profile.is_some() || config.attach.is_some())
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use surehand::{ColorScheme, Geolocation, Proxy};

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
