//! What `cargo xtask test` holds the code to.
//!
//! Every build here is of the whole workspace, with its tests. Cargo then picks one set of features, and builds each
//! dependency once.

use crate::browser::with_test_home;
use crate::conda::Tool;
use crate::shell::{Profile, Result, cargo, run};
use crate::tools::{node_tool, python_tool};
use crate::{apps, bindings, codegen, installs, kotlin, yardstick};

const SCRIPTS: &str = "{core,bindings-node,examples}/**/*.{js,cjs,mjs,ts,mts}";
const PYTHON_SOURCE: &str = "bindings-python/python examples/python";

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

/// The crate as its users meet it: its documentation, and a build with no features.
fn check_crate() -> Result {
    run(cargo("doc --workspace --no-deps --locked --exclude surehand-node --exclude surehand-python")
        .env("RUSTDOCFLAGS", "-D warnings"))?;
    run(&mut cargo("clippy --package surehand --no-default-features --locked -- -D warnings"))
}

/// A part of the tests that can be run by its name.
pub struct Suite {
    pub name: &'static str,
    /// Whether it takes too long to run on every change.
    pub is_slow: bool,
    pub run: fn() -> Result,
}

pub const SUITES: &[Suite] = &[
    Suite {
        name: "rust",
        is_slow: false,
        run: || run(with_test_home(&mut cargo("test --workspace --locked --no-fail-fast"))),
    },
    Suite { name: "verdicts", is_slow: false, run: yardstick::judge_corpus },
    Suite { name: "traps", is_slow: false, run: yardstick::play_traps },
    Suite { name: "python", is_slow: false, run: bindings::test_python },
    Suite { name: "node", is_slow: false, run: bindings::test_node },
    Suite { name: "mcp", is_slow: false, run: bindings::test_mcp_clients },
    Suite { name: "crate", is_slow: true, run: check_crate },
    Suite { name: "apps", is_slow: true, run: apps::test },
    Suite { name: "walk", is_slow: true, run: yardstick::walk },
    Suite {
        name: "workflows",
        is_slow: true,
        run: || run(&mut Tool::ensure("actionlint", "actionlint")?.command("actionlint", "")),
    },
    Suite { name: "ways", is_slow: true, run: crate::ways::test },
    Suite { name: "semantic", is_slow: true, run: crate::semantic::test },
    Suite { name: "models", is_slow: true, run: crate::models::test },
    Suite { name: "endurance", is_slow: true, run: bindings::test_endurance },
    Suite { name: "cluster", is_slow: true, run: bindings::test_cluster },
    Suite { name: "miniwob", is_slow: true, run: bindings::solve_miniwob },
    Suite { name: "kotlin", is_slow: true, run: kotlin::test },
    Suite { name: "installs", is_slow: true, run: installs::test },
];
