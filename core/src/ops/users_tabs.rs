//! Tabs that pass between the user and the session, in the user's own browser.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::browser::ConnectionMode;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, TabInfo, clip, quote};
use crate::operation::operation;
use crate::runtime::{Context, Task, verified};

const TABS_NAMED: usize = 10;

/// In an attached browser, takes one of the user's open tabs and makes it the current one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TakeTab {
    /// Part of the tab's URL or title. It must match only one of the user's tabs.
    pub text: String,
}
operation!(TakeTab, "take_tab", Profiles, Browse -> TabInfo);

impl Task for TakeTab {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<TabInfo>> {
        let (browser, rules) = (context.browser().await?, context.engine.rules());
        let refusal = |message: &str, hint: &str| Err(Error::new(ErrorCode::Unsupported, message).with_hint(hint));
        match browser.mode() {
            ConnectionMode::Extension => {
                return refusal("only the user can share a tab", "ask them to, in the extension's popup");
            }
            ConnectionMode::Launched | ConnectionMode::Shared => {
                return refusal("this browser has no tabs of the user's", "tabs lists all");
            }
            _ if rules.guards_network() => {
                return refusal("a page that is running cannot be guarded", "goto its URL");
            }
            ConnectionMode::Attached { .. } => {}
        }
        let (mut tabs, wanted) = (browser.users_tabs().await?, self.text.to_lowercase());
        tabs.retain(|tab| crate::model::parse_url(&tab.url).is_ok_and(|url| rules.check_address(&url).is_ok()));
        let holds = |text: &&String| context.engine.secrets().without_vaulted(text).to_lowercase().contains(&wanted);
        tabs.retain(|tab| [&tab.url, &tab.title].iter().any(holds));
        let [found] = &tabs[..] else {
            let names: Vec<_> = tabs.iter().take(TABS_NAMED).map(|tab| quote(&clip(&tab.title, 80))).collect();
            return Err(match tabs.len() {
                0 => Error::new(ErrorCode::NotFound, format!("no tab of the user's has {}", quote(&self.text))),
                count => Error::new(
                    ErrorCode::Ambiguous,
                    format!("{count} of the user's tabs have that: {}", names.join(", ")),
                ),
            }
            .with_hint("give a part of the URL or title that just one has"));
        };
        let tab = browser.take_tab(context.caller.owner, &found.target_id).await?;
        tab.activate().await?;
        context.record.set_tab(Some(tab.clone()));
        let (id, title) = (tab.id.to_string(), clip(&found.title, 200));
        let reason = format!("{id}, {}, is the current tab", quote(&title));
        verified(TabInfo { id, url: clip(&found.url, 2000), title, current: true, read_only: false }, reason)
    }
}

/// In the user's own browser, hands a tab to the user. It stays open, and the session no longer sees it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReleaseTab {}
operation!(ReleaseTab, "release_tab", Profiles, Browse -> ());

impl Task for ReleaseTab {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let (browser, tab) = (context.browser().await?, context.tab().await?);
        if !browser.mode().is_users() {
            return Err(
                Error::new(ErrorCode::Unsupported, "this browser is not the user's").with_hint("close_tab closes it")
            );
        }
        if context.engine.rules().guards_network() || tab.with(|tab| tab.is_read_only)? {
            return Err(Error::new(ErrorCode::Denied, "its page would go on without the guard")
                .with_hint("close_tab closes it"));
        }
        tab.release().await?;
        verified((), format!("the tab {} is the user's", tab.id))
    }
}
