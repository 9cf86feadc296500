//! One look of a monitor: whether the page is sound, and whether what is waited for is so.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::{Value, json};

use super::monitoring::{Monitor, Watched};
use super::number::number_in;
use super::outage::{LONGEST_NOTICE, notice_among};
use super::visit::Visit;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Verdict, Verify, Wall, clip, one_line, quote};
use crate::ops::PageText;

/// For a page to draw what it still lacks.
const GRACE: Duration = Duration::from_secs(2);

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
    /// Whether a sound page has been seen on which it was not so.
    pub was_unmet: bool,
}

impl<'a> Watch<'a> {
    pub fn new(monitor: &'a Monitor, visit: Visit<'a>) -> Self {
        Self {
            monitor,
            visit,
            was_unmet: false,
            baseline: None,
            watched: Watched::default(),
            loaded: Verify::new(Verdict::Observed, ""),
        }
    }

    /// A page that is half drawn lacks things too, so what has gone or changed is looked at twice.
    pub async fn confirmed_look(&mut self) -> Result<Look> {
        let mut look = self.look().await?;
        if matches!(look, Look::Met(_)) && self.monitor.text.is_none() {
            self.visit.step(json!({ "op": "wait_for", "quiet": true, "timeout_ms": 3000 })).await;
            self.visit.context.job.pauses.during(tokio::time::sleep(GRACE)).await;
            look = self.judge().await?;
        }
        self.was_unmet |= matches!(look, Look::Unmet(_));
        self.watched.looks += 1;
        self.watched.outages += u64::from(matches!(look, Look::Outage(_)));
        Ok(look)
    }

    async fn look(&mut self) -> Result<Look> {
        if let Some(url) = &self.monitor.url {
            // The last load may have drawn more since it was looked at.
            if self.watched.looks > 0 {
                match self.judge().await? {
                    met @ Look::Met(_) => return Ok(met),
                    look => self.was_unmet |= matches!(look, Look::Unmet(_)),
                }
            }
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
            return match self.monitor.target {
                Some(_) => outage(&why),
                None => match (self.condition().await?, self.monitor.text.is_some()) {
                    (look @ Look::Met(_), true) | (look @ Look::Unmet(_), false) => Ok(look),
                    _ => outage(&why),
                },
            };
        }
        self.condition().await
    }

    fn why_unlike_baseline(&mut self, page: &str) -> Option<String> {
        let url = self.visit.tab.url().unwrap_or_default();
        let without_query = |url: &str| url.split(['?', '#']).next().unwrap_or_default().to_owned();
        let failed = self.visit.failed_reads(&url).into_iter();
        let now = Baseline {
            path: without_query(&url),
            lines: page.lines().map(str::to_owned).collect(),
            failing: failed.clone().map(|(url, _)| without_query(&url)).collect(),
        };
        let Some(first) = &self.baseline else {
            let trouble = self.visit.outage(page);
            self.baseline = trouble.is_none().then_some(now);
            return trouble;
        };
        let is_another = now.lines.intersection(&first.lines).count() * 2 < first.lines.len();
        let is_much_shorter = page.len() < LONGEST_NOTICE && page.len() * 4 < first.lines.iter().map(String::len).sum();
        let notice = notice_among(now.lines.difference(&first.lines).map(String::as_str))
            .filter(|_| page.len() < LONGEST_NOTICE || is_another);
        (failed.into_iter().find(|(url, _)| !first.failing.contains(&without_query(url))).map(|(_, told)| told))
            .or(page.trim().is_empty().then(|| "it is blank".into()))
            .or(notice)
            .or((is_another && is_much_shorter).then(|| format!("{} has taken its place", quote(&one_line(page)))))
            .or((now.path != first.path).then(|| format!("it has gone to {}", clip(&url, 200))))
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
        if shown.trim().is_empty() && self.watched.before.as_ref().is_some_and(|before| *before != shown) {
            return Ok(Look::Outage("the element is empty".into()));
        }
        let before = self.watched.before.get_or_insert(shown.clone()).clone();
        self.watched.after = Some(shown.clone());
        if above.or(*below).is_none() {
            let look = if shown == before { Look::Unmet } else { Look::Met };
            let change =
                if shown == before { "still shows".into() } else { format!("has changed from {} to", quote(&before)) };
            return Ok(look(format!("{target} {change} {}", quote(&shown))));
        }
        Ok(match number_in(&shown, &before) {
            Err(why) if is_first => {
                return Err(Error::invalid(why).with_hint("name an element with only that number"));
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
