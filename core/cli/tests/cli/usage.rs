//! Help, completions and bad usage.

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
        (&["open", "a.test"], "'goto'"),
        (&["exec", "--session", "a"], "no named session"),
        (&["clik", "e6"], "'click'"),
        (&["click", "e6", "--expect-txt", "a"], "'--expect-text'"),
        (&["goto", "a.test", "--headed"], "surehand start --headed"),
        (&["status", "--session", "../a"], "a name has"),
        (&["mcp", "--tools", "export_state"], "can be a tool"),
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

#[cfg(unix)]
#[test]
fn bash_completes_operations_and_their_flags() {
    let script = run(surehand().args(["completions", "bash"])).output();
    let folder = tempfile::tempdir().expect("a folder");
    std::fs::write(folder.path().join("script"), script).expect("room for a file");
    for (words, completed) in [("snaps", "snapshot\n"), ("click --expect-u", "--expect-url\n")] {
        let ask = format!(
            r#". ./script; COMP_WORDS=(surehand {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _surehand surehand "${{COMP_WORDS[COMP_CWORD]}}" ''; echo "${{COMPREPLY[@]}}""#
        );
        assert_eq!(run(std::process::Command::new("bash").args(["-c", &ask]).current_dir(&folder)).output(), completed);
    }
}
