//! How long a target that is missing is looked for again.

use std::time::Duration;

use tokio::time::Instant;

use crate::browser::{Document, Exchange, Resource, Stage, Tab, TabState, page_calls};
use crate::call::millis;
use crate::error::{Error, ErrorCode};
use crate::page::snapshot::in_every_frame;

/// A page must have done nothing for this long before a target is given up early. That covers work which the probe
/// does not follow.
const QUIET: Duration = Duration::from_millis(200);

page_calls!(Document: fn is_at_rest(quiet_ms: u64, horizon_ms: u64) -> bool;);

#[derive(Clone, Copy)]
pub(crate) struct Retry {
    pub until: Instant,
    /// Whether to stop sooner if nothing is running that could bring the target.
    pub ends_at_rest: bool,
}

impl Retry {
    pub(super) async fn is_in_vain(self, tab: &Tab, error: &Error, began: Instant) -> bool {
        self.ends_at_rest
            && matches!(error.code, ErrorCode::NotFound | ErrorCode::Stale)
            && began.elapsed() >= QUIET
            && is_at_rest(tab, QUIET, self.until).await
    }
}

/// Whether the tab has been still for `quiet`, and has no load, request, animation, socket or worker, nor a timer that
/// is due before `horizon`. One that does not answer is not at rest.
pub(crate) async fn is_at_rest(tab: &Tab, quiet: Duration, horizon: Instant) -> bool {
    let is_under_way = |it: &Exchange| (it.is_open() || it.is_streaming()) && it.resource != Resource::Beacon;
    let [quiet, horizon] = [quiet, horizon.saturating_duration_since(Instant::now())].map(millis);
    // The page first: it reports a request that a timer has just sent before it answers that no timer is left.
    let answers = in_every_frame(tab, async |document| document.is_at_rest(quiet, horizon).await).await;
    let resting = Vec::from_iter(answers.iter().flatten().filter(|(_, rests)| *rests).map(|(it, _)| &it.frame));
    // A frame that is still being attached to has no document to ask.
    let is_still = |tab: &mut TabState| {
        tab.frames.iter().all(|frame| frame.stage == Stage::Idle && resting.contains(&&frame.id))
            && !tab.journal.exchanges.all().any(is_under_way)
    };
    tab.with(is_still).unwrap_or(false)
}
