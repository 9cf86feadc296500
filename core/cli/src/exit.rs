//! How a command ends: with an error to print, or with an exit code.

use surehand::{ErrorCode, Outcome};

pub(crate) type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Ok = 0,
    NotOk = 1,
    /// Bad usage, too.
    CouldNotRun = 2,
}

impl Exit {
    pub fn of(is_ok: bool) -> Self {
        if is_ok { Self::Ok } else { Self::NotOk }
    }
}

/// Whether the session can do nothing until the user fixes its browser, profile or config.
pub(crate) fn cannot_run(outcome: &Outcome) -> bool {
    let fatal =
        [ErrorCode::BrowserNotFound, ErrorCode::LaunchFailed, ErrorCode::InvalidConfig, ErrorCode::ProfileLocked];
    outcome.error.as_ref().is_some_and(|error| fatal.contains(&error.code))
}
