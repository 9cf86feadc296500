//! Files that a person may edit, each under a name in a folder.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_saphyr::{DefaultMessageFormatter, MessageFormatter};

use super::{Versioned, check_version, failure, lock, replace};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{plain_problem, quote};

const MAX_FILE_BYTES: usize = 1 << 20;
/// In bytes.
const MAX_NAME_BYTES: usize = 200;

/// A file name that is safe on any system, in lower case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Name(String);

impl Name {
    pub fn new(text: &str) -> Result<Self> {
        let name = text.trim().to_lowercase();
        let is_allowed = |letter: char| match letter.is_ascii() {
            true => letter.is_ascii_alphanumeric() || "-_. ".contains(letter),
            false => !letter.is_control() && !letter.is_whitespace(),
        };
        let stem = name.split('.').next().unwrap_or_default();
        let is_device = matches!(stem.trim_end_matches(|it: char| it.is_ascii_digit()), "com" | "lpt")
            && stem.len() == 4
            || matches!(stem, "con" | "prn" | "aux" | "nul");
        let is_valid = name.chars().all(is_allowed) && name.len() <= MAX_NAME_BYTES && !name.ends_with('.');
        match is_valid && !stem.is_empty() && !is_device {
            true => Ok(Self(name)),
            false => Err(Error::invalid(format!("{} cannot be a name", quote(text)))
                .with_hint(format!("give letters, digits, spaces, - and _, in {MAX_NAME_BYTES} bytes at the most"))),
        }
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::new(&text).map_err(|error| error.message)
    }
}

impl Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A folder of files of one kind. Its methods block.
pub(crate) struct FileStore {
    pub folder: PathBuf,
    /// The first is for new files.
    pub endings: &'static [&'static str],
}

impl FileStore {
    /// Each file and its name, in order. A person's file may have capitals.
    pub fn all(&self) -> Result<Vec<(Name, PathBuf)>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|error| failure(&self.folder, error))?,
        };
        let named = |path: PathBuf| {
            let ending = path.extension()?.to_str()?;
            let name = Name::new(path.file_stem()?.to_str()?).ok()?;
            self.endings.iter().any(|known| known.eq_ignore_ascii_case(ending)).then_some((name, path))
        };
        let mut all: Vec<_> = entries.filter_map(|entry| named(entry.ok()?.path())).collect();
        all.sort();
        Ok(all)
    }

    /// The file that has the name, or the one that would.
    pub fn path(&self, name: &Name) -> Result<PathBuf> {
        let usual = self.folder.join(format!("{name}.{}", self.endings[0]));
        if usual.exists() {
            return Ok(usual);
        }
        Ok(self.all()?.into_iter().find(|(other, _)| other == name).map_or(usual, |(_, path)| path))
    }

    /// An exclusive lock on all of its files.
    fn lock(&self) -> Result<File> {
        lock(&self.folder.join(".shelf"))
    }

    /// Rewrites a file under the lock. If `change` returns `None`, the file stays as it is.
    pub fn change(
        &self,
        name: &Name,
        change: impl FnOnce(&Path, Option<String>) -> Result<Option<String>>,
    ) -> Result<PathBuf> {
        let (_lock, path) = (self.lock()?, self.path(name)?);
        if let Some(text) = change(&path, read_text(&path)?)? {
            let had_crlf = fs::read(&path).is_ok_and(|old| old.contains(&b'\r'));
            let text = if had_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text };
            check_size(path.display(), text.len()).and_then(|()| replace(&path, &text))?;
        }
        Ok(path)
    }

    /// Returns whether there was such a file.
    pub fn remove(&self, name: &Name) -> Result<bool> {
        let (_lock, path) = (self.lock()?, self.path(name)?);
        match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).map_err(|error| failure(&path, error)),
        }
    }
}

pub(crate) fn check_size(what: impl Display, bytes: usize) -> Result<()> {
    match bytes <= MAX_FILE_BYTES {
        true => Ok(()),
        false => Err(Error::new(ErrorCode::LimitExceeded, format!("{what} may have 1 MB at the most"))),
    }
}

/// Without a byte order mark, and with `\n` for each line's end. `None` if there is no such file.
pub(crate) fn read_text(path: &Path) -> Result<Option<String>> {
    check_size(path.display(), path.metadata().map_or(0, |about| about.len().try_into().unwrap_or(usize::MAX)))?;
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            Err(Error::new(ErrorCode::InvalidFile, format!("{} is not in UTF-8", path.display()))
                .with_hint("save it as UTF-8"))
        }
        Err(error) => Err(failure(path, error)),
    }
}

pub(crate) fn at_line(file: impl Display, line: u64, cause: impl Display) -> Error {
    Error::new(ErrorCode::InvalidFile, format!("{file}, line {line}: {cause}"))
        .with_hint("correct that line, and try again")
}

/// Refuses a later `version` before anything else, since its other fields may be unknown here.
pub(crate) fn read_yaml<T: DeserializeOwned>(file: impl Display, text: &str, known_version: u64) -> Result<T> {
    if let Ok(Versioned { version }) = parse(text) {
        check_version(&file, version, known_version, ErrorCode::Storage)?;
    }
    parse(text).map_err(|error| {
        let cause = DefaultMessageFormatter.format_message(error.without_snippet()).replace(char::is_control, " ");
        let cause = plain_problem(&cause);
        let line = error.location().map_or(1, |place| place.line());
        let has_unquoted_template = text
            .lines()
            .nth(line.saturating_sub(1) as usize)
            .is_some_and(|it| it.contains(": {{") || it.contains("- {{"));
        at_line(
            file,
            line,
            if has_unquoted_template { "a value that begins with {{ must be in quotes" } else { &cause },
        )
    })
}

/// `no` and `007` stay texts.
fn parse<T: DeserializeOwned>(text: &str) -> Result<T, serde_saphyr::Error> {
    let options = serde_saphyr::options! { strict_booleans: true, leading_zero_numbers_as_strings: true };
    serde_saphyr::from_str_with_options(text, options)
}

pub(crate) fn write_yaml(value: &impl Serialize) -> Result<String> {
    let options = serde_saphyr::ser_options! { compact_list_indent: false, prefer_block_scalars: false };
    serde_saphyr::to_string_with_options(value, options).map_err(|_| Error::internal())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_folder() {
        for name in ["", "..", "../a", "a/b", "a\\b", "/etc", ".hidden", "c:d", "a.", "NUL", "com1.txt", "a\0", "a\nb"]
        {
            assert!(Name::new(name).is_err(), "{name:?}");
        }
        for (name, kept) in [(" Add User ", "add user"), ("注文", "注文"), ("हिन्दी", "हिन्दी"), ("v1.2", "v1.2")]
        {
            assert_eq!(Name::new(name).unwrap().to_string(), kept);
        }
    }
}
