//! What a running script tells the engine, and its limits.
#![cfg_attr(not(feature = "script"), allow(dead_code, reason = "only the sandbox makes these"))]

use serde::Deserialize;

pub(super) const MEMORY_MB: usize = 64;
pub(super) const LOG_CHARS: usize = 16_000;
pub(super) const VALUE_BYTES: usize = 1_000_000;

pub(super) enum Message {
    /// The script waits until this is answered.
    Call(MethodCall),
    Log(String),
    End(Ending),
}

#[derive(Deserialize)]
pub(super) struct MethodCall {
    pub method: String,
    /// A JSON array.
    pub args: String,
    /// A field of the arguments that was given no value, as by a search that found nothing.
    pub unset: Option<String>,
    pub line: Option<usize>,
    /// The methods that were called before this one had been answered.
    pub behind: Vec<String>,
}

pub(super) enum Ending {
    /// With the value's JSON.
    Returned(String),
    Threw(Thrown),
    /// It awaits a promise that nothing can settle.
    Stuck,
    OutOfMemory,
    OutOfStack,
}

#[derive(Deserialize)]
pub(super) struct Thrown {
    pub text: String,
    pub line: Option<usize>,
    /// Set if it is the error of a step.
    pub step: Option<usize>,
}
