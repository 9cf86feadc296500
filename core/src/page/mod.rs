//! Reads a page, and finds elements in it.

pub(crate) mod locate;
#[cfg(feature = "os-input")]
pub(crate) mod os_input;
pub(crate) mod snapshot;
