//! Installs the linters and the libraries that the tests need, if they are missing or out of date.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::files;
use crate::packages::{self, Package};
use crate::shell::{Failure, Result, cargo, command, is_on_path, run, say, succeeds};

const LINTERS: &str = "core/js";
const NODE_PROJECTS: [&str; 6] =
    [LINTERS, "core/tests/frameworks", "core/tests/clients", "core/cli/tests/mcp", "bindings-node", "examples/node"];
const REQUIREMENTS: &str = "core/tests/requirements.txt";
/// Only its pages are used, and so none of its dependencies.
const MINIWOB: &str = "miniwob==1.1.0";
const VENV: &str = "target/test-tools/venv";

/// A program from the packages of `core/js`.
pub fn node_tool(name: &str, args: &str) -> Command {
    command(Path::new(LINTERS).join("node_modules/.bin").join(name), args)
}

/// A program from the project's Python environment.
pub fn python_tool(name: &str, args: &str) -> Command {
    in_venv(Path::new(VENV), name, args)
}

pub fn in_venv(venv: &Path, name: &str, args: &str) -> Command {
    command(venv.join(if cfg!(windows) { "Scripts" } else { "bin" }).join(name), args)
}

pub fn ensure_rust_components() -> Result {
    for (component, probe) in [("rustfmt", "fmt --version"), ("clippy", "clippy --version")] {
        if !succeeds(&mut cargo(probe)) {
            say(format_args!("{component} is missing; installing it"));
            run(command("rustup", "component add").arg(component)).map_err(|failure| {
                failure.advise(&format!("install {component} in the way that you installed Rust"))
            })?;
        }
    }
    Ok(())
}

pub fn ensure_node_packages() -> Result {
    NODE_PROJECTS.map(Path::new).into_iter().try_for_each(ensure_node_project)
}

pub fn ensure_node_project(project: &Path) -> Result {
    ensure_program("Node.js 20.17 or later, with npm", Package::Node, find_npm)?;
    let npm_ci = || run(command("npm", "ci --no-audit --no-fund").current_dir(project));
    install_if_changed(&project.join("package-lock.json"), &project.join("node_modules"), npm_ci)
}

pub fn ensure_python_packages() -> Result {
    ensure_venv(Path::new(VENV), Path::new(REQUIREMENTS))?;
    run(python_tool("python", "-m pip install --quiet --disable-pip-version-check --no-deps").arg(MINIWOB))
}

/// The tests of the keychain and of the approval dialog run on Linux, against the real ones.
pub fn ensure_desktop() -> Result {
    let find = || {
        ["dbus-daemon", "gnome-keyring-daemon", "zenity", "Xvfb", "xdotool"].into_iter().all(is_on_path).then_some("")
    };
    match cfg!(target_os = "linux") {
        true => ensure_program("gnome-keyring, with D-Bus, zenity, Xvfb and xdotool", Package::Desktop, find).map(drop),
        false => Ok(()),
    }
}

pub fn ensure_ffmpeg() -> Result {
    ensure_program("ffmpeg", Package::Ffmpeg, || is_on_path("ffmpeg").then_some("")).map(drop)
}

/// Only Linux links the feature `os-input` with a library that it may lack.
pub fn ensure_keymaps() -> Result {
    let find = || (!cfg!(target_os = "linux") || succeeds(&mut command("pkg-config", "xkbcommon"))).then_some("");
    ensure_program("libxkbcommon", Package::Keymaps, find).map(drop)
}

pub fn ensure_venv(venv: &Path, requirements: &Path) -> Result {
    // An environment stops working when the Python that made it is upgraded or removed.
    if !succeeds(&mut in_venv(venv, "python", "-m pip --version")) {
        let python = ensure_program("Python 3.10 or later, with venv", Package::Python, find_python)?;
        run(command(python, "-m venv --clear").arg(venv))?;
    }
    install_if_changed(requirements, venv, || {
        run(in_venv(venv, "python", "-m pip install --quiet --disable-pip-version-check -r").arg(requirements))
    })
}

fn find_npm() -> Option<&'static str> {
    let check = "process.exit(process.versions.node.localeCompare('20.17', 'en', { numeric: true }) < 0 ? 1 : 0)";
    (succeeds(command("node", "-e").arg(check)) && is_on_path("npm")).then_some("npm")
}

fn find_python() -> Option<&'static str> {
    let check = "import ensurepip, sys, venv; sys.exit(sys.version_info < (3, 10))";
    ["python3", "python", "py"].into_iter().find(|python| succeeds(command(python, "-c").arg(check)))
}

/// The program that `find` finds, after installing `package` if need be.
fn ensure_program(what: &str, package: Package, find: fn() -> Option<&'static str>) -> Result<&'static str> {
    if let Some(program) = find() {
        return Ok(program);
    }
    say(format_args!("found no {what}; installing it"));
    packages::install(package)
        .and_then(|()| find().ok_or_else(|| Failure::new("the system's package is too old, or not first on PATH")))
        .map_err(|failure| failure.advise(&format!("put {what}, on PATH and run this again")))
}

/// Runs `install` unless `folder` was filled from this very `list` of packages, of which it keeps a copy.
fn install_if_changed(list: &Path, folder: &Path, install: impl FnOnce() -> Result) -> Result {
    let wanted = files::read(list)?;
    let receipt = folder.join(".installed-from");
    if fs::read(&receipt).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    say(format_args!("installing the packages of {} in {}", list.display(), folder.display()));
    install()
        .map_err(|failure| failure.advise("check that the package registry can be reached, and run this again"))?;
    files::write(receipt, wanted)
}
