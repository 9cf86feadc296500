//! How `surehand exec` runs its browser, and what it leaves behind, as `/proc` shows them.

use std::fs;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, PidfdFlags, Signal, geteuid, kill_process, pidfd_open};

use crate::support::{Exec, PATIENCE, goto, names_in};

/// One of the browser's processes.
pub struct Process {
    pub id: i32,
    command_line: String,
    /// Becomes readable when it ends, whoever has its id by then.
    exit: OwnedFd,
}

impl Process {
    pub fn with_id(id: i32) -> Option<Self> {
        let exit = pidfd_open(Pid::from_raw(id)?, PidfdFlags::empty()).ok()?;
        Some(Self { id, command_line: fs::read_to_string(format!("/proc/{id}/cmdline")).ok()?, exit })
    }

    pub fn ends_within(&self, time: Duration) -> bool {
        poll(&mut [PollFd::new(&self.exit, PollFlags::IN)], time.try_into().ok().as_ref()) == Ok(1)
    }

    /// What it has open, with a socket written `socket:[INODE]`.
    fn open_files(&self) -> Vec<String> {
        let links = fs::read_dir(format!("/proc/{}/fd", self.id)).into_iter().flatten().flatten();
        links.filter_map(|link| Some(fs::read_link(link.path()).ok()?.to_str()?.into())).collect()
    }
}

/// A session with a page open, and the processes that serve it. Each of them names the temporary folder.
fn browsing() -> (Exec, Vec<Process>) {
    let mut exec = Exec::start();
    exec.data(goto("<p>Hello"));
    let folder = exec.temp.path().to_string_lossy();
    let all = names_in(Path::new("/proc")).into_iter().filter_map(|name| Process::with_id(name.parse().ok()?));
    let browser: Vec<_> = all.filter(|process| process.command_line.contains(&*folder)).collect();
    assert!(browser.iter().any(|process| process.command_line.contains("--type=renderer")), "found no renderer");
    (exec, browser)
}

fn listening_sockets() -> Vec<String> {
    const LISTENING: &str = "0A";
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(|path| fs::read_to_string(path).unwrap_or_default()).concat();
    let rows = tables.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    rows.filter(|row| row[3] == LISTENING).map(|row| format!("socket:[{}]", row[9])).collect()
}

fn signal(exec: &Exec, signal: Signal) {
    kill_process(Pid::from_child(&exec.process), signal).expect("it is running");
}

#[track_caller]
fn assert_all_end(browser: &[Process]) {
    for process in browser {
        assert!(process.ends_within(PATIENCE), "still running: {}", process.command_line);
    }
}

#[test]
fn the_browser_listens_on_no_port_and_has_its_sandbox_unless_root() {
    let (_exec, browser) = browsing();
    let listening = listening_sockets();
    for process in &browser {
        assert!(!process.open_files().iter().any(|file| listening.contains(file)), "{}", process.command_line);
    }
    let has_flag = |flag| browser.iter().any(|process| process.command_line.contains(flag));
    assert!(has_flag("--remote-debugging-pipe") && !has_flag("--remote-debugging-port"));
    assert_eq!(has_flag("--no-sandbox"), geteuid().is_root());
}

#[test]
fn the_end_of_input_leaves_nothing() {
    let (mut exec, browser) = browsing();
    exec.finish();
    assert_all_end(&browser);
    assert_eq!(names_in(exec.temp.path()), [""; 0]);
}

#[test]
fn a_signal_to_stop_leaves_nothing() {
    for stop in [Signal::TERM, Signal::INT, Signal::HUP] {
        let (mut exec, browser) = browsing();
        signal(&exec, stop);
        assert_eq!(exec.wait().1.code(), Some(0), "{stop:?}");
        assert_all_end(&browser);
        assert_eq!(names_in(exec.temp.path()), [""; 0], "{stop:?}");
    }
}

#[test]
fn a_kill_leaves_no_process() {
    let (exec, browser) = browsing();
    signal(&exec, Signal::KILL);
    assert_all_end(&browser);
}
