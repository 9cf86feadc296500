//! The CDP commands that set a target up. Event handlers and handles both send them.

pub(super) mod emulation;
pub(super) mod interception;
pub(super) mod socket_guard;
pub(super) mod target;
