//! The suites that score verdicts: on recorded observations, on trap pages, under faults, and on real apps.

use std::process::Command;

use crate::browser::with_test_home;
use crate::shell::{Profile, Result, cargo, command, run};

/// The unit tests run it too. By itself it prints its figures.
pub fn judge_corpus() -> Result {
    run(&mut cargo("test --workspace --locked --lib -- --quiet --nocapture verdict::corpus"))
}

pub fn play_traps() -> Result {
    run_on_debug_build("traps.mjs")
}

pub fn survive_faults() -> Result {
    run_on_debug_build("faults.mjs")
}

pub fn install_apps() -> Result {
    run_on_debug_build("install-apps.mjs")
}

pub fn walk() -> Result {
    run_on_debug_build("walk.mjs")
}

/// Node, on a script of `core/yardstick`.
pub fn script(name: &str) -> Command {
    let mut node = command("node", &format!("core/yardstick/{name}"));
    with_test_home(&mut node);
    node
}

fn run_on_debug_build(name: &str) -> Result {
    run(script(name).env("SUREHAND", Profile::Debug.file("surehand")))
}
