//! What only a person at a terminal can do.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs::File;
use std::io::{Read, Write};
use std::process::Command;

use rustix::pty::{OpenptFlags, openpt, ptsname, unlockpt};

use crate::support::Home;

/// Runs the command at a terminal, types the answer at its prompt, and returns all that the screen has shown.
fn at_terminal(home: &Home, line: &str, prompt: &str, answer: &str) -> String {
    let mut terminal = File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap());
    unlockpt(&terminal).unwrap();
    let device =
        File::options().read(true).write(true).open(ptsname(&terminal, []).unwrap().to_str().unwrap()).unwrap();
    let mut command = Command::new("setsid");
    home.apply(command.args(["--ctty", "--wait", env!("CARGO_BIN_EXE_surehand")]).args(line.split(' ')));
    let mut process =
        command.stdin(device.try_clone().unwrap()).stdout(device.try_clone().unwrap()).stderr(device).spawn().unwrap();
    drop(command);
    let (mut screen, mut byte) = (Vec::new(), [0]);
    // Reading ends in an error once the command has closed its side.
    while terminal.read_exact(&mut byte).is_ok() {
        screen.push(byte[0]);
        if screen.ends_with(prompt.as_bytes()) {
            // A hidden prompt turns the echo off just after it is shown.
            let echoes = || {
                rustix::termios::tcgetattr(&terminal).unwrap().local_modes.contains(rustix::termios::LocalModes::ECHO)
            };
            while prompt.contains("not shown") && echoes() {
                std::thread::yield_now();
            }
            writeln!(terminal, "{answer}").unwrap();
        }
    }
    process.wait().unwrap();
    String::from_utf8(screen).unwrap()
}

#[test]
fn a_secret_is_typed_unseen_and_shown_after_a_yes() {
    let home = Home::new();
    let screen = at_terminal(&home, "vault add shop --origin shop.test", "(not shown): ", "Zebra-991");
    assert!(screen.contains("Added shop") && !screen.contains("Zebra"), "{screen}");
    assert!(!at_terminal(&home, "vault get shop", "[y/N] ", "").contains("Zebra"));
    assert!(at_terminal(&home, "vault get shop", "[y/N] ", "y").ends_with("\nZebra-991\r\n"));
}

#[test]
fn the_policy_is_loosened_after_a_yes() {
    let home = Home::new();
    home.run("config set read_only true").output();
    for (answer, value) in [("n", "true\n"), ("y", "false\n")] {
        at_terminal(&home, "config set read_only false", "[y/N] ", answer);
        assert_eq!(home.run("config get read_only").output(), value);
    }
}
