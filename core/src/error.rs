//! The one error type.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A result whose error is surehand's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong. Programs match on this; people read the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// The request is malformed, or names an unknown operation, field, key or selector.
    InvalidRequest,
    /// Nothing matches the target, or there is no such tab, option, dialog or history entry.
    NotFound,
    /// Several elements match the target equally well.
    Ambiguous,
    /// The ref's element is gone or has changed, and could not be found again with certainty.
    Stale,
    /// The element is there, but a person could not see it.
    NotVisible,
    /// Another element would receive the input.
    Covered,
    /// The element is disabled.
    Disabled,
    /// The element does not accept this kind of input, or is read-only.
    NotEditable,
    /// A native dialog blocks the page.
    DialogOpen,
    /// The call timed out.
    Timeout,
    /// The tab or the browser died.
    Crashed,
    /// No browser is installed where surehand looked.
    BrowserNotFound,
    /// The browser was found but did not start.
    LaunchFailed,
    /// A browser could not be downloaded or unpacked.
    InstallFailed,
    /// The code given to `eval` or `script` threw, or cannot be run.
    ScriptError,
    /// The session or the tab is read-only.
    ReadOnly,
    /// The policy forbids it, or no person approved it.
    Denied,
    /// There have been too many actions. `retry_after_ms` says how long to wait.
    RateLimited,
    /// A person must clear a CAPTCHA, an abuse notice or a login step.
    NeedsHuman,
    /// An option, an environment variable or `config.toml` is invalid. No call can run until it is corrected.
    InvalidConfig,
    /// The vault is locked, damaged or missing, or a secret's source returned nothing.
    VaultUnavailable,
    /// One of surehand's own files, such as the audit log, cannot be read or written.
    Storage,
    /// A procedure or a memory file is malformed. The message gives the line.
    InvalidFile,
    /// A service's API, or a model's, cannot be reached.
    Unreachable,
    /// No model is set, or its name, URL or key is missing or wrong.
    NoModel,
    /// The model refused the request, or gave no answer that could be used.
    ModelFailed,
    /// The input exceeds a documented limit.
    LimitExceeded,
    /// Another session, or a browser, has the profile open.
    ProfileLocked,
    /// The operation is not supported in this build, browser or situation.
    Unsupported,
    /// The call was cancelled.
    Cancelled,
    /// The session is closed.
    Closed,
    /// The browser refused a CDP command, or sent a response that surehand does not understand.
    Protocol,
    /// surehand has a bug: it panicked.
    Internal,
    /// The call was carried out and its verdict is not ok. Only the strict, typed methods return this.
    NotOk,
}

impl ErrorCode {
    /// Whether the page does not have the target, or has it in no state for the action.
    pub(crate) fn is_about_target(self) -> bool {
        use ErrorCode::{Ambiguous, Covered, Disabled, NotEditable, NotFound, NotVisible, Stale};
        [Ambiguous, Covered, Disabled, NotEditable, NotFound, NotVisible, Stale].contains(&self)
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Why a call did not succeed, and what to do about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{code}: {message}{}", hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default())]
#[non_exhaustive]
pub struct Error {
    /// The kind of error.
    pub code: ErrorCode,
    /// What happened.
    pub message: String,
    /// What to do next.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// How long to wait before trying again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after_ms: Option<u64>,
}

impl Error {
    /// An error with no hint.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: without_os_code(message.into()), hint: None, retry_after_ms: None }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidRequest, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorCode::Cancelled, "the call was cancelled")
    }

    /// The panic's own message is left out: it may quote a password.
    pub(crate) fn internal() -> Self {
        Self::new(ErrorCode::Internal, "surehand panicked").with_hint("this is a bug: report it, with standard error")
    }

    /// Adds what to do next.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Adds what to do next, unless the error says so already.
    pub(crate) fn or_hint(self, hint: impl Into<String>) -> Self {
        if self.hint.is_some() { self } else { self.with_hint(hint) }
    }
}

/// Removes the `(os error 2)` that Rust puts after the system's own words.
pub fn without_os_code(mut message: String) -> String {
    let parts = message.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (os error "));
    let end = parts.filter(|(_, code)| code.parse::<i32>().is_ok()).map(|(words, _)| words.len());
    if let Some(end) = end {
        message.truncate(end);
    }
    message
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_ends_without_the_systems_code() {
        for (message, kept) in [
            ("a.txt: No such file or directory (os error 2)", "a.txt: No such file or directory"),
            (r#"nothing matches "Failed (os error 2)""#, r#"nothing matches "Failed (os error 2)""#),
            ("it failed (twice)", "it failed (twice)"),
        ] {
            assert_eq!(Error::invalid(message).message, kept);
        }
    }
}
