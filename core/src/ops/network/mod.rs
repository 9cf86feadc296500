//! The page's requests, and services' APIs.

mod api;
mod api_calls;
mod har;
mod routes;

pub use api::*;
pub use api_calls::*;
pub use har::*;
pub use routes::*;
