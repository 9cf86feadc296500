//! The options of a session.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::app::App;
use super::credentials::{Headers, Proxy};
use super::emulation::{Emulation, emulation_options};
use super::models::Models;
use super::policy::{Policy, policy_options};
use super::schemas::FilePath;
use super::secret::{SecretSource, SecretText, VaultKind};
use super::service::Service;

/// How a session starts its browser and answers. What is not given comes from the environment, then `config.toml`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// The browser's executable. By default `SUREHAND_BROWSER`, or else the first one found.
    #[schemars(with = "Option<FilePath>")]
    pub browser: Option<PathBuf>,
    /// Extra command-line flags for the browser.
    pub browser_args: Vec<String>,
    /// Whether the browser runs without a window. It does by default.
    pub headless: Option<bool>,
    /// The name of a profile that keeps its logins when the session ends. Without it, the profile is temporary.
    pub profile: Option<String>,
    /// A running browser to use: its HTTP or WebSocket CDP URL, `auto` for the user's own, or `extension`.
    pub attach: Option<SecretText>,
    /// Headers for the `attach` URL, such as a remote browser's API key.
    pub attach_headers: Option<Headers>,
    /// How clicks and keys reach the page: `protocol` by default.
    pub input: Option<InputKind>,
    /// The default timeout of a call: 10 s unless set.
    #[serde(rename = "timeout_ms", deserialize_with = "from_millis")]
    #[schemars(with = "Option<u64>")]
    pub timeout: Option<Duration>,
    /// Whether the typed methods raise an error when a verdict is not ok. They do by default.
    pub strict: bool,
    /// Tools to add to the default ones for `tools` and `call`: groups, single operations, or `all`. `eval` is added
    /// only by its own name.
    pub tools: Vec<String>,
    /// A file of cookies and local storage to start with, as `export_state` or Playwright writes it.
    #[schemars(with = "Option<FilePath>")]
    pub storage_state: Option<PathBuf>,
    /// A proxy for all requests.
    pub proxy: Option<Proxy>,
    /// A PEM or DER file of certificate authorities to trust beside the public ones, in the browser and in `api`.
    #[schemars(with = "Option<FilePath>")]
    pub ca_certificates: Option<PathBuf>,
    /// Folders of unpacked extensions to load into the browser.
    #[schemars(with = "Vec<FilePath>")]
    pub extensions: Vec<PathBuf>,
    /// JavaScript files to run in every page and frame, before its own scripts.
    #[schemars(with = "Vec<FilePath>")]
    pub init_scripts: Vec<PathBuf>,
    /// The folder of `config.toml`, the vault and the audit log. The policy in `SUREHAND_HOME` still applies.
    #[schemars(with = "Option<FilePath>")]
    pub home: Option<PathBuf>,
    /// Where the vault is kept: `keychain` by default.
    pub vault: Option<VaultKind>,
    /// The passphrase of a file vault. It cannot be set in `config.toml`.
    pub vault_passphrase: Option<SecretText>,
    /// Secrets that are kept outside the vault, by name.
    pub secrets: BTreeMap<String, SecretSource>,
    /// More services for `api`, by name.
    pub services: BTreeMap<String, Service>,
    /// Where each app's API is and how it reports errors, by the origin of the app's pages.
    pub apps: BTreeMap<String, App>,
    /// How long a person has to approve an action: 2 minutes by default.
    #[serde(rename = "approval_timeout_ms", deserialize_with = "from_millis")]
    #[schemars(with = "Option<u64>")]
    pub approval_timeout: Option<Duration>,
    /// Whether to record each call and a screenshot in a trace, for `report`. By default this is on only for MCP.
    pub trace: Option<bool>,
    /// Whether to serve the live view, where a person can watch, approve and take over. `view_url` returns its URL.
    /// `false` forbids it.
    pub view: Option<bool>,
    /// The live view's port on 127.0.0.1. By default, or if this port is taken, any free port is used.
    pub view_port: Option<u16>,
    /// Whether the session automatically remembers what worked on a site, and returns saved notes. It does by default.
    pub memory: Option<bool>,
    /// For semantic search of memory: the base URL of an OpenAI-compatible API with `/embeddings`.
    pub embeddings_base_url: Option<String>,
    /// The embedding model to use with that API.
    pub embeddings_model: Option<String>,
    /// The key of that API, if it needs one.
    pub embeddings_api_key: Option<SecretText>,
    /// For local semantic search of memory: the folder of a sentence embedding model. It needs the feature
    /// `local-embeddings`.
    #[schemars(with = "Option<FilePath>")]
    pub embeddings_folder: Option<PathBuf>,
    /// The language models that it may ask.
    #[serde(flatten)]
    pub models: Models,
    /// What the session may do.
    #[serde(flatten)]
    pub policy: Policy,
    /// The device and place that pages find themselves in.
    #[serde(flatten)]
    pub emulation: Emulation,
}

