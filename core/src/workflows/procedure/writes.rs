//! What a step's verify block says of whether the app has kept something of it.

use super::journal::StepState;
use crate::model::{Tone, Verdict, Verify};
use crate::verdict::describe_expectation;

/// Follows a run's steps, to tell its login from the writes that must not be repeated.
#[derive(Default)]
pub(super) struct Writes {
    /// On this page.
    secrets_typed: usize,
    has_sent: bool,
}

impl Writes {
    /// Whether the step is a login: the run's first write, with no risk, from a page where one secret was typed.
    pub fn take_step(&mut self, verify: &Verify, types_secret: bool, is_harmless: bool) -> bool {
        self.secrets_typed += usize::from(types_secret);
        let sends = !is_harmless && has_sent(verify);
        let is_login = sends && !self.has_sent && self.secrets_typed == 1 && verify.risk.is_none();
        self.has_sent |= sends;
        if verify.navigated_from.is_some() {
            self.secrets_typed = 0;
        }
        is_login
    }
}

pub(super) fn has_written(verify: &Verify) -> bool {
    verify.requests.iter().any(|request| request.method != "GET") || !verify.downloads.is_empty()
}

pub(super) fn has_sent(verify: &Verify) -> bool {
    verify.requests.iter().any(|request| request.method != "GET") || verify.streams.iter().any(|it| it.sent > 0)
}

/// The state of a step that sends input, and was not ok.
pub(super) fn state_after(verify: &Verify) -> StepState {
    let is_only_unexpected = verify.expectations.iter().any(|it| !it.met && verify.reason == describe_expectation(it));
    let has_effect =
        verify.navigated_from.is_some() || has_written(verify) || verify.changes.iter().any(|it| !it.starts_with('?'));
    match verify.verdict {
        Verdict::NotDone | Verdict::NoEffect => StepState::Repeatable,
        Verdict::Failed if is_only_unexpected && has_effect => StepState::Landed,
        _ => StepState::Doubtful,
    }
}

/// Whether the page refused it with nothing sent, or with HTTP 4xx for all that it sent.
pub(super) fn is_turned_away(verify: &Verify) -> bool {
    let mut writes = verify.requests.iter().filter(|request| request.method != "GET");
    verify.verdict == Verdict::Failed
        && verify.messages.iter().any(|it| it.tone == Tone::Error)
        && verify.streams.iter().all(|it| it.sent == 0)
        && verify.navigated_from.as_ref().is_none_or(|_| has_sent(verify))
        && writes.all(|write| write.status.is_some_and(|status| (400..500).contains(&status)))
}
