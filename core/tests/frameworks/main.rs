//! Verdicts on pages built with real frameworks, each with a ticker and a poll running. The pages are in `pages/`.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

#[path = "../support/selection.rs"]
mod selection;
#[path = "../support/mod.rs"]
mod support;

mod app;
mod platform;
mod query;
mod radix;
mod react;
mod streams;
mod untouched;
mod vue;
mod widgets;
mod zone;

crate::about!(Verdicts);
