//! Logs and the session itself.

use std::env;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::browser::{Resource, TabState};
use crate::call::options;
use crate::error::Result;
use crate::model::{Dialog, Outcome, Policy, Request, TabInfo, count};
use crate::operation::operation;
use crate::runtime::{Compact, Context, Task, compact_as, lines, observed};

const ENTRIES_LISTED: usize = 50;

/// Lists the tab's console messages and uncaught errors. The last 500 are kept.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Console {
    /// Whether to list errors only.
    #[serde(default)]
    pub errors_only: bool,
    /// How many of the newest to list: 50 by default.
    pub limit: Option<usize>,
}
operation!(Console, "console", Debugging, Read -> ConsoleLines; Unrecorded);
options!(Console { errors_only: bool, limit: usize });

/// Entries of the console.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ConsoleLines {
    /// Oldest first.
    pub entries: Vec<ConsoleLine>,
}

/// One entry of the console.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ConsoleLine {
    /// Such as `log`, `warning` or `error`.
    pub level: String,
    /// What was logged.
    pub text: String,
}

impl Task for Console {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<ConsoleLines>> {
        let lines = |tab: &mut TabState| {
            let entries = tab.journal.console.iter().filter(|entry| !self.errors_only || entry.level == "error");
            entries.map(|entry| ConsoleLine { level: entry.level.clone(), text: entry.text.clone() }).collect()
        };
        let (entries, reason) = newest(context.tab().await?.with(lines)?, self.limit, "message");
        observed(ConsoleLines { entries }, reason)
    }
}

/// Lists the tab's requests for documents and API calls. The last 3,000 requests are kept.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Network {
    /// Only those whose URL contains this.
    pub url: Option<String>,
    /// Whether to list only those that failed.
    #[serde(default)]
    pub failed_only: bool,
    /// Whether to list scripts, styles, images and the like too.
    #[serde(default)]
    pub assets: bool,
    /// How many of the newest to list: 50 by default.
    pub limit: Option<usize>,
}
operation!(Network, "network", Debugging, Read -> Requests; Unrecorded);
options!(Network { url: into String, failed_only: bool, assets: bool, limit: usize });

/// Requests of a tab.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Requests {
    /// Oldest first.
    pub requests: Vec<Request>,
}

impl Task for Network {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Requests>> {
        let (tab, secrets) = (context.tab().await?, context.engine.secrets());
        let requests = |tab: &mut TabState| {
            let exchanges = tab.journal.exchanges.all().filter(|exchange| {
                (self.assets || matches!(exchange.resource, Resource::Document | Resource::Fetch))
                    && (!self.failed_only || exchange.has_failed())
                    && secrets.url_has(&exchange.url, self.url.as_deref())
            });
            exchanges.map(|exchange| exchange.summary("")).collect()
        };
        let (requests, reason) = newest(tab.with(requests)?, self.limit, "request");
        observed(Requests { requests }, reason)
    }
}

fn newest<T>(mut all: Vec<T>, limit: Option<usize>, thing: &str) -> (Vec<T>, String) {
    let found = count(all.len(), thing);
    let listed = all.split_off(all.len().saturating_sub(limit.unwrap_or(ENTRIES_LISTED)));
    let reason = if all.is_empty() {
        format!("found {found}")
    } else {
        format!("found {found}, and listed the newest {}", listed.len())
    };
    (listed, reason)
}

/// Returns the state of the session, without starting a browser.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Status {}
operation!(Status, "status", Debugging, Read -> SessionStatus; NeedsNoBrowser, Unrecorded);

/// The state of a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SessionStatus {
    /// surehand's version.
    pub version: String,
    /// The browser's name and version, if one is running.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub browser: Option<String>,
    /// The open tabs.
    pub tabs: Vec<TabInfo>,
    /// The native dialog that blocks the tab.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dialog: Option<Dialog>,
    /// The policy in force, from the file, the environment and the options together.
    pub policy: Policy,
}

impl Task for Status {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<SessionStatus>> {
        let (version, policy) = (env!("CARGO_PKG_VERSION").into(), context.engine.rules().policy.clone());
        let mut status = SessionStatus { version, browser: None, tabs: Vec::new(), dialog: None, policy };
        let Some(browser) = context.engine.running_browser().filter(|browser| !browser.has_ended()) else {
            return observed(status, "no browser is running");
        };
        (status.browser, status.tabs) = (Some(browser.version().to_owned()), browser.tabs(context.caller.owner).await?);
        status.dialog = context.tab().await?.with(|tab| tab.open_dialog.clone())?;
        let reason = format!("{} is running with {}", browser.version(), count(status.tabs.len(), "tab"));
        observed(status, reason)
    }
}

compact_as!(ConsoleLines, |it| lines(&it.entries, |entry| format!("{}: {}", entry.level, json!(entry.text))));
compact_as!(Requests, |it| lines(&it.requests, ToString::to_string));

impl Compact for SessionStatus {}
