//! What is different on the page.

use super::messages;
use crate::verdict::facts::Facts;
use crate::verdict::observation::{Manner, Observation, Postcondition};
use crate::verdict::page::{Cause, ChangeKind, Part};

/// Names one change: an added line rather than a removed one, and a message or a dialog rather than content or a menu.
pub(super) fn changed(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    if seen.is_new_page() || !seen.has_result() || read_failed(facts).or(form_emptied(facts)).is_some() {
        return None;
    }
    let clearest = seen.results().min_by_key(|it| (it.kind == ChangeKind::Removed, it.place, it.kind));
    Some(clearest.map_or("the page changed".into(), ToString::to_string))
}

/// A refused submit also moves the focus, and scrolls to the field at fault.
pub(super) fn side_effect(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let needs_more = seen.submitted() || (seen.sent() && seen.action.manner == Manner::Acting);
    seen.side_effects.iter().find(|effect| !(effect.is_minor() && needs_more)).map(ToString::to_string)
}

/// Whether the page's changes are all that speaks for the action.
fn depends_on_changes(seen: &Observation) -> bool {
    !(seen.is_proved() || seen.action.claim != Postcondition::None || seen.is_new_page() || seen.has_opened_something())
}

/// Some apps write by GET. Beside a whole new view, a read that failed is only one part of it.
pub(super) fn read_failed(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let read = seen.failed_read()?;
    let is_in_doubt = seen.has_result() && seen.accepted_writes().next().is_none() && depends_on_changes(seen);
    let has_broken_down =
        read.summary.status.is_none_or(|status| status >= 500) && seen.action.manner == Manner::Acting;
    match () {
        () if !is_in_doubt => None,
        () if seen.lines_added() == 0 => Some(format!("{}, and the page only lost content", read.summary)),
        () => (has_broken_down && facts.is_brief()).then(|| format!("{}, though the page changed", read.summary)),
    }
}

pub(super) fn form_emptied(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let is_only_emptied = seen.has_result() && seen.results().all(|change| change.part == Part::EmptiedField);
    let is_unsent = seen.action.tried_submit && !seen.sent() && seen.stores == 0;
    (is_only_emptied && is_unsent && depends_on_changes(seen))
        .then(|| "the form was emptied, and nothing shows that it was sent".into())
}

pub(super) fn taken_back(facts @ Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let undone = seen.undone.as_ref().filter(|_| !seen.has_result() && depends_on_changes(seen))?;
    let has_other_result = messages::message(facts).is_some() || seen.side_effects.iter().any(|it| !it.is_minor());
    (!has_other_result).then(|| format!("{undone}, and then that was taken back"))
}

pub(super) fn stored(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    (seen.stores > 0).then(|| "the page wrote to its storage, and nothing changed".into())
}

pub(super) fn uncaused(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let change = seen.changes.iter().find(|change| change.cause != Cause::Own)?;
    Some(format!("{change}, but the input cannot be shown to have caused that"))
}

/// A busy sign that has stayed, a ripple, or a submit that only moved the focus.
pub(super) fn incidental(Facts { seen, .. }: &Facts<'_>) -> Option<String> {
    let sign = seen.own_changes().next().filter(|_| !seen.is_new_page()).map(ToString::to_string);
    sign.or(seen.side_effects.first().map(ToString::to_string)).map(|what| format!("{what}, and nothing more"))
}
