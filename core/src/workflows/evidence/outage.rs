//! Signs that a page is out of order although it has loaded.

use std::collections::{HashMap, HashSet};

use super::page_reader::PageReader;
use crate::browser::{Resource, TabState};
use crate::model::{LazyRegex, clip, one_line, pattern, quote, same_site, without_query};

/// A longer page has content of its own, which may well mention outages.
const LONGEST_NOTICE: usize = 400;

static NOTICE: LazyRegex = pattern!(
    r"(?i)(for|under|undergoing|scheduled) maintenance|(service|site|page|server|temporarily) (is )?unavailable|",
    r"went wrong|try again (later|in)|back soon|be right back|bad gateway|server error|too many requests|rate limit|",
    r"(page|404) not found|no access|access denied|signed out|session (has )?expired|",
    r"^\W*(not found|maintenance|loading|please wait)\W*$|wartungs|mantenimiento|manutenção|メンテナンス|维护"
);

/// A monitored page as it was at the first poll without an outage.
pub(super) struct Baseline {
    path: String,
    lines: HashSet<String>,
    failing: HashSet<String>,
}

fn notice_among<'a>(mut lines: impl Iterator<Item = &'a str>) -> Option<String> {
    let notice = lines.find(|line| line.len() < LONGEST_NOTICE && NOTICE.is_match(line))?;
    Some(format!("it says {}", quote(notice)))
}

impl PageReader<'_> {
    /// Why a page with this text is no more than a notice or an empty shell, if it is.
    pub fn outage(&self, text: &str) -> Option<String> {
        match text.trim().len() {
            0 => Some("it is blank".into()),
            LONGEST_NOTICE.. => None,
            _ => notice_among(text.lines()).or_else(|| Some(self.failed_reads(&self.tab.url()?).pop()?.1)),
        }
    }

    /// Why the page is out of order, compared with the baseline. The first page that is not becomes the baseline.
    pub(super) fn outage_since(&self, baseline: &mut Option<Baseline>, page: &str) -> Option<String> {
        let url = self.tab.url().unwrap_or_default();
        let failed = self.failed_reads(&url).into_iter();
        let now = Baseline {
            path: without_query(&url).into(),
            lines: page.lines().map(str::to_owned).collect(),
            failing: failed.clone().map(|(url, _)| without_query(&url).into()).collect(),
        };
        let Some(first) = baseline else {
            let trouble = self.outage(page);
            *baseline = trouble.is_none().then_some(now);
            return trouble;
        };
        let is_another = now.lines.intersection(&first.lines).count() * 2 < first.lines.len();
        let is_much_shorter = page.len() < LONGEST_NOTICE && page.len() * 4 < first.lines.iter().map(String::len).sum();
        let notice = notice_among(now.lines.difference(&first.lines).map(String::as_str))
            .filter(|_| page.len() < LONGEST_NOTICE || is_another);
        (failed.into_iter().find(|(url, _)| !first.failing.contains(without_query(url))).map(|(_, summary)| summary))
            .or(page.trim().is_empty().then(|| "it is blank".into()))
            .or(notice)
            .or((is_another && is_much_shorter).then(|| format!("{} has taken its place", quote(&one_line(page)))))
            .or((now.path != first.path).then(|| format!("it has gone to {}", clip(&url, 200))))
    }

    /// The page's same-site fetches whose latest try has failed, each as its URL and a summary.
    fn failed_reads(&self, page: &str) -> Vec<(String, String)> {
        let read = |tab: &mut TabState| {
            let calls =
                tab.journal.exchanges.all().filter(|it| it.resource == Resource::Fetch && same_site(&it.url, page));
            let mut latest = HashMap::new();
            for call in calls.filter(|it| !it.is_open() && !it.is_blocked) {
                let failure = call.has_failed().then(|| (call.url.clone(), call.summary(page).to_string()));
                latest.insert(without_query(&call.url).to_owned(), failure);
            }
            latest.into_values().flatten().collect()
        };
        self.tab.with(read).unwrap_or_default()
    }
}
