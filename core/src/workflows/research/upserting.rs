//! Writing a row, and holding its claim to its source.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::claims::{quotations, says};
use super::drift::is_still_there;
use super::table::{
    CLAIM, CLAIM_NUMBER, DATE, Entry, OLD_CLAIM, PUBLISHER, Place, ResearchRow, Row, RowStatus, SCREENSHOT, SOURCE,
    STATUS, Source, Table, cell, plain_key, plain_name,
};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::memory::Site;
use crate::model::{Outcome, Verdict, Verify, quote};
use crate::operation::operation;
use crate::redact::without_credentials;
use crate::runtime::{Context, Task};

const LONGEST_CELL: usize = 32_000;

/// Adds a row, or changes the one with its key. A further claim of one source is a row of its own. What its claim quotes must be in the capture of its source.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ResearchUpsert {
    /// The table.
    pub table: String,
    /// Its cells, by their columns: `{"plan":"Pro","price":"$12"}`. Those that are left out stay.
    pub row: Value,
    /// How it stands: by default as the check of its claim and the baseline say.
    pub status: Option<RowStatus>,
}
operation!(ResearchUpsert, "research_upsert", Research, Save -> ResearchRow; NeedsNoBrowser);
options!(ResearchUpsert { status: RowStatus });

enum Check {
    BorneOut,
    /// With why.
    Refuted(String),
    Unchecked,
}

impl Task for ResearchUpsert {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<ResearchRow>> {
        let Value::Object(mut given) = self.row else {
            return Err(Error::invalid("a row is an object of cells, by their columns"));
        };
        let mut cells = Row::new();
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
                _ => {
                    return Err(Error::invalid(format!("the cell {} must be a number, or a text", quote(&column))));
                }
            };
            cells.insert(plain_name(&column), text);
        }
        let in_row = cells
            .remove(STATUS)
            .filter(|word| !word.is_empty())
            .map(|word| RowStatus::deserialize(Value::from(plain_name(&word))));
        let in_row =
            in_row.transpose().map_err(|_| Error::invalid("a status is verified, changed, missing or needs-review"))?;
        let status = self.status.or(in_row);
        Place::of(&self.table, context)?.change(false, move |table| upsert(table, cells, status)).await
    }
}

fn upsert(table: &mut Table, given: Row, asked: Option<RowStatus>) -> Result<Outcome<ResearchRow>> {
    if let Some(unknown) = given.keys().find(|column| !table.has(column)) {
        return Err(Error::invalid(format!("the table has no column {}", quote(unknown)))
            .with_hint(format!("it has {}", table.columns.join(", "))));
    }
    let key = Some(table.key_of(&given))
        .filter(|key| !key.is_empty())
        .ok_or_else(|| Error::invalid(format!("the row lacks its key, {}", quote(&table.key))))?;
    let (place, mut entry) = row_for(table, &key, cell(&given, CLAIM))?;
    let earlier_claim = cell(&entry.cells, CLAIM).to_owned();
    entry.cells.extend(given.clone());
    let source = source_of(table, &entry);
    let check =
        if asked == Some(RowStatus::Missing) { Check::Unchecked } else { check(table, &entry.cells, source, asked)? };
    let baseline = table.baseline_of(&entry.cells);
    fill_in(&mut entry, &given, source, table);
    let old_claim = baseline.map_or(&*earlier_claim, |old| cell(old, CLAIM)).to_owned();
    if !given.contains_key(OLD_CLAIM) && (baseline.is_some() || old_claim != cell(&entry.cells, CLAIM)) {
        let is_same = old_claim == cell(&entry.cells, CLAIM);
        entry.cells.insert(OLD_CLAIM.into(), if is_same { String::new() } else { old_claim });
    }
    let has_changed = baseline.is_some_and(|old| !table.differences(old, &entry.cells).is_empty());
    entry.status = match (&check, asked) {
        (Check::Refuted(_), _) => RowStatus::NeedsReview,
        (_, Some(asked)) => asked,
        _ if has_changed => RowStatus::Changed,
        (Check::BorneOut, _) => RowStatus::Verified,
        (Check::Unchecked, _) => RowStatus::NeedsReview,
    };
    let row = table.shown(&entry.cells, entry.status);
    let is_replaced = !earlier_claim.is_empty() && earlier_claim != cell(&entry.cells, CLAIM);
    entry.replaced_claims.extend(is_replaced.then_some(earlier_claim));
    let how = if is_replaced { " in the place of its earlier claim," } else { "" };
    let kept = format!("the row {} is kept{how} as {}", quote(&row.key), row.status);
    let checked = if quotations(cell(&entry.cells, CLAIM)).is_empty() { "its claim" } else { "what it quotes" };
    (entry.is_fresh, entry.is_refuted) = (true, source.is_some() && matches!(check, Check::Refuted(_)));
    let verify = match check {
        Check::BorneOut => Verify::new(Verdict::Verified, format!("{kept}, and its source has {checked}")),
        Check::Refuted(why) => Verify::new(Verdict::Failed, format!("{why}, so {kept}")),
        Check::Unchecked => Verify::new(Verdict::Changed, format!("{kept}, with no check against a source")),
    };
    match place {
        Some(nth) => table.rows[nth] = entry,
        None => table.rows.push(entry),
    }
    Ok(Outcome::new(row, verify))
}

