//! What the caller expects, and what the operation says of its own postcondition.

use regex_lite::Regex;

use crate::model::{Expectation, quote};
use crate::verdict::facts::{Facts, RatedNotice};
use crate::verdict::observation::Postcondition;
use crate::verdict::page::Notice;
use crate::verdict::tone::{Sentiment, read};
use crate::verdict::traffic::{Ending, Http};

pub(super) fn met(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let proofs = seen.expectations.iter().filter(|it| it.met && !it.already_true);
    seen.is_proved().then(|| proofs.map(describe).collect::<Vec<_>>().join(", and "))
}

pub(super) fn unmet(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    seen.expectations.iter().find(|expectation| !expectation.met).map(describe)
}

pub(super) fn value_kept(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    if let Postcondition::Holds(reason) = &seen.action.claim { Some(reason.clone()) } else { None }
}

pub(super) fn result_seen(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    if let Postcondition::Shows(reason) = &seen.action.claim { Some(reason.clone()) } else { None }
}

pub(super) fn value_not_kept(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    if let Postcondition::Broken(reason) = &seen.action.claim { Some(reason.clone()) } else { None }
}

/// Whether the caller expected this very message. "saved" is in "could not be saved", and is not what was hoped for.
pub(super) fn is_expected_message(Facts { seen, .. }: &Facts<'_>, said: &RatedNotice<'_>) -> bool {
    let text = &said.notice.text;
    let is_meant = |part: &str| match read(&Notice { text: part.into(), ..Notice::default() }, "") {
        Sentiment::Good => false,
        Sentiment::Bad => true,
        _ => part.len() * 2 > text.len(),
    };
    seen.expectations.iter().filter(|it| it.met).any(|Expectation { kind, wanted, .. }| match kind.as_str() {
        "text" => text.to_lowercase().contains(&wanted.to_lowercase()) && is_meant(wanted),
        "pattern" => Regex::new(wanted).is_ok_and(|it| it.find(text).is_some_and(|part| is_meant(part.as_str()))),
        _ => false,
    })
}

/// One refusal may show thrice: in a status, in a form's summary, and at a field. Expecting one excuses the others.
pub(super) fn excuses_message(facts: &Facts<'_>, said: &RatedNotice<'_>) -> bool {
    let is_same_refusal = |other: &RatedNotice<'_>| {
        let (one, other) = (said.notice, other.notice);
        one.field.is_some() != other.field.is_some() || one.text.contains(&other.text) || other.text.contains(&one.text)
    };
    let refusals = facts.refusals();
    let is_status_expected = facts.seen.requests.iter().any(|request| request.is_expected);
    let summary = refusals.iter().find(|other| other.notice.field.is_none());
    (is_status_expected && (said.notice.field.is_some() || summary.is_some_and(is_same_refusal)))
        || is_expected_message(facts, said)
        || refusals.iter().any(|other| is_same_refusal(other) && is_expected_message(facts, other))
}

/// An expected message excuses one refused request, but no server error.
pub(super) fn excuses_request(facts: &Facts<'_>, request: &Http) -> bool {
    let is_a_no = request.ending == Ending::Refused || matches!(request.summary.status, Some(400..500));
    let is_only_one = facts.seen.requests.iter().filter(|other| other.fails_the_action()).count() <= 1;
    request.is_expected
        || (is_a_no && is_only_one && facts.refusals().iter().any(|said| is_expected_message(facts, said)))
}

/// An expectation and how it stands, as a clause.
pub(crate) fn describe(Expectation { kind, wanted, met, .. }: &Expectation) -> String {
    let either = |yes, no| if *met { yes } else { no };
    match kind.as_str() {
        "text" => format!("{} {}", quote(wanted), either("shows", "does not show")),
        "pattern" => format!("{} {}", either("a line matches", "no line matches"), quote(wanted)),
        "gone" => format!("{wanted} {}", either("is gone", "is still there")),
        "url" => format!("the URL {} {}", either("matches", "does not match"), quote(wanted)),
        "visible" => format!("{wanted} {}", either("is visible", "is not visible")),
        "request" => format!("{} request {wanted} was made", either("the", "no")),
        "download" => format!("{} file with {} in its name was downloaded", either("a", "no"), quote(wanted)),
        _ => format!("it is {} {wanted}", either("true", "not true")),
    }
}
