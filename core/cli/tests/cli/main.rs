//! The `surehand` command, run as its users run it.

#[cfg(target_os = "linux")]
mod agents;
mod config;
#[cfg(target_os = "linux")]
mod daemon;
#[cfg(target_os = "linux")]
mod desktop;
mod exec;
mod install;
mod parity;
#[cfg(target_os = "linux")]
mod processes;
mod protocol;
mod replay;
mod support;
#[cfg(target_os = "linux")]
mod terminal;
mod usage;
mod vault;
