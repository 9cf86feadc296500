//! The page's own work on the action.

use crate::model::quote;
use crate::verdict::facts::Facts;
use crate::verdict::lexicon::LEXICON;
use crate::verdict::observation::Observation;
use crate::verdict::page::{Certainty, Change, JobKind, Part, Place, SlowJob};
use crate::verdict::traffic::{Channel, ChannelState, Role};

/// A timer that is longer than this is housekeeping.
const LONGEST_RELEVANT_TIMER_MS: u64 = 30_000;
const LONGEST_UNDO_MS: u64 = 10_000;
const STARTED_AFTER_MS: u64 = 5000;

pub(super) fn script_error(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    Some(format!("the page's own script failed with {}", quote(seen.script_errors.first()?)))
}

/// Whether anything that the action set off could still bring news.
pub(super) fn may_go_on(seen: &Observation) -> bool {
    has_own_work(seen) || seen.channels.iter().any(|channel| channel.state == ChannelState::Open)
}

fn has_own_work(Observation { work, requests, .. }: &Observation) -> bool {
    work.running
        || work.asked_worker
        || work.slow.iter().any(|job| job.may_end_soon())
        || requests.iter().any(|request| request.role == Role::Read && request.is_unfinished())
}

fn is_in_use(channel: &Channel) -> bool {
    channel.state == ChannelState::Open && (channel.sent > 0 || channel.answered)
}

/// An uncertain busy sign counts only while work is left. A page that has refused the action may forget to hide it.
pub(super) fn busy(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let busy = seen.page.busy.as_ref()?;
    let holds = match (busy.certainty, seen.is_new_page()) {
        (Certainty::Sure, false) => true,
        (Certainty::Perhaps, false) => has_own_work(seen) || seen.channels.iter().any(is_in_use),
        (Certainty::Perhaps, true) => false,
        // A page that has stopped fetching has started, whatever spinner it keeps.
        (_, true) => may_go_on(seen) && seen.timing.since_progress < STARTED_AFTER_MS,
        (Certainty::Likely, false) => may_go_on(seen),
    };
    (holds && facts.refusals().is_empty()).then(|| format!("the page is still busy: {}", busy.sign))
}

/// An app may show the result at once, and send its write only when the offer to undo it has run out.
pub(super) fn write_held_back(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let mut buttons = seen.results().filter(|it| it.part == Part::NewControl && it.place == Place::Message);
    let is_offer = |button: &Change| {
        LEXICON.undo.is_match(&button.line.to_lowercase()) || (seen.submitted() && facts.has_good_news())
    };
    let runs_out = |job: &SlowJob| job.kind == JobKind::Timer && !job.loops && job.delay <= LONGEST_UNDO_MS;
    let is_held = !seen.sent() && !seen.is_new_page() && buttons.any(is_offer) && seen.work.slow.iter().any(runs_out);
    is_held.then(|| "nothing has been sent yet, and the page may do so when its message goes".into())
}

pub(super) fn working(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    (seen.work.running && !seen.is_new_page()).then(|| "the page is still working on it".into())
}

pub(super) fn left(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let mut slow = seen.work.slow.iter().filter(|job| !job.loops);
    let is_left = slow.any(|job| job.kind != JobKind::Timer || job.delay <= LONGEST_RELEVANT_TIMER_MS);
    is_left.then(|| "nothing has changed yet, and work that the input started has not ended".into())
}
