//! How a session is connected to its browser, and what that rules out.

use crate::error::{Error, ErrorCode, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "attach"), allow(dead_code))]
pub(crate) enum ConnectionMode {
    /// The session has launched a process of its own.
    Launched,
    /// The session has a browser context, in a process that other sessions use too.
    Shared,
    Attached {
        is_remote: bool,
    },
    /// Through the extension.
    Extension,
}

impl ConnectionMode {
    /// Whether the browser, its cookies and its workers are the user's.
    pub fn is_users(self) -> bool {
        matches!(self, Self::Attached { .. } | Self::Extension)
    }

    /// In the user's browser on this machine, an import would replace their own logins for good.
    pub fn check_import(self) -> Result<()> {
        let is_local = matches!(self, Self::Extension | Self::Attached { is_remote: false });
        let refusal = Error::new(ErrorCode::Unsupported, "no cookies or storage are put into the user's own browser");
        if is_local { Err(refusal.with_hint("use a profile")) } else { Ok(()) }
    }

    /// A guest in the user's browser could not be kept from their other tabs.
    #[cfg(feature = "attach")]
    pub fn check_guests(self) -> Result<()> {
        let refusal = Error::new(ErrorCode::Unsupported, "a browser that is attached to has no endpoint of surehand's");
        let hint = "connect the client to that browser itself: watch_start and watch_end still work";
        if self.is_users() { Err(refusal.with_hint(hint)) } else { Ok(()) }
    }

    /// Refuses an upload or a download if the browser runs on another machine.
    pub fn check_files(self, what: &str) -> Result<()> {
        let refusal = || {
            Error::new(ErrorCode::Unsupported, format!("{what} needs a browser on this machine"))
                .with_hint("use a session without attach")
        };
        if self == (Self::Attached { is_remote: true }) { Err(refusal()) } else { Ok(()) }
    }
}
