//! Programs for the slow tests that few systems package.

use std::path::{self, Path, PathBuf};

use crate::shell::{Failure, Result, command, is_on_path, run};

/// The program on PATH, or else the one from conda-forge's `package`, which is installed if need be.
pub fn program(package: &str, name: &str) -> Result<PathBuf> {
    let prefix = path::absolute(Path::new("target/test-tools").join(package)).unwrap_or_default();
    let find = || which::which(name).or_else(|_| which::which(prefix.join("bin").join(name))).ok();
    if find().is_none() && is_on_path("micromamba") {
        run(command("micromamba", "create --yes --quiet --channel conda-forge --prefix").arg(&prefix).arg(package))?;
    }
    let advice = format!("put {name} on PATH, or micromamba to have it installed");
    find().ok_or_else(|| Failure::new(format!("found no {name}")).advise(&advice))
}
