//! What `cargo xtask test` holds the code to.
//!
//! Every debug build here is of the whole workspace, with its tests. Cargo then picks one set of features, and builds
//! each dependency once.

use crate::shell::{Profile, Result, all, cargo, run};
use crate::tools::{ensure_keymaps, node_tool, python_tool};
use crate::{bindings, codegen};

const SCRIPTS: &str = "{core,bindings-node,examples}/**/*.{js,cjs,mjs,ts,mts}";
const PYTHON_SOURCE: &str = "bindings-python/backend bindings-python/python examples/python";

/// The quickest come first.
pub fn lint() -> Result {
    run(&mut cargo("fmt --all --check"))?;
    run(&mut node_tool("prettier", &format!("--check --log-level warn {SCRIPTS}")))?;
    run(&mut node_tool("oxlint", "--config core/js/.oxlintrc.json --deny-warnings core bindings-node examples"))?;
    run(&mut node_tool("tsc", "--project core/js"))?;
    run(&mut node_tool("tsc", "--project core/js/tsconfig.extension.json"))?;
    run(&mut node_tool("tsc", "--project bindings-node --noEmit"))?;
    run(&mut python_tool("ruff", "check"))?;
    run(&mut python_tool("ruff", "format --check"))?;
    run(&mut python_tool("mypy", &format!("--config-file bindings-python/pyproject.toml {PYTHON_SOURCE}")))?;
    run(&mut cargo("clippy --workspace --all-targets --locked -- -D warnings"))
}

/// Builds little but the `surehand` command, so that a generated file which no longer compiles can be written again.
pub fn build_command() -> Result {
    run(&mut cargo("build --workspace --locked --bin surehand --test cli"))
}

pub fn build() -> Result {
    run(&mut cargo("build --workspace --all-targets --locked"))?;
    codegen::check()?;
    bindings::stage(Profile::Debug)
}

pub fn build_release() -> Result {
    run(&mut cargo("build --workspace --locked --release"))
}

/// Only the `surehand` command, since each library of the bindings takes minutes more to link.
pub fn build_release_command() -> Result {
    run(&mut cargo("build --locked --release"))
}

/// One build for all the tests that need an optional feature.
pub fn build_with_all_features() -> Result {
    ensure_keymaps()?;
    run(&mut cargo("test --workspace --locked --all-features --no-run --test actions --test ways --test procedures"))
}

/// The crate as its users meet it: its documentation, and builds with no features and with all.
pub fn check_crate() -> Result {
    let mut doc = cargo("doc --workspace --no-deps --locked --exclude surehand-node --exclude surehand-python");
    all([
        run(doc.env("RUSTDOCFLAGS", "-D warnings")),
        run(&mut cargo("clippy --package surehand --no-default-features --locked -- -D warnings")),
        run(&mut cargo("clippy --workspace --all-targets --all-features --locked -- -D warnings")),
    ])
}
