//! Finds a browser, starts it on a throwaway or a named profile, and leaves nothing else of it behind.

#[cfg(target_os = "linux")]
mod app_links;
mod clone;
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
mod snap;
mod stderr;
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;
mod user_data;

pub(crate) use clone::clone_profile;
pub use find::find_browser;
pub(crate) use flags::Options;
#[cfg(feature = "install")]
pub use install::{InstallOptions, InstalledBrowser, install_browser};
pub(crate) use named::{NamedProfile, user_data_of};
pub(crate) use process::Process;
#[cfg(feature = "embed")]
pub(crate) use user_data::is_open;
#[cfg(any(feature = "attach", feature = "embed"))]
pub(crate) use user_data::user_data_folders;

use crate::driver::cdp::Transport;
use crate::error::Result;

/// Starts a browser, and returns without waiting for it to be ready. Call it inside a Tokio runtime.
pub(crate) fn launch(options: &Options) -> Result<(Process, Transport)> {
    let executable = match &options.executable {
        Some(name) => find::named(name, "the browser option")?,
        None => find_browser()?,
    };
    Process::spawn(executable, options)
}
