//! The programs that make and try a release. A machine that only does that needs none of the tests' other tools.

use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::shell::Result;
use crate::tools::{ensure_node_project, ensure_venv, in_venv};

const PROJECT: &str = "core/xtask/release-tools";
const VENV: &str = "target/test-tools/release";

pub fn ensure() -> Result {
    ensure_venv(Path::new(VENV), &file("requirements.txt"))
}

pub fn ensure_for_trial() -> Result {
    ensure()?;
    ensure_node_project(Path::new(PROJECT))
}

pub fn file(name: &str) -> PathBuf {
    path::absolute(Path::new(PROJECT).join(name)).unwrap_or_default()
}

/// `python`, `maturin` or `uvx`.
pub fn program(name: &str, args: &str) -> Command {
    in_venv(Path::new(VENV), name, args)
}
