//! surehand.

mod cdp;
mod error;
mod launch;
mod store;

pub use error::{Error, ErrorCode, Result};
pub use launch::find_browser;
#[cfg(feature = "install")]
pub use launch::{InstallOptions, InstalledBrowser, install_browser};
