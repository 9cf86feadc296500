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

use std::path::PathBuf;

use crate::error::Result;
use crate::model::{Config, Memo, Pace, Target};
use crate::store::{FileStore, Home, profile_folder};

/// The format version of every file of the memory.
const VERSION: u64 = 1;
/// How often a lesson must be learnt to become a rule.
pub(crate) const TIMES_FOR_A_RULE: u32 = 3;

/// One layer of the memory. A profile has its own, over the one that all sessions share.
#[derive(Clone)]
pub(crate) struct Memory {
    home: Home,
    shared: Option<Box<Self>>,
}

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
    /// The user's own browser counts as a profile.
    pub fn of(home: Home, config: &Config) -> Self {
        let profile = config.profile.as_ref().and_then(|name| profile_folder(&home, name.trim()).ok());
        let own = profile.or_else(|| home.file("attached").ok().filter(|_| config.attach.is_some()));
        let shared = Self { home, shared: None };
        match own {
            Some(folder) => Self { home: Home(Some(folder)), shared: Some(shared.into()) },
            None => shared,
        }
    }

    /// What a session may read: first the layer that it writes to.
    pub fn layers(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.shared.as_deref())
    }

    pub fn folder(&self) -> Result<PathBuf> {
        self.home.file("memory")
    }

    fn shelf(&self, folder: &str, endings: &'static [&'static str]) -> Result<FileStore> {
        Ok(FileStore { folder: self.home.file(folder)?, endings })
    }

    /// A target that a caller saved takes precedence over one that the engine saved.
    pub fn target(&self, site: &Site, key: &str) -> Result<Option<Target>> {
        let key = key.trim().to_lowercase();
        let named = |layer: &Self| {
            let notes = layer.notebook(Some(site)).map(|notebook| notebook.notes.into_iter().rev());
            notes.map(|notes| notes.filter(|note| note.key.as_ref() == Some(&key)).find_map(|note| note.target))
        };
        let found = |layer: &Self| layer.findings(site).map(|findings| findings.target(&key));
        self.layers().map(named).chain(self.layers().map(found)).find_map(Result::transpose).transpose()
    }

    /// A file that cannot be read is ignored.
    pub fn pace(&self, site: &Site) -> Pace {
        let chosen = self.layers().find_map(|layer| layer.notebook(Some(site)).ok()?.pace);
        let had_recent_abuse_wall =
            || self.layers().any(|layer| layer.findings(site).is_ok_and(|findings| findings.had_recent_abuse_wall()));
        chosen.or_else(|| had_recent_abuse_wall().then_some(Pace::Slow)).unwrap_or_default()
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
        // A note hides a finding with the same key.
        let is_hidden = |found: &Memo| noted.iter().flatten().any(|it| (it.kind, &it.key) == (found.kind, &found.key));
        let found = self.findings(site).map(|all| all.memos(site).into_iter().filter(|it| !is_hidden(it)).collect());
        reading.add(noted);
        reading.add(found);
    }
}
