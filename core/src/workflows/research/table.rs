//! A table and its file.

use std::collections::BTreeMap;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, ErrorCode, Result};
use crate::model::{one_line, plain_json_problem, quote};
use crate::runtime::Context;
use crate::store::{self, Name, at_line, failure, unblock};

const VERSION: u64 = 1;
const FILE: &str = "table.json";
const LARGEST: usize = 32 << 20;

pub(super) const CLAIM: &str = "claim";
pub(super) const SOURCE: &str = "source_url";
pub(super) const PUBLISHER: &str = "publisher";
pub(super) const DATE: &str = "date";
pub(super) const SCREENSHOT: &str = "screenshot";
pub(super) const STATUS: &str = "status";
pub(super) const OLD_CLAIM: &str = "old_claim";
/// Numbers the second and later claims of one source. No column can have this name.
pub(super) const CLAIM_NUMBER: &str = "claim number";

/// Cells, by the normalized names of their columns.
pub(super) type Cells = BTreeMap<String, String>;

/// The status of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RowStatus {
    /// Its source supports it.
    Verified,
    /// It differs from the baseline.
    Changed,
    /// Its source no longer has it.
    Missing,
    /// Nothing has confirmed it yet.
    #[default]
    #[serde(alias = "needs_review")]
    NeedsReview,
}

impl fmt::Display for RowStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A row of a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ResearchRow {
    /// Its value in the key column.
    pub key: String,
    /// Its status.
    pub status: RowStatus,
    /// Its cells, by column name.
    pub cells: BTreeMap<String, String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct StoredRow {
    pub cells: Cells,
    pub status: RowStatus,
    /// The URL of its source, and the folder of the capture that was the latest when the row was written.
    pub source: Option<(String, String)>,
    /// Whether it has been written since the baseline was.
    pub is_fresh: bool,
    /// Whether that capture lacks its claim.
    pub is_refuted: bool,
    /// The claims that it had before, the oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced_claims: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Source {
    /// The URL that was asked for, and the one after redirects.
    pub urls: [String; 2],
    /// The capture's folder, within the table's.
    pub folder: String,
    pub at: String,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Table {
    version: u64,
    /// As they were typed. Cells of columns that are no longer here stay in the rows.
    pub columns: Vec<String>,
    pub key: String,
    pub rows: Vec<StoredRow>,
    pub baseline: Option<Vec<Cells>>,
    /// The latest capture of each URL, the oldest first.
    pub sources: Vec<Source>,
    #[serde(skip)]
    pub folder: PathBuf,
}

/// `Source URL` is `source_url`.
pub(super) fn column_id(column: &str) -> String {
    one_line(&column.trim_start_matches('\u{feff}').to_lowercase().replace(['-', '_'], " ")).replace(' ', "_")
}

/// Keys that differ only in spacing or letter case are the same. URLs keep their case.
pub(super) fn row_id(key: &str) -> String {
    if key.contains("://") { one_line(key) } else { one_line(key).to_lowercase() }
}

pub(super) fn cell<'a>(row: &'a Cells, column: &str) -> &'a str {
    row.get(&column_id(column)).map_or("", String::as_str)
}

