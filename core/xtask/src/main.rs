//! `cargo xtask`: the project's set-up, demo and tests, on any machine that has Rust.

mod browser;
mod checks;
mod codegen;
mod packages;
mod shell;
mod tools;

// The crate's own search for a browser, without the minutes that it takes to build the crate.
#[path = "../../src/launch/places.rs"]
mod places;
#[path = "../../src/store.rs"]
mod store;

use std::path::Path;
use std::process::ExitCode;
use std::{env, io};

use shell::{Failure, Result, cargo, run};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  demo          Show surehand at work on a small site
  test          Check formatting, lints and types, then run the tests in a real browser
  test --all    Also make a release build and run the slow tests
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
        ["test"] => test(),
        ["test", "--all"] => test().and_then(|()| checks::slow()),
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

fn test() -> Result {
    setup()?;
    checks::lint()?;
    checks::test()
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
    browser::ensure()
}

/// Every path in this program is relative to the workspace's root.
fn enter_workspace() -> Result {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let entered = root.ok_or_else(|| io::ErrorKind::NotFound.into()).and_then(env::set_current_dir);
    entered.map_err(|error| Failure::new(format!("could not enter the workspace: {error}")))
}
