//! Programs for the slow tests that few systems package.

use std::env;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::shell::{Failure, Result, command, is_on_path, run};

/// A package of conda-forge and any that it needs beside it, unless its program is on PATH already.
pub struct Tool {
    prefix: PathBuf,
    pub program: PathBuf,
}

impl Tool {
    pub fn ensure(package: &str, name: &str) -> Result<Self> {
        let folder = Path::new("target/test-tools").join(package.split(['=', ' ']).next().unwrap_or(package));
        let prefix = path::absolute(folder).unwrap_or_default();
        let find = || which::which(name).or_else(|_| which::which(prefix.join("bin").join(name))).ok();
        if find().is_none() && is_on_path("micromamba") {
            run(command("micromamba", "create --yes --quiet --channel conda-forge --prefix")
                .arg(&prefix)
                .args(package.split(' ')))?;
        }
        let advice = format!("put {name} on PATH, or micromamba to have it installed");
        let program = find().ok_or_else(|| Failure::new(format!("found no {name}")).advise(&advice))?;
        Ok(Self { prefix, program })
    }

    /// One of the package's programs, as its activated environment would run it.
    pub fn command(&self, name: &str, args: &str) -> Command {
        let mut command = command(self.program.with_file_name(name), args);
        if self.program.starts_with(&self.prefix) {
            let outer = env::var_os("PATH").unwrap_or_default();
            let path = env::join_paths([self.prefix.join("bin")].into_iter().chain(env::split_paths(&outer)));
            command.env("CONDA_PREFIX", &self.prefix).env("PATH", path.unwrap_or(outer));
        }
        command
    }
}

/// The folder of a package's files, without what it depends on. `package` is such as `rust-src=1.95.0`.
pub fn unpack(package: &str) -> Result<PathBuf> {
    let prefix = path::absolute(Path::new("target/test-tools").join(package.replace('=', "-"))).unwrap_or_default();
    if !prefix.exists() {
        let mut create = command("micromamba", "create --yes --quiet --no-deps --channel conda-forge --prefix");
        run(create.arg(&prefix).arg(package))?;
    }
    Ok(prefix)
}
