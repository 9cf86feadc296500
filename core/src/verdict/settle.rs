//! Whether to go on watching an action. All times are in milliseconds.

use super::decide::findings;
use super::facts::Facts;
use super::lexicon::LEXICON;
use super::observation::{Intent, Manner, Observation};
use super::page::{Cause, SlowJob};
use super::rank::Rank;
use super::rules::needs_answer;
use super::traffic::{Author, Channel, ChannelState, Ending, Role};

/// For a new page to fetch its next part, and for frames, scripts and windows that follow an action.
const START_UP: u64 = 3000;
/// After the last of the action's work, before it is said to have had no effect.
const GRACE: u64 = 300;
/// For slow timers, reads and answers.
const SLOW_WORK: u64 = 5000;
/// Long enough for a clock to tick twice, and so be known for one.
const TWO_TICKS: u64 = 2300;
/// An answer on a socket often comes as several messages.
const BURST_PAUSE: u64 = 120;
/// For the result to follow an answer that the page has made nothing of.
const AFTER_ACK: u64 = 1000;
/// For an app that takes commands by HTTP to begin reporting them on its socket.
const FIRST_PUSH: u64 = 700;

impl SlowJob {
    pub(super) fn may_end_soon(&self) -> bool {
        self.delay <= SLOW_WORK
    }
}

/// `awaits_saves` is false if a later step of the same job will wait for the debounced saves.
pub(crate) fn keeps_watching(seen: &Observation, awaits_saves: bool) -> bool {
    if seen.interruption.is_some() || seen.action.strayed.is_some() {
        return false;
    }
    let facts = Facts::of(seen);
    let findings = findings(&facts);
    let has = |rank| findings.iter().any(|finding| finding.rank == rank);
    let (work, timing) = (&seen.work, seen.timing);
    let is_starting = timing.since_progress < START_UP;
    if has(Rank::Running) || (is_starting && (work.trailing || work.running)) {
        return true;
    }
    let awaits_slow_work = timing.elapsed < SLOW_WORK && work.slow.iter().any(SlowJob::may_end_soon);
    if has(Rank::Fault) || has(Rank::Unknown) {
        return awaits_slow_work && may_retry(&facts);
    }
    let is_waiting = seen.expectations.iter().any(|expectation| !expectation.met)
        || (seen.page.is_sparse && awaits_slow_work)
        || (awaits_saves && work.due_saves().next().is_some())
        || (awaits_request(seen) && (timing.elapsed < SLOW_WORK || (seen.is_new_page() && is_starting)))
        || seen.channels.iter().any(|channel| awaits_message(seen, channel));
    if is_waiting {
        return true;
    }
    if seen.action.intent != Intent::Open || has(Rank::Proof) || has(Rank::Effect) {
        return false;
    }
    let has_change = |cause| seen.changes.iter().any(|change| change.cause == cause);
    // There is no result yet, so wait for any work that could give one.
    awaits_slow_work
        || has_change(Cause::Doubtful)
        || seen.requests.iter().any(|it| it.ending == Ending::Open && it.role != Role::Aside)
        || timing.calm < if has_change(Cause::Unexplained) { TWO_TICKS } else { GRACE }
        || (timing.elapsed < SLOW_WORK && seen.channels.iter().any(|it| it.state == ChannelState::Open))
}

/// A write that failed may be about to be tried again, unless the page has given up.
fn may_retry(facts: &Facts<'_>) -> bool {
    facts.seen.requests.iter().any(|it| it.fails_the_action() || (it.ending == Ending::Lost && it.decides_the_action()))
        && facts.refusals().iter().all(|said| LEXICON.retrying.is_match(&said.notice.text.to_lowercase()))
}

/// After a write, a streamed GET may carry the result. Otherwise it is a subscription, which never ends.
fn awaits_request(seen: &Observation) -> bool {
    seen.requests.iter().any(|request| match (request.role, request.ending) {
        (Role::Read, Ending::Open) => true,
        (Role::Read, Ending::Streaming) => seen.wrote() && !seen.is_new_page(),
        (Role::Write, _) => request.author == Author::Unknown && request.is_unfinished(),
        _ => false,
    })
}

fn awaits_message(seen: &Observation, channel: &Channel) -> bool {
    let has_shown = seen.has_result() && !seen.accepted_writes().any(|write| write.is_only_acknowledged());
    let longest_pause = match () {
        () if channel.state != ChannelState::Open => 0,
        () if needs_answer(seen, channel) => SLOW_WORK,
        () if channel.answered && seen.timing.elapsed < SLOW_WORK => {
            if channel.is_drawn || seen.action.manner != Manner::Acting { BURST_PAUSE } else { AFTER_ACK }
        }
        () if channel.answered || !seen.wrote() || seen.action.manner == Manner::Viewing => 0,
        () if channel.usually_answers == Some(false) => 0,
        () if channel.usually_answers == Some(true) || !has_shown => SLOW_WORK / 2,
        () => FIRST_PUSH,
    };
    channel.quiet < longest_pause
}
