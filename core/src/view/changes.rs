//! What a person has changed by taking over, in a few lines for the agent.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::timeout;

use crate::browser::{Owner, Tab, TabId};
use crate::model::{clip, count, quote};
use crate::page::snapshot::{Line, Page, Request};
use crate::runtime::Engine;

const READ_LIMIT: Duration = Duration::from_secs(2);
const LINES_TOLD: usize = 8;
const LONGEST_LINE: usize = 200;

/// A tab as the person's first input found it.
pub(super) struct PageBefore {
    pub tab: Tab,
    pub owner: Owner,
    url: Option<String>,
    page: Option<Page>,
}

impl PageBefore {
    pub async fn of(tab: &Tab) -> Self {
        Self { tab: tab.clone(), owner: tab.owner().unwrap_or_default(), url: tab.url(), page: read(tab).await }
    }

    /// Whether its URL, title or text had these very words.
    pub fn had(&self, words: &str) -> bool {
        let has_them = |text: &str| {
            text.match_indices(words).any(|(at, _)| {
                let (before, after) = (&text[..at], &text[at + words.len()..]);
                !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
            })
        };
        let is_in_page = |page: &Page| has_them(&page.title) || page.lines.iter().any(|line| has_them(&line.words()));
        self.url.as_deref().is_some_and(has_them) || self.page.as_ref().is_some_and(is_in_page)
    }

    pub async fn changes(&self, engine: &Engine) -> Vec<String> {
        let (page, id) = (read(&self.tab).await, self.tab.id);
        let Some(url) = self.tab.url() else { return Vec::new() };
        let used = format!("a person took over and used the tab {id}");
        let (Some(before), Some(page)) = (&self.page, page) else {
            return vec![format!("{used}, which is at {url}: take a new snapshot")];
        };
        if self.url.as_ref() != Some(&url) {
            return vec![format!("{used}, which is now {} at {url}: take a new snapshot", quote(&page.title))];
        }
        let shown = |sign: char, line: String| clip(&engine.secrets().masked(format!("{sign} {line}")), LONGEST_LINE);
        let (added, removed) = (lines_only_in(&page, before), lines_only_in(before, &page));
        let untold = added.len().saturating_sub(LINES_TOLD) + removed.len().saturating_sub(LINES_TOLD);
        let heading =
            if added.is_empty() && removed.is_empty() { format!("{used}, which reads as before") } else { used };
        let added = added.into_iter().take(LINES_TOLD).map(|line| shown('+', page.write(line, &engine.pages.refs)));
        let removed = removed.into_iter().take(LINES_TOLD).map(|line| shown('-', line.words()));
        let rest = (untold > 0).then(|| format!("{} changed too: take a new snapshot", count(untold, "other line")));
        [heading].into_iter().chain(added).chain(removed).chain(rest).collect()
    }
}

async fn read(tab: &Tab) -> Option<Page> {
    timeout(READ_LIMIT, Page::read(tab, Request::default())).await.ok()?.ok()
}

fn lines_only_in<'a>(page: &'a Page, other: &Page) -> Vec<&'a Line> {
    let others: HashSet<_> = other.lines.iter().map(Line::words).collect();
    page.lines.iter().filter(|line| !others.contains(&line.words())).collect()
}

/// The tabs that have opened or closed, each with its owner.
pub(super) fn tab_changes(before: &[(TabId, Owner)], tabs: &[Tab]) -> Vec<(Owner, String)> {
    let closed = before.iter().filter(|(id, _)| tabs.iter().all(|tab| tab.id != *id));
    let opened = tabs.iter().filter(|tab| before.iter().all(|(id, _)| *id != tab.id));
    (closed.map(|(id, owner)| (*owner, format!("the tab {id} closed while a person had control"))))
        .chain(opened.filter_map(|tab| Some((tab.owner()?, format!("the tab {} opened at {}", tab.id, tab.url()?)))))
        .collect()
}
