//! Exit codes: 0 for a command that ran, whatever its verdicts, and 2 for one that could not.

use crate::support::{run, surehand};

#[test]
fn help_and_version_go_to_standard_output() {
    for (flag, words) in [("--help", "install-browser"), ("--version", env!("CARGO_PKG_VERSION"))] {
        let ran = run(surehand().arg(flag));
        assert!(ran.code == Some(0) && ran.stdout.contains(words) && ran.stderr.is_empty(), "{ran:#?}");
    }
}

#[test]
fn bad_usage_exits_with_2_and_names_the_fault() {
    let cases: &[(&[&str], &str)] = &[
        (&[], "Usage:"),
        (&["fly"], "fly"),
        (&["exec", "--fast"], "--fast"),
        (&["exec", "--timeout-ms", "soon"], "soon"),
    ];
    for (arguments, words) in cases {
        let ran = run(surehand().args(*arguments));
        assert!(ran.code == Some(2) && ran.stderr.contains(words) && ran.stdout.is_empty(), "{ran:#?}");
    }
}

#[test]
fn exec_with_no_input_says_nothing() {
    let ran = run(surehand().arg("exec"));
    assert!(ran.code == Some(0) && ran.stdout.is_empty() && ran.stderr.is_empty(), "{ran:#?}");
}
