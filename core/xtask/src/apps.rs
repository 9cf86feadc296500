//! The jobs on apps that are too large to install for every run.

use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::browser::with_test_home;
use crate::conda::Tool;
use crate::shell::{Failure, Profile, Result, cargo, command, run};
use crate::tools::{ensure_ffmpeg, ensure_venv, in_venv};
use crate::{files, places, store};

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

/// How long the actions of each app's job go on after the page's last request or change.
pub fn measure_lag() -> Result {
    let browser = store::path_from_env(places::BROWSER_VARIABLE).or_else(places::any_browser);
    let browser = browser.ok_or_else(|| Failure::new("there is no browser".to_owned()))?;
    let (tap, log) =
        (path::absolute("core/cli/bench/lag-tap.mjs").unwrap_or_default(), Profile::Debug.file("lags.txt"));
    for app in ["django", "gitea", "jupyter_lab"] {
        files::write(&log, "")?;
        let mut job = jobs(&format!("--include-ignored --quiet {app}::"))?;
        run(job.env(places::BROWSER_VARIABLE, &tap).env("REAL_BROWSER", &browser).env("LAGS", &log))?;
        let text = files::read_text(&log)?;
        let mut lags: Vec<f64> = text.lines().filter_map(|line| line.parse().ok()).collect();
        lags.sort_by(f64::total_cmp);
        let median = lags.get(lags.len() / 2).ok_or_else(|| Failure::new(format!("{app} had no action")))?;
        println!("{app}: a median of {median} ms, of {lags:?}");
    }
    Ok(())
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
