//! `research_upsert`: writes a row, and checks its claim against its source.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::drift::is_still_there;
use super::quotations::{parts_to_find, quotations, says};
use super::table::{
    CLAIM, CLAIM_NUMBER, Cells, DATE, OLD_CLAIM, PUBLISHER, ResearchRow, RowStatus, SCREENSHOT, SOURCE, STATUS, Source,
    StoredRow, Table, TableDir, cell, column_id, row_id,
};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::memory::Site;
use crate::model::{Outcome, Verdict, Verify, quote};
use crate::operation::operation;
use crate::redact::without_credentials;
use crate::runtime::{Context, Task};

const LONGEST_CELL: usize = 32_000;

/// Adds a row, or updates the row with the same key. A second claim from the same source gets its own row. Text that a
/// claim quotes must be in the capture of its source.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ResearchUpsert {
    /// The table.
    pub table: String,
    /// The cells, by column name: `{"plan":"Pro","price":"$12"}`. Cells that you leave out keep their values.
    pub row: Value,
    /// The row's status. By default it comes from checking the claim and comparing with the baseline.
    pub status: Option<RowStatus>,
}
operation!(ResearchUpsert, "research_upsert", Research, Save -> ResearchRow; NeedsNoBrowser);
options!(ResearchUpsert { status: RowStatus });

enum SourceCheck {
    Confirmed,
    Refuted(String),
    Unchecked,
}

impl Task for ResearchUpsert {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<ResearchRow>> {
        let Value::Object(mut given) = self.row else {
            return Err(Error::invalid("a row is an object of cells, by their columns"));
        };
        let mut cells = Cells::new();
        context.learn_secrets().await;
        given.values_mut().for_each(|value| context.engine.secrets().scrub_json(value, false));
        for (column, value) in given {
            let text = match value {
                Value::String(text) if text.len() > LONGEST_CELL => {
                    let message = format!("the cell {} may have {LONGEST_CELL} bytes", quote(&column));
                    return Err(Error::new(ErrorCode::LimitExceeded, message));
                }
                Value::String(text) => without_credentials(text.trim()),
                Value::Number(_) | Value::Bool(_) => value.to_string(),
                Value::Null => String::new(),
                _ => return Err(Error::invalid(format!("the cell {} must be a number, or a text", quote(&column)))),
            };
            cells.insert(column_id(&column), text);
        }
        let word = cells.remove(STATUS).filter(|word| !word.is_empty()).map(|word| column_id(&word));
        let in_row = Option::<RowStatus>::deserialize(Value::from(word))
            .map_err(|_| Error::invalid("a status is verified, changed, missing or needs-review"))?;
        let status = self.status.or(in_row);
        TableDir::of(&self.table, context)?.change(false, move |table| upsert(table, cells, status)).await
    }
}

fn upsert(table: &mut Table, given: Cells, asked: Option<RowStatus>) -> Result<Outcome<ResearchRow>> {
    if let Some(unknown) = given.keys().find(|column| !table.has(column)) {
        return Err(Error::invalid(format!("the table has no column {}", quote(unknown)))
            .with_hint(format!("it has {}", table.columns.join(", "))));
    }
    let key = Some(table.key_of(&given))
        .filter(|key| !key.is_empty())
        .ok_or_else(|| Error::invalid(format!("the row lacks its key, {}", quote(&table.key))))?;
    let (index, mut entry) = row_for(table, &key, cell(&given, CLAIM))?;
    let earlier_claim = cell(&entry.cells, CLAIM).to_owned();
    entry.cells.extend(given.clone());
    let source = source_of(table, &entry);
    let check = if asked == Some(RowStatus::Missing) {
        SourceCheck::Unchecked
    } else {
        check(table, &entry.cells, source, asked)?
    };
    let baseline = table.baseline_of(&entry.cells);
    fill_in(&mut entry, &given, source, table);
    let old_claim = baseline.map_or(&*earlier_claim, |old| cell(old, CLAIM)).to_owned();
    if !given.contains_key(OLD_CLAIM) && (baseline.is_some() || old_claim != cell(&entry.cells, CLAIM)) {
        let is_same = old_claim == cell(&entry.cells, CLAIM);
        entry.cells.insert(OLD_CLAIM.into(), if is_same { String::new() } else { old_claim });
    }
    let has_changed = baseline.is_some_and(|old| !table.differences(old, &entry.cells).is_empty());
    entry.status = match (&check, asked) {
        (SourceCheck::Refuted(_), _) => RowStatus::NeedsReview,
        (_, Some(asked)) => asked,
        _ if has_changed => RowStatus::Changed,
        (SourceCheck::Confirmed, _) => RowStatus::Verified,
        (SourceCheck::Unchecked, _) => RowStatus::NeedsReview,
    };
    let row = table.public_row(&entry.cells, entry.status);
    let is_replaced = !earlier_claim.is_empty() && earlier_claim != cell(&entry.cells, CLAIM);
    entry.replaced_claims.extend(is_replaced.then_some(earlier_claim));
    let how = if is_replaced { " in the place of its earlier claim," } else { "" };
    let kept = format!("the row {} is kept{how} as {}", quote(&row.key), row.status);
    let checked = if quotations(cell(&entry.cells, CLAIM)).is_empty() { "its claim" } else { "what it quotes" };
    (entry.is_fresh, entry.is_refuted) = (true, source.is_some() && matches!(check, SourceCheck::Refuted(_)));
    let verify = match check {
        SourceCheck::Confirmed => Verify::new(Verdict::Verified, format!("{kept}, and its source has {checked}")),
        SourceCheck::Refuted(why) => Verify::new(Verdict::Failed, format!("{why}, so {kept}")),
        SourceCheck::Unchecked => Verify::new(Verdict::Changed, format!("{kept}, with no check against a source")),
    };
    match index {
        Some(nth) => table.rows[nth] = entry,
        None => table.rows.push(entry),
    }
    Ok(Outcome::new(row, verify))
}

