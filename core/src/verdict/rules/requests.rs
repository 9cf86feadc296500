//! What the action's HTTP requests say of it.

use super::changes;
use super::expectations;
use super::messages;
use crate::verdict::facts::Facts;
use crate::verdict::objection::Objection;
use crate::verdict::observation::Postcondition;
use crate::verdict::traffic::{Author, Ending, Http, Role};

pub(super) fn answer_lost(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let lost =
        seen.requests.iter().find(|it| it.ending == Ending::Lost && it.decides_the_action() && !it.is_expected)?;
    Some(format!("{}, so it may have been applied", lost.summary))
}

pub(super) fn write_failed(facts: &Facts<'_>) -> Option<String> {
    let mut failed = facts.seen.requests.iter().filter(|request| request.fails_the_action());
    failed.find(|request| !expectations::excuses_request(facts, request)).map(|request| request.summary.to_string())
}

/// A search form only sends a read, so it has failed if that read has.
pub(super) fn submit_read_failed(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let has_other = seen.requests.iter().any(|it| it.role != Role::Aside && it.ending == Ending::Accepted);
    let is_only_request = seen.submitted() && !seen.sent() && !has_other && !seen.is_new_page();
    let read = seen.failed_read().filter(|read| is_only_request && !expectations::excuses_request(facts, read))?;
    Some(read.summary.to_string())
}

pub(super) fn write_open(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let write = seen.writes().find(|write| write.is_unfinished() && write.decides_the_action())?;
    let more = if write.ending == Ending::Streaming { ", and its answer is still arriving" } else { "" };
    Some(format!("{}{more}", write.summary))
}

/// After HTTP 202, the page's polling is the way in which it learns of the job's end.
pub(super) fn job_queued(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let write = seen.accepted_writes().find(|write| write.is_only_acknowledged())?;
    let is_streaming = seen.requests.iter().any(|it| it.role == Role::Read && it.is_unfinished());
    let is_asking = is_streaming || seen.work.slow.iter().any(|job| job.loops || job.may_end_soon());
    let has_ended = facts.has_good_news() || seen.is_proved() || !facts.refusals().is_empty();
    (is_asking && !has_ended).then(|| format!("{}, and the page is still waiting for the job", write.summary))
}

/// A page may ask the app about a form before it sends it. If the form itself was then accepted, that refusal does not count.
pub(super) fn overruled_refusal(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let mut from_refusal = seen.requests.iter().skip_while(|request| request.ending != Ending::Overruled);
    let refused = from_refusal.next()?;
    let is_the_form = |write: &Http| {
        let destination = seen.action.submission.as_ref().map(|form| &form.destination);
        write.role == Role::Write
            && write.ending == Ending::Accepted
            && destination.is_some_and(|it| it.ends_with(&write.summary.url))
    };
    (!from_refusal.any(is_the_form)).then(|| format!("{}, though a later write was accepted", refused.summary))
}

/// A response that may be a refusal needs other evidence of success. A clear refusal needs a met `expect`.
pub(super) fn doubtful_answer(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    if seen.expectations.iter().any(|it| !it.already_true && it.kind != "request") {
        return None;
    }
    let has_other_result = || {
        seen.action.claim != Postcondition::None
            || seen.is_new_page()
            || [messages::message, changes::changed, changes::side_effect, write_accepted]
                .iter()
                .any(|it| it(facts).is_some())
    };
    seen.accepted_writes().find_map(|write| match &write.objection {
        Some(Objection::Doubt { words, is_blunt }) if *is_blunt || !has_other_result() => {
            Some(format!("{} and {words}, which may be a refusal", write.summary))
        }
        _ => None,
    })
}

pub(super) fn write_accepted(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let write = seen.accepted_writes().find(|write| write.objection.is_none() && !write.is_only_acknowledged())?;
    Some(write.summary.to_string())
}

pub(super) fn still_open(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let open = seen.requests.iter().find(|it| it.ending == Ending::Open && it.role != Role::Aside)?;
    Some(open.summary.to_string())
}

pub(super) fn sent(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let write = seen.requests.iter().find(|it| matches!(it.role, Role::Write | Role::Report))?;
    let remark = match write.author {
        Author::Autosave => ", which only repeats the last edit's save",
        Author::Unknown => ", which the input cannot be shown to have caused",
        Author::Action if write.role == Role::Report => ", which may only be statistics",
        Author::Action if write.is_only_acknowledged() => ", which only acknowledges it",
        Author::Action => "",
    };
    Some(format!("{}{remark}, and nothing changed", write.summary))
}
