//! A profile that is kept in `SUREHAND_HOME/profiles`, and has one owner at a time.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, io, process, thread};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::os;
use crate::error::{Error, ErrorCode, Result};
use crate::store::{self, Home};

const VERSION: u64 = 1;
const ABOUT: &str = "profile.json";
const OWNER: &str = "owner.json";
pub(super) const DATA: &str = "data";
/// The browser of an owner that was killed holds the lock until it has saved its cookies.
const ORPHAN_PATIENCE: Duration = Duration::from_secs(15);
const POLL_PAUSE: Duration = Duration::from_millis(50);

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct About {
    version: u64,
    /// Whether its cookies are encrypted with a key in the system's keychain, as those of a clone are.
    #[serde(default)]
    pub uses_keychain: bool,
}

impl About {
    pub fn write(folder: &Path, uses_keychain: bool) -> Result<()> {
        store::replace(&folder.join(ABOUT), json!(Self { version: VERSION, uses_keychain }).to_string())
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
    pub(super) about: About,
}

pub(super) fn folder_of(home: &Home, name: &str) -> Result<PathBuf> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    match is_plain && (1..=64).contains(&name.len()) {
        // Not every file system tells the cases apart.
        true => std::path::absolute(home.file("profiles")?.join(name.to_lowercase()))
            .map_err(|it| store::failure(Path::new(name), it)),
        false => Err(Error::new(ErrorCode::InvalidConfig, "a profile's name has 1 to 64 letters, digits, - and _")
            .with_hint("clone_profile makes one from a folder of Chrome's")),
    }
}

/// Where the browser keeps a named profile, whoever owns it.
pub(crate) fn user_data_of(home: &Home, name: &str) -> Result<PathBuf> {
    Ok(folder_of(home, name)?.join(DATA))
}

impl NamedProfile {
    /// Makes it if need be. It blocks.
    pub fn claim(home: &Home, name: &str) -> Result<Self> {
        let folder = folder_of(home, name)?;
        let lock = lock(&folder, name)?;
        if !folder.join(ABOUT).exists() {
            About::write(&folder, false)?;
        }
        let text = store::read(&folder.join(ABOUT))?.unwrap_or_default();
        store::check_json_version(folder.display(), text.as_bytes(), VERSION, ErrorCode::Storage)?;
        let about: About = serde_json::from_str(&text).map_err(|error| store::failure(&folder.join(ABOUT), error))?;
        let program = env::current_exe().ok().and_then(|path| Some(path.file_name()?.to_string_lossy().into()));
        let since = store::now();
        let owner = Owner { pid: process::id(), program: program.unwrap_or_default(), since };
        store::replace(&folder.join(OWNER), json!(owner).to_string())?;
        Ok(Self { folder, lock, about })
    }

    pub(super) fn user_data(&self) -> PathBuf {
        self.folder.join(DATA)
    }

    /// While the browser has this open, the profile counts as in use, even after its owner died.
    pub(super) fn share_lock(&self) -> io::Result<File> {
        self.lock.try_clone()
    }

    /// The browser's own lock may name a host that is no more. Its last tabs must not come back with its last cookies.
    pub(super) fn forget_last_run(&self) {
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
            None if began.elapsed() > ORPHAN_PATIENCE => "a browser whose session has ended".into(),
            None => {
                thread::sleep(POLL_PAUSE);
                continue;
            }
        };
        return Err(Error::new(ErrorCode::ProfileLocked, format!("the profile {name} is in use by {holder}"))
            .with_hint("close that session, as by `surehand stop`, or use another profile"));
    }
}

impl Drop for NamedProfile {
    /// A child that another thread is just starting has a copy of the lock, for a moment in which nobody is the owner.
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder.join(OWNER));
    }
}
