//! The behaviour tests again, through each other way to a browser. `core/tests/support/selection.rs` chooses them.

use std::process::Command;

use crate::browser::with_test_home;
use crate::shell::{Failure, Result, all, cargo, filter, run, say};

const BINARIES: [&str; 6] = ["actions", "perception", "content", "network", "safety", "frameworks"];

pub fn test() -> Result {
    all(["shared", "attach", "extension"].map(|way| all(BINARIES.map(|binary| test_under(way, binary, "")))))
}

/// It needs Xvfb, for a screen that is not the developer's.
pub fn test_os_input() -> Result {
    if !cfg!(target_os = "linux") {
        say("input by the system is tested on Linux only");
        return Ok(());
    }
    all([
        run(tests("ways", "--all-features").arg("desk::")),
        // No other binary has a test about input, and so none is built with the feature.
        test_under("os", "actions", "--all-features"),
    ])
}

/// The tests that are left out are not started, so none of them counts as passed.
fn test_under(way: &str, binary: &str, features: &str) -> Result {
    let mut selection = tests(binary, &format!("{features} --quiet"));
    let printed = filter(selection.args(["--nocapture", "selection::"]).env("TEST_WAY", way), "")?;
    let (mut chosen, mut same) = (Vec::new(), 0);
    for (test, choice) in printed.lines().filter_map(|line| line.strip_prefix("choice for ")?.split_once(' ')) {
        match choice {
            "run" => chosen.push(test),
            "same" => same += 1,
            lack => say(format_args!("not run, as {way} {lack}: {test}")),
        }
    }
    say(format_args!(
        "{binary} under {way}: {} tests to run, and {same} whose subject is not tested again there",
        chosen.len()
    ));
    if chosen.is_empty() {
        return if same > 0 { Ok(()) } else { Err(Failure::new(format!("{binary} chose no test for {way}"))) };
    }
    let status = tests(binary, features).arg("--exact").args(chosen).env("TEST_WAY", way).status();
    match status.is_ok_and(|status| status.success()) {
        true => Ok(()),
        false => Err(Failure::new(format!("{binary} failed with TEST_WAY={way}"))),
    }
}

fn tests(binary: &str, options: &str) -> Command {
    let mut tests = cargo(&format!("test --workspace --locked {options} --test {binary} --"));
    with_test_home(&mut tests);
    tests
}
