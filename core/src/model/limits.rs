//! Refusals of input that is past a limit.

use crate::error::{Error, ErrorCode, Result};

pub(crate) fn check_length(what: &str, text: &str, limit: usize) -> Result<()> {
    match text.chars().nth(limit) {
        Some(_) => Err(Error::new(ErrorCode::LimitExceeded, format!("{what} may have {limit} characters"))),
        None => Ok(()),
    }
}

/// For an operation that takes at least one of these things.
pub(crate) fn check_count(op: &str, things: &str, given: usize, most: usize) -> Result<()> {
    let code = match given {
        0 => ErrorCode::InvalidRequest,
        _ if given > most => ErrorCode::LimitExceeded,
        _ => return Ok(()),
    };
    Err(Error::new(code, format!("{op} takes 1 to {most} {things}")))
}
