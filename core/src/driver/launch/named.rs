//! A profile that is kept in `SUREHAND_HOME/profiles`, and has one owner at a time.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, io, process, thread};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::cookie_key::{CookieKey, is_secret_service_open};
use super::os;
use crate::error::{Error, ErrorCode, Result};
use crate::store::{self, Home};

const VERSION: u64 = 2;
const INFO: &str = "profile.json";
const OWNER: &str = "owner.json";
pub(super) const DATA: &str = "data";
/// The browser of an owner that was killed holds the lock until it has saved its cookies.
const ORPHAN_TIMEOUT: Duration = Duration::from_secs(15);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize)]
pub(super) struct ProfileInfo {
    version: u64,
    #[serde(default)]
    uses_keychain: bool,
    /// Since version 2. A release that does not know it would start the browser without the key, and lose the cookies.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    uses_secret_service: bool,
}

impl ProfileInfo {
    pub fn write(folder: &Path, key: CookieKey) -> Result<()> {
        let (uses_keychain, uses_secret_service) = (key != CookieKey::Public, key == CookieKey::SecretService);
        let about = Self { version: if uses_secret_service { VERSION } else { 1 }, uses_keychain, uses_secret_service };
        store::replace(&folder.join(INFO), json!(about).to_string())
    }

    /// `None` for a profile that has never been used.
    fn read(folder: &Path) -> Result<Option<CookieKey>> {
        let Some(text) = store::read(&folder.join(INFO))? else { return Ok(None) };
        store::check_json_version(folder.display(), text.as_bytes(), VERSION, ErrorCode::Storage)?;
        let hint = "restore it from a backup, or use another profile";
        Ok(Some(
            match serde_json::from_str(&text).map_err(|error| store::damaged(&folder.join(INFO), &error, hint))? {
                Self { uses_secret_service: true, .. } => CookieKey::SecretService,
                Self { uses_keychain: true, .. } => CookieKey::DesktopDefault,
                Self { .. } => CookieKey::Public,
            },
        ))
    }
}

#[derive(Serialize, Deserialize)]
struct Owner {
    pid: u32,
    program: String,
    since: String,
}

/// The system releases its lock however the owner ends, so no lock is ever stale.
#[derive(Debug)]
pub(crate) struct NamedProfile {
    folder: PathBuf,
    lock: File,
    pub(super) cookie_key: CookieKey,
}

/// Where the browser keeps a named profile, whoever owns it.
pub(crate) fn user_data_of(home: &Home, name: &str) -> Result<PathBuf> {
    Ok(store::profile_folder(home, name)?.join(DATA))
}

impl NamedProfile {
    /// Makes it if need be. With `seeks_keychain`, its cookies move under the keychain's key if there is one. It blocks.
    pub fn claim(home: &Home, name: &str, seeks_keychain: bool) -> Result<Self> {
        let folder = store::profile_folder(home, name)?;
        let lock = lock(&folder, name)?;
        let stored = ProfileInfo::read(&folder)?;
        let cookie_key = match stored.unwrap_or_default() {
            CookieKey::Public if seeks_keychain => CookieKey::best_for(stored.is_none()),
            key => key,
        };
        if stored != Some(cookie_key) {
            ProfileInfo::write(&folder, cookie_key)?;
        }
        let program = env::current_exe().ok().and_then(|path| Some(path.file_name()?.to_string_lossy().into()));
        let since = store::now();
        let owner = Owner { pid: process::id(), program: program.unwrap_or_default(), since };
        store::replace(&folder.join(OWNER), json!(owner).to_string())?;
        Ok(Self { folder, lock, cookie_key })
    }

    /// A browser that gets no key deletes the cookies that it cannot read. It blocks.
    pub fn check_key(&self) -> Result<()> {
        if self.cookie_key != CookieKey::SecretService || is_secret_service_open() {
            return Ok(());
        }
        let message = "the key of the profile's cookies is in the keychain, which is locked or does not answer";
        Err(Error::new(ErrorCode::VaultUnavailable, message)
            .with_hint("unlock it; for jobs that have no keychain, make a profile with SUREHAND_VAULT=file"))
    }

    pub(super) fn user_data(&self) -> PathBuf {
        self.folder.join(DATA)
    }

    /// While the browser has this open, the profile counts as in use, even after its owner died.
    pub(super) fn share_lock(&self) -> io::Result<File> {
        self.lock.try_clone()
    }

    /// Removes the browser's own lock, which may name another host, and its saved tabs, which must not be restored.
    pub(super) fn clear_last_run(&self) {
        for name in ["SingletonLock", "SingletonSocket", "SingletonCookie"] {
            let _ = fs::remove_file(self.user_data().join(name));
        }
        for name in ["Default/Sessions", "Default/Sessions_Encrypted"] {
            let _ = fs::remove_dir_all(self.user_data().join(name));
        }
    }
}

fn lock(folder: &Path, name: &str) -> Result<File> {
    let (path, began) = (folder.join("owner.lock"), Instant::now());
    let lock = store::open_private(&path).map_err(|error| store::failure(&path, error))?;
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::Error(error)) => return Err(store::failure(&path, error)),
            Err(TryLockError::WouldBlock) => {}
        }
        let owner = fs::read(folder.join(OWNER)).ok().and_then(|bytes| serde_json::from_slice::<Owner>(&bytes).ok());
        let holder = match owner.filter(|owner| os::is_running(owner.pid)) {
            Some(Owner { pid, program, since }) => format!("{program}, process {pid}, since {since}"),
            None if began.elapsed() > ORPHAN_TIMEOUT => "a browser whose session has ended".into(),
            None => {
                thread::sleep(POLL_INTERVAL);
                continue;
            }
        };
        return Err(Error::new(ErrorCode::ProfileLocked, format!("the profile {name} is in use by {holder}"))
            .with_hint("close that session (`surehand daemon status` lists them), or use another profile"));
    }
}

impl Drop for NamedProfile {
    /// A child that another thread is spawning briefly holds a copy of the lock, so the owner's file goes first.
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder.join(OWNER));
    }
}
