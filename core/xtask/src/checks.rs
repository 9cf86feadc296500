//! What `cargo xtask test` holds the code to.
//!
//! Every build here is of the whole workspace. Cargo then picks one set of features, and builds each dependency once.

use crate::codegen;
use crate::shell::{Result, cargo, run};
use crate::tools::{node_tool, python_tool};

/// The quickest come first.
pub fn lint() -> Result {
    run(&mut cargo("fmt --all --check"))?;
    run(&mut node_tool("prettier", "--check --log-level warn core/**/*.js"))?;
    run(&mut node_tool("oxlint", "--config core/js/.oxlintrc.json --deny-warnings core"))?;
    run(&mut node_tool("tsc", "--project core/js"))?;
    run(&mut python_tool("ruff", "check"))?;
    run(&mut python_tool("ruff", "format --check"))?;
    run(&mut cargo("clippy --workspace --all-targets --locked -- -D warnings"))
}

/// Builds the `surehand` command alone, so that a generated file which no longer compiles can be written again.
pub fn build_command() -> Result {
    run(&mut cargo("build --workspace --locked --bin surehand"))
}

pub fn test() -> Result {
    run(&mut cargo("build --workspace --all-targets --locked"))?;
    codegen::check()?;
    run(&mut cargo("test --workspace --locked --no-fail-fast"))
}

/// What takes too long to do on every change.
pub fn slow() -> Result {
    run(&mut cargo("build --workspace --locked --release"))?;
    run(&mut cargo("test --workspace --locked --no-fail-fast -- --ignored"))
}
