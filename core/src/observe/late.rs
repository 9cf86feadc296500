//! What went wrong in a tab after the previous call had answered.

use super::requests::{Ownership, endpoint};
use crate::browser::{Exchange, Journal, JournalEntry, Moment, Note, RequestCause, Tab, TabState};
use crate::model::{DialogKind, quote};
use crate::verdict::{Kept, Role, is_bad_news, kept};

const MOST_REPORTED: usize = 5;

pub(crate) struct LateFailure {
    pub kind: LateKind,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LateKind {
    Write,
    Script,
    /// What the page said, or did to a field.
    Other,
}

/// Each failure is reported once. `own_since` is where the present call's own action began, if it has one.
pub(crate) fn take_late_failures(tab: &Tab, own_since: Option<Moment>) -> Vec<LateFailure> {
    let take = |tab: &mut TabState| {
        let now = tab.journal.now();
        let told_until = std::mem::replace(&mut tab.journal.told_until, now);
        late_failures(tab, told_until, own_since.unwrap_or(now))
    };
    tab.with(take).unwrap_or_default()
}

/// A timer that was already running may be an autosave. Its first failure after each edit is reported.
fn may_be_autosave(failed: &Exchange, journal: &Journal) -> bool {
    let Some(edit) = journal.last_edit.filter(|_| failed.cause == RequestCause::Old && failed.is_fetch()) else {
        return false;
    };
    let is_alike = |it: &&Exchange| it.has_failed() && it.method == failed.method && endpoint(it) == endpoint(failed);
    journal.exchanges.since(edit).find(is_alike).is_some_and(|first| first.sent_at == failed.sent_at)
}

fn late_failures(tab: &TabState, since: Moment, own_since: Moment) -> Vec<LateFailure> {
    let journal = &tab.journal;
    let failed = journal.exchanges.all().filter(|it| {
        let is_earlier_actions =
            it.cause == RequestCause::Deferred || (it.cause == RequestCause::Own && it.sent_at <= own_since);
        it.has_failed() && it.answered_at > Some(since) && (is_earlier_actions || may_be_autosave(it, journal))
    });
    let writes = failed
        .filter(|it| Ownership { addresses: &[&it.sender], ..Ownership::default() }.role_of(it) == Role::Write)
        .map(|it| (LateKind::Write, it.summary(tab.url()).to_string()));
    let earlier = journal.since(since).count().saturating_sub(journal.since(own_since).count());
    let entries = journal.since(since).enumerate().filter_map(|(index, entry)| match entry {
        JournalEntry::Note { note: Note::Late { message }, .. } if is_bad_news(message) => {
            Some((LateKind::Other, format!("the page said {}", quote(&message.text))))
        }
        JournalEntry::Note { note: Note::Rewritten { field, before, after }, .. }
            if kept(before, after) == Kept::No =>
        {
            let text = format!("as the focus left {field}, the page changed {} to {}", quote(before), quote(after));
            Some((LateKind::Other, text))
        }
        JournalEntry::Note { note: Note::Threw { text, is_late, .. }, .. } if index < earlier || *is_late => {
            Some((LateKind::Script, format!("a script failed with {}", quote(text))))
        }
        JournalEntry::Dialog(dialog) if index < earlier && dialog.kind == DialogKind::Alert => {
            Some((LateKind::Other, dialog.to_string()))
        }
        _ => None,
    });
    let mut told: Vec<_> = writes.chain(entries).take(MOST_REPORTED * 4).collect();
    told.dedup();
    told.into_iter().take(MOST_REPORTED).map(|(kind, text)| LateFailure { kind, text }).collect()
}
