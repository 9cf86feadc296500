//! A new user, who has no Rust, empty caches, and no registries but ours.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::registries::Registry;
use super::tools;
use crate::browser::with_test_home;
use crate::files;
use crate::shell::{Failure, Result};

const RUST_PROGRAMS: [&str; 3] = ["cargo", "rustc", "rustup"];
const TOOL_SETTINGS: [&str; 5] = ["CARGO", "RUST", "NPM_", "PIP_", "UV_"];

pub struct User {
    pub folder: PathBuf,
    variables: Vec<(&'static str, OsString)>,
}

impl User {
    pub fn new(folder: PathBuf, python: &Registry, npm: &Registry) -> Result<Self> {
        files::write(folder.join("npmrc"), "audit=false\nfund=false\nupdate-notifier=false\n")?;
        let variables = vec![
            ("PATH", path_without_rust(&folder.join("programs"))?),
            ("npm_config_registry", (&npm.url).into()),
            ("npm_config_userconfig", folder.join("npmrc").into()),
            ("npm_config_cache", folder.join("npm-cache").into()),
            ("PIP_INDEX_URL", (&python.url).into()),
            // pip reads no settings if it is given the null device for them.
            ("PIP_CONFIG_FILE", if cfg!(windows) { "nul" } else { "/dev/null" }.into()),
            ("PIP_CACHE_DIR", folder.join("pip-cache").into()),
            ("PIP_DISABLE_PIP_VERSION_CHECK", "1".into()),
            ("UV_DEFAULT_INDEX", (&python.url).into()),
            ("UV_NO_CONFIG", "1".into()),
            ("UV_CACHE_DIR", folder.join("uv-cache").into()),
            ("UV_TOOL_DIR", folder.join("uv-tools").into()),
            ("UV_PYTHON", tools::program("python", "").get_program().into()),
        ];
        Ok(Self { folder, variables })
    }

    /// The command as this user would run it.
    pub fn runs(&self, mut command: Command) -> Command {
        for (name, _) in env::vars_os() {
            if TOOL_SETTINGS.iter().any(|start| name.to_string_lossy().to_uppercase().starts_with(start)) {
                command.env_remove(name);
            }
        }
        with_test_home(&mut command).envs(self.variables.iter().cloned()).current_dir(&self.folder);
        command
    }
}

/// A folder that has Rust, such as `/usr/bin`, may have Node too. Its other programs are linked into `links`.
fn path_without_rust(links: &Path) -> Result<OsString> {
    let has_rust = |folder: &Path| RUST_PROGRAMS.iter().any(|name| which::which(folder.join(name)).is_ok());
    let mut folders = Vec::new();
    for (index, folder) in env::split_paths(&env::var_os("PATH").unwrap_or_default()).enumerate() {
        if !has_rust(&folder) {
            folders.push(folder);
            continue;
        }
        let stand_in = links.join(index.to_string());
        #[cfg(unix)]
        link_all_but_rust(&folder, &stand_in)
            .map_err(|error| Failure::new(format!("could not link the programs of {}: {error}", folder.display())))?;
        folders.push(stand_in);
    }
    env::join_paths(folders).map_err(|error| Failure::new(format!("could not make a PATH without Rust: {error}")))
}

#[cfg(unix)]
fn link_all_but_rust(folder: &Path, links: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(links)?;
    for entry in folder.read_dir()? {
        let name = entry?.file_name();
        if !RUST_PROGRAMS.iter().any(|program| name == *program) {
            std::os::unix::fs::symlink(folder.join(&name), links.join(&name))?;
        }
    }
    Ok(())
}
