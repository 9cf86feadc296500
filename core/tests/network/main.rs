//! Requests, stored state, emulation and a page's own tools, in a real browser.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod access;
mod additions;
mod api_calls;
mod certificates;
mod emulation;
mod har;
mod page_tools;
mod routes;
#[path = "../support/selection.rs"]
mod selection;
mod state;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::{Browser, refused};

impl Browser {
    /// The text that the page gets from an address, or `failed`.
    async fn fetched(&self, url: &str) -> Value {
        self.value_of(&format!("fetch('{url}').then((answer) => answer.text(), () => 'failed')")).await
    }
}

/// The ids and command lines of the processes that were started with `marker`.
#[cfg(target_os = "linux")]
fn processes_with(marker: &str) -> Vec<(i32, String)> {
    let read = |entry: std::fs::DirEntry| {
        Some((entry.file_name().to_str()?.parse().ok()?, std::fs::read_to_string(entry.path().join("cmdline")).ok()?))
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(read).filter(|(_, line)| line.contains(marker)).collect()
}
