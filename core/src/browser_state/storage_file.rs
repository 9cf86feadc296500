//! Reads and writes a storage state. No error quotes a value, which may be a secret.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use serde_json::Value;
use tokio::task::spawn_blocking;

use super::storage::StorageState;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{origin_of, parse_lenient, plain_problem, quote};
use crate::store::temp_file_beside;

const LONGEST_FILE: u64 = 64 << 20;
const MOST_COOKIES: usize = 10_000;
const MOST_ORIGINS: usize = 1000;

impl StorageState {
    pub async fn load(path: PathBuf) -> Result<Self> {
        spawn_blocking(move || read(&path)).await.map_err(|_| Error::internal())?
    }

    /// `source` is how an error names where it came from.
    pub(crate) fn from_json(json: &Value, source: &str) -> Result<Self> {
        if json.get("cookies").is_none() && json.get("origins").is_none() {
            return Err(malformed(source, "is not an object with `cookies` or `origins`"));
        }
        let mut state: Self = serde_path_to_error::deserialize(json).map_err(|error| {
            // An unknown value is quoted, and may be a secret.
            let problem = plain_problem(&error.inner().to_string());
            let expected = problem.rsplit_once(", expected ").map(|(_, expected)| format!("expected {expected}"));
            malformed(source, format_args!("is invalid at `{}`: {}", error.path(), expected.unwrap_or(problem)))
        })?;
        if state.cookies.len() > MOST_COOKIES || state.origins.len() > MOST_ORIGINS {
            let message = format!("{source} has more than 10,000 cookies or 1,000 origins");
            return Err(Error::new(ErrorCode::LimitExceeded, message).with_hint("import it in parts"));
        }
        for (index, stored) in state.origins.iter_mut().enumerate() {
            stored.origin = origin_of(&stored.origin).ok_or_else(|| {
                malformed(source, format_args!("is invalid at `origins[{index}].origin`: expected http or https"))
            })?;
        }
        Ok(state)
    }

    /// The write is atomic, and only the file's owner can read it.
    pub(crate) async fn save(&self, path: PathBuf) -> Result<()> {
        let text = format!("{:#}\n", serde_json::json!(self));
        let written = spawn_blocking(move || {
            if fs::metadata(&path).is_ok_and(|facts| facts.is_file() && facts.len() > 0) {
                read(&path).map_err(|error| error.with_hint("only a storage state is replaced: name another file"))?;
            }
            write(&path, &text).map_err(|error| {
                Error::invalid(format!("{} cannot be written: {}", name_of(&path), error.kind()))
                    .with_hint("give the path of a file in a folder that you may write to")
            })
        });
        written.await.map_err(|_| Error::internal())?
    }
}

fn read(path: &Path) -> Result<StorageState> {
    let name = name_of(path);
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Error::new(ErrorCode::NotFound, format!("there is no file {name}"))
            .with_hint("export_state writes one; a relative path starts at the working folder"),
        io::ErrorKind::InvalidData => Error::invalid(format!("{name} is not text in UTF-8"))
            .with_hint("save it as UTF-8; Windows PowerShell writes UTF-16 unless told otherwise"),
        kind => {
            Error::invalid(format!("{name} cannot be read: {kind}")).with_hint("check the path and its permissions")
        }
    };
    let facts = fs::metadata(path).map_err(unreadable)?;
    if !facts.is_file() {
        return Err(malformed(&name, "is not a file"));
    }
    if facts.len() > LONGEST_FILE {
        return Err(Error::new(ErrorCode::LimitExceeded, format!("{name} is longer than 64 MiB")));
    }
    let text = fs::read_to_string(path).map_err(unreadable)?;
    let json = parse_lenient(text.trim_start_matches('\u{feff}'))
        .map_err(|error| malformed(&name, format_args!("is not JSON: {error}")))?;
    StorageState::from_json(&json, &name)
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    // The rename would put a file in the place of a device or a pipe.
    if fs::metadata(&path).is_ok_and(|facts| !facts.is_file()) {
        return Err(io::ErrorKind::InvalidFilename.into());
    }
    fs::create_dir_all(folder)?;
    temp_file_beside(&path, text.as_bytes())?.persist(&path)?;
    Ok(())
}

pub(crate) fn name_of(path: &Path) -> String {
    quote(&path.to_string_lossy())
}

fn malformed(source: &str, problem: impl fmt::Display) -> Error {
    Error::invalid(format!("{source} {problem}"))
        .with_hint("give a storage state as export_state or Playwright writes it")
}
