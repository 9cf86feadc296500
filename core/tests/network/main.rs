//! Requests, stored state, emulation and a page's own tools, in a real browser.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod access;
mod api_calls;
mod emulation;
mod page_tools;
mod routes;
mod state;
#[path = "../support/mod.rs"]
mod support;

use std::fmt::Debug;

use serde_json::Value;
use support::{Browser, Site};
use surehand::{Config, ErrorCode, Failure, Session};

impl Browser {
    async fn configured(config: Config, site: Site) -> Self {
        Self { session: Session::launch_with(config).await.unwrap(), site }
    }

    /// The text that the page gets from an address, or `failed`.
    async fn fetched(&self, url: &str) -> Value {
        self.value_of(&format!("fetch('{url}').then((answer) => answer.text(), () => 'failed')")).await
    }
}

impl Site {
    /// The same server as another site.
    fn other(&self, path: &str) -> String {
        self.url(path).replace("127.0.0.1", "localhost")
    }
}

/// Asserts the error's code, and words of its message or hint. Returns all that it says.
#[track_caller]
fn refused<T: Debug>(result: Result<T, Failure>, code: ErrorCode, words: &str) -> String {
    let failure = result.unwrap_err();
    let said = failure.to_string();
    assert!(failure.code() == code && said.starts_with("not_done") && said.contains(words), "{said}");
    said
}

/// The ids and command lines of the processes that were started with `marker`.
#[cfg(target_os = "linux")]
fn processes_with(marker: &str) -> Vec<(i32, String)> {
    let read = |entry: std::fs::DirEntry| {
        Some((entry.file_name().to_str()?.parse().ok()?, std::fs::read_to_string(entry.path().join("cmdline")).ok()?))
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(read).filter(|(_, line)| line.contains(marker)).collect()
}
