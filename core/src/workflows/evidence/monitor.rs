//! `monitor`: polls a page until a condition holds, and tells an outage from a change.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use super::bundle::{Bundle, parent_folder};
use super::note::NoteTemplate;
use super::number::number_in;
use super::outage::Baseline;
use super::page_reader::PageReader;
use crate::call::{Call, options};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{FilePath, Outcome, Target, Verdict, Verify, Wall, count, quote};
use crate::operation::operation;
use crate::ops::{AssertThat, Text, WaitFor};
use crate::runtime::{Compact, Context, Task};

const DEFAULT_INTERVAL: Duration = Duration::from_secs(10);
const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const DEFAULT_LIMIT: Duration = Duration::from_secs(600);
const LONGEST_LIMIT: Duration = Duration::from_secs(24 * 3600);
/// For a page to finish rendering.
const GRACE: Duration = Duration::from_secs(2);

/// Watches a page until a text appears or disappears, an element changes, or a number crosses a threshold. It then
/// saves evidence.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Monitor {
    /// A page to load for each check, in a separate read-only tab. Without it, the current page is watched without
    /// reloading.
    pub url: Option<String>,
    /// A text to wait for.
    pub text: Option<String>,
    /// A text or an element that should disappear.
    pub gone: Option<Target>,
    /// An element to watch. Any change to its text triggers, unless `above` or `below` is set.
    pub target: Option<Target>,
    /// Trigger when the number in `target` is above this.
    pub above: Option<f64>,
    /// Trigger when the number in `target` is below this.
    pub below: Option<f64>,
    /// The time between checks: 10,000 by default, and at least 100.
    pub interval_ms: Option<u64>,
    /// How long to watch: 10 minutes by default, and at most a day.
    pub max_ms: Option<u64>,
    /// Where to create the evidence folder: by default in `SUREHAND_HOME/evidence`.
    #[schemars(with = "Option<FilePath>")]
    pub folder: Option<PathBuf>,
}
operation!(Monitor, "monitor", Evidence, Save -> Watched);
options!(Monitor {
    url: into String, text: into String, gone: into Target, target: into Target, above: f64, below: f64,
    interval_ms: u64, max_ms: u64, folder: into PathBuf,
});

/// What a monitor saw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Watched {
    /// Whether the condition was met.
    pub triggered: bool,
    /// How many times it checked the page.
    pub looks: u64,
    /// How many of those checks found the page down or broken.
    pub outages: u64,
    /// The target's text at the first check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// The target's text at the last check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// The evidence that was saved when the condition was met.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Bundle>,
}

impl Compact for Watched {
    fn compact(&self) -> String {
        self.evidence.iter().map(|bundle| format!("  evidence: {}", bundle.folder.display())).collect()
    }
}

