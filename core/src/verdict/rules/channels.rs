//! What went over sockets and event streams. An answer there is no proof, but its absence is a doubt.

use super::expectations::is_expected_message;
use crate::verdict::facts::Facts;
use crate::verdict::observation::{Manner, Observation};
use crate::verdict::traffic::{Channel, ChannelState};

/// Whether the action's result depends on its sockets. One that has an answer by HTTP, or only looks around, does not.
fn depends_on_sockets(seen: &Observation) -> bool {
    seen.action.manner != Manner::Viewing && !seen.is_new_page() && seen.accepted_writes().next().is_none()
}

/// Many apps do not answer the messages that typing sends.
pub(in crate::verdict) fn needs_answer(seen: &Observation, channel: &Channel) -> bool {
    let is_answerable = seen.action.manner != Manner::Typing || channel.usually_answers == Some(true);
    channel.is_owed_an_answer() && is_answerable && depends_on_sockets(seen)
}

/// An app whose socket is down cannot send its messages, and often draws their result all the same.
pub(super) fn closed(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let had_last_word = |channel: &Channel| channel.answered && (facts.has_good_news() || seen.is_proved());
    let socket = seen.channels.iter().find(|it| it.state == ChannelState::Dropped && !had_last_word(it))?;
    depends_on_sockets(seen)
        .then(|| format!("the socket {} is closed, so the app may not have heard of it", socket.url))
}

pub(super) fn unanswered(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let socket = seen.channels.iter().find(|channel| needs_answer(seen, channel))?;
    Some(format!("a message was sent on the socket {}, and no answer came", socket.url))
}

/// Nothing ties a message to the one that it answers, so it may be about something else.
pub(super) fn refusal(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let (channel, words) = seen.channels.iter().find_map(|it| Some((it, it.refusal.as_ref()?)))?;
    let is_about_action = match channel.sent {
        0 => seen.action.manner == Manner::Acting && !seen.is_proved(),
        _ => seen.action.manner != Manner::Viewing,
    };
    let is_expected = facts.refusals().iter().any(|said| is_expected_message(facts, said));
    (is_about_action && !is_expected && !seen.is_new_page())
        .then(|| format!("{} brought {words}, which may be a refusal", channel.url))
}

pub(super) fn sent(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let socket = seen.channels.iter().find(|channel| channel.sent > 0)?;
    let answer = if socket.answered { " and answered" } else { "" };
    Some(format!("a message was sent{answer} on the socket {}, and nothing changed", socket.url))
}
