//! A text file of the user's, which is changed only with a backup, and keeps its line ends and permissions.

use std::fmt::Display;
use std::path::PathBuf;
use std::{fs, io};

use surehand::embed::command::replace;

use crate::exit::Result;

const BOM: &str = "\u{feff}";

pub(super) struct TextFile {
    pub path: PathBuf,
    /// Without a byte order mark. It is empty if there is no file.
    pub text: String,
    /// The exact content on disk.
    original: Option<String>,
}

impl TextFile {
    pub fn read(path: PathBuf) -> Result<Self> {
        let original = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            read => Some(read.map_err(|error| format!("{}: {error}", path.display()))?),
        };
        Ok(Self { text: original.as_deref().unwrap_or_default().trim_start_matches(BOM).into(), path, original })
    }

    pub fn error_at_path(&self, error: impl Display) -> Box<dyn std::error::Error + Send + Sync> {
        format!("{}: {error}", self.path.display()).into()
    }

    /// What would be written for this text, unless it is there already.
    pub fn change_to(&self, text: &str) -> Option<String> {
        let is_all_crlf = self.text.contains('\n') && !self.text.replace("\r\n", "").contains('\n');
        let text = if is_all_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.into() };
        let bom = if self.original.as_ref().is_some_and(|original| original.starts_with(BOM)) { BOM } else { "" };
        (text != self.text).then(|| format!("{bom}{text}"))
    }

    /// Returns the backup, if there was a file. An earlier backup is never written over.
    pub fn write(&self, content: &str) -> Result<Option<PathBuf>> {
        let write = || -> Result<_> {
            if Self::read(self.path.clone())?.original != self.original {
                return Err("another program has changed it meanwhile: try again".into());
            }
            let Some(_) = self.original else {
                self.path.parent().map(fs::create_dir_all).transpose()?;
                return Ok(fs::write(&self.path, content).map(|()| None)?);
            };
            let permissions = fs::metadata(&self.path)?.permissions();
            if permissions.readonly() {
                return Err("it is read-only".into());
            }
            let backup =
                (1..).map(|nth| self.backup(nth)).find(|path| !path.exists()).ok_or("it has too many backups")?;
            fs::copy(&self.path, &backup)?;
            replace(&self.path, content).map_err(|error| error.message)?;
            Ok(fs::set_permissions(&self.path, permissions).map(|()| Some(backup))?)
        };
        write().map_err(|error| self.error_at_path(error))
    }

    fn backup(&self, nth: u32) -> PathBuf {
        let mut name = self.path.clone().into_os_string();
        name.push(format!(".surehand-{nth}.bak"));
        name.into()
    }
}
