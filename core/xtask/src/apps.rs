//! The jobs on apps that are too large to install for every run.

use std::path::{self, Path};

use crate::browser::with_test_home;
use crate::conda::Tool;
use crate::shell::{Result, cargo, run};
use crate::tools::{ensure_ffmpeg, ensure_venv, in_venv};

const JUPYTER_VENV: &str = "target/test-tools/jupyterlab";

pub fn test() -> Result {
    ensure_ffmpeg()?;
    let gitea = Tool::ensure("gitea=1.25", "gitea")?;
    let venv = path::absolute(JUPYTER_VENV).unwrap_or_default();
    ensure_venv(&venv, Path::new("core/tests/apps/requirements.txt"))?;
    run(with_test_home(&mut cargo("test --workspace --locked --test apps -- --ignored --show-output"))
        .env("GITEA", gitea.program)
        .env("JUPYTER_LAB", in_venv(&venv, "jupyter-lab", "").get_program()))
}
