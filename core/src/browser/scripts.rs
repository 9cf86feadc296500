//! The page scripts, as `cargo xtask codegen` has bundled them.

use std::sync::LazyLock;

use serde_json::Value;

use crate::verdict::LEXICON;

/// Runs in the page's own world, and follows cause.
pub(super) static PROBE_SOURCE: &str = include_str!("../../js/generated/probe.js");
/// The injected script, which runs in an isolated world and does all the reading and aiming.
pub(super) static INJECTED_SOURCE: LazyLock<String> =
    LazyLock::new(|| bind(include_str!("../../js/generated/injected.js"), "surehandLexicon", &LEXICON.for_pages()));

/// Runs in the page's own world and in workers, and blocks what request interception never sees.
pub(super) fn socket_guard_source(terms: &Value) -> String {
    bind(include_str!("../../js/generated/seal.js"), "sealTerms", terms)
}

/// Gives a bundle a variable that is not global. No line comes before the bundle, so its source map stays true.
fn bind(bundle: &str, name: &str, value: &Value) -> String {
    format!("(({name}) => {{{bundle}}})({value});")
}

/// Each file of `js/page` exports one function.
pub(super) fn without_export(script: &str) -> String {
    script.replacen("\nexport ", "\n", 1)
}
