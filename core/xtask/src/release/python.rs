//! The wheel and the source package for PyPI.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{VERSION, archive, temporary_folder, tools};
use crate::shell::{Result, cargo, filter, run};

/// maturin refuses to make a wheel that PyPI would not take.
pub fn wheel_builder(checkout: &Path, profile: &str, packages: &Path) -> Command {
    maturin(&format!("build --compatibility pypi --profile {profile}"), checkout, packages)
}

pub fn pack_source(checkout: &Path, packages: &Path) -> Result {
    run(&mut maturin("sdist", checkout, packages))?;
    // maturin leaves members out of the workspace, and a lock file that no longer fitted would stop every build.
    let folder = temporary_folder()?;
    archive::unpack(&sdist(packages), folder.path())?;
    let source = folder.path().join(format!("surehand-{VERSION}"));
    filter(cargo("metadata --locked --format-version 1").current_dir(source), "").map(drop)
}

pub fn sdist(packages: &Path) -> PathBuf {
    packages.join(format!("pypi/surehand-{VERSION}.tar.gz"))
}

fn maturin(args: &str, checkout: &Path, packages: &Path) -> Command {
    let mut maturin = tools::program("maturin", args);
    maturin.arg("--manifest-path").arg(checkout.join("bindings-python/Cargo.toml"));
    maturin.arg("--out").arg(packages.join("pypi")).env("MATURIN_NO_MISSING_BUILD_BACKEND_WARNING", "1");
    maturin
}
