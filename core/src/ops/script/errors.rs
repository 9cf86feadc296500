//! What a script is told when its own code is at fault.

use std::time::Duration;

use serde_json::Value;

use super::messages::{Ending, MEMORY_MB, Thrown, VALUE_BYTES};
use crate::error::{Error, ErrorCode};
use crate::model::{Verify, clip, one_line, quote};

/// Why a script did not get to return.
pub(super) enum Stop {
    /// The step of this number was not ok, and nothing caught that.
    Step(usize),
    /// A step has gone wrong after it was answered.
    Late(Box<Verify>),
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// What a script of so many lines has returned.
pub(super) fn value_of(ending: Ending, lines: usize) -> Result<Value, Stop> {
    Err(Stop::Error(match ending {
        Ending::Returned(json) if json.len() > VALUE_BYTES => {
            past_limit(format!("a script may return {VALUE_BYTES} bytes of JSON"), "return a part")
        }
        Ending::Returned(json) => return Ok(serde_json::from_str(&json).map_err(|_| too_deep("its value"))?),
        Ending::Threw(Thrown { step: Some(number), .. }) => return Err(Stop::Step(number)),
        Ending::Threw(Thrown { text, line, .. }) => {
            let error = faulty(format!("the script threw {}", quote(&one_line(&clip(&text, 600)))));
            // Code that ends too early is noticed on the line after it.
            at_line(line.map(|line| line.min(lines)), error)
        }
        Ending::Stuck => faulty("the script awaits a promise that nothing can settle"),
        Ending::OutOfMemory => past_limit(format!("a script may use {MEMORY_MB} MB"), "keep less of what it reads"),
        Ending::OutOfStack => past_limit("the script's calls are nested too deeply", "look for endless recursion"),
    }))
}

pub(super) fn at_line(line: Option<usize>, error: Error) -> Error {
    match line {
        Some(line) => Error { message: format!("in line {line}, {}", error.message), ..error },
        None => error,
    }
}

pub(super) fn faulty(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::ScriptError, message).with_hint(
        "the code is an async function's body. It runs outside the page, with only `session` and `log`, and waits \
         with session.waitFor",
    )
}

pub(super) fn past_limit(message: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorCode::LimitExceeded, message).with_hint(hint)
}

pub(super) fn too_deep(what: &str) -> Error {
    past_limit(format!("in the script, {what} is nested too deeply"), "use flat data")
}

pub(super) fn endless(limit: Duration) -> Error {
    past_limit(format!("a script may compute for {} s", limit.as_secs()), "look for an endless loop")
}

pub(super) fn overdue() -> Error {
    Error::new(ErrorCode::Timeout, "the script ran past its deadline")
        .with_hint("raise timeout_ms, or do the job in parts")
}
