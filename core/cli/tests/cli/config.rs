//! `surehand config`, and the file as a floor.

use std::fs;

use serde_json::json;

use crate::support::{Exec, Home};

#[test]
fn a_program_cannot_go_below_the_default_of_mcp() {
    Home::new().run("config set approvals flag").assert_refused("ask your user");
}

#[test]
fn a_program_can_tighten_the_file_and_not_loosen_it() {
    let home = Home::new();
    let path = home.0.path().join("config.toml");
    fs::write(&path, "# Mine\napprovals = 'flag' # for now\n").unwrap();
    for tighter in ["approvals ask", "read-only yes", "deny_domains a.test,b.test", "timeout_ms 5000"] {
        let ran = home.run(&format!("config set {tighter}"));
        assert!(ran.code == Some(0) && ran.stderr.contains("for sessions that start from now on"), "{ran:#?}");
    }
    let written = fs::read_to_string(&path).unwrap();
    assert!(written.starts_with("# Mine\napprovals = \"ask\" # for now\n"), "{written}");
    assert_eq!(home.run("config get deny_domains").output(), "[\"a.test\",\"b.test\"]\n");
    for looser in [
        "set approvals off",
        "unset approvals",
        "set trace off",
        "unset read_only",
        "set deny_domains a.test",
        "set approver true",
        "set allow_schemes file",
    ] {
        home.run(&format!("config {looser}")).assert_refused("only a person at a terminal");
    }
    home.run("config set aprovals ask").assert_refused("did you mean approvals?");
    home.run("config get colour").assert_refused("there is no option");
    home.run("config set pace brisk").assert_refused("expected one of");
    assert_eq!(fs::read_to_string(&path).unwrap(), written);

    let mut exec = Exec::start_with(|command| {
        let looser = home.apply(command).env("SUREHAND_READ_ONLY", "0").env("SUREHAND_DENY_DOMAINS", "c.test");
        looser.args(["--approvals=off", "--pace=slow", "--home"]).arg(home.0.path().join("other"))
    });
    let policy = json!({
        "read_only": true, "read_only_allow": [], "approvals": "ask", "deny_domains": ["a.test", "b.test", "c.test"], "pace": "slow",
    });
    assert_eq!(exec.data(json!({ "op": "status" }))["policy"], policy);
}

#[cfg(unix)]
#[test]
fn an_approval_that_lasts_is_listed_and_revoked() {
    let home = Home::new();
    let answer = home.0.path().join("answer");
    fs::write(&answer, "always").unwrap();
    let config = format!("approvals = 'ask'\napprover = ['sh', '-c', 'cat {0} && rm {0}']", answer.display());
    fs::write(home.0.path().join("config.toml"), config).unwrap();
    home.start("").output();
    home.run(&format!("goto {}", crate::support::serve("<button onclick=\"this.after('Gone')\">Delete</button>")))
        .output();
    for _ in 0..2 {
        home.run("click Delete").assert_says(0, "(approved)");
    }
    let listed = home.run("approvals list").output();
    assert!(listed.lines().count() == 1 && listed.contains("button \"Delete\""), "{listed}");
    home.run(&format!("approvals revoke {}", &listed[..6])).output();
    home.run("click Delete").assert_says(1, "denied");
}
