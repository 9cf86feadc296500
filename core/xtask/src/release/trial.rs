//! Tries the packages of a release as their users will meet them.

use std::path::Path;
use std::process::Command;

use super::registries::Registry;
use super::user::User;
use super::{VERSION, binary, mcp, npm, python, temporary_folder, tools};
use crate::browser::{self, with_test_home};
use crate::shell::{Failure, Result, all, as_typed, command, run};
use crate::tools::in_venv;
use crate::{bindings, files};

const PYTHON_CLICK: &str = "examples/python/first_click.py";

/// Publishes them on loopback, and installs them from there with no Rust.
pub fn try_packages(packages: &Path) -> Result {
    let folder = temporary_folder()?;
    let path = |name| folder.path().join(name);
    let program = binary::unpack(packages, &path("binary"))?;
    browser::ensure_with(command(&program, ""))?;
    let index = Registry::for_python(packages, &path("index"))?;
    let registry = Registry::for_npm(packages, &path("registry"))?;
    let user = User::new(path("user"), &index, &registry)?;
    all([
        mcp::greet(user.runs(command(program, "mcp"))),
        mcp::greet(user.runs(tools::program("uvx", "surehand mcp"))),
        // Before the project has surehand, which npx would then not fetch.
        mcp::greet(user.runs(command("npx", "surehand mcp"))),
        click_in_python(&user),
        click_in_node(&user),
    ])
}

/// pip builds it where no wheel fits. This compiles the engine.
pub fn try_sdist(packages: &Path) -> Result {
    let venv = temporary_folder()?;
    run(tools::program("python", "-m venv").arg(venv.path()))?;
    run(in_venv(venv.path(), "pip", "install --verbose").arg(python::sdist(packages)))?;
    browser::ensure_with(in_venv(venv.path(), "surehand", ""))?;
    run(with_test_home(&mut in_venv(venv.path(), "python", PYTHON_CLICK)))
}

fn click_in_python(user: &User) -> Result {
    run(&mut user.runs(tools::program("python", "-m venv venv")))?;
    let python = |args: &str| run(&mut user.runs(in_venv(&user.folder.join("venv"), "python", args)));
    python(&format!("-m pip install --quiet surehand=={VERSION}"))?;
    files::copy(Path::new(PYTHON_CLICK), &user.folder.join("first_click.py"))?;
    python("first_click.py")
}

/// First without the engine, to see that the package says what to do, and that doing so helps.
fn click_in_node(user: &User) -> Result {
    files::write(user.folder.join("package.json"), "{}")?;
    files::copy(Path::new("examples/node/first-click.mjs"), &user.folder.join("first-click.mjs"))?;
    run(&mut user.runs(command("npm", &format!("install --omit=optional surehand@{VERSION}"))))?;
    let load_after = |pretence: &str| {
        let mut node = user.runs(command("node", "--eval"));
        node.arg(format!("{pretence}; require('surehand')"));
        node
    };
    fails_saying(load_after(""), "npm install --include=optional")?;
    fails_saying(load_after("Object.defineProperty(process, 'arch', { value: 'mips' })"), "but not for")?;
    if cfg!(target_os = "linux") {
        fails_saying(load_after("process.report.getReport = () => ({ header: {} })"), "needs glibc")?;
    }

    run(&mut user.runs(command("npm", "install --include=optional")))?;
    let modules = user.folder.join("node_modules");
    let addons = files::within(modules.join("@surehand"))?;
    if addons != [modules.join(npm::addon_package(&bindings::node_platform()))] {
        return Err(Failure::new(format!("npm should install this machine's addon alone, but installed {addons:?}")));
    }
    run(&mut user.runs(command("node", "first-click.mjs")))
}

fn fails_saying(mut command: Command, words: &str) -> Result {
    let line = as_typed(&command);
    let output = command.output().map_err(|error| Failure::new(format!("could not run `{line}`: {error}")))?;
    let said = String::from_utf8_lossy(&output.stderr);
    match !output.status.success() && said.contains(words) {
        true => Ok(()),
        false => Err(Failure::new(format!("`{line}` should fail and say \"{words}\", but said: {said}"))),
    }
}
