//! The steps of the release workflow. The suite `installs` makes and tries its packages with the same code.
//!
//! A folder of packages has `pypi`, `npm` and `binaries` in it.

pub mod archive;
pub mod binary;
mod crates;
mod mcp;
pub mod npm;
pub mod python;
mod registries;
pub mod tools;
pub mod trial;
mod user;

use std::env::consts::EXE_SUFFIX;
use std::path::{self, Path};

use serde_json::Value;
use tempfile::TempDir;

use crate::shell::{Failure, Profile, Result, all, cargo, command, run};
use crate::tools::ensure_node_project;
use crate::{bindings, files};

/// The workspace's, which the crates and the wheel have too.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
const PROFILE: &str = "dist";
const NODE_PACKAGE: &str = "bindings-node";
const STEPS: &str = "check TAG, build, assemble, try, try-source, publish-npm and publish-crates";

pub fn run_step(step: &[&str]) -> Result {
    let packages = path::absolute("target/packages").unwrap_or_default();
    match step {
        ["check", tag] => check_versions(tag),
        ["build"] => build(&packages),
        ["assemble"] => assemble(&packages),
        ["try"] => tools::ensure_for_trial().and_then(|()| trial::try_packages(&packages)),
        ["try-source"] => tools::ensure().and_then(|()| all([trial::try_sdist(&packages), crates::verify()])),
        ["publish-npm"] => npm::publish(&packages, |args| command("npm", args)),
        ["publish-crates"] => crates::publish(),
        _ => Err(Failure::new(format!("the steps of a release are {STEPS}"))),
    }
}

pub fn check_versions(tag: &str) -> Result {
    if tag != format!("v{VERSION}") {
        return Err(Failure::new(format!("the tag is {tag}, but Cargo.toml has the version {VERSION}")));
    }
    // PyPI would spell any other version differently, and npm would need a tag for it.
    if VERSION.contains(['-', '+']) {
        return Err(Failure::new(format!("only a version of three numbers can be released, not {VERSION}")));
    }
    all(["package.json", "bindings-node/package.json", "bindings-node/package-lock.json"].map(|manifest| {
        match &read_json(Path::new(manifest))?["version"] {
            version if version == VERSION => Ok(()),
            version => Err(Failure::new(format!("the tag is {tag}, but {manifest} has the version {version}"))),
        }
    }))
}

/// The wheel, the addon's package and the binary for this machine.
fn build(packages: &Path) -> Result {
    tools::ensure()?;
    run(&mut python::wheel_builder(Path::new("."), PROFILE, packages))?;

    let package = Path::new(NODE_PACKAGE);
    ensure_node_project(package)?;
    run(command("node", "build.mjs --profile").arg(PROFILE).current_dir(package))?;
    npm::pack_addon(&bindings::addon_in(package), &bindings::node_platform(), packages)?;

    run(cargo("build --locked --package surehand-cli --profile").arg(PROFILE))?;
    let built = Profile::Debug.file("").with_file_name(PROFILE);
    binary::pack(&built.join(format!("surehand{EXE_SUFFIX}")), packages)
}

/// Adds what is the same for all platforms, once the packages of each are there.
fn assemble(packages: &Path) -> Result {
    tools::ensure()?;
    python::pack_source(Path::new("."), packages)?;

    let package = Path::new(NODE_PACKAGE);
    ensure_node_project(package)?;
    run(command("npm", "exec --no -- tsc").current_dir(package))?;
    npm::pack_main(package, packages)
}

fn read_json(path: &Path) -> Result<Value> {
    let parsed = serde_json::from_slice(&files::read(path)?);
    parsed.map_err(|error| Failure::new(format!("{} is not JSON: {error}", path.display())))
}

fn temporary_folder() -> Result<TempDir> {
    TempDir::new().map_err(|error| Failure::new(format!("could not make a temporary folder: {error}")))
}
