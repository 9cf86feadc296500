//! The cheapest useful view of a page.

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
pub struct Observe {}
operation!(Observe, "observe", Reading, Read -> ());

impl Task for Observe {
    async fn run(self, _: &Context<'_>) -> Result<Outcome<()>> {
        Err(Error::new(ErrorCode::Unsupported, "observe is not built yet"))
    }
}
