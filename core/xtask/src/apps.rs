//! The jobs on apps that are too large to install for every run.

use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::browser::with_test_home;
use crate::conda::Tool;
use crate::shell::{Result, cargo, command, run};
use crate::tools::{ensure_ffmpeg, ensure_venv, in_venv};

/// The modules of `core/tests/apps` that each do a job on one app.
pub const JOBS: &[&str] = &["django", "gitea", "jupyter_lab"];
const JUPYTER_VENV: &str = "target/test-tools/jupyterlab";

pub fn install() -> Result {
    ensure_ffmpeg()?;
    ensure_apps().map(drop)
}

pub fn test() -> Result {
    let in_rust = run(&mut jobs("--ignored --show-output")?);
    let mut takeover =
        command("node", "--test --test-reporter spec --test-timeout 300000 core/tests/clients/gitea-takeover.mjs");
    run(takeover.env("GITEA", ensure_apps()?.0.program)).and(in_rust)
}

/// The test that does one of [`JOBS`].
pub fn job(name: &str) -> Result<Command> {
    jobs(&format!("--include-ignored --quiet {name}::"))
}

/// Gitea, and the environment that has JupyterLab.
fn ensure_apps() -> Result<(Tool, PathBuf)> {
    let venv = path::absolute(JUPYTER_VENV).unwrap_or_default();
    ensure_venv(&venv, Path::new("core/tests/apps/requirements.txt"))?;
    Ok((Tool::ensure("gitea=1.25", "gitea")?, venv))
}

fn jobs(which: &str) -> Result<Command> {
    let (gitea, venv) = ensure_apps()?;
    let mut jobs = cargo(&format!("test --workspace --locked --test apps -- {which}"));
    with_test_home(&mut jobs)
        .env("GITEA", gitea.program)
        .env("JUPYTER_LAB", in_venv(&venv, "jupyter-lab", "").get_program());
    Ok(jobs)
}
