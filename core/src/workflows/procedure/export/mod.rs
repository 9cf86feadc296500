//! A procedure as a program.

mod dialect;
mod expressions;
mod locators;
mod playwright;
mod writer;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use dialect::Language;

use super::library_ops::open;
use crate::error::Result;
use crate::model::Outcome;
use crate::operation::operation;
use crate::runtime::{Context, Task, compact_as, observed};
use crate::store::Name;

/// Exports a procedure as a Playwright test, or as a program that takes its inputs as JSON in its first argument.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProcedureExport {
    /// The procedure.
    pub name: String,
    /// The program's language.
    pub language: Language,
}
operation!(ProcedureExport, "procedure_export", Procedures, Read -> Program; NeedsNoBrowser, Unrecorded, NeverAStep);

/// A program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Program {
    /// Its source.
    pub text: String,
}

compact_as!(Program, |it| it.text.trim_end().into());

impl Task for ProcedureExport {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Program>> {
        let (procedure, _) = open(&Name::new(&self.name)?, None, context).await?;
        let text = writer::program(&procedure, self.language)?;
        observed(Program { text }, format!("this is {} as a program", procedure.name))
    }
}