/// How clicks and keys reach a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum InputKind {
    /// Through the Chrome DevTools Protocol. The window need not be in front.
    Protocol,
    /// Through the operating system's pointer and keyboard. The window must be in front. It needs the feature
    /// `os-input`.
    Os,
}

fn from_millis<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(Duration::from_millis))
}

impl Default for Config {
    fn default() -> Self {
        Self {
            browser: None,
            browser_args: Vec::new(),
            headless: None,
            profile: None,
            attach: None,
            attach_headers: None,
            input: None,
            timeout: None,
            strict: true,
            tools: Vec::new(),
            storage_state: None,
            proxy: None,
            ca_certificates: None,
            extensions: Vec::new(),
            init_scripts: Vec::new(),
            home: None,
            vault: None,
            vault_passphrase: None,
            secrets: BTreeMap::new(),
            services: BTreeMap::new(),
            apps: BTreeMap::new(),
            approval_timeout: None,
            trace: None,
            view: None,
            view_port: None,
            memory: None,
            embeddings_base_url: None,
            embeddings_model: None,
            embeddings_api_key: None,
            embeddings_folder: None,
            models: Models::default(),
            policy: Policy::default(),
            emulation: Emulation::default(),
        }
    }
}

impl Config {
    /// Whether a session reads and writes the sites' memory unasked.
    pub(crate) fn has_memory(&self) -> bool {
        self.memory != Some(false)
    }

    /// Adds a flag for the browser.
    #[must_use]
    pub fn browser_arg(mut self, arg: impl Into<String>) -> Self {
        self.browser_args.push(arg.into());
        self
    }

    /// Adds the folder of an unpacked extension.
    #[must_use]
    pub fn extension(mut self, folder: impl Into<PathBuf>) -> Self {
        self.extensions.push(folder.into());
        self
    }

    /// Adds a JavaScript file to run in every page and frame, before its own scripts.
    #[must_use]
    pub fn init_script(mut self, path: impl Into<PathBuf>) -> Self {
        self.init_scripts.push(path.into());
        self
    }

    /// With `false`, an action that was carried out returns its outcome, good or bad.
    #[must_use]
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// Offers a model more tools than the default ones: groups, single operations, or `all`.
    #[must_use]
    pub fn tools(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.tools = super::all(names);
        self
    }

    /// Adds a secret that is kept outside the vault.
    #[must_use]
    pub fn secret(mut self, name: impl Into<String>, source: SecretSource) -> Self {
        self.secrets.insert(name.into(), source);
        self
    }

    /// Adds a service for `api`.
    #[must_use]
    pub fn service(mut self, name: impl Into<String>, service: Service) -> Self {
        self.services.insert(name.into(), service);
        self
    }

    /// Describes the app whose pages are at this origin.
    #[must_use]
    pub fn app(mut self, origin: impl Into<String>, app: App) -> Self {
        self.apps.insert(origin.into(), app);
        self
    }

    /// Recalls by meaning, through a model of an OpenAI-compatible API.
    #[must_use]
    pub fn embeddings_api(mut self, url: impl Into<String>, model: impl Into<String>) -> Self {
        (self.embeddings_base_url, self.embeddings_model) = (Some(url.into()), Some(model.into()));
        self
    }
}

