//! The operations that define, list, show and delete tables.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::table::{
    CLAIM, Cells, DATE, OLD_CLAIM, PUBLISHER, ResearchRow, SCREENSHOT, SOURCE, STATUS, Table, TableDir, cell,
    column_id, row_id, tables_folder,
};
use crate::call::{Call, options};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, all, count, quote};
use crate::operation::operation;
use crate::runtime::{Compact, Context, Task, compact_as, observed, verified};
use crate::store::unblock;
use crate::workflows::{listing, with_problems};

const DEFAULT_COLUMNS: [&str; 7] = [CLAIM, SOURCE, PUBLISHER, DATE, SCREENSHOT, STATUS, OLD_CLAIM];
const MOST_COLUMNS: usize = 100;

/// Creates a research table, or changes its columns. Existing rows and the baseline are kept.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ResearchDefine {
    /// Its name.
    pub table: String,
    /// The names of its columns: by default claim, source_url, publisher, date, screenshot, status and old_claim.
    #[serde(default)]
    pub columns: Vec<String>,
    /// The column that identifies a row: `source_url` with the default columns, and otherwise the first.
    pub key: Option<String>,
}
operation!(ResearchDefine, "research_define", Research, Save -> ResearchTable; NeedsNoBrowser);
options!(ResearchDefine { key: into String });

impl Call<ResearchDefine> {
    /// Sets [`ResearchDefine::columns`].
    pub fn columns(self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        self.with("columns", all::<String>(columns))
    }
}

/// A table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ResearchTable {
    /// Its name.
    pub table: String,
    /// The names of its columns.
    pub columns: Vec<String>,
    /// The column that identifies a row.
    pub key: String,
    /// How many rows it has.
    pub row_count: usize,
    /// Whether it has a baseline.
    pub has_baseline: bool,
    /// Its rows. Only `research_get` returns them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<ResearchRow>,
}

impl ResearchTable {
    fn of(table: &Table) -> Self {
        Self {
            table: table.folder.file_name().unwrap_or_default().to_string_lossy().into(),
            columns: table.columns.clone(),
            key: table.key.clone(),
            row_count: table.rows.len(),
            has_baseline: table.baseline.is_some(),
            rows: Vec::new(),
        }
    }
}

impl Compact for ResearchTable {
    fn compact(&self) -> String {
        let (rows, columns) = (count(self.row_count, "row"), serde_json::json!(self.columns));
        let head = format!("{}: {rows} by {}, of {columns}", self.table, quote(&self.key));
        self.rows.iter().fold(head, |text, row| format!("{text}\n{}", row.compact()))
    }
}

impl Compact for ResearchRow {
    fn compact(&self) -> String {
        let filled = self.cells.iter().filter(|(column, cell)| !cell.is_empty() && column_id(column) != STATUS);
        format!("  [{}] {}", self.status, filled.map(|(column, cell)| (column, &**cell)).collect::<serde_json::Value>())
    }
}

impl Task for ResearchDefine {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<ResearchTable>> {
        let define = move |table: &mut Table| define(table, self.columns, self.key).map(|()| ResearchTable::of(table));
        let table = TableDir::of(&self.table, context)?.change(true, define).await?;
        let reason = format!("the table {} has {}", table.table, count(table.columns.len(), "column"));
        verified(table, reason)
    }
}

