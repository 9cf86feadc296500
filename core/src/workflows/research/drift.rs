//! How a table differs from its baseline.

use std::collections::{BTreeMap, HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::quotations::{parts_to_find, says};
use super::table::{CLAIM, ResearchRow, RowStatus, StoredRow, Table, TableDir, cell, row_id};
use crate::call::options;
use crate::error::Result;
use crate::model::{Outcome, quote};
use crate::operation::operation;
use crate::runtime::{Compact, Context, Task, observed, verified};

/// Lists the rows that are changed, missing or new since the baseline.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ResearchDiff {
    /// The table.
    pub table: String,
    /// Whether to make the current rows the new baseline afterwards.
    #[serde(default)]
    pub promote: bool,
}
operation!(ResearchDiff, "research_diff", Research, Save -> Drift; NeedsNoBrowser);
options!(ResearchDiff { promote: bool });

/// How a table differs from its baseline. If there is no baseline, every row is new.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Drift {
    /// Rows whose cells differ from the baseline.
    pub changed: Vec<ChangedRow>,
    /// Rows that were deleted or marked as missing, or whose source has been captured again and no longer has them.
    pub missing: Vec<ResearchRow>,
    /// Rows that the baseline lacks.
    pub new: Vec<ResearchRow>,
    /// The keys of rows that have been neither written nor checked against a capture since the baseline.
    pub unchecked: Vec<String>,
}

/// A row whose cells differ from the baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ChangedRow {
    /// Its key.
    pub key: String,
    /// The old values of the cells that differ.
    pub before: BTreeMap<String, String>,
    /// Their new values.
    pub after: BTreeMap<String, String>,
}

impl Compact for Drift {
    fn compact(&self) -> String {
        let change = |row: &ChangedRow| {
            format!("~ {}: {} is now {}", quote(&row.key), serde_json::json!(row.before), serde_json::json!(row.after))
        };
        let lines = (self.changed.iter().map(change))
            .chain(self.missing.iter().map(|row| format!("- {}", quote(&row.key))))
            .chain(self.new.iter().map(|row| format!("+ {}", quote(&row.key))))
            .chain(self.unchecked.iter().map(|key| format!("? {}", quote(key))));
        lines.collect::<Vec<_>>().join("\n")
    }
}

impl Task for ResearchDiff {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Drift>> {
        let dir = TableDir::of(&self.table, context)?;
        let drift =
            if self.promote { dir.change(false, promote).await? } else { dir.read(|table| drift(&table)).await? };
        let [changed, missing, new, unchecked] =
            [drift.changed.len(), drift.missing.len(), drift.new.len(), drift.unchecked.len()];
        let reason = format!("{changed} changed, {missing} missing, {new} new, {unchecked} unchecked");
        match self.promote {
            true => verified(drift, format!("{reason}; this is now the baseline")),
            false => observed(drift, reason),
        }
    }
}

fn drift(table: &Table) -> Result<Drift> {
    let mut drift = Drift::default();
    let present = || table.rows.iter().filter(|row| row.status != RowStatus::Missing);
    let mut unmatched: HashMap<_, _> = present().map(|row| (table.row_id_of(&row.cells), row)).collect();
    for old in table.baseline.iter().flatten() {
        let key = table.key_of(old);
        let entry = unmatched.remove(&row_id(&key));
        let is_there = entry.map_or(Ok(Some(false)), |entry| is_still_there(table, entry))?;
        match (entry.map(|entry| (&entry.cells, table.differences(old, &entry.cells))), is_there) {
            (None, _) | (_, Some(false)) => drift.missing.push(table.public_row(old, RowStatus::Missing)),
            (_, None) => drift.unchecked.push(key),
            (Some((_, columns)), _) if columns.is_empty() => {}
            (Some((new, columns)), _) => {
                let [before, after] =
                    [old, new].map(|row| columns.iter().map(|it| (it.clone(), cell(row, it).into())).collect());
                drift.changed.push(ChangedRow { key, before, after });
            }
        }
    }
    let new = present().filter(|row| unmatched.contains_key(&table.row_id_of(&row.cells)));
    drift.new = new.map(|row| table.public_row(&row.cells, row.status)).collect();
    Ok(drift)
}

/// Whether the source still has a row, or `None` if that is unknown. A later capture counts against a row only for
/// words that the earlier one had.
pub(super) fn is_still_there(table: &Table, entry: &StoredRow) -> Result<Option<bool>> {
    let as_written = entry.is_fresh.then_some(true);
    let Some((url, first)) = &entry.source else { return Ok(as_written) };
    let Some(latest) = table.source_at(url).filter(|latest| latest.folder != *first) else {
        let is_as_before =
            || table.baseline_of(&entry.cells).is_some_and(|old| cell(old, CLAIM) == cell(&entry.cells, CLAIM));
        return Ok(if entry.is_refuted && is_as_before() { Some(false) } else { as_written });
    };
    let (now, then) = (table.text_in(&latest.folder)?, table.text_in(first)?);
    let (parts, key) = (parts_to_find(cell(&entry.cells, CLAIM)), table.key_of(&entry.cells));
    Ok(match parts.iter().all(|part| says(&then, part)) {
        true => Some(parts.iter().all(|part| says(&now, part))),
        false => (says(&then, &key) && !says(&now, &key)).then_some(false).or(as_written),
    })
}

fn promote(table: &mut Table) -> Result<Drift> {
    let drift = drift(table)?;
    let keys: Vec<_> = table.rows.iter().map(|entry| table.row_id_of(&entry.cells)).collect();
    let missing: HashSet<_> = drift.missing.iter().map(|row| row_id(&row.key)).collect();
    for (entry, key) in table.rows.iter_mut().zip(keys) {
        let is_missing = missing.contains(&key);
        (entry.is_fresh, entry.status) = (false, if is_missing { RowStatus::Missing } else { entry.status });
    }
    table.baseline =
        Some(table.rows.iter().filter(|row| row.status != RowStatus::Missing).map(|row| row.cells.clone()).collect());
    Ok(drift)
}
