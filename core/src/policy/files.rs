//! Which files a caller may give to a page, and where it may not write.

use std::env;
use std::path::{self, Component, Path, PathBuf};

use super::rules::{Rules, denied};
use crate::error::{Error, ErrorCode, Result};
use crate::model::quote;

impl Rules {
    /// `file` is a real path. `homes` hold surehand's own state.
    pub fn check_upload(&self, file: &Path, homes: &[PathBuf]) -> Result<()> {
        let folders = self.policy.upload_folders.clone().unwrap_or_else(|| working_folder().into_iter().collect());
        let is_hidden = |inner: &Path| inner.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
        let inner_paths: Vec<_> = folders.iter().filter_map(|folder| file.strip_prefix(folder).ok()).collect();
        let names: Vec<String> = folders.iter().map(|folder| quote(&folder.to_string_lossy())).collect();
        let allowed = match (names.is_empty(), self.policy.upload_folders.is_some()) {
            (false, _) => names.join(", "),
            (true, true) => "none".into(),
            (true, false) => "none, as the working folder is or contains the home folder".into(),
        };
        let outside = format!("is outside the folders that may be uploaded from: {allowed}");
        let fault = match () {
            () if homes.iter().any(|home| file.starts_with(real_path(home))) => "is part of surehand's own state",
            () if inner_paths.is_empty() => &outside,
            // A project's keys lie in `.env` and `.git`.
            () if inner_paths.into_iter().all(is_hidden) => "is hidden, or in a hidden folder",
            () => return Ok(()),
        };
        Err(denied(format!("{} {fault}", quote(&file.to_string_lossy())), "upload_folders"))
    }
}

/// The user's home folder and its parents do not count as a working folder.
fn working_folder() -> Option<PathBuf> {
    let folder = real_path(&env::current_dir().ok()?);
    let holds_home = env::home_dir().is_some_and(|home| real_path(&home).starts_with(&folder));
    (!holds_home && folder.parent().is_some()).then_some(folder)
}

/// Otherwise a download could overwrite `config.toml`, and with it the policy.
pub(crate) fn check_saving(path: &Path, homes: &[PathBuf]) -> Result<()> {
    let real = real_path(path);
    match homes.iter().any(|home| real.starts_with(real_path(home))) {
        true => Err(Error::new(ErrorCode::Denied, "nothing may be saved among surehand's own state")
            .with_hint("name a folder outside SUREHAND_HOME")),
        false => Ok(()),
    }
}

/// The real path of a file to write. A model may choose it, so it must have one of the `endings`, and must not exist.
pub(crate) fn destination(path: &Path, endings: &[&str], homes: &[PathBuf]) -> Result<PathBuf> {
    let real = real_path(path);
    let has_ending = real.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)));
    let fault = match () {
        () if !has_ending => format!("does not end in .{}", endings.join(" or .")),
        () if !real.parent().is_some_and(Path::is_dir) => "is not in a folder that exists".into(),
        // An answer is JSON, which holds nothing else.
        () if real.to_str().is_none() => "leads to a path that is not Unicode".into(),
        () => match check_saving(&real, homes).map(|()| real.symlink_metadata())? {
            Ok(_) => "exists already".into(),
            Err(_) => return Ok(real),
        },
    };
    Err(Error::invalid(format!("{} {fault}", quote(&path.to_string_lossy()))).with_hint("name another file"))
}

/// Where a path leads, through every link. It need not exist.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        match part {
            Component::ParentDir => _ = real.pop(),
            part => real.push(part),
        }
        real = if real.has_root() { real.canonicalize().unwrap_or(real) } else { real };
    }
    real
}
