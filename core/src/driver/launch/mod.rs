//! Finds a browser, starts it on a throwaway or a named profile, and leaves nothing else of it behind.

mod cloning;
mod cookie_key;
mod find;
mod flags;
#[cfg(feature = "install")]
mod install;
mod named;
#[cfg_attr(unix, path = "os_unix.rs")]
#[cfg_attr(windows, path = "os_windows.rs")]
mod os;
mod pipe;
mod places;
mod process;
mod profile;
mod scratch;
mod stderr;
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;
mod user_data;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use cloning::clone_profile;
pub use find::find_browser;
#[cfg(feature = "install")]
pub use install::{InstallOptions, InstalledBrowser, install_browser};
pub(crate) use named::{NamedProfile, user_data_of};
pub(crate) use process::Process;
pub(crate) use user_data::{is_open, user_data_folders};

use crate::driver::cdp::Transport;
use crate::error::Result;

/// How to start the browser.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// A path, or a name on `PATH`. Without it, [`find_browser`] chooses.
    pub executable: Option<PathBuf>,
    pub headless: bool,
    /// Without it, the profile is a throwaway.
    pub profile: Option<Arc<NamedProfile>>,
    /// Whether it is to make no request of its own accord, which no guard would see.
    pub is_guarded: bool,
    /// More flags. They come after surehand's own, and so override them.
    pub args: Vec<String>,
}

impl Options {
    fn cookie_key(&self) -> cookie_key::CookieKey {
        self.profile.as_ref().map(|profile| profile.cookie_key).unwrap_or_default()
    }
}

/// Starts a browser, and returns without waiting for it to be ready. Call it inside a Tokio runtime.
pub(crate) fn launch(options: &Options) -> Result<(Process, Transport)> {
    let executable = match &options.executable {
        Some(name) => find::named(name, "the browser option")?,
        None => find_browser()?,
    };
    Process::spawn(executable, options)
}
