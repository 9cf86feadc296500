//! The `surehand` command, as a library that other packages can carry.

mod approvals;
mod assistants;
mod audit;
mod bench;
mod catalogue;
mod command;
mod config;
mod daemon;
mod doctor;
mod exec;
mod exit;
mod extension;
mod jobs;
mod loopback;
mod mcp;
mod operations;
mod outcomes;
mod output;
mod record;
mod repl;
mod self_command;
mod serve;
mod session_flags;
mod shared_view;
mod signals;
mod terminal;
mod usage;
mod vault;
mod view;

use std::ffi::OsString;

use self_command::SelfCommand;

/// Runs the command with these arguments, and returns its exit code.
///
/// `self_command` is the program, with any first arguments, by which another process can run this command.
pub fn run(self_command: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    let ran = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let ran = runtime.block_on(command::run(SelfCommand::new(self_command)?, arguments));
        // A read of standard input cannot be cancelled, and must not hold up the exit.
        runtime.shutdown_background();
        ran
    };
    ran().unwrap_or_else(terminal::print_error) as u8
}
