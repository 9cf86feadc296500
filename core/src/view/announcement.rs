//! How `surehand view` finds the views of other processes: a file for each, which only the user can read.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::store::{self, Home};

/// Its lock tells a live view from one whose process was killed. Dropping it removes the files.
pub(super) struct Announcement {
    path: PathBuf,
    _lock: File,
}

impl Announcement {
    pub fn folder(home: &Home) -> Result<PathBuf> {
        Ok(home.file("run")?.join("views"))
    }

    pub fn new(folder: &Path, url: &str) -> Result<Self> {
        let path = folder.join(store::timestamped_name()?).with_extension("url");
        let life = path.with_extension("life");
        let lock = store::open_private(&life).and_then(|file| file.lock().map(|()| file));
        let announcement = Self { _lock: lock.map_err(|error| store::failure(&life, error))?, path };
        store::replace(&announcement.path, url).map(|()| announcement)
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

fn remove(path: &Path) {
    let _ = (fs::remove_file(path), fs::remove_file(path.with_extension("life")));
}

/// Those of the live views, the oldest first.
pub(super) fn urls_in(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    let mut files: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == "url")).collect();
    files.sort();
    let is_live =
        |path: &PathBuf| File::open(path.with_extension("life")).is_ok_and(|it| it.try_lock_shared().is_err());
    let (live, dead): (Vec<_>, Vec<_>) = files.into_iter().partition(is_live);
    dead.iter().for_each(|path| remove(path));
    live.iter().filter_map(|path| fs::read_to_string(path).ok()).collect()
}

#[cfg(feature = "embed")]
pub(crate) fn announced_urls() -> Result<Vec<String>> {
    Ok(urls_in(&Announcement::folder(&Home::of(None))?))
}
