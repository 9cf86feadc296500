//! Real jobs on apps that we did not write, each checked against the app's own records.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod accounts;
mod browsers;
mod careful_agent;
mod django;
mod django_languages;
mod django_verdicts;
mod gitea;
mod goal;
mod jupyter_lab;
mod proof;
mod replay;
mod server;
#[path = "../support/mod.rs"]
mod support;
mod thrifty_agent;
