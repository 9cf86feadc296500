//! Traces and their reports, bundles of evidence, monitors and research tables.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod bundles;
mod explanations;
mod monitors;
mod research;
#[path = "../support/mod.rs"]
mod support;
mod traces;

use support::{Browser, Site, config};
use surehand::Config;
use tempfile::TempDir;

async fn with_home(configure: impl FnOnce(Config) -> Config) -> (Browser, TempDir) {
    let home = TempDir::new().unwrap();
    (Browser::configured(configure(config().home(home.path())), Site::new().await).await, home)
}
