//! `cargo xtask`: the project's set-up, demo and tests, on any machine that has Rust.

mod apps;
mod bench;
mod bindings;
mod browser;
mod checks;
mod codegen;
mod conda;
mod files;
mod installs;
mod kotlin;
mod models;
mod packages;
mod semantic;
mod shell;
mod tools;
mod ways;
mod yardstick;

// The crate's own search for a browser, without the minutes that it takes to build the crate.
#[path = "../../src/driver/launch/places.rs"]
mod places;
#[path = "../../src/store/home.rs"]
mod store;

use std::path::Path;
use std::process::ExitCode;
use std::{env, io};

use checks::{SUITES, Suite};
use shell::{Failure, Profile, Result, cargo, run};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  demo          Show surehand at work on a small site
  test          Check formatting, lints and types, then run the tests in a real browser
  test --all    Also run the slow suites
  test SUITE    Run one suite: rust, verdicts, traps, python, node, mcp, or the slow crate, apps, walk, ways, semantic, models, endurance, cluster, workflows, miniwob, kotlin, installs
  lint          Only check formatting, lints and types
  bench         Measure a step, what a call costs in each language and as a command, and a search of the memory
  bench apps    Only measure how soon actions are answered in Django, Gitea and JupyterLab
  yardstick     Score the verdicts on real apps, with writes lost on purpose
  uniffi        Build the library and the sources for Kotlin and Swift, in target/uniffi
  codegen       Write the typed layers and the reference from the catalogue
  setup         Only install what the tests need

Each command first installs what it needs and the machine lacks.";

fn main() -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    match enter_workspace().and_then(|()| dispatch(&args)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            eprintln!("xtask: {failure}");
            ExitCode::FAILURE
        }
    }
}

fn dispatch(args: &[&str]) -> Result {
    match args {
        ["demo"] => demo(),
        ["test"] => lint().and_then(|()| test(|suite| !suite.is_slow)),
        ["test", "--all"] => lint().and_then(|()| test(|_| true)),
        ["test", name] if SUITES.iter().any(|suite| suite.name == *name) => test(|suite| suite.name == *name),
        ["lint"] => lint(),
        ["bench"] => setup().and_then(|()| bench::all()),
        ["bench", "apps"] => setup().and_then(|()| apps::measure_lag()),
        ["yardstick"] => setup().and_then(|()| checks::build_command()).and_then(|()| yardstick::score_apps()),
        ["uniffi"] => checks::build_release().and_then(|()| kotlin::generate(Profile::Release)),
        ["codegen"] => generate(),
        ["setup"] => setup(),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => Err(Failure::new(format!("unknown command `{}`\n\n{USAGE}", args.join(" ")))),
    }
}

fn demo() -> Result {
    browser::ensure()?;
    run(&mut cargo("run --package surehand-examples --example demo"))
}

fn lint() -> Result {
    setup()?;
    checks::lint()
}

fn test(is_wanted: impl Fn(&Suite) -> bool) -> Result {
    setup()?;
    checks::build()?;
    SUITES.iter().filter(|suite| is_wanted(suite)).try_for_each(|suite| (suite.run)())
}

fn generate() -> Result {
    tools::ensure_rust_components()?;
    tools::ensure_node_packages()?;
    tools::ensure_python_packages()?;
    checks::build_command()?;
    codegen::write()
}

fn setup() -> Result {
    tools::ensure_rust_components()?;
    tools::ensure_node_packages()?;
    tools::ensure_python_packages()?;
    tools::ensure_desktop()?;
    browser::ensure()
}

/// Every path in this program is relative to the workspace's root.
fn enter_workspace() -> Result {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let entered = root.ok_or_else(|| io::ErrorKind::NotFound.into()).and_then(env::set_current_dir);
    entered.map_err(|error| Failure::new(format!("could not enter the workspace: {error}")))
}
