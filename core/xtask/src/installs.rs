//! Installs each package outside the checkout, in every way that the docs give, and has it do a verified click.
//!
//! The packages of a release are made from the same builds, and get the trial that the release workflow gives them.
//!
//! What is tried here is the packaging, so the builds are not optimised, and share their compiled dependencies.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::release::{self, VERSION, archive, binary, npm, python};
use crate::shell::{Failure, Profile, Result, all, cargo, command, run};
use crate::tools::{in_venv, python_tool};
use crate::{bindings, files};

const UNOPTIMISED: [(&str, &str); 3] = [
    ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"),
    ("CARGO_PROFILE_RELEASE_LTO", "off"),
    ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "256"),
];

/// Installs into a temporary folder, which `test` then uses and removes.
pub fn install() -> Result {
    release::check_versions(&format!("v{VERSION}"))?;
    release::tools::ensure_for_trial()?;
    let failed = |error| Failure::new(format!("could not make a folder for the trials: {error}"));
    let folder = TempDir::new().map_err(failed)?;
    let trials = Trials(folder.path().into());
    let (repository, clone) = (trials.repository(&env::current_dir().map_err(failed)?)?, trials.path("clone"));
    run(command("git", "clone --quiet").arg(&repository).arg(&clone))?;
    // Projects outside the workspace need its profile too, or Cargo would compile their dependencies again.
    let manifest = files::read_text("Cargo.toml")?;
    let profile = manifest.find("[profile.release]").map_or("", |start| &manifest[start..]);
    files::write(trials.path(".cargo/config.toml"), profile)?;

    // An install from git compiles the engine, since its files are new. Those of the clone are older, so the wheel
    // and the tarball that are made from it next find the engine of this commit compiled.
    trials.pip("pip-git", &format!("git+{repository}#subdirectory=bindings-python"))?;
    let packages = trials.path("packages");
    build(&mut python::wheel_builder(&clone, "release", &packages))?;
    python::pack_source(&clone, &packages)?;

    trials.npm("npm-git", format!("git+{repository}").into())?;
    let package = clone.join("bindings-node");
    run(command("npm", "ci --no-audit --no-fund").current_dir(&package))?;
    build(command("npm", "pack --silent").current_dir(&package))?;
    trials.npm("tarball", package.join(format!("surehand-{VERSION}.tgz")))?;
    npm::pack_addon(&bindings::addon_in(&package), &bindings::node_platform(), &packages)?;
    // Stands for the other platforms of a release, whose packages npm must leave alone.
    npm::pack_addon(Path::new("LICENSE"), "aix-ppc64", &packages)?;
    npm::pack_main(&package, &packages)?;

    trials.readme_program(&repository)?;
    trials.crates(&clone)?;
    binary::pack(&built(&format!("release/surehand{EXE_SUFFIX}")), &packages)?;
    files::write(built("folder.txt"), folder.keep().to_string_lossy().as_bytes())
}

pub fn test() -> Result {
    let trials = Trials(files::read_text(built("folder.txt"))?.into());
    let pip = |venv: PathBuf| {
        run(in_venv(&venv, "python", "first_click.py").current_dir(&venv))?;
        run(&mut in_venv(&venv, "surehand", "--version"))
    };
    let npm = |project: PathBuf| {
        run(command("node", "first-click.mjs").current_dir(&project))?;
        run(&mut command(project.join("node_modules/.bin/surehand"), "--version"))
    };
    let results = [
        pip(trials.path("pip-git")),
        npm(trials.path("npm-git")),
        npm(trials.path("tarball")),
        run(&mut command(built(&format!("release/surehand-trial{EXE_SUFFIX}")), "")),
        release::trial::try_packages(&trials.path("packages")),
    ];
    let _ = fs::remove_dir_all(trials.0);
    all(results)
}

/// A path in the target folder of these builds. It is not the workspace's, whose programs other suites are running.
fn built(name: &str) -> PathBuf {
    Profile::Debug.file("").with_file_name("installs").join(name)
}

fn build(command: &mut Command) -> Result {
    // Progress is written to the terminal, where other suites are reporting.
    run(command.env("CARGO_TARGET_DIR", built("")).env("CARGO_TERM_PROGRESS_WHEN", "never").envs(UNOPTIMISED))
}

/// The folder that has a project for each way to install.
struct Trials(PathBuf);

impl Trials {
    fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// The working tree, committed or not, as a repository. Returns its URL.
    fn repository(&self, checkout: &Path) -> Result<String> {
        let place = self.path("surehand.git");
        run(command("git", "init --quiet --bare").arg(&place))?;
        for task in ["add --all", "-c user.name=trial -c user.email=trial@localhost commit --quiet --message Trial"] {
            run(command("git", task).env("GIT_DIR", &place).env("GIT_WORK_TREE", checkout))?;
        }
        Ok(format!("file:///{}", place.to_string_lossy().replace('\\', "/").trim_start_matches('/')))
    }

    fn pip(&self, name: &str, source: &str) -> Result {
        let venv = self.path(name);
        run(python_tool("python", "-m venv").arg(&venv))?;
        build(in_venv(&venv, "pip", "install --quiet --disable-pip-version-check").arg(source))?;
        files::copy(Path::new("examples/python/first_click.py"), &venv.join("first_click.py"))
    }

    fn npm(&self, name: &str, source: PathBuf) -> Result {
        let project = self.path(name);
        files::write(project.join("package.json"), "{}")?;
        build(command("npm", "install --no-audit --no-fund").arg(source).current_dir(&project))?;
        files::copy(Path::new("examples/node/first-click.mjs"), &project.join("first-click.mjs"))
    }

    fn readme_program(&self, repository: &str) -> Result {
        let project = self.path("surehand-trial");
        run(cargo("new --quiet --vcs none").arg(&project))?;
        // With the workspace's versions, most dependencies are built already.
        files::copy(Path::new("Cargo.lock"), &project.join("Cargo.lock"))?;
        run(cargo("add --quiet surehand --git").arg(repository).current_dir(&project))?;
        run(cargo("add --quiet tokio --features macros,rt-multi-thread").current_dir(&project))?;
        let readme = files::read_text("README.md")?;
        let program = readme.split("```").find_map(|block| block.strip_prefix("rust"));
        files::write(project.join("src/main.rs"), program.unwrap_or_default())?;
        build(cargo("build --release").current_dir(&project))
    }

    /// Builds the command from the two `.crate` files. Cargo's own check of them would compile every dependency again.
    fn crates(&self, clone: &Path) -> Result {
        build(cargo("package --locked --no-verify --package surehand --package surehand-cli").current_dir(clone))?;
        for name in ["surehand", "surehand-cli"] {
            archive::unpack(&built(&format!("package/{name}-{VERSION}.crate")), &self.0)?;
        }
        let patch = format!("--config patch.crates-io.surehand.path='../surehand-{VERSION}'");
        build(cargo(&format!("build --release {patch}")).current_dir(self.path(&format!("surehand-cli-{VERSION}"))))
    }
}
