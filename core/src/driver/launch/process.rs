//! A running browser, from its start to the removal of its last file.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use parking_lot::Mutex;
use tokio::task::spawn_blocking;

use super::flags::{self, Options};
use super::profile::Profile;
use super::stderr::Stderr;
use super::{os, places, snap};
use crate::driver::cdp::Transport;
use crate::error::{Error, ErrorCode, Result};

/// The longest wait for processes to go, once they were asked or killed.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);
/// The same for a browser that has a profile to save.
const SAVE_TIMEOUT: Duration = Duration::from_secs(20);

/// Owns the browser's processes and files. Dropping it removes both before it returns, and needs no runtime.
#[derive(Debug)]
pub(crate) struct Process {
    executable: PathBuf,
    pub is_headless: bool,
    /// `None` once it was killed and waited for, after which its id may be another program's.
    child: Mutex<Option<Child>>,
    stderr: Arc<Stderr>,
    profile: Profile,
}

impl Process {
    pub(super) fn spawn(executable: PathBuf, options: &Options) -> Result<(Self, Transport)> {
        let is_snap = places::is_snap(&executable);
        options.profile.iter().filter(|_| is_snap).try_for_each(|named| snap::check_profile(&named.user_data()))?;
        let profile = Profile::create(options, is_snap).map_err(cannot_make_profile)?;
        let (stderr, stderr_writer) = Stderr::listen().map_err(|error| cannot_start(&executable, &error))?;
        let mut command = Command::new(&executable);
        command
            .args(flags::command_line(options, &profile.user_data(), os::is_root()))
            .envs(profile.environment())
            .envs(options.cookie_key().bus_address())
            .stdin(profile.share_lock().map_err(cannot_make_profile)?)
            .stdout(Stdio::null())
            .stderr(stderr_writer);
        #[cfg(target_os = "linux")]
        if options.headless {
            let path = super::app_links::search_path_that_drops_them(profile.folder());
            command.env("PATH", path.map_err(cannot_make_profile)?);
        }
        // Some of surehand's own variables hold passwords, and the browser needs none of them.
        for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SUREHAND_")) {
            command.env_remove(name);
        }
        let (child, transport) = os::spawn(command).map_err(|error| cannot_start(&executable, &error))?;
        Ok((
            Self { executable, is_headless: options.headless, child: Mutex::new(Some(child)), stderr, profile },
            transport,
        ))
    }

    /// Where the browser saves files. With no `wanted` folder, it is one that is removed with the profile.
    pub fn downloads_dir(&self, wanted: Option<PathBuf>) -> PathBuf {
        let wanted = if self.profile.is_of_snap { wanted.and_then(snap::downloads_folder) } else { wanted };
        wanted.unwrap_or_else(|| self.profile.downloads())
    }

    pub fn user_data(&self) -> PathBuf {
        self.profile.user_data()
    }

    /// Explains a browser that closed its pipe while starting, and kills what is left of it.
    pub async fn why_it_ended(&self) -> Error {
        self.exit().await;
        let status = self.kill().map(|status| format!(" ({status})")).unwrap_or_default();
        let stderr_text = self.stderr.last_lines();
        let quote = if stderr_text.is_empty() { String::new() } else { format!(", saying: {stderr_text}") };
        let message = format!("{} ended while starting{status}{quote}", self.executable.display());
        Error::new(ErrorCode::LaunchFailed, message).with_hint(remedy(&stderr_text))
    }

    /// Gives a browser that was asked to close a moment to do so, then removes whatever is left.
    pub async fn end(self) {
        self.exit().await;
        // This fails only if the runtime is shutting down, and `self` is dropped then too.
        let _ = spawn_blocking(move || drop(self)).await;
    }

    async fn exit(&self) {
        let (stderr, timeout) = (Arc::clone(&self.stderr), self.exit_timeout());
        let _ = spawn_blocking(move || stderr.wait_for_end(timeout)).await;
    }

    /// For a browser that was asked to close, and that nobody waits for. One with a profile to save is given time.
    pub fn abandon(self) {
        if self.profile.is_kept() {
            let end = move || self.stderr.wait_for_end(self.exit_timeout());
            let _ = std::thread::Builder::new().name("surehand-exit".into()).spawn(end);
        }
    }

    fn exit_timeout(&self) -> Duration {
        if self.profile.is_kept() { SAVE_TIMEOUT } else { EXIT_TIMEOUT }
    }

    fn kill(&self) -> Option<ExitStatus> {
        let mut child = self.child.lock().take()?;
        if let Err(error) = os::kill_tree(&child) {
            tracing::debug!(%error, "could not kill the browser's processes; they may be gone already");
        }
        // A child that cannot be killed is not waited for: that could take for ever.
        child.kill().and_then(|()| child.wait()).ok()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        // The profile is dropped next, and a process that was still dying could write to it again.
        self.stderr.wait_for_end(EXIT_TIMEOUT);
    }
}

fn cannot_make_profile(error: io::Error) -> Error {
    Error::new(ErrorCode::LaunchFailed, format!("could not make a profile in {}: {error}", env::temp_dir().display()))
        .with_hint("set TMPDIR (TMP on Windows) to a writable folder with free space")
}

fn cannot_start(executable: &Path, error: &io::Error) -> Error {
    Error::new(ErrorCode::LaunchFailed, format!("could not start {}: {error}", executable.display()))
        .with_hint(remedy(""))
}

/// A hint, from what the browser wrote to standard error.
fn remedy(stderr_text: &str) -> &'static str {
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| stderr_text.contains(phrase));
    if mentions(&["error while loading shared libraries"]) {
        "install the library that it names; installing the system's Chromium package brings them all"
    } else if mentions(&["Missing X server", "platform failed to initialize"]) {
        "there is no display for a window: use a desktop, run headless, or run under `xvfb-run`"
    } else if mentions(&["No usable sandbox", "SUID sandbox", "Failed to move to new namespace"]) {
        "the browser's sandbox cannot start: use the system's Chrome or Chromium package, or allow unprivileged user \
         namespaces"
    } else if mentions(&["Socket path too long"]) {
        "set TMPDIR to a folder with a shorter path"
    } else {
        "check that it is Chrome, Chromium or Edge and starts by hand; SUREHAND_BROWSER chooses another, and \
         `surehand install-browser` fetches one"
    }
}
