//! Makes the Python and Node packages usable from the checkout, and runs their tests.

use std::env;
use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::browser::with_test_home;
use crate::files;
use crate::shell::{Profile, Result, command, run};
use crate::tools::{ensure_venv, in_venv, node_tool, python_tool};

const PYTHON_SOURCE: &str = "bindings-python/python";
const NODE_TEST: &str = "--test --test-reporter spec --test-timeout 600000";
const PYTHON_TESTS: &str = "bindings-python/tests";

/// Where a crate's shared library is, once the workspace is built.
pub fn library(profile: Profile, name: &str) -> PathBuf {
    profile.file(&format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"))
}

/// Puts the built libraries where each package looks for its own.
pub fn stage(profile: Profile) -> Result {
    let module = if cfg!(windows) { "_native.pyd" } else { "_native.abi3.so" };
    files::copy(&library(profile, "surehand_python"), &Path::new(PYTHON_SOURCE).join("surehand").join(module))?;
    let os = OS.replace("macos", "darwin").replace("windows", "win32");
    let arch = ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
    let addon = format!("bindings-node/native/surehand.{os}-{arch}.node");
    files::copy(&library(profile, "surehand_node"), Path::new(&addon))?;
    run(&mut node_tool("tsc", "--project bindings-node"))
}

/// Python, with the staged package on its path.
pub fn python(args: &str) -> Command {
    let mut python = python_tool("python", args);
    python.env("PYTHONPATH", path::absolute(PYTHON_SOURCE).unwrap_or_default());
    python
}

pub fn test_python() -> Result {
    run(&mut python("-m mypy.stubtest --mypy-config-file bindings-python/pyproject.toml surehand._native"))?;
    run(with_test_home(python("-m pytest --quiet").arg(PYTHON_TESTS)))
}

pub fn solve_miniwob() -> Result {
    let folders = [PYTHON_SOURCE, PYTHON_TESTS].map(|folder| path::absolute(folder).unwrap_or_default());
    run(with_test_home(
        python_tool("python", "-m miniwob").env("PYTHONPATH", env::join_paths(folders).unwrap_or_default()),
    ))
}

/// Ray is large, and so has an environment of its own.
pub fn test_cluster() -> Result {
    let (venv, folder) = (Path::new("target/test-tools/ray"), Path::new(PYTHON_TESTS).join("cluster"));
    ensure_venv(venv, &folder.join("requirements.txt"))?;
    let mut pytest = in_venv(venv, "python", "-m pytest --quiet");
    pytest.arg(folder.join("examples.py")).env("PYTHONPATH", path::absolute(PYTHON_SOURCE).unwrap_or_default());
    run(with_test_home(&mut pytest))
}

pub fn test_node() -> Result {
    run(&mut node_tool("tsc", "--project bindings-node/test/types"))?;
    let tests =
        files::within("bindings-node/test")?.into_iter().filter(|it| it.to_string_lossy().ends_with(".test.mjs"));
    run(with_test_home(command("node", NODE_TEST).args(tests).arg("examples/node/cordis-plugin.test.mjs")))
}

/// The official clients in both languages, on the command's MCP server.
pub fn test_mcp_clients() -> Result {
    run(command("node", NODE_TEST).arg("core/cli/tests/mcp/mcp.test.mjs"))?;
    run(&mut python("-m pytest --quiet core/cli/tests/mcp/test_mcp.py"))
}

/// On the release build, whose memory is the one that counts. One file at a time, as each wants the whole machine.
pub fn test_endurance() -> Result {
    crate::checks::build_release()?;
    ["kills", "transport", "soak"].into_iter().try_for_each(|name| {
        run(with_test_home(&mut command("node", &format!("--test core/cli/tests/endurance/{name}.test.mjs"))))
    })
}
