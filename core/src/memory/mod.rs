//! What is kept from one session to the next. Notes and lore are plain files; the brain indexes them, and adds lessons.
//!
//! Everything here blocks.

#[cfg(feature = "brain")]
mod brain;
#[cfg(feature = "brain")]
mod embedding;
mod findings;
mod front_matter;
#[cfg(feature = "brain")]
pub(crate) mod history;
mod lore;
mod notes;
mod site;
pub(crate) mod words;

#[cfg(feature = "brain")]
pub(crate) use brain::{Brain, Filter};
#[cfg(feature = "brain")]
pub(crate) use embedding::Embedder;
pub(crate) use findings::Finding;
pub(crate) use lore::Article;
pub(crate) use notes::{Note, Wanted};
pub(crate) use site::Site;

use crate::error::Result;
use crate::model::{Memo, Pace, Target};
use crate::store::{Home, Shelf};

/// Of every file of the memory.
const VERSION: u64 = 1;
/// How often a thing must have been learnt.
pub(crate) const TIMES_FOR_A_RULE: u32 = 3;

#[derive(Clone)]
pub(crate) struct Memory(Home);

/// What could be read, and what is wrong with the rest.
#[derive(Default)]
pub(crate) struct Reading {
    pub memos: Vec<Memo>,
    pub problems: Vec<String>,
}

impl Reading {
    pub fn add(&mut self, read: Result<Vec<Memo>>) {
        match read {
            Ok(memos) => self.memos.extend(memos),
            Err(error) => self.problems.push(error.message),
        }
    }
}

impl Memory {
    pub fn new(home: Home) -> Self {
        Self(home)
    }

    fn shelf(&self, folder: &str, endings: &'static [&'static str]) -> Result<Shelf> {
        Ok(Shelf { folder: self.0.file(folder)?, endings })
    }

    /// One that a caller named comes before one that was kept by itself.
    pub fn target(&self, site: &Site, key: &str) -> Result<Option<Target>> {
        let key = key.trim().to_lowercase();
        let named = self.notebook(Some(site))?.notes.into_iter().rev().filter(|note| note.key.as_ref() == Some(&key));
        match named.into_iter().find_map(|note| note.target) {
            Some(target) => Ok(Some(target)),
            None => Ok(self.findings(site)?.target(&key)),
        }
    }

    /// A file that cannot be read asks for no pace.
    pub fn pace(&self, site: &Site) -> Pace {
        let chosen = self.notebook(Some(site)).ok().and_then(|notebook| notebook.pace);
        chosen.or_else(|| self.findings(site).ok()?.is_wary().then_some(Pace::Slow)).unwrap_or_default()
    }

    pub fn sites(&self) -> Result<Vec<Site>> {
        let files = [self.notes_shelf(true)?.all()?, self.findings_shelf()?.all()?].concat();
        let mut sites: Vec<_> = files.into_iter().map(|(name, _)| Site::of_file(name)).collect();
        sites.sort();
        sites.dedup();
        Ok(sites)
    }

    /// What the files say of a site.
    pub fn read_site(&self, site: &Site, reading: &mut Reading) {
        let noted = self.notebook(Some(site)).map(|notebook| notebook.memos(Some(site)));
        // A key that is noted hides the same key that was found.
        let is_hidden = |found: &Memo| noted.iter().flatten().any(|it| (it.kind, &it.key) == (found.kind, &found.key));
        let found = self.findings(site).map(|all| all.memos(site).into_iter().filter(|it| !is_hidden(it)).collect());
        reading.add(noted);
        reading.add(found);
    }
}
