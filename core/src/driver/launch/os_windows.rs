//! What launching needs from Windows.

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

use super::pipe;
use crate::driver::cdp::Transport;

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// Starts the browser with two inherited pipe handles, which have the same numbers there as here.
pub(super) fn spawn(mut command: Command) -> io::Result<(Child, Transport)> {
    // Every child inherits every inheritable handle. One at a time, so that no browser holds another's pipe open.
    static SPAWNING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let _alone = SPAWNING.lock();

    let (browser_reads, to_browser) = io::pipe()?;
    let (from_browser, browser_writes) = io::pipe()?;
    let handles = format!("{},{}", make_inheritable(&browser_reads)?, make_inheritable(&browser_writes)?);
    let child = command.arg(format!("--remote-debugging-io-pipes={handles}")).spawn()?;
    Ok((child, pipe::transport(asynchronous(from_browser), asynchronous(to_browser))))
}

/// Lets children inherit a handle, and returns its number.
#[expect(unsafe_code, reason = "the standard library cannot mark a handle as inheritable")]
fn make_inheritable(pipe: &impl AsRawHandle) -> io::Result<usize> {
    let handle = pipe.as_raw_handle();
    // SAFETY: `pipe` keeps the handle open for the call, which changes only a flag of it.
    match unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(handle.addr()),
    }
}

/// Anonymous pipes can only block, so they are used as files are: on Tokio's blocking threads.
fn asynchronous(pipe: impl Into<OwnedHandle>) -> tokio::fs::File {
    let handle: OwnedHandle = pipe.into();
    tokio::fs::File::from_std(File::from(handle))
}

/// Kills the child and its descendants. Its id stays its own while `child` holds a handle to it.
pub(super) fn kill_tree(child: &Child) -> io::Result<()> {
    let id = child.id().to_string();
    Command::new("taskkill").args(["/F", "/T", "/PID", &id]).creation_flags(CREATE_NO_WINDOW).output().map(drop)
}

/// Here a lock ends with the process that took it, so whoever holds one is running.
pub(super) fn is_running(_: u32) -> bool {
    true
}

pub(super) fn is_root() -> bool {
    false
}

/// Each user has a temporary folder of their own.
pub(super) fn is_owned_by_user(_: &Metadata) -> bool {
    true
}

/// Chrome's sandbox runs as an app package, which may not read a user's folders. Chrome's installer grants the same.
#[cfg(feature = "install")]
pub(super) fn let_sandbox_read(folder: &std::path::Path) -> io::Result<()> {
    const ALL_APP_PACKAGES: [&str; 2] = ["*S-1-15-2-1:(OI)(CI)(RX)", "*S-1-15-2-2:(OI)(CI)(RX)"];
    let mut icacls = Command::new("icacls");
    let status =
        icacls.arg(folder).arg("/grant").args(ALL_APP_PACKAGES).creation_flags(CREATE_NO_WINDOW).output()?.status;
    if status.success() { Ok(()) } else { Err(io::Error::other(format!("icacls failed ({status})"))) }
}
