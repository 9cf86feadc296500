//! Whether to go on watching an action, and what it has left running.

use std::time::Duration;

use super::evidence::{Evidence, Intent, JobKind, SlowJob};
use super::failure::{failure, refusals};
use super::requests::{Ending, Role};
use super::verdict::result;
use crate::model::DownloadState;

/// For a page's own start-up, and for frames, scripts and windows that trail an action.
const START_UP: Duration = Duration::from_secs(3);
/// After the last of the action's work, before it is said to have had no effect.
const GRACE: Duration = Duration::from_millis(300);
/// For slow timers and replies, when nothing else has come of the action.
const LONG_SHOT: Duration = Duration::from_secs(5);
/// Long enough for a clock to tick twice, and so be known for one.
const TWO_TICKS: Duration = Duration::from_millis(2300);

pub(super) fn keeps_watching(evidence: &Evidence) -> bool {
    let page = &evidence.page;
    if evidence.interruption.is_some() || evidence.strayed.is_some() {
        return false;
    }
    let is_gathering = evidence.since_new_read.is_some_and(|since| since < START_UP);
    let is_starting = evidence.elapsed < START_UP || is_gathering;
    if still_running(evidence).is_some() || (is_starting && (evidence.trailing || page.working)) {
        return true;
    }
    let awaits_slow_work = evidence.elapsed < LONG_SHOT && page.slow.iter().any(|job| may_end_soon(*job));
    if failure(evidence).is_some() {
        // A write that failed may be about to be tried again.
        return awaits_slow_work
            && refusals(evidence).iter().all(|notice| notice.text.to_lowercase().contains("retrying"))
            && evidence.requests.iter().any(|sent| sent.fails_the_action());
    }
    if evidence.expectations.iter().any(|expectation| !expectation.met) {
        return true;
    }
    // A read that is open for longer is a long poll, unless nothing else has come.
    let is_reading = evidence.requests.iter().any(|sent| sent.ending == Ending::Open && sent.role == Role::Read);
    if is_reading && (evidence.elapsed < LONG_SHOT || is_gathering) {
        return true;
    }
    // A large app is blank, or shows a spinner, for as long as it takes to start.
    if evidence.navigation.is_some() && !page.is_up && (is_reading || page.working || evidence.trailing) {
        return true;
    }
    let is_proved = evidence.expectations.iter().any(|expectation| !expectation.already_true);
    if evidence.intent != Intent::Open || is_proved || result(evidence).is_some() {
        return false;
    }
    !page.doubtful.is_empty()
        || awaits_slow_work
        || evidence.requests.iter().any(|sent| sent.ending == Ending::Open && sent.role != Role::Aside)
        || evidence.calm_for < GRACE
        || (!page.unexplained.is_empty() && evidence.calm_for < TWO_TICKS)
}

fn may_end_soon(job: SlowJob) -> bool {
    job.delay <= LONG_SHOT.as_millis() as f64
}

/// The work without whose end nothing can be said.
pub(super) fn still_running(evidence: &Evidence) -> Option<String> {
    let page = &evidence.page;
    let is_new_page = evidence.navigation.is_some();
    let has_work_left = page.spoke || page.working || page.slow.iter().any(|job| may_end_soon(*job));
    let write = evidence.requests.iter().find(|sent| sent.is_app_write() && sent.ending == Ending::Open);
    let download = evidence.downloads.iter().find(|file| file.state == DownloadState::InProgress);
    let busy = page.busy.as_ref().filter(|busy| (busy.certain && !is_new_page) || has_work_left);
    (evidence.loading.as_ref().map(|url| format!("{url} is still loading")))
        .or(write.map(|sent| sent.summary.to_string()))
        .or(download.map(|file| format!("{} is still downloading", crate::model::quote(&file.name))))
        .or(busy.filter(|_| refusals(evidence).is_empty()).map(|busy| format!("the page is still busy: {}", busy.sign)))
        .or((page.working && !is_new_page).then(|| "the page is still working on it".into()))
}

/// What the action has left running, for the verify block.
pub(super) fn pending(evidence: &Evidence) -> Vec<String> {
    let requests =
        evidence.requests.iter().filter(|sent| sent.ending == Ending::Open).map(|sent| sent.summary.to_string());
    let jobs = evidence.page.slow.iter().filter_map(|job| match job.kind {
        _ if evidence.navigation.is_some() => None,
        _ if job.loops => Some("work that keeps repeating".into()),
        JobKind::Timer => Some(format!("a timer of {} ms", job.delay)),
        JobKind::Reply => Some("a message to a socket or worker has no reply".into()),
        JobKind::Task => Some("a task or stream that has not ended".into()),
        JobKind::Request => None,
    });
    let busy = evidence.page.busy.iter().filter(|busy| busy.certain).map(|busy| busy.sign.clone());
    let mut pending = Vec::new();
    for work in requests.take(5).chain(jobs).chain(busy).chain(evidence.limits.iter().cloned()) {
        if !pending.contains(&work) {
            pending.push(work);
        }
    }
    pending
}
