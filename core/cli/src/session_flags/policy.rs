//! What a session may do.

use std::path::PathBuf;

use clap::Args;
use serde::{Deserialize, Serialize};
use surehand::{ApprovalMode, Pace, Policy};

use super::parsers::word;

#[derive(Args, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Policy (it can only tighten config.toml; lists have commas between)")]
pub(super) struct PolicyFlags {
    /// Refuse edits, and block every write request
    #[arg(long)]
    read_only: bool,
    /// URLs where a POST or a WebSocket only reads, such as /graphql
    #[arg(long, value_name = "URLS", value_delimiter = ',')]
    read_only_allow: Option<Vec<String>>,
    /// How to handle a risky action: ask, flag or off [default: flag; ask for MCP and run]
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
    /// Which of the URL schemes file, chrome and javascript may be opened
    #[arg(long, value_name = "SCHEMES", value_delimiter = ',')]
    allow_schemes: Option<Vec<String>>,
    /// Allow keys that close a tab or the browser
    #[arg(long)]
    allow_closing_keys: bool,
    /// The folders that files may be uploaded from [default: the working folder]
    #[arg(long, value_name = "PATHS", value_delimiter = ',')]
    upload_folders: Option<Vec<PathBuf>>,
    /// Fill password fields only with secrets from the vault
    #[arg(long)]
    vault_only_passwords: bool,
    /// The most actions in any minute
    #[arg(long, value_name = "COUNT")]
    actions_per_minute: Option<u32>,
    /// The most actions in any minute, for each tab
    #[arg(long, value_name = "COUNT")]
    tab_actions_per_minute: Option<u32>,
    /// How quickly actions follow each other: fast, slow or human [default: fast]
    #[arg(long, value_parser = word::<Pace>)]
    pace: Option<Pace>,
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
