//! Reads a profile's history. A running browser keeps that database locked, so this reads a copy.

use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use rusqlite::Connection;

use crate::error::Result;
use crate::store::failure;

/// Chromium counts microseconds from 1601.
const SECONDS_BEFORE_1970: i64 = 11_644_473_600;
/// A copy that was made in the middle of a write may be torn.
const TRIES: usize = 3;

pub(crate) struct Row {
    pub url: String,
    pub title: String,
    pub visits: u32,
    pub last: SystemTime,
}

/// The latest first.
pub(crate) fn search(user_data: &Path, is_wanted: impl Fn(&Row) -> bool, most: usize) -> Result<Vec<Row>> {
    let path = user_data.join("Default/History");
    if !path.exists() {
        return Ok(Vec::new());
    }
    let attempt = || read_copy(&path, &is_wanted, most);
    (1..TRIES).fold(attempt(), |read, _| read.or_else(|_| attempt())).map_err(|error| failure(&path, error))
}

fn read_copy(
    path: &Path,
    is_wanted: impl Fn(&Row) -> bool,
    most: usize,
) -> Result<Vec<Row>, Box<dyn std::error::Error>> {
    let folder = tempfile::Builder::new().prefix("surehand-history-").tempdir()?;
    for name in ["History", "History-journal", "History-wal"] {
        match fs::copy(path.with_file_name(name), folder.path().join(name)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
    }
    let database = Connection::open(folder.path().join("History"))?;
    // The browser makes its tables only with its first commit.
    if !database.table_exists(None, "urls")? {
        return Ok(Vec::new());
    }
    let mut query = database.prepare(
        "SELECT url, coalesce(title, ''), visit_count, last_visit_time FROM urls WHERE NOT hidden ORDER BY 4 DESC",
    )?;
    let rows = query.query_map([], |row| {
        let seconds = (row.get::<_, i64>(3)? / 1_000_000 - SECONDS_BEFORE_1970).clamp(0, u32::MAX.into());
        let last = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.cast_unsigned());
        Ok(Row { url: row.get(0)?, title: row.get(1)?, visits: row.get(2)?, last })
    })?;
    Ok(rows.filter(|row| row.as_ref().map_or(true, &is_wanted)).take(most).collect::<Result<_, _>>()?)
}
