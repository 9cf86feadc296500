//! What the browser keeps, and what it passes for.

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
pub struct ExportState {}
operation!(ExportState, "export_state", State, Secret -> ());

impl Task for ExportState {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "export_state is not built yet"))
    }
}

/// To be written.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ImportState {}
operation!(ImportState, "import_state", State, Secret -> ());

impl Task for ImportState {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "import_state is not built yet"))
    }
}

/// To be written.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Emulate {}
operation!(Emulate, "emulate", State, Configure -> ());

impl Task for Emulate {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "emulate is not built yet"))
    }
}
