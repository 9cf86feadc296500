//! The tools that a page offers by WebMCP.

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
pub struct PageTools {}
operation!(PageTools, "page_tools", Reading, Read -> ());

impl Task for PageTools {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "page_tools is not built yet"))
    }
}

/// To be written.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CallPageTool {
    /// To be written.
    pub name: String,
}
operation!(CallPageTool, "call_page_tool", Input, Input -> ());

impl Task for CallPageTool {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "call_page_tool is not built yet"))
    }
}