/// The row to write, and its index if it is not new. A source's further claim gets a row of its own, unless it can
/// replace one that the source no longer supports.
fn row_for(table: &Table, key: &str, claim: &str) -> Result<(Option<usize>, StoredRow)> {
    let at = |index: Option<usize>| (index, index.map(|nth| table.rows[nth].clone()).unwrap_or_default());
    if !table.has_claims_by_source() || claim.is_empty() {
        return Ok(at(table.index_of(key)));
    }
    let own = (0..).zip(&table.rows).filter(|(_, row)| row_id(cell(&row.cells, SOURCE)) == row_id(key));
    if let Some((nth, _)) = own.clone().find(|(_, row)| [claim, ""].contains(&cell(&row.cells, CLAIM))) {
        return Ok(at(Some(nth)));
    }
    for (nth, row) in own {
        if row.is_refuted || !is_still_there(table, row)?.unwrap_or(row.status == RowStatus::Verified) {
            return Ok(at(Some(nth)));
        }
    }
    let is_free = |number: &usize| table.index_of(&format!("{key} ({number})")).is_none();
    let number = table.index_of(key).and_then(|_| (2..).find(is_free));
    let cells = number.map(|number| (CLAIM_NUMBER.into(), number.to_string())).into_iter().collect();
    Ok((None, StoredRow { cells, ..StoredRow::default() }))
}

/// A row with no URL is checked against the latest capture that mentions its key.
fn source_of<'a>(table: &'a Table, entry: &StoredRow) -> Option<&'a Source> {
    match [SOURCE, "url", "source"].into_iter().map(|column| cell(&entry.cells, column)).find(|url| !url.is_empty()) {
        Some(url) => table.source_at(url),
        None => {
            let names_it = |source: &&Source| {
                table.text_in(&source.folder).is_ok_and(|text| says(&text, &table.key_of(&entry.cells)))
            };
            let own = entry.source.as_ref().and_then(|(url, _)| table.source_at(url));
            own.or_else(|| table.sources.iter().rfind(names_it)).or(table.sources.last().filter(|_| table.has(CLAIM)))
        }
    }
}

/// A claim with no quotation may be a paraphrase, so it is refuted only if the caller calls it verified.
fn check(table: &Table, row: &Cells, source: Option<&Source>, asked: Option<RowStatus>) -> Result<SourceCheck> {
    let claim = cell(row, CLAIM);
    let quotes = !quotations(claim).is_empty();
    let Some(source) = source.filter(|_| !claim.is_empty()) else {
        return Ok(if quotes {
            SourceCheck::Refuted("its source has not been captured".into())
        } else {
            SourceCheck::Unchecked
        });
    };
    let text = table.text_in(&source.folder)?;
    Ok(match parts_to_find(claim).into_iter().find(|part| !says(&text, part)) {
        None => SourceCheck::Confirmed,
        Some(_) if !quotes && asked != Some(RowStatus::Verified) => SourceCheck::Unchecked,
        Some(part) => SourceCheck::Refuted(format!("{} is not in the capture of {}", quote(part), source.urls[1])),
    })
}

fn fill_in(entry: &mut StoredRow, given: &Cells, source: Option<&Source>, table: &Table) {
    let Some(Source { urls, folder, at }) = source else { return };
    entry.source = Some((urls[0].clone(), folder.clone()));
    let picture = table.folder.join(folder).join("screenshot.png").display().to_string();
    entry.cells.extend((!given.contains_key(SCREENSHOT)).then(|| (SCREENSHOT.into(), picture)));
    let site = Site::of(&urls[1]).map(|site| site.to_string()).unwrap_or_default();
    for (column, value) in [(PUBLISHER, &*site), (DATE, at.get(..10).unwrap_or_default())] {
        entry.cells.entry(column.into()).or_insert_with(|| value.into());
    }
}