/// The row to write, and its place if it is not new. A source's further claim gets a row of its own, unless it can take
/// the place of one that no longer stands.
fn row_for(table: &Table, key: &str, claim: &str) -> Result<(Option<usize>, Entry)> {
    let at = |place: Option<usize>| (place, place.map(|nth| table.rows[nth].clone()).unwrap_or_default());
    if !table.has_claims_by_source() || claim.is_empty() {
        return Ok(at(table.place_of(key)));
    }
    let own = (0..).zip(&table.rows).filter(|(_, row)| plain_key(cell(&row.cells, SOURCE)) == plain_key(key));
    if let Some((nth, _)) = own.clone().find(|(_, row)| [claim, ""].contains(&cell(&row.cells, CLAIM))) {
        return Ok(at(Some(nth)));
    }
    for (nth, row) in own {
        if row.is_refuted || !is_still_there(table, row)?.unwrap_or(row.status == RowStatus::Verified) {
            return Ok(at(Some(nth)));
        }
    }
    let is_free = |number: &usize| table.place_of(&format!("{key} ({number})")).is_none();
    let number = table.place_of(key).and_then(|_| (2..).find(is_free));
    let cells = number.map(|number| (CLAIM_NUMBER.into(), number.to_string())).into_iter().collect();
    Ok((None, Entry { cells, ..Entry::default() }))
}

/// A table with no column for it has the latest capture that names the row.
fn source_of<'a>(table: &'a Table, entry: &Entry) -> Option<&'a Source> {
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

/// A claim with no quotation in it may be in the caller's own words, unless it is called verified.
fn check(table: &Table, row: &Row, source: Option<&Source>, asked: Option<RowStatus>) -> Result<Check> {
    let claim = cell(row, CLAIM);
    let quoted = quotations(claim);
    let Some(source) = source.filter(|_| !claim.is_empty()) else {
        return Ok(if quoted.is_empty() {
            Check::Unchecked
        } else {
            Check::Refuted("its source has not been captured".into())
        });
    };
    let text = table.text_in(&source.folder)?;
    let parts = if quoted.is_empty() { vec![claim] } else { quoted.clone() };
    Ok(match parts.into_iter().find(|part| !says(&text, part)) {
        None => Check::BorneOut,
        Some(_) if quoted.is_empty() && asked != Some(RowStatus::Verified) => Check::Unchecked,
        Some(part) => Check::Refuted(format!("{} is not in the capture of {}", quote(part), source.urls[1])),
    })
}

fn fill_in(entry: &mut Entry, given: &Row, source: Option<&Source>, table: &Table) {
    let Some(Source { urls, folder, at }) = source else { return };
    entry.source = Some((urls[0].clone(), folder.clone()));
    let picture = table.folder.join(folder).join("screenshot.png").display().to_string();
    entry.cells.extend((!given.contains_key(SCREENSHOT)).then(|| (SCREENSHOT.into(), picture)));
    let site = Site::of(&urls[1]).map(|site| site.to_string()).unwrap_or_default();
    for (column, value) in [(PUBLISHER, &*site), (DATE, at.get(..10).unwrap_or_default())] {
        entry.cells.entry(column.into()).or_insert_with(|| value.into());
    }
}
