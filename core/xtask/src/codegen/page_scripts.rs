//! The files of `core/js/generated`: the page API's schema, its TypeScript declarations, and the bundles.

use std::process::Command;

use crate::shell::{Result, cargo, command, run};

pub fn write() -> Result {
    run(schema_test().env("SUREHAND_CODEGEN", "1"))?;
    run(&mut generator())
}

pub fn check() -> Result {
    run(schema_test().env_remove("SUREHAND_CODEGEN"))?;
    run(generator().arg("--check")).map_err(|failure| failure.advise("run `cargo xtask codegen`"))
}

/// The page API is private to the crate, so one of its tests compares the schema, or writes it.
fn schema_test() -> Command {
    cargo("test --workspace --locked --quiet --lib page_api")
}

fn generator() -> Command {
    command("node", "core/js/generate.js")
}
