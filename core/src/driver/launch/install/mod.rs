//! Fetches Chrome for Testing, when asked to.

mod fetch;
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod unpack;

use std::fmt::Display;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::sync::oneshot;

use super::places;
use super::scratch::{self, Scratch};
use crate::authorities::Authorities;
use crate::error::{Error, ErrorCode, Result};
use crate::http;
use crate::store;

const INDEX_URL: &str =
    "https://googlechromelabs.github.io/chrome-for-testing/last-known-good-versions-with-downloads.json";

/// How [`install_browser`] gets a browser.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct InstallOptions {
    index_url: String,
    timeout: Duration,
    ca_certificates: Option<PathBuf>,
}

impl Default for InstallOptions {
    fn default() -> Self {
        Self { index_url: INDEX_URL.into(), timeout: Duration::from_secs(20 * 60), ca_certificates: None }
    }
}

impl InstallOptions {
    /// Uses a mirror of Chrome for Testing's `last-known-good-versions-with-downloads.json`.
    pub fn index_url(mut self, url: impl Into<String>) -> Self {
        self.index_url = url.into();
        self
    }

    /// Also trusts the certificate authorities in a PEM or DER file, such as that of a proxy.
    pub fn ca_certificates(mut self, path: impl Into<PathBuf>) -> Self {
        self.ca_certificates = Some(path.into());
        self
    }

    /// Limits how long the download may take. The default is 20 minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }
}

/// A browser that [`install_browser`] put in place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstalledBrowser {
    /// Its executable.
    pub path: PathBuf,
    /// Its version, such as `140.0.7339.80`.
    pub version: String,
    /// Whether this version had been installed before.
    pub already_there: bool,
}

/// Installs the stable build of Chrome for Testing under `SUREHAND_HOME`, where sessions look if the system has no
/// browser.
///
/// The browser appears whole or not at all, also when several programs install it at once. Dropping the future stops
/// the download.
///
/// # Errors
///
/// [`ErrorCode::Unsupported`] if there is no build for this platform, and otherwise [`ErrorCode::InstallFailed`].
pub async fn install_browser(options: InstallOptions) -> Result<InstalledBrowser> {
    let installs = places::installs_folder().ok_or_else(|| {
        Error::new(ErrorCode::InstallFailed, "this user has no home folder to install a browser in")
            .with_hint("set SUREHAND_HOME to a writable folder")
    })?;
    let (_cancel_on_drop, dropped) = oneshot::channel::<()>();
    store::unblock(move || http::block_on(install_in(&installs, &options, dropped))).await
}

/// It blocks while it writes and unpacks.
async fn install_in(installs: &Path, options: &InstallOptions, cancelled: impl Future) -> Result<InstalledBrowser> {
    let client = fetch::client(&options.index_url, &Authorities::in_file(options.ca_certificates.as_deref())?)?;
    let fetch::Release { version, url } = fetch::stable_release(&client, &options.index_url, options.timeout).await?;
    let destination = installs.join(&version);
    let path = places::executable_in(&destination);
    if path.is_file() {
        return Ok(InstalledBrowser { path, version, already_there: true });
    }

    // Beside the destination, so that one rename completes the install.
    let staging = store::make_private_folder(installs)
        .and_then(|()| Scratch::new_in(installs))
        .map_err(|error| cannot_write(installs, error))?;
    scratch::sweep(installs);
    let archive_path = staging.path().join("browser.zip");
    let mut archive = File::create_new(&archive_path).map_err(|error| cannot_write(&archive_path, error))?;
    tokio::select! {
        biased;
        _ = cancelled => return Err(Error::new(ErrorCode::Cancelled, "the download was cancelled")),
        downloaded = fetch::download(&client, &url, options.timeout, &mut archive) => downloaded?,
    }

    let unpacked = staging.path().join("unpacked");
    unpack::unpack(archive, &unpacked, unpack::LIMITS).map_err(|error| bad_archive(&url, error))?;
    if !places::executable_in(&unpacked).is_file() {
        return Err(bad_archive(&url, "it holds no browser"));
    }
    // It fails on a file system with no permissions, where none are needed.
    #[cfg(windows)]
    if let Err(error) = super::os::let_sandbox_read(&unpacked) {
        tracing::warn!(%error, "could not let the browser's sandbox read its files");
    }
    match fs::rename(&unpacked, &destination) {
        Ok(()) => Ok(InstalledBrowser { path, version, already_there: false }),
        // Another program got there first.
        Err(_) if path.is_file() => Ok(InstalledBrowser { path, version, already_there: true }),
        Err(error) if destination.exists() => {
            Err(cannot_write(&destination, error).with_hint("that folder holds a damaged install: remove it"))
        }
        Err(error) => Err(cannot_write(&destination, error)),
    }
}

fn cannot_write(path: &Path, why: impl Display) -> Error {
    Error::new(ErrorCode::InstallFailed, format!("could not write {}: {why}", path.display()))
        .with_hint("set SUREHAND_HOME to a writable folder with 1 GB free")
}

fn bad_archive(url: &str, why: impl Display) -> Error {
    Error::new(ErrorCode::InstallFailed, format!("could not unpack {url}: {why}")).with_hint(
        "check that the disk has 1 GB free and try again, or install the system's Chrome or Chromium package",
    )
}
