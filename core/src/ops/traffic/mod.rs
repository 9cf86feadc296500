//! The page's requests: seen, blocked and mocked.

mod api_calls;
mod routing;

pub use api_calls::*;
pub use routing::*;
