//! The `surehand` command, run as its users run it.

mod exec;
mod install;
#[cfg(target_os = "linux")]
mod processes;
mod protocol;
mod support;
mod usage;