impl Table {
    /// `None` if there is no such table.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE);
        let Some(text) = store::read(&path)? else { return Ok(None) };
        let fault = |error: serde_json::Error| at_line(path.display(), error.line() as u64, plain_json_problem(&error));
        let text = text.trim_start_matches('\u{feff}');
        let version = serde_json::from_str::<serde_json::Value>(text).map_err(fault)?["version"].as_u64();
        store::check_version(path.display(), version.unwrap_or(VERSION), VERSION, ErrorCode::Storage)?;
        Ok(Some(Self { folder: folder.into(), ..serde_json::from_str(text).map_err(fault)? }))
    }

    fn write(&mut self) -> Result<()> {
        self.version = VERSION;
        let text = format!("{:#}\n", json!(self));
        if text.len() > LARGEST {
            return Err(Error::new(ErrorCode::LimitExceeded, format!("a table may have {} MB", LARGEST >> 20)));
        }
        store::make_private_folder(&self.folder).map_err(|error| failure(&self.folder, error))?;
        store::replace(&self.folder.join(FILE), text)
    }

    pub fn has(&self, column: &str) -> bool {
        self.columns.iter().any(|own| column_id(own) == column)
    }

    pub fn key_of(&self, row: &Cells) -> String {
        let number = row.get(CLAIM_NUMBER).filter(|_| self.has_claims_by_source());
        format!("{}{}", cell(row, &self.key), number.map(|number| format!(" ({number})")).unwrap_or_default())
    }

    /// Whether its key is the source, of which there may be several claims.
    pub fn has_claims_by_source(&self) -> bool {
        column_id(&self.key) == SOURCE && self.has(CLAIM)
    }

    pub fn baseline_of(&self, row: &Cells) -> Option<&Cells> {
        let key = self.row_id_of(row);
        self.baseline.iter().flatten().find(|old| self.row_id_of(old) == key)
    }

    pub fn row_id_of(&self, row: &Cells) -> String {
        row_id(&self.key_of(row))
    }

    /// The index of the row with this key.
    pub fn index_of(&self, key: &str) -> Option<usize> {
        let key = row_id(key);
        self.rows.iter().position(|row| self.row_id_of(&row.cells) == key)
    }

    /// The columns in which two rows differ, other than the key and those that are filled in automatically.
    pub fn differences(&self, one: &Cells, other: &Cells) -> Vec<String> {
        let counts = |column: &&String| {
            ![DATE, SCREENSHOT, STATUS, OLD_CLAIM, &column_id(&self.key)].contains(&&*column_id(column))
        };
        self.columns.iter().filter(counts).filter(|column| cell(one, column) != cell(other, column)).cloned().collect()
    }

    pub fn source_at(&self, url: &str) -> Option<&Source> {
        // A fragment that is an app's route makes another page, and a plain anchor does not.
        let plain = |url: &str| {
            let anchored = url.split_once('#').filter(|(_, fragment)| !fragment.contains(['/', '!', '=']));
            anchored.map_or(url, |(page, _)| page).trim().trim_end_matches('/').to_owned()
        };
        let exact = self.sources.iter().rfind(|source| source.urls.iter().any(|own| own == url));
        exact.or_else(|| self.sources.iter().rfind(|source| source.urls.iter().any(|own| plain(own) == plain(url))))
    }

    pub fn text_in(&self, capture: &str) -> Result<String> {
        Ok(store::read(&self.folder.join(capture).join("page.txt"))?.unwrap_or_default())
    }

    pub fn public_row(&self, cells: &Cells, status: RowStatus) -> ResearchRow {
        let public_row = |column: &String| {
            (column.clone(), if column_id(column) == STATUS { status.to_string() } else { cell(cells, column).into() })
        };
        ResearchRow { key: self.key_of(cells), status, cells: self.columns.iter().map(public_row).collect() }
    }
}

pub(super) fn tables_folder(context: &Context<'_>) -> Result<PathBuf> {
    context.engine.home.file("research")
}

/// The folder of a table, whether that is defined or not.
#[derive(Clone)]
pub(super) struct TableDir {
    pub name: Name,
    pub folder: PathBuf,
}

impl TableDir {
    pub fn of(name: &str, context: &Context<'_>) -> Result<Self> {
        let name = Name::new(name)?;
        Ok(Self { folder: tables_folder(context)?.join(name.to_string()), name })
    }

    fn open(&self) -> Result<Table> {
        let unknown =
            || Error::new(ErrorCode::NotFound, format!("there is no table {}", quote(&self.name.to_string())));
        Table::read(&self.folder)?
            .ok_or_else(|| unknown().with_hint("research_define makes one, and research_list has the names"))
    }

    /// One lock serves all tables, as a table's own folder may be deleted.
    fn lock(&self) -> Result<fs::File> {
        store::lock(&self.folder.with_file_name(".tables"))
    }

    pub async fn read<T: Send + 'static>(self, work: impl FnOnce(Table) -> Result<T> + Send + 'static) -> Result<T> {
        unblock(move || self.lock().and_then(|_lock| work(self.open()?))).await
    }

    pub async fn change<T: Send + 'static>(
        self,
        may_be_new: bool,
        work: impl FnOnce(&mut Table) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let change = move || {
            let _lock = self.lock()?;
            let mut table = match self.open() {
                Err(error) if may_be_new && error.code == ErrorCode::NotFound => {
                    Table { folder: self.folder, ..Table::default() }
                }
                table => table?,
            };
            work(&mut table).and_then(|result| table.write().map(|()| result))
        };
        unblock(change).await
    }

    /// It deletes a broken table too, but not one that a later release has written.
    pub async fn delete(self) -> Result<()> {
        let delete = move || match self.lock().map(|lock| (self.open(), lock))? {
            (Err(error), _) if error.code != ErrorCode::InvalidFile => Err(error),
            (_, _lock) => fs::remove_dir_all(&self.folder).map_err(|error| failure(&self.folder, error)),
        };
        unblock(delete).await
    }
}
