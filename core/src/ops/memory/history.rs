//! The pages that a profile has been to.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::call::options;
use crate::driver::launch::user_data_of;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, clip, count, origin_of, quote};
use crate::operation::operation;
use crate::runtime::{Compact, Context, Task, lines, observed};
use crate::store::unblock;

const FOUND_BY_DEFAULT: usize = 20;

/// Searches the browsing history of the session's profile, latest first.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchHistory {
    /// Words that must all be in a page's title or URL, in any letter case.
    pub query: Option<String>,
    /// The most entries to return: 20 by default.
    pub limit: Option<usize>,
}
operation!(SearchHistory, "search_history", Memory, Read -> HistoryEntries; NeedsNoBrowser, Unrecorded);
options!(SearchHistory { query: into String, limit: usize });

/// Pages of the history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct HistoryEntries {
    /// The latest first.
    pub entries: Vec<HistoryEntry>,
}

/// A page of the history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct HistoryEntry {
    /// Its URL.
    pub url: String,
    /// Its title.
    pub title: String,
    /// How often it was visited. The last seconds' visits may not be counted yet.
    #[serde(default)]
    pub visits: u32,
    /// The time of the last visit, in RFC 3339. It is missing for an open page that the browser has not yet saved in
    /// its history.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_visit: Option<String>,
}

impl Compact for HistoryEntries {
    fn compact(&self) -> String {
        lines(&self.entries, |it| {
            format!("{} {} {}", it.last_visit.as_deref().unwrap_or("lately"), quote(&it.title), clip(&it.url, 300))
        })
    }
}

impl Task for SearchHistory {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<HistoryEntries>> {
        let (folder, most) = (user_data(context)?, self.limit.unwrap_or(FOUND_BY_DEFAULT));
        let query = self.query.unwrap_or_default().to_lowercase();
        let masks = context.engine.vault.masks.clone();
        // Masked first, or a secret could be guessed letter by letter.
        let has_words = move |title: &str, url: &str| {
            let holds = |text: &str| query.split_whitespace().all(|word| text.to_lowercase().contains(word));
            let text = format!("{title} {}", percent_decode_str(url).decode_utf8_lossy());
            holds(&text) && holds(&masks.lock().masked(text))
        };
        context.learn_secrets().await;
        let mut entries = in_open_tabs(context).await?;
        entries.retain(|entry| has_words(&entry.title, &entry.url));
        let written = unblock(move || search_saved(folder, has_words, most)).await?;
        entries.retain(|entry| written.iter().all(|other| other.url != entry.url));
        entries.extend(written);
        entries.truncate(most);
        let reason = format!("the history has {} of that", count(entries.len(), "page"));
        observed(HistoryEntries { entries }, reason)
    }
}

fn user_data(context: &Context<'_>) -> Result<Option<PathBuf>> {
    let engine = context.engine;
    if engine.config.attach.is_some() {
        return Err(Error::new(ErrorCode::Unsupported, "the history of a browser that is attached to is the user's")
            .with_hint("use a named profile"));
    }
    match &engine.config.profile {
        Some(name) => user_data_of(&engine.home, name.trim()).map(Some),
        None => Ok(engine.running_browser().and_then(|browser| browser.user_data())),
    }
}

#[cfg(feature = "brain")]
fn search_saved(
    folder: Option<PathBuf>,
    has_words: impl Fn(&str, &str) -> bool,
    most: usize,
) -> Result<Vec<HistoryEntry>> {
    use crate::memory::history::{Row, search};
    let rows = folder.map(|folder| search(&folder, |row| has_words(&row.title, &row.url), most)).transpose()?;
    let entry = |Row { url, title, visits, last }| HistoryEntry {
        url,
        title,
        visits,
        last_visit: Some(humantime::format_rfc3339_seconds(last).to_string()),
    };
    Ok(rows.into_iter().flatten().map(entry).collect())
}

#[cfg(not(feature = "brain"))]
fn search_saved(_: Option<PathBuf>, _: impl Fn(&str, &str) -> bool, _: usize) -> Result<Vec<HistoryEntry>> {
    Err(super::no_brain())
}

/// The browser writes its history down only every ten seconds.
async fn in_open_tabs(context: &Context<'_>) -> Result<Vec<HistoryEntry>> {
    let Some(browser) = context.engine.running_browser().filter(|browser| !browser.has_ended()) else {
        return Ok(Vec::new());
    };
    let mut all: Vec<HistoryEntry> = Vec::new();
    for info in browser.tabs(context.caller.owner).await?.iter().rev() {
        let tab = browser.tab(context.caller.owner, Some(&info.id))?;
        let Ok(history) = tab.history().await else { continue };
        for entry in history.entries.into_iter().rev().filter(|entry| origin_of(&entry.url).is_some()) {
            if all.iter().all(|known| known.url != entry.url) {
                all.push(HistoryEntry { url: entry.url, title: entry.title, visits: 1, last_visit: None });
            }
        }
    }
    Ok(all)
}
