//! The paths that an upload is given, and the files that they stand for.

use std::fs::{self, File};
use std::io;
use std::path::{self, Path, PathBuf};

use crate::error::{Error, ErrorCode, Result};
use crate::model::quote;

/// Of a folder, at any depth. Each file is read for credentials.
const MOST_ENTRIES: usize = 2000;

/// A file or a folder that can be read. The browser takes any path, and would give the page an empty file for a wrong one.
pub(super) struct UploadPath {
    pub whole: PathBuf,
    pub is_folder: bool,
}

impl UploadPath {
    pub fn check(given: &Path) -> Result<Self> {
        let whole = path::absolute(given).map_err(|error| unreadable(given, &error))?;
        let kind = whole.metadata().map_err(|error| unreadable(given, &error))?;
        // Opening a pipe would block.
        if kind.is_file() {
            File::open(&whole).map_err(|error| unreadable(given, &error))?;
        } else if !kind.is_dir() {
            return Err(Error::invalid(format!("{} is not a file", quote(&given.to_string_lossy())))
                .with_hint("give the path of a regular file or a folder"));
        }
        Ok(Self { whole, is_folder: kind.is_dir() })
    }

    /// All that the page could read: itself, or what is in it, through every link.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        if !self.is_folder {
            return Ok(vec![self.whole.clone()]);
        }
        let (mut files, mut folders, mut entries) = (Vec::new(), vec![self.whole.clone()], 0);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(&folder).map_err(|error| unreadable(&folder, &error))? {
                entries += 1;
                if entries > MOST_ENTRIES {
                    let message = format!("a folder to upload may hold {MOST_ENTRIES} files and folders");
                    return Err(Error::new(ErrorCode::LimitExceeded, message));
                }
                let Self { whole, is_folder } = Self::check(&entry.map_err(|it| unreadable(&folder, &it))?.path())?;
                if is_folder { folders.push(whole) } else { files.push(whole) }
            }
        }
        if files.is_empty() {
            return Err(Error::invalid(format!("{} holds no file", quote(&self.whole.to_string_lossy()))));
        }
        Ok(files)
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::new(ErrorCode::NotFound, format!("the file {} cannot be read: {error}", quote(&path.to_string_lossy())))
        .with_hint("a relative path counts from the program's working folder")
}