macro_rules! own_setters {
    ($($(#[$doc:meta])* $field:ident($parameter:ident: $type:ty) = $value:expr;)*) => {
        impl Config {$(
            $(#[$doc])*
            #[must_use]
            pub fn $field(mut self, $parameter: $type) -> Self {
                self.$field = Some($value);
                self
            }
        )*}
    };
}

own_setters! {
    /// Names the browser to run.
    browser(path: impl Into<PathBuf>) = path.into();
    /// Hides or shows the browser's window.
    headless(headless: bool) = headless;
    /// Uses a named profile, which keeps its logins.
    profile(name: impl Into<String>) = name.into();
    /// Uses a running browser: at an HTTP or WebSocket CDP URL, `auto`, or `extension`.
    attach(address: impl Into<SecretText>) = address.into();
    /// Sends these headers to the URL in `attach`.
    attach_headers(headers: impl Into<Headers>) = headers.into();
    /// Says how clicks and keys reach the page.
    input(kind: InputKind) = kind;
    /// Sets the default timeout of a call.
    timeout(timeout: Duration) = timeout;
    /// Starts with the cookies and local storage in a file.
    storage_state(path: impl Into<PathBuf>) = path.into();
    /// Sends all requests through a proxy.
    proxy(proxy: Proxy) = proxy;
    /// Also trusts the certificate authorities in a PEM or DER file.
    ca_certificates(path: impl Into<PathBuf>) = path.into();
    /// Names the folder of `config.toml`, the vault and the audit log.
    home(folder: impl Into<PathBuf>) = folder.into();
    /// Says where the vault is kept.
    vault(kind: VaultKind) = kind;
    /// Gives the passphrase of a vault in a file.
    vault_passphrase(passphrase: impl Into<SecretText>) = passphrase.into();
    /// Sets how long a person has to approve an action.
    approval_timeout(timeout: Duration) = timeout;
    /// Keeps a trace of the session, or with `false` none.
    trace(is_on: bool) = is_on;
    /// Serves the live view from the session's start, or with `false` forbids it.
    view(is_on: bool) = is_on;
    /// Sets the port of the live view.
    view_port(port: u16) = port;
    /// With `false`, the session keeps nothing about sites by itself, and is told no notes unasked.
    memory(is_on: bool) = is_on;
    /// Gives the key of that API.
    embeddings_api_key(key: impl Into<SecretText>) = key.into();
    /// Recalls by meaning, through the sentence model in a folder.
    embeddings_folder(folder: impl Into<PathBuf>) = folder.into();
}

/// The same for the options of one of the parts of `Config`.
macro_rules! setters {
    ($part:ident: $kind:ident; $($field:ident($($parameter:ident: $type:ty),*) = $value:expr;)*) => {
        impl Config {$(
            #[doc = concat!("Sets [`", stringify!($kind), "::", stringify!($field), "`].")]
            #[must_use]
            pub fn $field(mut self, $($parameter: $type),*) -> Self {
                self.$part.$field = Some($value);
                self
            }
        )*}
    };
}

setters! {
    models: Models;
    llm_model(model: impl Into<String>) = model.into();
    llm_base_url(url: impl Into<String>) = url.into();
    llm_api_key(key: impl Into<SecretText>) = key.into();
    llm_tool_calls(takes_tools: bool) = takes_tools;
    llm_reply_tokens(most: u32) = most;
    planner_model(model: impl Into<String>) = model.into();
    navigator_model(model: impl Into<String>) = model.into();
    validator_model(model: impl Into<String>) = model.into();
    vision_model(model: impl Into<String>) = model.into();
    vision_base_url(url: impl Into<String>) = url.into();
    vision_api_key(key: impl Into<SecretText>) = key.into();
    vision_thinking_model(model: impl Into<String>) = model.into();
    local_ports(ports: impl IntoIterator<Item = u16>) = ports.into_iter().collect();
}

macro_rules! emulation_setters {
    ($($options:tt)*) => { setters!(emulation: Emulation; $($options)*); };
}
emulation_options!(emulation_setters);

macro_rules! policy_setters {
    ($($options:tt)*) => { setters!(policy: Policy; $($options)*); };
}
policy_options!(policy_setters);
