//! The `surehand` command, run as its users run it.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

#[cfg(target_os = "linux")]
mod agents;
mod config;
#[cfg(target_os = "linux")]
mod daemon;
#[cfg(target_os = "linux")]
mod desktop;
mod exec;
mod goals;
mod install;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../../tests/support/model.rs"]
mod model;
mod parity;
#[cfg(target_os = "linux")]
mod processes;
mod protocol;
mod released;
mod replay;
mod serve;
mod support;
#[cfg(target_os = "linux")]
mod terminal;
mod usage;
mod vault;
