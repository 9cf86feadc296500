//! The page's requests: seen, blocked and mocked.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Context, Task};
use crate::error::{Error, ErrorCode, Result};
use crate::model::Outcome;
use crate::operation::operation;

/// To be written.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ApiCalls {}
operation!(ApiCalls, "api_calls", Network, Read -> ());

impl Task for ApiCalls {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "api_calls is not built yet"))
    }
}

/// To be written.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BlockRequests {
    /// To be written.
    pub url: String,
}
operation!(BlockRequests, "block_requests", Network, Configure -> ());

impl Task for BlockRequests {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "block_requests is not built yet"))
    }
}

/// To be written.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MockRequests {
    /// To be written.
    pub url: String,
}
operation!(MockRequests, "mock_requests", Network, Configure -> ());

impl Task for MockRequests {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "mock_requests is not built yet"))
    }
}

/// To be written.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ClearRoutes {}
operation!(ClearRoutes, "clear_routes", Network, Configure -> ());

impl Task for ClearRoutes {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "clear_routes is not built yet"))
    }
}
