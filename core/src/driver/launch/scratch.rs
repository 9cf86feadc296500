//! Temporary folders that go away even if their owner is killed.
//!
//! The owner holds a lock on a file in the folder. The system releases it however the owner ends, so a lock that can be
//! taken marks a folder that is safe to remove.

use std::fs::{self, DirEntry, File};
use std::io;
use std::path::{self, Path, PathBuf};

use super::os;

const PREFIX: &str = "surehand-";
pub(super) const LOCK: &str = "surehand-owner.lock";

/// A folder that only this user can read, removed on drop.
#[derive(Debug)]
pub(super) struct Scratch {
    path: PathBuf,
    lock: File,
}

impl Scratch {
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(path::absolute(parent)?)?;

        // The file gets its name only once it is locked, so that no sweep takes a new folder for an abandoned one.
        // On a file system with no locks it never does, and the folder is never swept.
        let unnamed = folder.path().join("locking");
        let lock = File::create_new(&unnamed)?;
        if lock.try_lock().is_ok() {
            fs::rename(unnamed, folder.path().join(LOCK))?;
        }
        Ok(Self { path: folder.keep(), lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// An empty file. While a child process has it open, the folder counts as in use, even after its owner died.
    pub fn share_lock(&self) -> io::Result<File> {
        self.lock.try_clone()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Err(error) = remove(&self.path) {
            tracing::warn!(%error, path = %self.path.display(), "could not remove a temporary folder");
        }
    }
}

/// Removes the scratch folders in `parent` whose owners are dead.
pub(super) fn sweep(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten().filter(is_our_folder) {
        if let Ok(lock) = File::open(entry.path().join(LOCK))
            && lock.try_lock().is_ok()
            && let Err(error) = remove(&entry.path())
        {
            tracing::debug!(%error, path = %entry.path().display(), "could not sweep an abandoned folder");
        }
    }
}

/// Anyone can write to the temporary folder, so links and other users' folders are passed over.
fn is_our_folder(entry: &DirEntry) -> bool {
    entry.file_name().to_string_lossy().starts_with(PREFIX)
        && entry.metadata().is_ok_and(|metadata| metadata.is_dir() && os::is_owned_by_user(&metadata))
}

/// The lock file outlasts the bulk, so that a later sweep finishes a removal that was cut short.
fn remove(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        }
    }
    fs::remove_dir_all(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_with(path: PathBuf, file: &str) -> PathBuf {
        fs::create_dir_all(path.join("nested")).unwrap();
        File::create(path.join(file)).unwrap();
        path
    }

    #[test]
    fn a_sweep_takes_only_what_was_abandoned() {
        let parent = tempfile::tempdir().unwrap();
        let in_use = Scratch::new_in(parent.path()).unwrap();
        let abandoned = folder_with(parent.path().join("surehand-dead"), LOCK);
        let namesake = folder_with(parent.path().join("surehand-notes"), "notes.txt");
        let elsewhere = folder_with(parent.path().join("elsewhere"), LOCK);
        #[cfg(unix)]
        std::os::unix::fs::symlink(&elsewhere, parent.path().join("surehand-link")).unwrap();

        sweep(parent.path());

        assert!(!abandoned.exists());
        assert!(in_use.path().join(LOCK).exists());
        assert!(namesake.join("nested").exists());
        assert!(elsewhere.join("nested").exists());
    }
}
