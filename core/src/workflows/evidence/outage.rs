//! Signs that a page which has loaded well is out of order all the same.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::visit::Visit;
use crate::browser::{Resource, TabState};
use crate::model::{pattern, quote, same_site};

/// A longer page has content of its own, which may well speak of outages.
pub(super) const LONGEST_NOTICE: usize = 400;

static NOTICE: LazyLock<Regex> = pattern!(
    r"(?i)(for|under|undergoing|scheduled) maintenance|(service|site|page|server|temporarily) (is )?unavailable|",
    r"went wrong|try again (later|in)|back soon|be right back|bad gateway|server error|too many requests|rate limit|",
    r"(page|404) not found|no access|access denied|signed out|session (has )?expired|",
    r"^\W*(not found|maintenance|loading|please wait)\W*$|wartungs|mantenimiento|manutenção|メンテナンス|维护"
);

pub(super) fn notice_among<'a>(mut lines: impl Iterator<Item = &'a str>) -> Option<String> {
    lines
        .find(|line| line.len() < LONGEST_NOTICE && NOTICE.is_match(line))
        .map(|line| format!("it says {}", quote(line)))
}

impl Visit<'_> {
    /// Why a page with this text is no more than a notice or an empty shell, if it is.
    pub fn outage(&self, text: &str) -> Option<String> {
        match text.trim().len() {
            0 => Some("it is blank".into()),
            LONGEST_NOTICE.. => None,
            _ => notice_among(text.lines()).or_else(|| Some(self.failed_reads(&self.tab.url()?).pop()?.1)),
        }
    }

    /// The app's own calls whose latest try has failed, each with its address.
    pub(super) fn failed_reads(&self, page: &str) -> Vec<(String, String)> {
        let read = |tab: &mut TabState| {
            let calls =
                tab.journal.exchanges.all().filter(|it| it.resource == Resource::Fetch && same_site(&it.url, page));
            let mut latest = HashMap::new();
            for call in calls.filter(|it| !it.is_open() && !it.is_blocked) {
                latest.insert(
                    call.url.split('?').next().map(str::to_owned),
                    call.has_failed().then(|| (call.url.clone(), call.summary(page).to_string())),
                );
            }
            latest.into_values().flatten().collect()
        };
        self.tab.with(read).unwrap_or_default()
    }
}
