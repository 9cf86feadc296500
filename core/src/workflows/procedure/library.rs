//! The folder of procedures. Its methods block, so they are called through `in_library`.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::format::Document;
use crate::error::{Error, ErrorCode, Result};
use crate::runtime::Context;
use crate::store::{FileStore, Home, Name, at_line, read_text, replace, unblock};

const MOST_PROCEDURES_CALLED: usize = 50;

pub(super) struct Library(pub Home);

/// A procedure's YAML, and the file name that errors give for it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct YamlFile {
    pub file: String,
    pub yaml: String,
}

/// A procedure, and all that it calls.
pub(super) type YamlFiles = BTreeMap<Name, YamlFile>;

pub(super) async fn in_library<T: Send + 'static>(
    context: &Context<'_>,
    work: impl FnOnce(Library) -> Result<T> + Send + 'static,
) -> Result<T> {
    let library = Library(context.engine.home.clone());
    unblock(move || work(library)).await
}

impl Library {
    pub fn shelf(&self) -> Result<FileStore> {
        Ok(FileStore { folder: self.0.file("procedures")?, endings: &["yaml", "yml"] })
    }

    pub fn text(&self, name: &Name) -> Result<YamlFile> {
        let path = self.shelf()?.path(name)?;
        Ok(YamlFile { yaml: read_text(&path)?.ok_or_else(|| unknown(name))?, file: path.display().to_string() })
    }

    /// Reads a procedure, unless `unsaved` takes the place of its file, and all that it calls.
    pub fn load(&self, name: &Name, unsaved: Option<YamlFile>) -> Result<YamlFiles> {
        let text = unsaved.map_or_else(|| self.text(name), Ok)?;
        let (mut texts, mut waiting) = (YamlFiles::from([(name.clone(), text.clone())]), vec![text]);
        while let Some(YamlFile { file, yaml }) = waiting.pop() {
            for (called, line) in Document::parse(&file, &yaml)?.calls() {
                let in_file = |error: Error| at_line(&file, line, error.message);
                let called = Name::new(called).map_err(in_file)?;
                if let Entry::Vacant(place) = texts.entry(called) {
                    let text = self.text(place.key()).map_err(in_file)?;
                    waiting.push(place.insert(text).clone());
                }
            }
            if texts.len() > MOST_PROCEDURES_CALLED {
                let message = format!("{name} may call {MOST_PROCEDURES_CALLED} procedures at the most");
                return Err(Error::new(ErrorCode::LimitExceeded, message));
            }
        }
        Ok(texts)
    }

    /// Returns its path, and that of the backup of the version that it replaced.
    pub fn save(&self, name: &Name, yaml: &str) -> Result<(PathBuf, Option<PathBuf>)> {
        let mut backup = None;
        let path = self.shelf()?.change(name, |path, old| {
            if let Some(old) = old.filter(|old| old != yaml) {
                match Document::parse(&path.display().to_string(), &old) {
                    Err(too_new) if too_new.code == ErrorCode::Storage => return Err(too_new),
                    _ => replace(backup.insert(path.with_extension("bak")), &old)?,
                }
            }
            Ok(Some(yaml.into()))
        })?;
        Ok((path, backup))
    }

    pub fn delete(&self, name: &Name) -> Result<()> {
        let shelf = self.shelf()?;
        shelf.remove(name)?.then_some(()).ok_or_else(|| unknown(name))?;
        FileStore { endings: &["bak"], ..shelf }.remove(name)?;
        self.health_shelf()?.remove(name).map(drop)
    }
}

fn unknown(name: &Name) -> Error {
    Error::new(ErrorCode::NotFound, format!("there is no procedure {name}")).with_hint("procedure_list has the names")
}
