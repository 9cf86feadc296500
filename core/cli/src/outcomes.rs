//! Outcomes for the requests that the command answers itself.

use std::time::Instant;

use surehand::embed::command::outcome;
use surehand::{Error, Outcome, Verdict};

pub(crate) fn verified(reason: impl Into<String>, began: Instant) -> Outcome {
    started(reason, began, Vec::new())
}

/// For a session that has started, with the warnings about its options.
pub(crate) fn started(reason: impl Into<String>, began: Instant, warnings: Vec<String>) -> Outcome {
    let mut outcome = outcome(Verdict::Verified, reason);
    outcome.verify.elapsed_ms = began.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
    outcome.verify.late = warnings;
    outcome
}

/// For a call that was lost, and may have sent input first.
pub(crate) fn unsettled(error: Error) -> Outcome {
    let mut outcome = outcome(Verdict::Unsettled, &error.message);
    outcome.error = Some(error);
    outcome
}
