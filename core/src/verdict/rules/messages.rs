//! What the page says.

use super::expectations::excuses_message;
use crate::model::Tone;
use crate::verdict::facts::{Facts, RatedNotice};
use crate::verdict::observation::{Intent, Manner, Observation, Postcondition};
use crate::verdict::page::{NoticeAge, NoticeKind, Part, Place};
use crate::verdict::tone::Sentiment;
use crate::verdict::traffic::{Ending, Role};

const MESSAGES_QUOTED: usize = 3;

pub(super) fn refusal(facts: &Facts<'_>) -> Option<String> {
    let mut quoted: Vec<String> = Vec::new();
    for said in facts.refusals().iter().filter(|said| !excuses_message(facts, said)) {
        let is_repeat = quoted.iter().any(|earlier| earlier.contains(&said.notice.text));
        quoted.extend((!is_repeat && quoted.len() < MESSAGES_QUOTED).then(|| said.message().to_string()));
    }
    (!quoted.is_empty()).then(|| format!("the page says {}", quoted.join(" and ")))
}

pub(super) fn mixed(facts: &Facts<'_>) -> Option<String> {
    let said = facts.replies(|it| it == Sentiment::Mixed).next().filter(|_| !facts.seen.is_proved())?;
    Some(format!("the page says {}, which has marks of both success and failure", said.message()))
}

/// An app may say no only in a warning. Beside new controls, or in a new view, one is a remark on those.
pub(super) fn warning(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let has_stayed = if seen.is_new_page() { seen.form_came_back() } else { facts.is_brief() };
    let is_for_result = match seen.accepted_writes().next() {
        // A refusal leaves the rest of the page as it was.
        Some(_) => seen.is_new_page() || !has_more_than_messages(seen),
        None => seen.sent() || (seen.action.intent == Intent::Open && !offers_more(seen)),
    };
    let is_in_doubt = has_stayed && is_for_result && !facts.has_good_news() && !seen.is_proved();
    let said = facts.replies(|it| it == Sentiment::Warning).find(|said| !said.notice.passed)?;
    (is_in_doubt && seen.action.manner == Manner::Acting).then(|| format!("the page warns {}", said.message()))
}

/// A message's own buttons, such as the one that closes it, do not count.
fn offers_more(seen: &Observation) -> bool {
    seen.results().any(|change| change.part == Part::NewControl && change.place != Place::Message)
}

/// A message that is all that came of an action, which wrote nothing anywhere, is most often a refusal.
pub(super) fn only_a_message(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let has_written = seen.accepted_writes().next().is_some()
        || seen.channels.iter().any(|channel| channel.sent > 0 && channel.answered)
        || seen.stores > 0;
    let is_settled =
        seen.is_proved() || seen.action.claim != Postcondition::None || seen.action.manner == Manner::Viewing;
    let has_stayed = seen.action.tried_submit && !seen.is_new_page() && facts.is_brief() && !offers_more(seen);
    if has_written || is_settled || facts.has_good_news() || (has_more_than_messages(seen) && !has_stayed) {
        return None;
    }
    let interrupts = |said: &&RatedNotice<'_>| match said.notice.kind {
        NoticeKind::Alert | NoticeKind::Field => true,
        NoticeKind::Status | NoticeKind::Styled => said.sentiment == Sentiment::Warning || said.notice.field.is_some(),
        NoticeKind::Plain => said.notice.field.is_some() && seen.action.tried_submit,
    };
    let said = facts.messages.iter().filter(|said| said.notice.age == NoticeAge::New).find(interrupts)?;
    Some(format!("the page says {}, and nothing was sent or stored", said.message()))
}

fn has_more_than_messages(seen: &Observation) -> bool {
    seen.results().any(|change| change.place != Place::Message && change.part != Part::Field)
        || seen.side_effects.iter().any(|effect| !effect.is_minor())
        || seen.is_new_page()
        || seen.has_opened_something()
}

/// An app may learn of a refusal from a poll or a loop that was running anyway.
pub(super) fn uncaused_error(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let is_error =
        |said: &&RatedNotice<'_>| said.notice.age == NoticeAge::Uncaused && said.sentiment.tone() == Tone::Error;
    let is_in_doubt = (seen.sent() || seen.submitted()) && !seen.is_proved();
    let said = facts.messages.iter().find(is_error).filter(|_| is_in_doubt)?;
    Some(format!("the page now says {}, which may be about the input", said.message()))
}

/// An error that was there before a write and still is, with no result but in its own part of the page.
pub(super) fn standing_error(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let is_in_doubt = seen.action.intent == Intent::Open
        && seen.sent()
        && !(seen.is_new_page() || seen.is_proved() || facts.has_good_news());
    let stands = |said: &&RatedNotice<'_>| match said.notice.age {
        NoticeAge::New | NoticeAge::Uncaused => false,
        _ if said.notice.amid_changes => said.sentiment == Sentiment::Bad,
        age => age == NoticeAge::Standing && said.sentiment.tone() == Tone::Error && !seen.has_result_beyond_fields(),
    };
    let said = facts.messages.iter().find(stands).filter(|_| is_in_doubt)?;
    Some(format!("the page still says {}", said.message()))
}

/// Good news first, and then what is announced before what is only styled.
pub(super) fn message(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let is_result = |said: &&RatedNotice<'_>| match (said.notice.age, said.sentiment) {
        // The same success again, after the app has been asked again.
        (NoticeAge::Redrawn, Sentiment::Good) => {
            seen.sent() || seen.requests.iter().any(|it| it.role == Role::Read && it.ending == Ending::Accepted)
        }
        _ if !said.is_fresh() || (seen.is_new_page() && seen.before.messages.contains(&said.notice.text)) => false,
        _ if !said.notice.passed => seen.has_result(),
        (_, sentiment) => sentiment == Sentiment::Good || (sentiment.tone() == Tone::Unknown && seen.undone.is_none()),
    };
    let rank = |said: &&RatedNotice<'_>| (said.sentiment != Sentiment::Good, !said.notice.is_announced());
    let said = facts.messages.iter().filter(is_result).min_by_key(rank)?;
    Some(format!("the page says {}", said.message()))
}
