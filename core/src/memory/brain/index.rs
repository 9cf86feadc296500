//! Keeps the brain's copy of the plain files, and its vectors, up to date.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rusqlite::{Connection, params};

use super::{Brain, MEMO_COLUMNS, insert, memo_of};
use crate::error::Result;
use crate::memory::embedding::Embedder;
use crate::memory::lore::Article;
use crate::memory::notes::Notebook;
use crate::memory::site::Site;
use crate::model::{Memo, MemoKind};
use crate::store::{Name, read_text};

/// High, as somebody chose to write it down.
const IMPORTANCE_OF_FILES: f64 = 0.7;
const EMBED_BATCH_SIZE: u32 = 32;

enum Source {
    Notes(Option<Site>),
    Lore(Name),
}

impl Source {
    fn memos(&self, path: &Path) -> Result<Vec<Memo>> {
        let text = read_text(path)?.unwrap_or_default();
        let mut memos = match self {
            Self::Notes(site) => Notebook::parse(path, &text)?.memos(site.as_ref()),
            Self::Lore(name) => vec![Article::parse(path.display(), &text)?.memo(name)],
        };
        memos.retain(|memo| memo.kind == MemoKind::Target || !memo.text.is_empty());
        Ok(memos)
    }
}

impl Brain {
    fn sources(&self) -> Result<Vec<(PathBuf, Source)>> {
        let (shelf, workspace) = self.memory.notes_file(None)?;
        let sites = self.memory.notes_shelf(true)?.all()?.into_iter();
        let lore = self.memory.lore_shelf()?.all()?.into_iter();
        Ok((sites.map(|(name, path)| (path, Source::Notes(Some(Site::of_file(name))))))
            .chain(lore.map(|(name, path)| (path, Source::Lore(name))))
            .chain([(shelf.path(&workspace)?, Source::Notes(None))])
            .collect())
    }

    /// Reads the files that have changed. Returns what is wrong with any file.
    pub fn catch_up(&self) -> Result<Vec<String>> {
        let mut known: HashMap<String, String> = self.read(|database| {
            database.prepare("SELECT path, stamp FROM sources")?.query_map([], |row| row.try_into())?.collect()
        })?;
        let mut changed = Vec::new();
        for (path, source) in self.sources()? {
            let Ok(about) = path.metadata() else { continue };
            let (name, stamp) =
                (path.to_string_lossy().into_owned(), format!("{:?} {}", about.modified().ok(), about.len()));
            if known.remove(&name).as_ref() != Some(&stamp) {
                changed.push((name, stamp, source.memos(&path)));
            }
        }
        if !(changed.is_empty() && known.is_empty()) {
            self.write(|database| {
                for name in known.keys() {
                    mirror(database, name, &[])?;
                    database.execute("DELETE FROM sources WHERE path = ?", [name])?;
                }
                changed.iter().try_for_each(|(name, stamp, memos)| {
                    mirror(database, name, memos.as_deref().unwrap_or_default())?;
                    let source = params![name, stamp, memos.as_ref().err().map(|error| &error.message)];
                    database.execute("REPLACE INTO sources VALUES (?, ?, ?)", source).map(drop)
                })
            })?;
        }
        let problems = "SELECT problem FROM sources WHERE problem IS NOT NULL";
        self.read(|database| database.prepare(problems)?.query_map([], |row| row.get(0))?.collect())
    }

    /// Gives entries their vectors, until `deadline`. Returns whether all have one.
    pub(super) fn embed(&self, embedder: &Embedder, deadline: Instant) -> Result<bool> {
        let lacking = "SELECT entries.id, coalesce(key || ': ', '') || iif(kind = 'target', '', text) FROM entries
            LEFT JOIN vectors ON vectors.id = entries.id WHERE model IS NOT ?1 LIMIT ?2";
        loop {
            let (ids, texts): (Vec<i64>, Vec<String>) = self.read(|database| {
                let mut query = database.prepare_cached(lacking)?;
                query.query_map((embedder.model(), EMBED_BATCH_SIZE), |row| <(i64, String)>::try_from(row))?.collect()
            })?;
            if ids.is_empty() || Instant::now() >= deadline {
                return Ok(ids.is_empty());
            }
            let vectors = embedder.embed(&texts)?;
            self.write(|database| {
                let mut keep = database.prepare("REPLACE INTO vectors SELECT id, ?2, ?3 FROM entries WHERE id = ?1")?;
                ids.iter().zip(vectors).try_for_each(|(id, it)| keep.execute((id, embedder.model(), it.0)).map(drop))
            })?;
        }
    }
}

/// An entry that has not changed keeps its age and its vector.
fn mirror(database: &Connection, source: &str, memos: &[Memo]) -> rusqlite::Result<()> {
    let identity = |memo: &Memo| (memo.key.clone(), memo.text.clone());
    let mut query = database.prepare_cached(&format!("SELECT {MEMO_COLUMNS} FROM entries WHERE source = ?"))?;
    let old = query.query_map([source], |row| Ok((identity(&memo_of(row)?), row.get::<_, i64>(0)?)))?;
    let mut old: HashMap<_, _> = old.collect::<rusqlite::Result<_>>()?;
    let new: HashMap<_, _> = memos.iter().map(|memo| (identity(memo), memo)).collect();
    for (identity, memo) in new {
        if old.remove(&identity).is_none() {
            insert(database, memo, IMPORTANCE_OF_FILES, Some(source))?;
        }
    }
    old.into_values().try_for_each(|id| database.execute("DELETE FROM entries WHERE id = ?", [id]).map(drop))
}
