//! surehand.

mod cdp;
mod error;

pub use error::{Error, ErrorCode, Result};
