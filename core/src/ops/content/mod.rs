//! A page as content and data.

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
pub struct Extract {}
operation!(Extract, "extract", Reading, Read -> ());

impl Task for Extract {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "extract is not built yet"))
    }
}

/// To be written.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Html {}
operation!(Html, "html", Reading, Read -> ());

impl Task for Html {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "html is not built yet"))
    }
}

/// To be written.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Query {
    /// To be written.
    pub selector: String,
}
operation!(Query, "query", Reading, Read -> ());

impl Task for Query {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "query is not built yet"))
    }
}

/// To be written.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProposeLocator {
    /// To be written.
    pub target: crate::model::Target,
}
operation!(ProposeLocator, "propose_locator", Reading, Read -> ());

impl Task for ProposeLocator {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "propose_locator is not built yet"))
    }
}

/// To be written.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Pdf {}
operation!(Pdf, "pdf", Reading, Read -> ());

impl Task for Pdf {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "pdf is not built yet"))
    }
}