fn define(table: &mut Table, columns: Vec<String>, key: Option<String>) -> Result<()> {
    if !columns.is_empty() {
        table.columns = columns.iter().map(|column| column.trim().to_owned()).collect();
    } else if table.columns.is_empty() {
        (table.columns, table.key) = (DEFAULT_COLUMNS.map(String::from).into(), SOURCE.into());
    }
    let names: HashSet<_> = table.columns.iter().map(|column| column_id(column)).collect();
    if names.len() < table.columns.len() || names.contains("") || names.len() > MOST_COLUMNS {
        return Err(Error::invalid(format!("a table has up to {MOST_COLUMNS} columns, each with a name of its own")));
    }
    let named =
        |key: &str| table.columns.iter().find(|column| column_id(column) == column_id(key) && column_id(key) != STATUS);
    let key = match &key {
        Some(key) => named(key),
        None => named(&table.key).or(named(&table.columns[0])),
    };
    let key = key.cloned().ok_or_else(|| Error::invalid("the key must be one of the columns, and not the status"))?;
    let check = |rows: Vec<&Cells>| {
        let mut taken = HashSet::from([String::new()]);
        let unfit = rows.iter().find(|row| !taken.insert(row_id(cell(row, &key)))).map(|row| table.key_of(row));
        let Some(row) = unfit.as_deref().map(quote) else { return Ok(()) };
        Err(Error::invalid(format!("{} cannot be the key: the row {row} has none, or another's", quote(&key))))
    };
    if column_id(&key) != column_id(&table.key) {
        check(table.rows.iter().map(|entry| &entry.cells).collect())?;
        check(table.baseline.iter().flatten().collect())?;
    }
    table.key = key;
    Ok(())
}

/// Lists the tables.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ResearchList {}
operation!(ResearchList, "research_list", Research, Read -> ResearchTables; NeedsNoBrowser);

/// The tables.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ResearchTables {
    /// By name, without their rows.
    pub tables: Vec<ResearchTable>,
    /// What is wrong with each that could not be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
}

compact_as!(ResearchTables, |it| listing(&it.problems, &it.tables, Compact::compact));

impl Task for ResearchList {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<ResearchTables>> {
        let parent = tables_folder(context)?;
        let list = move || {
            let folders = std::fs::read_dir(parent).into_iter().flatten().flatten().map(|entry| entry.path());
            let tables = folders.filter(|path| path.is_dir()).filter_map(|path| Table::read(&path).transpose());
            Ok(with_problems(tables.map(|table| Ok(ResearchTable::of(&table?)))))
        };
        let (mut tables, problems) = unblock(list).await?;
        tables.sort_by(|one, other| one.table.cmp(&other.table));
        let reason = format!("the home has {}", count(tables.len(), "table"));
        observed(ResearchTables { tables, problems }, reason)
    }
}

/// Returns a table with its rows.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ResearchGet {
    /// Its name.
    pub table: String,
}
operation!(ResearchGet, "research_get", Research, Read -> ResearchTable; NeedsNoBrowser);

impl Task for ResearchGet {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<ResearchTable>> {
        let read = |table: Table| {
            let rows = table.rows.iter().map(|it| table.public_row(&it.cells, it.status)).collect();
            Ok(ResearchTable { rows, ..ResearchTable::of(&table) })
        };
        let table = TableDir::of(&self.table, context)?.read(read).await?;
        let reason = format!("the table has {}", count(table.row_count, "row"));
        observed(table, reason)
    }
}

/// Deletes a table with its captures, or one of its rows.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ResearchDelete {
    /// Its name.
    pub table: String,
    /// Delete only the row with this key.
    pub key: Option<String>,
}
operation!(ResearchDelete, "research_delete", Research, Save -> (); NeedsNoBrowser);
options!(ResearchDelete { key: into String });

impl Task for ResearchDelete {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let dir = TableDir::of(&self.table, context)?;
        let Some(key) = self.key else {
            let reason = format!("the table {} is deleted", dir.name);
            return dir.delete().await.and_then(|()| verified((), reason));
        };
        let reason = format!("the row {} is deleted", quote(&key));
        let delete = move |table: &mut Table| match table.index_of(&key) {
            Some(nth) => Ok(table.rows.remove(nth)),
            None => Err(Error::new(ErrorCode::NotFound, format!("the table has no row {}", quote(&key)))
                .with_hint("research_get lists the rows")),
        };
        dir.change(false, delete).await.and_then(|_| verified((), reason))
    }
}
