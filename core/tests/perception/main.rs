//! What a page looks like to a caller, and which element a ref or a target means.

#[path = "../support/mod.rs"]
mod support;

mod healing;
mod snapshots;
mod targets;

use std::time::Duration;

use surehand::Target;

/// The `id` of the element that a target means, or else the code of the error.
async fn meant_by(browser: &support::Browser, target: impl Into<Target>) -> String {
    match browser.describe(target).timeout(Duration::from_millis(1500)).await {
        Ok(outcome) => outcome.data.attributes.get("id").cloned().unwrap_or(outcome.data.tag),
        Err(failure) => format!("{:?}", failure.code()),
    }
}
