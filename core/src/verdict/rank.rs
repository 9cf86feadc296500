//! The ranks of findings, and the verdict that each stands for.

use serde::Serialize;

use crate::model::Verdict;

/// What a finding means for the action. Each outranks those below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Rank {
    /// Its end cannot be known. Even a page that reports an error is only guessing.
    Unknown,
    /// Something went wrong.
    Fault,
    /// Its work has not ended.
    Running,
    /// What should be so is not, now that the work has ended.
    Unmet,
    /// It may have been refused.
    Doubt,
    /// An expectation or a postcondition holds.
    Proof,
    /// It caused a change.
    Effect,
    /// Something happened that is no result, so a repeat may do it twice.
    Inconclusive,
    /// Why nothing happened.
    Nothing,
}

impl Rank {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Unknown | Self::Running | Self::Doubt | Self::Inconclusive => Verdict::Unsettled,
            Self::Fault | Self::Unmet => Verdict::Failed,
            Self::Proof => Verdict::Verified,
            Self::Effect => Verdict::Changed,
            Self::Nothing => Verdict::NoEffect,
        }
    }
}
