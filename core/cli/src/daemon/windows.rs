//! What the daemon needs from Windows.

use std::io;
use std::os::windows::process::CommandExt;
use std::process::Command;

use interprocess::local_socket::ListenerOptions;
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use widestring::u16cstr;
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS, GetCurrentProcess, GetProcessHandleCount,
};

/// Handles are multiples of 4, and one that is inherited has its parent's number. No parent has this many.
const HANDLE_NUMBERS: usize = 1 << 20;

/// By default every user may read a named pipe, and the daemon's greeting holds its flags.
pub(super) fn for_owner_only(options: ListenerOptions<'_>) -> io::Result<ListenerOptions<'_>> {
    Ok(options.security_descriptor(SecurityDescriptor::deserialize(u16cstr!("D:P(A;;GA;;;OW)"))?))
}

/// Frees the daemon from this console, and keeps it from inheriting any handle but those that `command` names.
///
/// If it held the caller's output pipe, whoever reads that would wait until the daemon ends. The launchers of pip and
/// npm pass on copies of that pipe, so clearing the three standard handles would not be enough.
#[expect(unsafe_code, reason = "the standard library cannot start a process that inherits no handles")]
pub(super) fn detach(command: &mut Command) {
    command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
    let mut open = 0;
    // SAFETY: the process's own pseudo-handle is always valid, and `open` outlives the call.
    unsafe { GetProcessHandleCount(GetCurrentProcess(), &raw mut open) };
    // SAFETY: the call changes one flag of a handle, and only fails for a number that is none.
    let disinherit =
        |number| unsafe { SetHandleInformation(std::ptr::without_provenance_mut(number), HANDLE_FLAG_INHERIT, 0) };
    (4..HANDLE_NUMBERS).step_by(4).filter(|number| disinherit(*number) != 0).take(open as usize).for_each(drop);
}
