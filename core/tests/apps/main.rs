//! Real jobs on apps that we did not write, each checked against the app's own records.

mod accounts;
mod browsers;
mod careful_agent;
mod django;
mod django_verdicts;
mod gitea;
mod jupyter_lab;
mod replay;
mod server;
#[path = "../support/mod.rs"]
mod support;
mod thrifty_agent;
