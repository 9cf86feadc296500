//! Where surehand keeps what outlives a session.
//!
//! `cargo xtask` compiles this file too, so it uses nothing else of the crate.

use std::env;
use std::path::PathBuf;

/// The folder of all state: `SUREHAND_HOME`, or else one in the user's data folder. It may not exist yet.
pub fn home() -> Option<PathBuf> {
    path_from_env("SUREHAND_HOME").or_else(|| Some(data_folder()?.join("surehand")))
}

/// The path in an environment variable. An empty variable counts as unset.
pub(crate) fn path_from_env(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn data_folder() -> Option<PathBuf> {
    if cfg!(windows) {
        path_from_env("LOCALAPPDATA")
    } else if cfg!(target_os = "macos") {
        Some(env::home_dir()?.join("Library/Application Support"))
    } else {
        let chosen = path_from_env("XDG_DATA_HOME").filter(|path| path.is_absolute());
        chosen.or_else(|| Some(env::home_dir()?.join(".local/share")))
    }
}