impl Monitor {
    fn validated_times(&self) -> Result<(Duration, Duration)> {
        let invalid = |message: &str| Err(Error::invalid(message));
        let interval = self.interval_ms.map_or(DEFAULT_INTERVAL, Duration::from_millis);
        let limit = self.max_ms.map_or(DEFAULT_LIMIT, Duration::from_millis);
        let conditions =
            [self.text.is_some(), self.gone.is_some(), self.target.is_some()].into_iter().filter(|is| *is).count();
        if conditions != 1 || (self.target.is_none() && self.above.or(self.below).is_some()) {
            return invalid("give one of text, gone and target; above and below go with target");
        }
        if self.url.is_some() && self.gone.iter().chain(&self.target).any(|target| !target.lasts()) {
            return invalid("a ref is of another tab: name the element, or give a css= target");
        }
        if interval < SHORTEST_INTERVAL || limit > LONGEST_LIMIT {
            let message = "the interval is 100 ms at the least, and the limit a day at the most";
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        Ok((interval, limit))
    }
}

impl Task for Monitor {
    /// For the polls themselves. The pauses between them do not count.
    const TIMEOUT_FACTOR: u32 = 360;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Watched>> {
        let ((interval, limit), parent) = (self.validated_times()?, parent_folder(self.folder.as_ref(), context)?);
        let end =
            Instant::now() + context.options.timeout_ms.map_or(limit, |most| limit.min(Duration::from_millis(most)));
        let reader = match self.url {
            Some(_) => PageReader::in_read_only_tab(context).await?,
            None => PageReader::in_callers_tab(context).await?,
        };
        let (watched, loaded) = (Watched::default(), Verify::new(Verdict::Observed, ""));
        let mut poller = Poller { monitor: &self, reader, baseline: None, watched, loaded, was_unmet: false };
        let poll = loop {
            let poll = poller.confirmed_poll().await?;
            let (Poll::Unmet(state) | Poll::Outage(state)) = &poll else { break poll };
            context.report_progress(format!("at look {}, {state}", poller.watched.looks));
            let left = end.saturating_duration_since(Instant::now());
            if left.is_zero() || context.remaining() < context.engine.timeout().min(limit / 10) {
                break poll;
            }
            context.parent.pauses.during(sleep(interval.min(left))).await;
        };
        let (verdict, reason, error) = poller.verdict_of(&poll);
        let Poller { reader, mut watched, loaded, .. } = poller;
        let wall = if let Poll::Walled(wall) = poll { Some(wall) } else { None };
        let mut verify = Verify { url: reader.tab.url(), wall, ..Verify::new(verdict, &reason) };
        if error.is_none() {
            let page = reader.capture(self.url.as_deref().or(verify.url.as_deref()).unwrap_or_default(), &loaded).await;
            let title = context.engine.secrets().masked(format!("Monitor: {reason}"));
            let saved = page.save(parent, NoteTemplate::Generic, Some(title)).await;
            verify.pending.extend(saved.as_ref().err().map(|error| format!("no evidence is kept: {}", error.message)));
            (watched.triggered, watched.evidence) = (true, saved.ok());
        }
        reader.close().await;
        Ok(Outcome { error, ..Outcome::new(watched, verify) })
    }
}

/// What one poll has found, with a clause that says so.
enum Poll {
    Met(String),
    Unmet(String),
    Outage(String),
    Walled(Wall),
}

struct Poller<'a> {
    monitor: &'a Monitor,
    reader: PageReader<'a>,
    baseline: Option<Baseline>,
    watched: Watched,
    loaded: Verify,
    /// Whether the condition has been seen not to hold, on a page that was in order.
    was_unmet: bool,
}

