//! The caller's own program, which runs outside the page and acts only through the session's operations.

mod messages;
mod run;
#[cfg_attr(not(feature = "script"), path = "absent.rs")]
mod sandbox;
mod signature;
mod types;

pub use types::*;
