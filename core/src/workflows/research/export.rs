//! A table as CSV or Markdown, in which every cell stays text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::table::{Table, TableDir};
use crate::error::{Error, Result};
use crate::model::{Outcome, count};
use crate::operation::operation;
use crate::runtime::{Context, Task, compact_as, observed};
use crate::workflows::evidence::escape;

/// Returns a table as text.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ResearchExport {
    /// The table.
    pub table: String,
    /// The format.
    pub format: TableFormat,
}
operation!(ResearchExport, "research_export", Research, Read -> TableText; NeedsNoBrowser);

/// A format of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TableFormat {
    /// For a spreadsheet. A cell that looks like a formula is prefixed with `'`.
    Csv,
    /// A table of GitHub's Markdown.
    Markdown,
}

/// A table as text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TableText {
    /// The text, with the columns' names first.
    pub text: String,
}

compact_as!(TableText, |it| it.text.trim_end().into());

impl Task for ResearchExport {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<TableText>> {
        let lines = |table: Table| {
            let rows = table.rows.iter().map(|row| table.public_row(&row.cells, row.status).cells);
            let rows = rows.map(|cells| table.columns.iter().map(|column| cells[column].clone()).collect());
            Ok([table.columns.clone()].into_iter().chain(rows).collect::<Vec<Vec<_>>>())
        };
        let lines = TableDir::of(&self.table, context)?.read(lines).await?;
        let text = match self.format {
            TableFormat::Csv => csv_of(&lines).ok_or_else(Error::internal)?,
            TableFormat::Markdown => markdown_of(&lines),
        };
        observed(TableText { text }, format!("the table has {}", count(lines.len() - 1, "row")))
    }
}

/// Keeps a spreadsheet from running a cell as a formula, even one that splits cells at `;` or a tab.
fn escape_formulas(cell: &str) -> String {
    let is_formula = |part: &str| {
        let part = part.trim_start_matches(|it: char| it.is_whitespace() || it == '"');
        part.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !part.parse::<f64>().is_ok_and(f64::is_finite)
    };
    cell.split_inclusive([';', '\t', '\n', '\r'])
        .map(|part| if is_formula(part) { format!("'{part}") } else { part.into() })
        .collect()
}

fn csv_of(lines: &[Vec<String>]) -> Option<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    lines.iter().try_for_each(|cells| writer.write_record(cells.iter().map(|cell| escape_formulas(cell)))).ok()?;
    String::from_utf8(writer.into_inner().ok()?).ok()
}

fn markdown_of(lines: &[Vec<String>]) -> String {
    let row = |cells: &Vec<String>| format!("| {} |\n", Vec::from_iter(cells.iter().map(|it| escape(it))).join(" | "));
    let mut written: Vec<_> = lines.iter().map(row).collect();
    written.insert(1, format!("|{}\n", " --- |".repeat(lines[0].len())));
    written.concat()
}
