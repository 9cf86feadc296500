//! Chooses the browser to start.

use std::path::{Path, PathBuf};

use super::places;
use crate::error::{Error, ErrorCode, Result};
use crate::store;

/// The browser that a session starts unless it is given another.
///
/// That is the one named by `SUREHAND_BROWSER`; or else Chrome, Chromium or Edge from `PATH` or its usual folder; or
/// else the newest one that `surehand install-browser` fetched. A snap is the last choice.
///
/// # Errors
///
/// [`ErrorCode::BrowserNotFound`] if there is none, or if `SUREHAND_BROWSER` names one that is not there.
pub fn find_browser() -> Result<PathBuf> {
    if let Some(name) = store::path_from_env(places::BROWSER_VARIABLE) {
        return named(&name, places::BROWSER_VARIABLE);
    }
    places::any_browser().ok_or_else(|| {
        Error::new(ErrorCode::BrowserNotFound, "found no Chrome, Chromium or Edge on PATH or in the usual folders")
            .with_hint("run `surehand install-browser`, or set SUREHAND_BROWSER to a browser's executable")
    })
}

/// Resolves a browser that the user chose. There is no fallback: a run on the wrong browser would mislead.
pub(super) fn named(name: &Path, chosen_by: &str) -> Result<PathBuf> {
    which::which(name).map_err(|_| {
        let fault = if name.exists() { "is not an executable file" } else { "was not found" };
        Error::new(ErrorCode::BrowserNotFound, format!("{chosen_by} names {}, which {fault}", name.display()))
            .with_hint(format!(
                "set {chosen_by} to the executable of Chrome, Chromium or Edge, or unset it to let surehand look for \
                 one; `surehand install-browser` fetches one"
            ))
    })
}
