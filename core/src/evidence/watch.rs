//! One look of a monitor: whether the page is sound, and whether what is waited for is so.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::number::number_in;
use super::{Monitor, Visit, Watched};
use crate::browser::{Resource, TabState};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Verdict, Verify, Wall, clip, pattern, quote, same_site};
use crate::ops::PageText;

const LONGEST_NOTICE: usize = 600;

static OUT_OF_ORDER: LazyLock<Regex> = pattern!(
    r"(?i)maintenance|unavailable|went wrong|try again|back soon|be right back|bad gateway|server error|not found|",
    r"no access|access denied|signed out|session (has )?expired|wartung|mantenimiento|manutenção|メンテナンス|维护"
);

/// What one look has found, with the words for it.
pub(super) enum Look {
    Met(String),
    Unmet(String),
    Outage(String),
    Walled(Wall),
}

/// The page at its first sound look.
struct Baseline {
    path: String,
    lines: HashSet<String>,
    failing: HashSet<String>,
}

pub(super) struct Watch<'a> {
    monitor: &'a Monitor,
    pub visit: Visit<'a>,
    baseline: Option<Baseline>,
    pub watched: Watched,
    pub loaded: Verify,
}

impl<'a> Watch<'a> {
    pub fn new(monitor: &'a Monitor, visit: Visit<'a>) -> Self {
        Self { monitor, visit, baseline: None, watched: Watched::default(), loaded: Verify::new(Verdict::Observed, "") }
    }

    /// A page that is half drawn lacks things too, so what has gone or changed is looked at twice.
    pub async fn confirmed_look(&mut self) -> Result<Look> {
        let mut look = self.look().await?;
        if matches!(look, Look::Met(_)) && self.monitor.text.is_none() {
            self.visit.step(json!({ "op": "wait_for", "quiet": true, "timeout_ms": 3000 })).await;
            look = self.judge().await?;
        }
        self.watched.looks += 1;
        self.watched.outages += u64::from(matches!(look, Look::Outage(_)));
        Ok(look)
    }

    async fn look(&mut self) -> Result<Look> {
        if let Some(url) = &self.monitor.url {
            // An address with a fragment would otherwise not be loaded again.
            if url.contains('#') {
                self.visit.load("about:blank").await?;
            }
            self.loaded = self.visit.load(url).await?;
        }
        self.judge().await
    }

    async fn judge(&mut self) -> Result<Look> {
        let outage = |why: &str| Ok(Look::Outage(format!("the page is out of order: {why}")));
        let wall = self.visit.wall().await.or(self.loaded.wall);
        let page = match self.visit.read::<PageText>(json!({ "op": "text", "max_chars": 0 })).await {
            Err(error) if error.code == ErrorCode::Timeout => return outage(&error.message),
            page => page?.text,
        };
        match wall {
            Some(wall) => return Ok(Look::Walled(wall)),
            None if !self.loaded.verdict.is_ok() => return outage(&self.loaded.reason),
            None => {}
        }
        if let Some(why) = self.why_unlike_baseline(&page) {
            // A text that shows is there, whatever else has become of the page.
            return match self.condition().await? {
                met @ Look::Met(_) if self.monitor.text.is_some() => Ok(met),
                _ => outage(&why),
            };
        }
        self.condition().await
    }

    fn why_unlike_baseline(&mut self, page: &str) -> Option<String> {
        let url = self.visit.tab.url().unwrap_or_default();
        let without_query = |url: &str| url.split(['?', '#']).next().unwrap_or_default().to_owned();
        let failed = self.failed_reads(&url).into_iter();
        let now = Baseline {
            path: without_query(&url),
            lines: page.lines().map(str::to_owned).collect(),
            failing: failed.clone().map(|(url, _)| without_query(&url)).collect(),
        };
        let is_notice = page.len() < LONGEST_NOTICE && OUT_OF_ORDER.is_match(page);
        let Some(first) = &self.baseline else {
            let trouble = page.trim().is_empty().then(|| "it is blank".to_owned());
            self.baseline = trouble.is_none().then_some(now);
            return trouble;
        };
        let is_another = now.lines.intersection(&first.lines).count() * 2 < first.lines.len();
        let is_news = |line: &&String| OUT_OF_ORDER.is_match(line) && line.len() < LONGEST_NOTICE;
        let notice = now.lines.difference(&first.lines).find(is_news).filter(|_| is_notice || is_another);
        (failed.into_iter().find(|(url, _)| !first.failing.contains(&without_query(url))).map(|(_, told)| told))
            .or(page.trim().is_empty().then(|| "it is blank".into()))
            .or(notice.map(|line| format!("it says {}", quote(line))))
            .or((now.path != first.path).then(|| format!("it has gone to {}", clip(&url, 200))))
    }

    /// The app's own calls whose latest try has failed, each with its address.
    fn failed_reads(&self, page: &str) -> Vec<(String, String)> {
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
        self.visit.tab.with(read).unwrap_or_default()
    }

    async fn condition(&mut self) -> Result<Look> {
        let Monitor { text, gone, target, above, below, .. } = self.monitor;
        let Some(target) = target else {
            let outcome = self.visit.step(json!({ "op": "assert_that", "text": text, "gone": gone })).await;
            return match outcome.error {
                Some(error) => Err(error),
                None if outcome.ok => Ok(Look::Met(outcome.verify.reason)),
                None => Ok(Look::Unmet(outcome.verify.reason)),
            };
        };
        let is_first = self.watched.before.is_none();
        let shown = match self.visit.read::<Value>(json!({ "op": "text", "target": target, "max_chars": 0 })).await {
            Err(error) if is_first => return Err(error),
            Err(error) => return Ok(Look::Outage(format!("the element cannot be read: {}", error.message))),
            Ok(data) => data["text"].as_str().unwrap_or_default().to_owned(),
        };
        let before = self.watched.before.get_or_insert(shown.clone()).clone();
        self.watched.after = Some(shown.clone());
        if above.or(*below).is_none() {
            let look = if shown == before { Look::Unmet } else { Look::Met };
            let change =
                if shown == before { "still shows".into() } else { format!("has changed from {} to", quote(&before)) };
            return Ok(look(format!("{target} {change} {}", quote(&shown))));
        }
        Ok(match number_in(&shown) {
            Err(why) if is_first => {
                return Err(
                    Error::new(ErrorCode::InvalidRequest, why).with_hint("name an element with only that number")
                );
            }
            Err(why) => Look::Outage(format!("the element cannot be read: {why}")),
            Ok(number) => match (above.filter(|most| number > *most), below.filter(|least| number < *least)) {
                (Some(most), _) => Look::Met(format!("{target} shows {number}, which is above {most}")),
                (_, Some(least)) => Look::Met(format!("{target} shows {number}, which is below {least}")),
                _ => Look::Unmet(format!("{target} shows {number}")),
            },
        })
    }
}