impl Poller<'_> {
    /// With its reason and its error, once the last poll has been made.
    fn verdict_of(&self, last: &Poll) -> (Verdict, String, Option<Error>) {
        let after = |state: &str| format!("after {}, {state}", count(self.watched.looks as usize, "look"));
        let (code, reason, hint) = match last {
            Poll::Met(_) if self.monitor.gone.is_some() && !self.was_unmet => {
                let reason = "it did not show at the first look, so it was not seen to go".into();
                (ErrorCode::NotFound, reason, "check its spelling; assert_that says whether it is gone")
            }
            // It may have been true all along.
            Poll::Met(state) if !self.was_unmet && (self.monitor.text.is_none() || self.watched.outages == 0) => {
                return (Verdict::Observed, format!("already at the first check, {state}"), None);
            }
            Poll::Met(state) => return (Verdict::Verified, after(state), None),
            Poll::Unmet(state) => (ErrorCode::Timeout, after(state), "max_ms sets how long it watches"),
            Poll::Outage(state) => {
                (ErrorCode::Unreachable, after(state), "it may have come to be so unseen: watch again")
            }
            Poll::Walled(wall) => {
                let reason = after(&format!("a {wall} wall stands before the page"));
                (ErrorCode::NeedsHuman, reason, "sign in, or have the user clear it, and watch again")
            }
        };
        (Verdict::Failed, reason.clone(), Some(Error::new(code, reason).with_hint(hint)))
    }

    /// A page that is still rendering lacks things too, so what has gone or changed is checked twice.
    async fn confirmed_poll(&mut self) -> Result<Poll> {
        let mut poll = self.poll().await?;
        if matches!(poll, Poll::Met(_)) && self.monitor.text.is_none() {
            self.reader.step(WaitFor::call().quiet(true).timeout(Duration::from_secs(3))).await;
            self.reader.context.parent.pauses.during(sleep(GRACE)).await;
            poll = self.check_page().await?;
        }
        self.was_unmet |= matches!(poll, Poll::Unmet(_));
        self.watched.looks += 1;
        self.watched.outages += u64::from(matches!(poll, Poll::Outage(_)));
        Ok(poll)
    }

    async fn poll(&mut self) -> Result<Poll> {
        if let Some(url) = &self.monitor.url {
            // The page may have rendered more since the last poll.
            if self.watched.looks > 0 {
                match self.check_page().await? {
                    met @ Poll::Met(_) => return Ok(met),
                    poll => self.was_unmet |= matches!(poll, Poll::Unmet(_)),
                }
            }
            // `goto` would not reload a URL with a fragment.
            if url.contains('#') {
                self.reader.load("about:blank").await?;
            }
            self.loaded = self.reader.load(url).await?;
        }
        self.check_page().await
    }

    async fn check_page(&mut self) -> Result<Poll> {
        let outage = |why: &str| Ok(Poll::Outage(format!("the page is out of order: {why}")));
        let wall = self.reader.wall().await.or(self.loaded.wall);
        let page = match self.reader.read(Text::call().max_chars(0)).await {
            Err(error) if error.code == ErrorCode::Timeout => return outage(&error.message),
            page => page?.text,
        };
        let why = match wall {
            Some(wall) => return Ok(Poll::Walled(wall)),
            None if !self.loaded.verdict.is_ok() => return outage(&self.loaded.reason),
            None => self.reader.outage_since(&mut self.baseline, &page),
        };
        let Some(why) = why else { return self.check_condition().await };
        if self.monitor.target.is_some() {
            return outage(&why);
        }
        // If the text is visible, that counts even during an outage.
        match (self.check_condition().await?, self.monitor.text.is_some()) {
            (poll @ Poll::Met(_), true) | (poll @ Poll::Unmet(_), false) => Ok(poll),
            _ => outage(&why),
        }
    }

    async fn check_condition(&mut self) -> Result<Poll> {
        let Monitor { text, gone, target, above, below, .. } = self.monitor;
        let Some(target) = target else {
            let check = AssertThat::call().maybe(text.clone(), Call::<AssertThat>::text);
            let outcome = self.reader.step(check.maybe(gone.clone(), Call::<AssertThat>::gone)).await;
            return match outcome.error {
                Some(error) => Err(error),
                None if outcome.ok => Ok(Poll::Met(outcome.verify.reason)),
                None => Ok(Poll::Unmet(outcome.verify.reason)),
            };
        };
        let is_first = self.watched.before.is_none();
        let shown = match self.reader.read(Text::call().target(target.clone()).max_chars(0)).await {
            Err(error) if is_first => return Err(error),
            Err(error) => return Ok(Poll::Outage(format!("the element cannot be read: {}", error.message))),
            Ok(element) => element.text,
        };
        if shown.trim().is_empty() && self.watched.before.as_ref().is_some_and(|before| *before != shown) {
            return Ok(Poll::Outage("the element is empty".into()));
        }
        let before = self.watched.before.get_or_insert(shown.clone()).clone();
        self.watched.after = Some(shown.clone());
        if above.or(*below).is_none() {
            return Ok(match shown == before {
                true => Poll::Unmet(format!("{target} still shows {}", quote(&shown))),
                false => Poll::Met(format!("{target} has changed from {} to {}", quote(&before), quote(&shown))),
            });
        }
        Ok(match number_in(&shown, &before) {
            Err(why) if is_first => return Err(Error::invalid(why).with_hint("name an element with only that number")),
            Err(why) => Poll::Outage(format!("the element cannot be read: {why}")),
            Ok(number) => match (above.filter(|most| number > *most), below.filter(|least| number < *least)) {
                (Some(most), _) => Poll::Met(format!("{target} shows {number}, which is above {most}")),
                (_, Some(least)) => Poll::Met(format!("{target} shows {number}, which is below {least}")),
                _ => Poll::Unmet(format!("{target} shows {number}")),
            },
        })
    }
}
