//! Whether the input got to its element, and the page could be looked at afterwards.

use super::changes;
use crate::error::ErrorCode;
use crate::model::{DialogAnswer, DialogKind};
use crate::verdict::facts::Facts;
use crate::verdict::observation::Intent;
use crate::verdict::page::SideEffect;
use crate::verdict::traffic::Role;

pub(super) fn interrupted(facts: &Facts<'_>) -> Option<String> {
    let interruption = facts.seen.interruption.as_ref()?;
    tab_closed(facts).is_none().then(|| interruption.message.clone())
}

/// A page that closes its own tab has answered a click.
pub(super) fn tab_closed(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let has_closed = seen.interruption.as_ref().is_some_and(|error| error.code == ErrorCode::NotFound);
    (has_closed && seen.action.intent == Intent::Open).then(|| "the tab closed".into())
}

pub(super) fn strayed(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let (onto, subject) = (seen.action.strayed.as_ref()?, &seen.action.subject);
    Some(format!("the input was stopped, as it would have gone to {onto} instead of {subject}"))
}

pub(super) fn cut_short(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let so_far = || changes::changed(facts).map(|change| format!("; by then {change}")).unwrap_or_default();
    seen.action.was_cut_short.then(|| format!("the next input came before this one had settled{}", so_far()))
}

/// A download, a new tab, a new URL, a new background or an expected text does not say whose work it is.
pub(super) fn earlier_step(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let has_own =
        seen.has_result() || seen.is_new_page() || seen.sent() || seen.requests.iter().any(|it| it.role != Role::Aside);
    let has_moved = seen.side_effects.iter().any(|it| matches!(it, SideEffect::Address(_) | SideEffect::Theme));
    let has_unsigned = seen.has_opened_something() || has_moved || seen.is_proved();
    let is_doubtful = seen.action.follows_cut_short && seen.action.intent == Intent::Open && has_unsigned && !has_own;
    is_doubtful.then(|| "all that was seen may have come of the step before, which had not settled".into())
}

pub(super) fn unseen(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let is_unseen = !seen.action.arrived && seen.action.intent == Intent::Open;
    is_unseen
        .then(|| "the input was sent, but was not seen to arrive; if the browser shows a prompt, goto closes it".into())
}

/// It always applies, and decides when no other rule does.
pub(super) fn nothing(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let dismissed =
        seen.dialogs.iter().find(|it| it.kind != DialogKind::Alert && it.answer == Some(DialogAnswer::Dismiss));
    let cause = (seen.failed_read().map(|read| read.summary.to_string()))
        .or(dismissed.map(ToString::to_string))
        .or(seen.is_new_page().then(|| "the same page loaded again".into()));
    Some(match cause {
        Some(cause) => format!("{cause}, and nothing changed"),
        None => format!("nothing came of the input to {}", seen.action.subject),
    })
}
