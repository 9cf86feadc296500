//! What launching needs from Linux and macOS.

use std::fs::Metadata;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal, geteuid, kill_process_group, test_kill_process};

use super::pipe;
use crate::driver::cdp::Transport;

/// Starts the browser as the leader of a new process group. It reads descriptor 3 and writes descriptor 4.
pub(super) fn spawn(mut command: Command) -> io::Result<(Child, Transport)> {
    let (to_browser, browser_reads) = channel()?;
    let (from_browser, browser_writes) = channel()?;
    let descriptors =
        vec![FdMapping { parent_fd: browser_reads, child_fd: 3 }, FdMapping { parent_fd: browser_writes, child_fd: 4 }];
    let child = command.fd_mappings(descriptors).map_err(io::Error::other)?.process_group(0).spawn()?;
    Ok((child, pipe::transport(from_browser, to_browser)))
}

/// Our end and the browser's, which must stay blocking.
fn channel() -> io::Result<(tokio::net::UnixStream, OwnedFd)> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    Ok((ours.try_into()?, theirs.into()))
}

/// Kills the whole group, because the child may be a wrapper script. The child must not have been waited for: only
/// until then is its id sure to be its own.
pub(super) fn kill_tree(child: &Child) -> io::Result<()> {
    Ok(kill_process_group(Pid::from_child(child), Signal::KILL)?)
}

pub(super) fn is_running(pid: u32) -> bool {
    i32::try_from(pid)
        .ok()
        .and_then(Pid::from_raw)
        .is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

pub(super) fn is_root() -> bool {
    geteuid().is_root()
}

pub(super) fn is_owned_by_user(file: &Metadata) -> bool {
    file.uid() == geteuid().as_raw()
}
