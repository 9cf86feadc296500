//! What a page looks like to a caller, and which element a ref or a target means.

#[path = "../support/selection.rs"]
mod selection;
#[path = "../support/mod.rs"]
mod support;

mod canvases;
mod cells;
mod concealment;
mod cues;
mod diffs;
mod forgery;
mod healing;
mod names;
mod own_input;
mod query_cache;
mod snapshots;
mod styles;
mod targets;
mod views;
mod widgets;

use surehand::ops::Description;
use surehand::{Failure, Outcome, Target};

/// The `id` of the element that a target means, or else the code of the error.
async fn meant_by(browser: &support::Browser, target: impl Into<Target>) -> String {
    id_or_code(browser.describe(target).await)
}

fn id_or_code(described: Result<Outcome<Description>, Failure>) -> String {
    match described {
        Ok(outcome) => outcome.data.attributes.get("id").cloned().unwrap_or(outcome.data.tag),
        Err(failure) => format!("{:?}", failure.code()),
    }
}
