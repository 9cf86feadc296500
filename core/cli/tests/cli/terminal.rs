//! What only a person at a terminal can do.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};

use rustix::pty::{OpenptFlags, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, tcgetattr};

use crate::support::{Home, serve};

/// The command at a terminal of its own.
struct Terminal {
    device: File,
    process: Child,
}

impl Terminal {
    fn run(home: &Home, line: &str) -> Self {
        let device = File::from(openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap());
        unlockpt(&device).unwrap();
        let side =
            File::options().read(true).write(true).open(ptsname(&device, []).unwrap().to_str().unwrap()).unwrap();
        let mut command = Command::new("setsid");
        home.apply(command.args(["--ctty", "--wait", env!("CARGO_BIN_EXE_surehand")]).args(line.split(' ')));
        command.env("TERM", "xterm").env_remove("NO_COLOR");
        let process = command.stdin(side.try_clone().unwrap()).stdout(side.try_clone().unwrap()).stderr(side).spawn();
        Self { device, process: process.unwrap() }
    }

    /// What the screen shows up to these words. Reading ends in an error once the command has closed its side.
    fn read_until(&mut self, words: Option<&str>) -> String {
        let (mut screen, mut byte) = (Vec::new(), [0]);
        while words.is_none_or(|words| !screen.ends_with(words.as_bytes())) && self.device.read_exact(&mut byte).is_ok()
        {
            screen.push(byte[0]);
        }
        String::from_utf8(screen).unwrap()
    }

    /// Types at the REPL's next prompt, and returns the screen up to the end of the answer's first line.
    fn enter(&mut self, keys: &str) -> String {
        self.read_until(Some("surehand> "));
        write!(self.device, "{keys}\r").unwrap();
        self.read_until(Some(" ms)"))
    }

    fn finish(mut self) -> String {
        let screen = self.read_until(None);
        self.process.wait().unwrap();
        screen
    }
}

/// Types the answer at the command's prompt, and returns all that the screen has shown.
fn at_terminal(home: &Home, line: &str, prompt: &str, answer: &str) -> String {
    let mut terminal = Terminal::run(home, line);
    let asked = terminal.read_until(Some(prompt));
    // A hidden prompt turns the echo off just after it is shown.
    while prompt.contains("not shown") && tcgetattr(&terminal.device).unwrap().local_modes.contains(LocalModes::ECHO) {
        std::thread::yield_now();
    }
    writeln!(terminal.device, "{answer}").unwrap();
    asked + &terminal.finish()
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

#[test]
fn the_repl_completes_remembers_and_runs_scripts() {
    let home = Home::new();
    let page = serve("<label>Name <input></label><button onclick=\"this.after('Saved')\">Save</button>");
    home.start("").output();
    home.run(&format!("goto {page}")).output();

    let mut repl = Terminal::run(&home, "repl");
    assert!(repl.enter("fill Name Zebra-991").contains("\u{1b}[32mverified"));
    assert!(repl.enter("> document.title = 6 * 7").contains("observed"));
    assert!(repl.read_until(Some("42")).ends_with("42"));
    repl.enter("fin\tSave");
    assert!(repl.enter("cli\te2\t--expect-p\tSaved").contains("a line matches \"Saved\""));
    assert!(repl.enter("\u{1b}[A\u{1b}[A").contains("observed"));
    repl.read_until(Some("surehand> "));
    write!(repl.device, "\u{4}").unwrap();
    repl.finish();

    let mut later = Terminal::run(&home, "repl");
    later.read_until(Some("surehand> "));
    write!(later.device, "clik e2\r").unwrap();
    assert!(later.read_until(Some("--help")).contains("click"));
    assert!(later.enter("\u{1b}[A\u{1b}[A").contains("find Save"));
    later.read_until(Some("surehand> "));
    write!(later.device, "exit\r").unwrap();
    later.finish();
    assert!(!std::fs::read_to_string(home.0.path().join("repl_history")).unwrap().contains("Zebra"));
}
