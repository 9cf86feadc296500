//! Sends a tab to another page.

use serde::Deserialize;

use super::tab::Tab;
use crate::driver::cdp::domains::page;
use crate::error::Result;

pub(crate) enum Destination<'a> {
    Url(&'a str),
    Reload,
    HistoryEntry(i64),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TabHistory {
    pub current_index: usize,
    pub entries: Vec<VisitedPage>,
}

#[derive(Deserialize)]
pub(crate) struct VisitedPage {
    pub id: i64,
    pub url: String,
    pub title: String,
}

impl Tab {
    /// Starts a navigation. Returns why the page could not be loaded, if that is known at once.
    pub async fn navigate(&self, to: Destination<'_>) -> Result<Option<String>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Started {
            error_text: Option<String>,
            #[serde(default)]
            is_download: bool,
        }
        let started: Started = match to {
            Destination::Url(url) => self.call(page::Navigate::new(url)).await,
            Destination::Reload => self.call(page::Reload::new()).await,
            Destination::HistoryEntry(id) => self.call(page::NavigateToHistoryEntry::new(id)).await,
        }?;
        Ok(started.error_text.filter(|_| !started.is_download))
    }

    pub async fn history(&self) -> Result<TabHistory> {
        self.call(page::GetNavigationHistory::new()).await
    }
}
