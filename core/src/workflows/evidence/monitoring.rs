//! Watching a page until something is so.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use super::collecting::{Bundle, shelf};
use super::note::NoteTemplate;
use super::visit::Visit;
use super::watch::{Look, Watch};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{FilePath, Outcome, Target, Verdict, Verify, count};
use crate::operation::operation;
use crate::runtime::{Compact, Context, Task};

const DEFAULT_INTERVAL: Duration = Duration::from_secs(10);
const SHORTEST_INTERVAL: Duration = Duration::from_millis(100);
const DEFAULT_LIMIT: Duration = Duration::from_secs(600);
const LONGEST_LIMIT: Duration = Duration::from_secs(24 * 3600);
/// For the looks themselves. The waits between them do not count.
const DEADLINES: u32 = 360;

/// Watches a page until a text shows or goes, an element changes, or a number crosses a threshold. It then keeps evidence.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Monitor {
    /// A page to load for each look, in a read-only tab of its own. Without it, the current page is watched as it is.
    pub url: Option<String>,
    /// A text to wait for.
    pub text: Option<String>,
    /// A text or an element to see go.
    pub gone: Option<Target>,
    /// An element whose text to watch: for any change, or with `above` or `below` for its number.
    pub target: Option<Target>,
    /// What the number must rise above.
    pub above: Option<f64>,
    /// What the number must fall below.
    pub below: Option<f64>,
    /// The pause between two looks: 10,000 by default, and 100 at the least.
    pub interval_ms: Option<u64>,
    /// How long to watch: 10 minutes by default, and a day at the most.
    pub max_ms: Option<u64>,
    /// Where to make the folder of evidence: by default in `SUREHAND_HOME/evidence`.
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
    /// Whether what it waited for came to be so.
    pub triggered: bool,
    /// How often it looked.
    pub looks: u64,
    /// At how many of those the page was out of order.
    pub outages: u64,
    /// The target's text at the first look.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// The same at the last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// Of the page at the trigger.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Bundle>,
}

impl Compact for Watched {
    fn compact(&self) -> String {
        self.evidence.iter().map(|bundle| format!("  evidence: {}", bundle.folder.display())).collect()
    }
}

impl Monitor {
    fn times(&self) -> Result<(Duration, Duration)> {
        let invalid = |message: &str| Err(Error::invalid(message));
        let (interval, limit) = (self.interval_ms.map(Duration::from_millis), self.max_ms.map(Duration::from_millis));
        let (interval, limit) = (interval.unwrap_or(DEFAULT_INTERVAL), limit.unwrap_or(DEFAULT_LIMIT));
        let conditions =
            [self.text.is_some(), self.gone.is_some(), self.target.is_some()].into_iter().filter(|is| *is).count();
        if conditions != 1 || (self.target.is_none() && self.above.or(self.below).is_some()) {
            return invalid("give one of text, gone and target; above and below go with target");
        }
        if self.url.is_some() && self.gone.iter().chain(&self.target).any(|target| !target.lasts()) {
            return invalid("a ref is of another tab: name the element, or give a css= target");
        }
        match interval >= SHORTEST_INTERVAL && limit <= LONGEST_LIMIT {
            true => Ok((interval, limit)),
            false => Err(Error::new(
                ErrorCode::LimitExceeded,
                "the interval is 100 ms at the least, and the limit a day at the most",
            )),
        }
    }
}

fn fault_of(last: &Look) -> Option<(ErrorCode, &'static str)> {
    match last {
        Look::Met(_) => None,
        Look::Unmet(_) => Some((ErrorCode::Timeout, "max_ms sets how long it watches")),
        Look::Outage(_) => Some((ErrorCode::Unreachable, "it may have come to be so unseen: watch again")),
        Look::Walled(_) => Some((ErrorCode::NeedsHuman, "sign in, or have the user clear it, and watch again")),
    }
}

impl Task for Monitor {
    fn deadlines(&self) -> u32 {
        DEADLINES
    }

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Watched>> {
        let ((interval, limit), shelf) = (self.times()?, shelf(self.folder.as_ref(), context)?);
        let end =
            Instant::now() + context.options.timeout_ms.map_or(limit, |most| limit.min(Duration::from_millis(most)));
        let visit = if self.url.is_some() {
            Visit::in_guarded_tab(context).await?
        } else {
            Visit::in_callers_tab(context).await?
        };
        let mut watch = Watch::new(&self, visit);
        let look = loop {
            let look = watch.confirmed_look().await?;
            let (Look::Unmet(state) | Look::Outage(state)) = &look else { break look };
            context.report_progress(format!("at look {}, {state}", watch.watched.looks));
            let left = end.saturating_duration_since(Instant::now());
            if left.is_zero() || context.remaining() < context.engine.timeout().min(limit / 10) {
                break look;
            }
            context.job.pauses.during(sleep(interval.min(left))).await;
        };
        let looks = count(watch.watched.looks as usize, "look");
        let was_never_seen = self.gone.is_some() && matches!(look, Look::Met(_)) && !watch.was_unmet;
        let (verdict, reason) = match &look {
            _ if was_never_seen => {
                (Verdict::Failed, "it did not show at the first look, so it was not seen to go".into())
            }
            // It may never have been otherwise.
            Look::Met(state) if !watch.was_unmet && (self.text.is_none() || watch.watched.outages == 0) => {
                (Verdict::Observed, format!("at the first sound look already, {state}"))
            }
            Look::Met(state) => (Verdict::Verified, format!("after {looks}, {state}")),
            Look::Unmet(state) | Look::Outage(state) => (Verdict::Failed, format!("after {looks}, {state}")),
            Look::Walled(wall) => (Verdict::Failed, format!("after {looks}, a {wall} wall stands before the page")),
        };
        let unseen =
            was_never_seen.then_some((ErrorCode::NotFound, "check its spelling; assert_that says whether it is gone"));
        let error = unseen.or(fault_of(&look)).map(|(code, hint)| Error::new(code, &reason).with_hint(hint));
        let Watch { visit, mut watched, loaded, .. } = watch;
        let wall = if let Look::Walled(wall) = look { Some(wall) } else { None };
        let mut verify = Verify { url: visit.tab.url(), wall, ..Verify::new(verdict, &reason) };
        if error.is_none() {
            let seen = visit.sight(self.url.as_deref().or(verify.url.as_deref()).unwrap_or_default(), &loaded).await;
            let title = context.engine.secrets().masked(format!("Monitor: {reason}"));
            let kept = seen.keep(shelf, NoteTemplate::Generic, Some(title)).await;
            verify.pending.extend(kept.as_ref().err().map(|error| format!("no evidence is kept: {}", error.message)));
            (watched.triggered, watched.evidence) = (true, kept.ok());
        }
        visit.close().await;
        Ok(Outcome { error, ..Outcome::new(watched, verify) })
    }
}
