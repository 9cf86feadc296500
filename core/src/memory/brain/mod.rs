//! Episodes, lessons and rules in SQLite, beside an index of the plain files.

mod index;
mod rules;
mod search;

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, OptionalExtension, Row, Transaction, TransactionBehavior, params};
pub(crate) use search::Filter;
use serde::Deserialize;

use super::Memory;
use super::site::Site;
use super::words;
use crate::error::{ErrorCode, Result};
use crate::model::{Memo, MemoKind};
use crate::store;

const VERSION: u32 = 1;
const FILE: &str = "memory/brain.sqlite";
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
/// The oldest go first.
const EPISODES_KEPT: u32 = 10_000;

/// A profile's ids begin above these, so that `forget` cannot mean two entries.
const IDS_OF_SHARED_LAYER: u32 = 100_000_000;

/// An entry with a `source` only mirrors that file. One with a `rule` has been condensed into that.
const TABLES: &str = "
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, site TEXT, key TEXT, text TEXT NOT NULL,
        importance REAL NOT NULL, times INTEGER NOT NULL DEFAULT 1, at INTEGER NOT NULL, source TEXT, rule INTEGER
    );
    CREATE INDEX by_source ON entries (source);
    CREATE INDEX by_site ON entries (kind, site);
    CREATE TABLE sources (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, problem TEXT);
    CREATE TABLE vectors (id INTEGER PRIMARY KEY, model TEXT NOT NULL, vector BLOB NOT NULL);
    CREATE VIRTUAL TABLE words USING fts5 (body, tokenize = 'porter unicode61 remove_diacritics 2');
    INSERT INTO words (words, rank) VALUES ('secure-delete', 1);
    CREATE TRIGGER forgetting AFTER DELETE ON entries BEGIN
        DELETE FROM words WHERE rowid = old.id;
        DELETE FROM vectors WHERE id = old.id;
    END;";
const MEMO_COLUMNS: &str = "id, kind, site, key, text, source";

pub(crate) struct Brain {
    memory: Memory,
    path: PathBuf,
    database: Connection,
}

impl Memory {
    pub fn has_brain(&self) -> bool {
        self.home.file(FILE).is_ok_and(|path| path.exists())
    }

    pub fn brain(&self) -> Result<Brain> {
        let path = self.home.file(FILE)?;
        if !path.exists() {
            // Only under the lock: closing a file drops every lock that SQLite has on it in this process.
            let _lock = store::lock(&path)?;
            (!path.exists()).then(|| store::open_private(&path)).transpose().map_err(|it| store::failure(&path, it))?;
        }
        let database = Connection::open(&path).map_err(|error| store::failure(&path, error))?;
        let brain = Brain { memory: self.clone(), path, database };
        let version_of = |database: &Connection| database.pragma_query_value(None, "user_version", |row| row.get(0));
        let version: u32 = brain.read(|database| {
            database.busy_timeout(BUSY_TIMEOUT)?;
            database.pragma_update(None, "secure_delete", true)?;
            version_of(database)
        })?;
        store::check_version(brain.path.display(), version.into(), VERSION.into(), ErrorCode::Storage)?;
        if version == 0 {
            let last_id = if self.shared.is_some() { IDS_OF_SHARED_LAYER } else { 0 };
            brain.write(|database| match version_of(database)? {
                0 => database.execute_batch(&format!(
                    "{TABLES} INSERT INTO sqlite_sequence VALUES ('entries', {last_id}); PRAGMA user_version = {VERSION};"
                )),
                _ => Ok(()),
            })?;
        }
        Ok(brain)
    }
}

