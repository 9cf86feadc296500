//! Installs each package outside the checkout, in every way that the docs give, and has it do a verified click.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::files;
use crate::shell::{Failure, Profile, Result, cargo, command, run};
use crate::tools::{in_venv, python_tool};

struct Trials {
    folder: TempDir,
    checkout: PathBuf,
}

pub fn test() -> Result {
    let failed = |error| Failure::new(format!("could not make a folder for the trials: {error}"));
    let trials = Trials { folder: TempDir::new().map_err(failed)?, checkout: std::env::current_dir().map_err(failed)? };
    let repository = trials.repository()?;

    let wheels = trials.path("wheels");
    let build = "build --release --manifest-path bindings-python/Cargo.toml --out";
    trials.run(python_tool("maturin", build).arg(&wheels))?;
    trials.pip("wheel", files::within(wheels)?)?;
    trials.pip("pip-git", [format!("{repository}#subdirectory=bindings-python").into()])?;

    let tarballs = trials.path("tarballs");
    files::write(tarballs.join("package.json"), "{}")?;
    trials.run(command("npm", "pack --silent --pack-destination").arg(&tarballs).current_dir("bindings-node"))?;
    trials.npm("tarball", tarballs.join(format!("surehand-{}.tgz", env!("CARGO_PKG_VERSION"))))?;
    trials.npm("npm-git", repository.clone().into())?;

    trials.cargo(repository.trim_start_matches("git+"))?;
    trials.run(&mut cargo("package --locked --allow-dirty --package surehand --package surehand-cli"))
}

impl Trials {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Builds share the workspace's compiled dependencies.
    fn run(&self, command: &mut Command) -> Result {
        run(command.env("CARGO_TARGET_DIR", Profile::Debug.file("..")))
    }

    /// The working tree, committed or not, as a repository. Returns its URL.
    fn repository(&self) -> Result<String> {
        let place = self.path("surehand.git");
        run(command("git", "init --quiet --bare").arg(&place))?;
        for task in ["add --all", "-c user.name=trial -c user.email=trial@localhost commit --quiet --message Trial"] {
            run(command("git", task).env("GIT_DIR", &place).env("GIT_WORK_TREE", &self.checkout))?;
        }
        Ok(format!("git+file://{}", place.display()))
    }

    fn pip(&self, name: &str, sources: impl IntoIterator<Item = PathBuf>) -> Result {
        let venv = self.path(name);
        run(python_tool("python", "-m venv").arg(&venv))?;
        self.run(in_venv(&venv, "pip", "install --quiet --disable-pip-version-check").args(sources))?;
        files::copy(Path::new("examples/python/first_click.py"), &venv.join("first_click.py"))?;
        run(in_venv(&venv, "python", "first_click.py").current_dir(&venv))?;
        run(&mut in_venv(&venv, "surehand", "--version"))
    }

    fn npm(&self, name: &str, source: PathBuf) -> Result {
        let project = self.path(name);
        files::write(project.join("package.json"), "{}")?;
        self.run(command("npm", "install --no-audit --no-fund").arg(source).current_dir(&project))?;
        files::copy(Path::new("examples/node/first-click.mjs"), &project.join("first-click.mjs"))?;
        run(command("node", "first-click.mjs").current_dir(&project))?;
        run(&mut command(project.join("node_modules/.bin/surehand"), "--version"))
    }

    fn cargo(&self, repository: &str) -> Result {
        let project = self.path("surehand-trial");
        run(cargo("new --quiet --vcs none").arg(&project))?;
        // With the workspace's versions, most dependencies are built already.
        files::copy(Path::new("Cargo.lock"), &project.join("Cargo.lock"))?;
        run(cargo("add --quiet surehand --git").arg(repository).current_dir(&project))?;
        run(cargo("add --quiet tokio --features macros,rt-multi-thread").current_dir(&project))?;
        let readme = String::from_utf8_lossy(&files::read(Path::new("README.md"))?).into_owned();
        let program = readme.split("```").find_map(|block| block.strip_prefix("rust"));
        files::write(project.join("src/main.rs"), program.unwrap_or_default())?;
        self.run(cargo("build").current_dir(&project))?;
        run(&mut Command::new(Profile::Debug.file(&format!("surehand-trial{EXE_SUFFIX}"))))
    }
}
