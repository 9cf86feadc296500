//! Operations as commands, and the daemon that keeps their session.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::processes::Process;
use crate::support::{BROWSER_ARGS, Home, PATIENCE, run, serve};

const PAGE: &str =
    "<label>Name <input></label><button onclick=\"this.after('Saved')\">Save</button><button>Dead</button>";

fn record(home: &Home) -> Value {
    serde_json::from_slice(&fs::read(home.0.path().join("run/default.json")).unwrap()).unwrap()
}

fn daemon_of(home: &Home) -> Process {
    Process::with_id(record(home)["pid"].as_i64().unwrap() as i32).unwrap()
}

#[test]
fn a_session_keeps_its_page_between_commands_and_apart_from_others() {
    let home = Home::new();
    home.start("").assert_says(0, "verified: the session default is open");
    home.run(&format!("goto {}", serve(PAGE))).assert_says(0, "verified: ");
    home.run("snapshot").assert_says(0, r#"button "Save" [e2]"#);
    assert!(home.run("click e2 --expect-text Saved").output().starts_with("verified: "));
    home.run("click Dead").assert_says(1, "no_effect: ");
    home.run("click e99 --json").assert_says(2, "not a ref");
    home.run("click Nothing --timeout-ms 1 --json").assert_says(1, r#"{"ok":false,"#);
    home.run("press Banana").assert_says(2, "invalid_request");
    home.run("status --session other").assert_says(0, "observed: ");
    home.run("daemon status -s other").assert_says(0, "no browser yet");

    let picture = home.0.path().join("shot.png");
    let shoot = |name: &str| run(home.command(&format!("screenshot -o {name}")).current_dir(home.0.path()));
    for _ in 0..2 {
        shoot("shot.png").assert_says(0, "saved: shot.png");
    }
    for (name, content) in [("thesis.docx", &b"Years of work"[..]), ("holiday.jpg", b"\xff\xd8\xff\xe1..Exif")] {
        fs::write(home.0.path().join(name), content).unwrap();
        assert!(shoot(name).stderr.contains("is no screenshot"));
        assert_eq!(fs::read(home.0.path().join(name)).unwrap(), content);
    }
    assert!(fs::read(picture).unwrap().starts_with(b"\x89PNG"));
    assert!(!home.run(r#"eval "'\u001b[2J'""#).output().contains('\u{1b}'));

    let (socket, daemon) = (PathBuf::from(record(&home)["socket"].as_str().unwrap()), daemon_of(&home));
    assert_eq!(socket.parent().unwrap().metadata().unwrap().permissions().mode() & 0o777, 0o700);
    home.run("stop").assert_says(0, "is closed");
    assert!(daemon.ends_within(PATIENCE) && !socket.parent().unwrap().exists());
    home.run("daemon logs").assert_says(0, "\"click\" no_effect");
    home.run("daemon stop").assert_says(0, "the session other is closed");
    home.run("daemon status").assert_says(1, "no session is running");
}

#[test]
fn racing_commands_start_one_daemon_and_a_killed_one_is_replaced() {
    let home = Home::new();
    for _ in 0..2 {
        let racers: Vec<_> = (0..6).map(|_| home.command("status").stdout(Stdio::null()).spawn().unwrap()).collect();
        assert!(racers.into_iter().all(|mut racer| racer.wait().unwrap().success()));
        assert_eq!(home.run("daemon logs").output().matches("\"status\" observed").count(), 6);
        let daemon = daemon_of(&home);
        kill_process(Pid::from_raw(daemon.id).unwrap(), Signal::KILL).unwrap();
        assert!(daemon.ends_within(PATIENCE));
        home.run("snapshot").assert_refused("its tabs are gone");
    }
}

#[test]
fn a_session_that_was_idle_ends_and_is_not_replaced_by_one_without_its_rules() {
    let home = Home::new();
    home.start("--read-only --idle-timeout-ms 3000").output();
    assert!(Process::with_id(record(&home)["pid"].as_i64().unwrap() as i32).is_none_or(|it| it.ends_within(PATIENCE)));
    home.run("daemon logs").assert_says(0, "it was idle");
    home.run("status").assert_refused("has ended, and it had options");
    home.run("start").assert_refused("has ended, and it had options");
    home.run("stop").output();
    home.run("status").output();
}

#[test]
fn a_rule_that_the_session_lacks_stops_the_command_until_a_restart() {
    let home = Home::new();
    home.start("--viewport 640x480").output();
    home.start("--read-only").assert_refused("other options");
    run(home.command("tabs").env("SUREHAND_DENY_DOMAINS", "a.test")).assert_refused("lacks a rule");
    home.run("config set read_only true").output();
    home.run("tabs").assert_refused("surehand daemon restart");
    home.run("daemon restart").output();
    home.run("fill Name Ada").assert_says(1, "read_only");
    home.run("eval innerWidth").assert_says(0, "640");
}

#[test]
fn a_restart_drops_no_rule_and_a_daemon_out_of_reach_is_not_called_stopped() {
    let home = Home::new();
    run(home.command("status").env("SUREHAND_READ_ONLY", "1")).output();
    home.run("daemon restart").assert_refused("no longer");
    let daemon = daemon_of(&home);
    fs::remove_file(record(&home)["socket"].as_str().unwrap()).unwrap();
    home.run("stop").assert_refused(&format!("end its process, {}", daemon.id));
    kill_process(Pid::from_raw(daemon.id).unwrap(), Signal::TERM).unwrap();
    assert!(daemon.ends_within(PATIENCE));
}

#[test]
fn a_daemon_of_another_version_is_only_ever_told_to_stop() {
    let home = Home::new();
    let socket = home.0.path().join("old");
    let listener = UnixListener::bind(&socket).unwrap();
    fs::create_dir(home.0.path().join("run")).unwrap();
    fs::write(home.0.path().join("run/default.json"), json!({ "socket": socket }).to_string()).unwrap();
    let old = std::thread::spawn(move || {
        listener.incoming().flatten().find_map(|mut stream| {
            writeln!(stream, r#"{{"version":"0.0.1","novelty":1}}"#).unwrap();
            BufReader::new(stream).lines().next()?.ok()
        })
    });
    home.run("tabs").assert_refused("runs surehand 0.0.1");
    home.run("doctor").assert_says(1, "surehand daemon restart -s default");
    home.run("stop").output();
    assert_eq!(old.join().unwrap().unwrap(), r#""stop""#);
}

#[test]
fn a_browser_that_cannot_start_leaves_no_daemon_to_remember_it() {
    let home = Home::new();
    run(home.command("tabs").env("SUREHAND_BROWSER", "/no/such/browser")).assert_says(2, "browser_not_found");
    home.start("").output();
}

#[test]
fn an_interrupted_command_says_what_became_of_it() {
    let home = Home::new();
    let site = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    home.start("").output();
    let mut command = home.command(&format!("goto http://{} --timeout-ms 600000", site.local_addr().unwrap()));
    let waiting = command.stdout(Stdio::piped()).spawn().unwrap();
    let _unanswered = site.accept().unwrap();
    kill_process(Pid::from_child(&waiting), Signal::INT).unwrap();
    let output = waiting.wait_with_output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.code() == Some(1) && said.starts_with("unsettled: ") && said.contains("cancelled"), "{said}");
}

#[test]
fn a_record_that_cannot_be_read_is_not_taken_for_a_session_without_rules() {
    let home = Home::new();
    fs::create_dir(home.0.path().join("run")).unwrap();
    for record in [json!({ "version": 2 }), json!({ "policy": { "approvals": "by two people" } })] {
        fs::write(home.0.path().join("run/default.json"), record.to_string()).unwrap();
        home.run("tabs").assert_refused("from a later release");
    }
}

#[test]
fn a_full_disk_is_named() {
    let (home, mut shell) = (Home::new(), std::process::Command::new("sh"));
    shell.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$0\" start", env!("CARGO_BIN_EXE_surehand")]);
    crate::support::run(home.apply(&mut shell)).assert_refused("disk");
}

#[test]
fn the_endpoint_is_printed_alone_for_a_shell_to_take() {
    let home = Home::new();
    home.start("").output();
    let printed = home.run("endpoint").output();
    assert!(printed.starts_with("ws://127.0.0.1:") && printed.trim().lines().count() == 1, "{printed}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "other systems always have a display")]
fn hand_over_with_no_display_leaves_the_tabs_open() {
    let home = Home::new();
    let mut start = home.command("start --profile work");
    start.args(BROWSER_ARGS.map(|flag| format!("--browser-arg={flag}")));
    run(start.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY")).output();
    let url = serve(PAGE);
    home.run(&format!("goto {url}")).output();
    home.run(&format!("hand_over {url}")).assert_says(1, "no display");
    assert!(home.run("snapshot").output().contains("Save"));
}