impl Brain {
    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.database).map_err(|error| store::failure(&self.path, error))
    }

    fn write<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.read(|database| {
            let transaction = Transaction::new_unchecked(database, TransactionBehavior::Immediate)?;
            let result = work(&transaction)?;
            transaction.commit().map(|()| result)
        })
    }

    /// Learning the same text again increments its count.
    pub fn learn(&self, memo: Memo, importance: f64) -> Result<Memo> {
        self.write(|database| {
            let again = "UPDATE entries SET times = times + 1, at = ?4, importance = max(importance, ?5)
                WHERE kind = ?1 AND site IS ?2 AND text = ?3 AND source IS NULL RETURNING id";
            let same = params![memo.kind.to_string(), memo.site, memo.text, now(), importance];
            let id = match database.query_row(again, same, |row| row.get(0)).optional()? {
                Some(id) => id,
                None => insert(database, &memo, importance, None)?,
            };
            let oldest = "DELETE FROM entries WHERE id IN
                (SELECT id FROM entries WHERE kind = 'episode' ORDER BY at DESC, id DESC LIMIT -1 OFFSET ?1)";
            database.execute(oldest, [EPISODES_KEPT])?;
            Ok(Memo { id: Some(id.cast_unsigned()), ..memo })
        })
    }

    /// Entries of one kind, the most important first: those of `site` and of no site, or all if there is no `site`.
    pub fn entries(&self, kind: MemoKind, site: Option<&Site>, most: usize) -> Result<Vec<Memo>> {
        self.read(|database| {
            let query = format!(
                "SELECT {MEMO_COLUMNS} FROM entries WHERE kind = ?1 AND rule IS NULL AND (?2 IS NULL OR site IS NULL OR site = ?2)
                ORDER BY site IS NULL, importance + 0.05 * min(times, 6) + 0.5 / (1 + (?3 - at) / 2592000.0) DESC, id DESC
                LIMIT ?4"
            );
            let most = i64::try_from(most).unwrap_or(-1);
            let wanted = params![kind.to_string(), site.map(Site::to_string), now(), most];
            database.prepare(&query)?.query_map(wanted, memo_of)?.collect()
        })
    }

    /// Returns whether there was such an entry. Deleting a rule deletes its lessons.
    pub fn forget(&self, id: u64) -> Result<bool> {
        let delete = "DELETE FROM entries WHERE ?1 IN (id, rule) AND source IS NULL";
        self.write(|database| Ok(database.execute(delete, [id.cast_signed()])? > 0))
    }

    /// Deletes the entries about a site, or about none. Copies of files stay.
    pub fn forget_all(&self, site: Option<&Site>) -> Result<()> {
        let delete = "DELETE FROM entries WHERE site IS ?1 AND source IS NULL";
        self.write(|database| database.execute(delete, [site.map(Site::to_string)]).map(drop))
    }
}

fn insert(database: &Connection, memo: &Memo, importance: f64, source: Option<&str>) -> rusqlite::Result<i64> {
    let Memo { kind, site, key, text, .. } = memo;
    let entry = "INSERT INTO entries (kind, site, key, text, importance, at, source) VALUES (?, ?, ?, ?, ?, ?, ?)";
    let id = database.prepare_cached(entry)?.insert((kind.to_string(), site, key, text, importance, now(), source))?;
    let words = words::of(&format!("{} {text}", key.as_deref().unwrap_or_default())).join(" ");
    database.prepare_cached("INSERT INTO words (rowid, body) VALUES (?, ?)")?.execute(params![id, words])?;
    Ok(id)
}

/// From the columns of [`MEMO_COLUMNS`].
fn memo_of(row: &Row<'_>) -> rusqlite::Result<Memo> {
    let id = Some(row.get::<_, i64>(0)?.cast_unsigned()).filter(|_| row.get::<_, String>(5).is_err());
    Ok(Memo { id, site: row.get(2)?, ..Memo::new(kind_of(row.get(1)?), row.get(3)?, row.get::<_, String>(4)?) })
}

fn kind_of(word: String) -> MemoKind {
    MemoKind::deserialize(serde_json::Value::from(word)).unwrap_or(MemoKind::Note)
}

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed()
}
