//! The `surehand` command, run as its users run it.

mod exec;
mod install;
mod parity;
#[cfg(target_os = "linux")]
mod processes;
mod protocol;
mod support;
mod usage;
