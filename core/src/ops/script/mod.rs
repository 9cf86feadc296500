//! The caller's own program, which runs outside the page and acts only through the session's operations.

mod errors;
mod history;
mod messages;
mod methods;
mod run;
#[cfg_attr(not(feature = "script"), path = "absent.rs")]
mod sandbox;
mod signature;
mod types;

pub use types::*;
