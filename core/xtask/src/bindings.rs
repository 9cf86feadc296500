//! Makes the Python and Node packages usable from the checkout, and runs their tests.

use std::env;
use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::browser::with_test_home;
use crate::files;
use crate::shell::{Failure, Profile, Result, all, command, run};
use crate::tools::{ensure_venv, in_venv, node_tool, python_tool};

const PYTHON_SOURCE: &str = "bindings-python/python";
const NODE_TEST: &str = "--test --test-reporter spec --test-timeout 600000";
const PYTHON_TESTS: &str = "bindings-python/tests";
/// These are large, and so have environments of their own.
const RAY_VENV: &str = "target/test-tools/ray";
const BROWSER_USE_VENV: &str = "target/test-tools/browser-use";
const AGENTS_VENV: &str = "target/test-tools/agents";

/// Where a crate's shared library is, once the workspace is built.
pub fn library(profile: Profile, name: &str) -> PathBuf {
    profile.file(&format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"))
}

/// This machine in Node's words, such as `linux-x64`.
pub fn node_platform() -> String {
    let os = OS.replace("macos", "darwin").replace("windows", "win32");
    format!("{os}-{}", ARCH.replace("x86_64", "x64").replace("aarch64", "arm64"))
}

/// Where a Node package that was built on this machine has its addon.
pub fn addon_in(package: &Path) -> PathBuf {
    package.join(format!("native/surehand.{}.node", node_platform()))
}

/// Puts the built libraries where each package looks for its own.
pub fn stage(profile: Profile) -> Result {
    let module = if cfg!(windows) { "_native.pyd" } else { "_native.abi3.so" };
    files::copy(&library(profile, "surehand_python"), &Path::new(PYTHON_SOURCE).join("surehand").join(module))?;
    files::copy(&library(profile, "surehand_node"), &addon_in(Path::new("bindings-node")))?;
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

pub fn install_ray() -> Result {
    ensure_venv(Path::new(RAY_VENV), &Path::new(PYTHON_TESTS).join("cluster/requirements.txt"))
}

pub fn test_cluster() -> Result {
    let mut pytest =
        in_venv(Path::new(RAY_VENV), "python", &format!("-m pytest --quiet {PYTHON_TESTS}/cluster/examples.py"));
    run(with_test_home(pytest.env("PYTHONPATH", path::absolute(PYTHON_SOURCE).unwrap_or_default())))
}

pub fn test_node() -> Result {
    run(&mut node_tool("tsc", "--project bindings-node/test/types"))?;
    run(with_test_home(node_tests("bindings-node/test")?.arg("examples/node/cordis-plugin.test.mjs")))
}

/// Playwright and Puppeteer, through the endpoint.
pub fn test_cdp_clients() -> Result {
    run(with_test_home(&mut node_tests("core/tests/clients")?))
}

pub fn install_browser_use() -> Result {
    ensure_venv(Path::new(BROWSER_USE_VENV), &Path::new(PYTHON_TESTS).join("frameworks/requirements.txt"))
}

pub fn test_browser_use() -> Result {
    test_in_venv(BROWSER_USE_VENV, "frameworks/browser_use_job.py")
}

pub fn install_agent_frameworks() -> Result {
    ensure_venv(Path::new(AGENTS_VENV), &Path::new(PYTHON_TESTS).join("agent_frameworks/requirements.txt"))
}

/// The examples for the OpenAI Agents SDK, Pydantic AI and LangChain.
pub fn test_agent_frameworks() -> Result {
    test_in_venv(AGENTS_VENV, "agent_frameworks/examples.py")
}

fn test_in_venv(venv: &str, file: &str) -> Result {
    let words = format!("-m pytest --quiet {PYTHON_TESTS}/{file}");
    let folders = [PYTHON_SOURCE, PYTHON_TESTS].map(|folder| path::absolute(folder).unwrap_or_default());
    let mut pytest = in_venv(Path::new(venv), "python", &words);
    run(with_test_home(pytest.env("PYTHONPATH", env::join_paths(folders).unwrap_or_default())))
}

/// The pure logic of the page scripts, with no browser.
pub fn test_scripts() -> Result {
    run(&mut node_tests("core/tests/scripts")?)
}

fn node_tests(folder: &str) -> Result<Command> {
    let mut tests = files::within(folder)?;
    tests.retain(|it| it.to_string_lossy().ends_with(".test.mjs"));
    // Given no file, Node would run every test that it can find.
    if tests.is_empty() {
        return Err(Failure::new(format!("{folder} has no tests")));
    }
    let mut node = command("node", NODE_TEST);
    node.args(tests);
    Ok(node)
}

/// The official clients in both languages, on the command's MCP server.
pub fn test_mcp_clients() -> Result {
    run(command("node", NODE_TEST).arg("core/cli/tests/mcp/mcp.test.mjs"))?;
    run(&mut python("-m pytest --quiet core/cli/tests/mcp/test_mcp.py"))
}

/// On the release build, whose memory is the one that counts. One file at a time, so that it needs about one core.
pub fn test_endurance() -> Result {
    all(["kills", "transport", "soak"].map(|name| {
        run(with_test_home(&mut command("node", &format!("--test core/cli/tests/endurance/{name}.test.mjs"))))
    }))
}
