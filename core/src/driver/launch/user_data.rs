//! Where the user's own browsers keep their profiles.

use std::env;
use std::path::{Path, PathBuf};

use crate::store::path_from_env;

/// Of Chrome, Chromium and Edge, whether they are there or not.
pub(crate) fn user_data_folders() -> Vec<PathBuf> {
    let in_home = |folder: &str| env::home_dir().map(|home| home.join(folder));
    let (parent, folders) = match env::consts::OS {
        "macos" => (in_home("Library/Application Support"), ["Google/Chrome", "Chromium", "Microsoft Edge"]),
        "windows" => (
            path_from_env("LOCALAPPDATA"),
            ["Google/Chrome/User Data", "Chromium/User Data", "Microsoft/Edge/User Data"],
        ),
        _ => (
            path_from_env("XDG_CONFIG_HOME").or_else(|| in_home(".config")),
            ["google-chrome", "chromium", "microsoft-edge"],
        ),
    };
    parent.iter().flat_map(|parent| folders.map(|folder| parent.join(folder))).collect()
}

/// Whether a browser has left the mark that it makes while it runs.
pub(crate) fn is_open(user_data: &Path) -> bool {
    ["SingletonLock", "lockfile"].iter().any(|lock| user_data.join(lock).symlink_metadata().is_ok())
}
