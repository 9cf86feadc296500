//! Files that outlive a session: private to the user, written atomically, and locked against other processes.

mod downloads;
mod home;
mod stamps;
mod user_files;

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(crate) use downloads::create_named;
pub use home::home;
pub(crate) use home::path_from_env;
pub(crate) use stamps::{hex, now, now_millis, random, timestamped_name};
pub(crate) use user_files::{FileStore, Name, at_line, check_size, read_text, read_yaml, write_yaml};

use crate::error::{Error, ErrorCode, Result};

/// The folder of a session's state. A user with no home folder has none, and can still browse.
#[derive(Clone, Debug, Default)]
pub(crate) struct Home(pub Option<PathBuf>);

impl Home {
    /// The folder that an option names, or else the default. It does not read `config.toml`, which may be broken.
    pub fn of(option: Option<PathBuf>) -> Self {
        Self(option.or_else(home))
    }

    pub fn file(&self, name: &str) -> Result<PathBuf> {
        let nowhere = || Error::new(ErrorCode::Storage, format!("there is no folder for {name}"));
        Ok(self.0.as_ref().ok_or_else(|| nowhere().with_hint("set SUREHAND_HOME"))?.join(name))
    }
}

/// The folder of a named profile and its memory. It may not exist yet.
pub(crate) fn profile_folder(home: &Home, name: &str) -> Result<PathBuf> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    match is_plain && (1..=64).contains(&name.len()) {
        // Not every file system tells the cases apart.
        true => std::path::absolute(home.file("profiles")?.join(name.to_lowercase()))
            .map_err(|it| failure(Path::new(name), it)),
        false => Err(Error::new(ErrorCode::InvalidConfig, "a profile's name has 1 to 64 letters, digits, - and _")
            .with_hint("clone_profile makes one from a folder of Chrome's")),
    }
}

pub(crate) fn failure(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Storage, format!("{}: {error}", path.display()))
        .with_hint("SUREHAND_HOME must be a folder that this user can write to, on a disk with room")
}

/// For a file of JSON that was read, and does not hold what it should.
pub(crate) fn damaged(path: &Path, error: &serde_json::Error, hint: &str) -> Error {
    failure(path, format!("it is damaged: {}", crate::model::plain_json_problem(error))).with_hint(hint)
}

pub(crate) fn make_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Opens a file to read and write, and makes it if need be.
pub fn open_private(path: &Path) -> io::Result<File> {
    path.parent().into_iter().try_for_each(make_private_folder)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path)
}

/// Waits for an exclusive lock on a file, which is held until the result is dropped.
pub fn lock(path: &Path) -> Result<File> {
    let lock = open_private(&path.with_extension("lock")).and_then(|file| file.lock().map(|()| file));
    lock.map_err(|error| failure(path, error))
}

/// `None` if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        // A dangling symbolic link is an error, not a missing file.
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => Ok(None),
        text => text.map(Some).map_err(|error| failure(path, error)),
    }
}

/// Replaces a file atomically with a private one. A symbolic link is followed.
pub fn replace(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        temp_file_beside(&path, content.as_ref())?.persist(&path).map(drop).map_err(io::Error::from)
    };
    write().map_err(|error| failure(path, error))
}

/// Writes a new file that only the user can read, and never over another.
pub(crate) fn create(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || temp_file_beside(path, content.as_ref())?.persist_noclobber(path).map(drop).map_err(io::Error::from);
    write().map_err(|error| failure(path, error))
}

/// A private temporary file in the same folder, synced to disk and ready to be renamed.
pub(crate) fn temp_file_beside(path: &Path, content: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let mut fresh = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    fresh.write_all(content)?;
    fresh.as_file().sync_all().map(|()| fresh)
}

#[derive(serde::Deserialize)]
struct Versioned {
    version: u64,
}

/// Refuses what a later release has written, so that it is never rewritten with a part lost.
pub(crate) fn check_version(what: impl std::fmt::Display, found: u64, known: u64, code: ErrorCode) -> Result<()> {
    match found <= known {
        true => Ok(()),
        false => Err(Error::new(code, format!("{what} has format version {found}, and this release knows {known}"))
            .with_hint("upgrade surehand")),
    }
}

/// The same for a JSON object, before the rest of it is read: a later release may give that another shape.
pub(crate) fn check_json_version(what: impl std::fmt::Display, json: &[u8], known: u64, code: ErrorCode) -> Result<()> {
    serde_json::from_slice(json).map_or(Ok(()), |Versioned { version }| check_version(what, version, known, code))
}

/// Runs blocking work on a thread of its own, so that the session's other calls go on.
pub(crate) async fn unblock<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    // Not `spawn_blocking`: a runtime waits for those threads as it ends, and a keychain prompt may never be answered.
    let (done, result) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().spawn(move || done.send(work()).is_ok()).map_err(|_| Error::internal())?;
    result.await.map_err(|_| Error::internal())?
}
