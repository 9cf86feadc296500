//! Keeps a headless browser on Linux from asking whether to open another program for a link such as `tel:`.
//!
//! Nobody could answer, no command closes that prompt, and the tab takes no input while it is open. The browser first
//! asks `xdg-settings` whether it handles the scheme itself, and drops the link if the answer is yes.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{env, fs, io};

/// Puts an `xdg-settings` that always says yes into `folder`, and gives a `PATH` on which it comes first.
pub(super) fn search_path_that_drops_them(folder: &Path) -> io::Result<OsString> {
    let programs = folder.join("bin");
    let script = programs.join("xdg-settings");
    fs::create_dir(&programs)?;
    fs::write(&script, "#!/bin/sh\necho yes\n")?;
    fs::set_permissions(&script, fs::Permissions::from_mode(0o700))?;
    let inherited = env::var_os("PATH").unwrap_or_default();
    env::join_paths([programs].into_iter().chain(env::split_paths(&inherited))).map_err(io::Error::other)
}
