//! What a session may do.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::schemas::FilePath;

/// What a session may do. It is fixed when the session is made, and can only tighten what `config.toml` and the
/// environment say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Policy {
    /// Whether to refuse edits, and block every write request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read_only: Option<bool>,
    /// URLs where a POST or a WebSocket only reads, and so is allowed in read-only mode: `/search`,
    /// `https://example.com/api/*/query`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read_only_allow: Option<Vec<String>>,
    /// How to handle a risky action: by default `flag`, but `ask` for MCP, `call` and `run`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approvals: Option<ApprovalMode>,
    /// Domains on which all input is risky, besides the built-in banks and payment sites.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ask_domains: Option<Vec<String>>,
    /// More words that make a control or its destination risky.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub risky_words: Option<Vec<String>>,
    /// The only domains that requests may go to, each with its subdomains.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allow_domains: Option<Vec<String>>,
    /// Domains that no request may go to, each with its subdomains.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deny_domains: Option<Vec<String>>,
    /// Which of the URL schemes `file`, `chrome` and `javascript` may be opened: none by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allow_schemes: Option<Vec<String>>,
    /// Whether keys that close a tab or the browser may be pressed: not by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allow_closing_keys: Option<bool>,
    /// The folders that files may be uploaded from: the working folder by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Vec<FilePath>>")]
    pub upload_folders: Option<Vec<PathBuf>>,
    /// Whether password fields can be filled only with secrets from the vault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vault_only_passwords: Option<bool>,
    /// The most actions in any minute: no limit by default. Reads never count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actions_per_minute: Option<u32>,
    /// The most actions in any minute, for each tab.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tab_actions_per_minute: Option<u32>,
    /// How quickly actions follow each other: `fast` by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pace: Option<Pace>,
}

/// Calls `$with!` on each field of [`Policy`] as a builder takes it: its name, its parameter, and its value.
macro_rules! policy_options {
    ($with:ident) => {
        $with! {
            read_only(is_on: bool) = is_on;
            read_only_allow(urls: impl IntoIterator<Item: Into<String>>) = $crate::model::all(urls);
            approvals(mode: $crate::model::policy::ApprovalMode) = mode;
            ask_domains(domains: impl IntoIterator<Item: Into<String>>) = $crate::model::all(domains);
            risky_words(words: impl IntoIterator<Item: Into<String>>) = $crate::model::all(words);
            allow_domains(domains: impl IntoIterator<Item: Into<String>>) = $crate::model::all(domains);
            deny_domains(domains: impl IntoIterator<Item: Into<String>>) = $crate::model::all(domains);
            allow_schemes(schemes: impl IntoIterator<Item: Into<String>>) = $crate::model::all(schemes);
            allow_closing_keys(is_allowed: bool) = is_allowed;
            upload_folders(folders: impl IntoIterator<Item: Into<std::path::PathBuf>>) = $crate::model::all(folders);
            vault_only_passwords(is_on: bool) = is_on;
            actions_per_minute(most: u32) = most;
            tab_actions_per_minute(most: u32) = most;
            pace(pace: $crate::model::policy::Pace) = pace;
        }
    };
}
pub(crate) use policy_options;

/// How to handle a risky action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ApprovalMode {
    /// It goes ahead unmarked.
    Off,
    /// It goes ahead, and its verify block has `risk`.
    #[default]
    Flag,
    /// It waits for a person, and is denied unless they approve.
    Ask,
}

/// How quickly actions follow each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Pace {
    /// With no pause.
    #[default]
    Fast,
    /// A second apart.
    Slow,
    /// Two seconds apart, and a short text is typed at ten keys a second.
    Human,
}
