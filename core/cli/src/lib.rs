//! The `surehand` command, as a library that other packages can carry.

mod agents;
mod approvals;
mod audit;
mod bench;
mod command;
mod config;
mod daemon;
mod doctor;
mod exec;
mod extension;
mod itself;
mod jobs;
mod loopback;
mod mcp;
mod operations;
mod repl;
mod serve;
mod session_flags;
mod signals;
mod terminal;
mod vault;

use std::ffi::OsString;

use itself::Itself;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// How the command ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Ok = 0,
    NotOk = 1,
    /// Bad usage, too.
    CouldNotRun = 2,
}

impl Exit {
    fn of(is_ok: bool) -> Self {
        if is_ok { Self::Ok } else { Self::NotOk }
    }
}

/// Runs the command with these arguments, and returns its exit code.
///
/// `itself` is the program, with any first arguments, by which another process can run this command.
pub fn run(itself: Vec<OsString>, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let ran = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let ran = runtime.block_on(command::run(Itself::new(itself)?, arguments));
        // A read of standard input cannot be cancelled, and must not hold up the exit.
        runtime.shutdown_background();
        ran
    };
    ran().unwrap_or_else(terminal::complain) as u8
}
