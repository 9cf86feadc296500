//! Ubuntu's Chromium is a snap. It has a `/tmp` of its own, and reaches only the visible part of the user's home folder.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorCode, Result};

/// Takes the place of the temporary folder: both the snap and surehand can write here.
pub(super) fn shared_folder() -> Option<PathBuf> {
    Some(env::home_dir()?.join("snap/chromium/common"))
}

/// The `wanted` folder if the snap can reach it, and otherwise one that also outlasts the session.
pub(super) fn downloads_folder(wanted: PathBuf) -> Option<PathBuf> {
    if can_reach(&wanted) { Some(wanted) } else { Some(shared_folder()?.join("surehand/downloads")) }
}

fn can_reach(path: &Path) -> bool {
    env::home_dir().is_some_and(|home| is_visible_in(&home, path))
}

fn is_visible_in(home: &Path, path: &Path) -> bool {
    let top = path.strip_prefix(home).ok().and_then(|inner| inner.iter().next());
    top.is_some_and(|name| !name.as_encoded_bytes().starts_with(b"."))
}

/// Given a folder that it cannot reach, the snap would lose the profile's logins.
pub(super) fn check_profile(user_data: &Path) -> Result<()> {
    if can_reach(user_data) {
        return Ok(());
    }
    let message = format!("the browser is a snap, which cannot use the profile in {}", user_data.display());
    Err(Error::new(ErrorCode::LaunchFailed, message)
        .with_hint("run `surehand install-browser`, or install Google Chrome: surehand prefers either to a snap"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::super::places::best_of;
    use super::*;

    #[test]
    fn a_snap_reaches_no_hidden_folder_and_nothing_outside_home() {
        let reaches = |path: &str| is_visible_in(Path::new("/home/user"), Path::new(path));
        assert!(reaches("/home/user/snap/chromium/common/x") && reaches("/home/user/work/.state"));
        assert!(!reaches("/home/user/.local/share/surehand") && !reaches("/tmp/x") && !reaches("/home/user2/x"));
    }

    #[test]
    fn a_snap_is_chosen_only_if_there_is_no_other_browser() {
        let folder = tempfile::tempdir().unwrap();
        let (wrapper, plain) = (folder.path().join("chromium-browser"), folder.path().join("chrome"));
        fs::write(&wrapper, "#!/bin/sh\nexec /snap/bin/chromium \"$@\"\n").unwrap();
        fs::write(&plain, "#!/bin/sh\nexec /usr/lib/chromium/chromium \"$@\"\n").unwrap();
        let snap = PathBuf::from("/snap/bin/chromium");
        assert_eq!(best_of([&snap, &wrapper, &plain].into_iter().cloned()), Some(plain));
        assert_eq!(best_of([&wrapper, &snap].into_iter().cloned()), Some(wrapper));
    }
}
