//! How true the verdicts are: on recorded observations, on trap pages, and on real apps.

use crate::browser::with_test_home;
use crate::shell::{Profile, Result, cargo, command, run};

/// The unit tests run it too. By itself it prints its figures.
pub fn judge_corpus() -> Result {
    run(&mut cargo("test --workspace --locked --lib -- --quiet --nocapture verdict::corpus"))
}

pub fn play_traps() -> Result {
    run_script("traps.mjs")
}

pub fn install_apps() -> Result {
    run_script("install-apps.mjs")
}

pub fn walk() -> Result {
    run_script("walk.mjs")
}

pub fn score_apps() -> Result {
    run_script("apps.mjs")
}

pub fn score_replays() -> Result {
    run_script("replays.mjs")
}

fn run_script(name: &str) -> Result {
    let mut node = command("node", &format!("core/yardstick/{name}"));
    run(with_test_home(&mut node).env("SUREHAND", Profile::Debug.file("surehand")))
}
