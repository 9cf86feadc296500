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
mod platforms;
mod release;
mod runner;
mod semantic;
mod shell;
mod suites;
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

use runner::Runner;
use shell::{Failure, Profile, Result, cargo, run};
use suites::{SUITES, Suite};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  demo          Show surehand at work on a small site
  test          Check formatting, lints and types, then run the tests in a real browser
  test --all    Also run the slow suites
  test SUITE    Run one suite: scripts, rust, verdicts, traps, faults, python, node, mcp, clients, or the slow ways,
                apps, cluster, browser-use, agents, models, workflows, miniwob, walk, endurance, installs, os-input,
                semantic, kotlin, platforms, crate
  lint          Only check formatting, lints and types
  bench         List the benchmarks
  bench NAME    Run one, such as apps, traps, faults or race, and pass it any further arguments
  uniffi        Build the library and the sources for Kotlin and Swift, in target/uniffi
  codegen       Write the typed layers and the reference from the catalogue
  release STEP  Do one step of the release workflow, as docs/releasing.md describes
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
        ["test"] => test(SUITES.iter().filter(|suite| !suite.is_slow).collect()),
        ["test", "--all"] => test(SUITES.iter().collect()),
        ["test", name] => test(vec![suite(name)?]),
        // The runner starts these two, for the parts of suites that run beside others.
        ["prepare", name] => suite(name)?.prepare.map_or(Ok(()), |prepare| prepare()),
        ["run", name] => (suite(name)?.run)(),
        ["lint"] => lint(),
        ["bench"] | ["bench", "--help" | "-h"] => {
            println!("{}", bench::listing());
            Ok(())
        }
        ["bench", name, args @ ..] => bench::run_named(name, args),
        ["uniffi"] => checks::build_release().and_then(|()| kotlin::generate(Profile::Release)),
        ["codegen"] => generate(),
        ["release", step @ ..] => release::run_step(step),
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

fn suite(name: &str) -> Result<&'static Suite> {
    let suite = SUITES.iter().find(|suite| suite.name == name);
    suite.ok_or_else(|| Failure::new(format!("there is no suite `{name}`\n\n{USAGE}")))
}

/// Only a failed set-up or build stops the run. A suite that is run alone is run without the lints.
fn test(suites: Vec<&Suite>) -> Result {
    let (runner, is_alone) = (Runner::new(), suites.len() == 1);
    let set_up = || match !is_alone && suites.iter().any(|suite| suite.is_slow) {
        true => setup().and_then(|()| setup_slow_suites()),
        false => setup(),
    };
    if runner.step("setup", set_up) {
        if !is_alone {
            runner.step("lint", checks::lint);
        }
        if runner.step("build", checks::build) {
            runner.suites(&suites);
        }
    }
    runner.finish()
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

/// The system's packages may take a password, which a suite that is prepared in the background could not ask for.
fn setup_slow_suites() -> Result {
    tools::ensure_ffmpeg()?;
    tools::ensure_keymaps()?;
    kotlin::jna().map(drop)
}

/// Every path in this program is relative to the workspace's root.
fn enter_workspace() -> Result {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let entered = root.ok_or_else(|| io::ErrorKind::NotFound.into()).and_then(env::set_current_dir);
    entered.map_err(|error| Failure::new(format!("could not enter the workspace: {error}")))
}
