//! The folder of procedures. Its functions block.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::format::Document;
use crate::error::{Error, ErrorCode, Result};
use crate::store::{Home, Name, Shelf, at_line, read_text, replace};

const MOST_PROCEDURES_CALLED: usize = 50;

#[derive(Clone)]
pub(super) struct Library(pub Home);

/// A procedure's text, and what an error calls it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Text {
    pub file: String,
    pub yaml: String,
}

/// A procedure, and all that it calls.
pub(super) type Texts = BTreeMap<Name, Text>;

impl Library {
    pub fn shelf(&self) -> Result<Shelf> {
        Ok(Shelf { folder: self.0.file("procedures")?, endings: &["yaml", "yml"] })
    }

    pub fn text(&self, name: &Name) -> Result<Text> {
        let path = self.shelf()?.path(name)?;
        Ok(Text { yaml: read_text(&path)?.ok_or_else(|| unknown(name))?, file: path.display().to_string() })
    }

    pub fn load(&self, name: &Name) -> Result<Texts> {
        self.with_called(name, self.text(name)?)
    }

    pub fn with_called(&self, name: &Name, text: Text) -> Result<Texts> {
        let (mut texts, mut waiting) = (Texts::from([(name.clone(), text.clone())]), vec![text]);
        while let Some(Text { file, yaml }) = waiting.pop() {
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

    /// Returns its file, and where the one that it took the place of is kept.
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
        Shelf { endings: &["bak"], ..shelf }.remove(name)?;
        self.health_shelf()?.remove(name).map(drop)
    }
}

fn unknown(name: &Name) -> Error {
    Error::new(ErrorCode::NotFound, format!("there is no procedure {name}")).with_hint("procedure_list has the names")
}
