//! Longer texts for any site: Markdown with front matter.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::front_matter;
use super::{Memory, Reading, VERSION};
use crate::error::{ErrorCode, Result};
use crate::model::{Memo, MemoKind};
use crate::store::{
    FileStore, Name, check_size, create, failure, make_private_folder, read_text, timestamped_name, write_yaml,
};

#[derive(Default)]
pub(crate) struct Article {
    pub title: Option<String>,
    pub tags: Vec<String>,
    pub text: String,
    /// The rest of its front matter, which is the person's own.
    others: Map<String, Value>,
}

impl Article {
    pub fn parse(file: impl Display, text: &str) -> Result<Self> {
        check_size(&file, text.len())?;
        let text = text.trim_start_matches('\u{feff}');
        let (matter, skipped): (Map<String, Value>, _) = front_matter::read(file, text)?;
        let mut others: Map<_, _> = matter.into_iter().map(|(key, value)| (key.to_lowercase(), value)).collect();
        let words = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let tags = match others.shift_remove("tags") {
            None | Some(Value::Null) => Vec::new(),
            Some(Value::Array(tags)) => tags.iter().map(words).collect(),
            Some(tags) => words(&tags).split(',').map(|tag| tag.trim().to_owned()).collect(),
        };
        let title = others.shift_remove("title").filter(|title| !title.is_null()).as_ref().map(words);
        let text = text.lines().skip(skipped).collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned();
        Ok(Self { title, tags, text, others })
    }

    pub(super) fn read(path: &Path) -> Result<Option<Self>> {
        read_text(path)?.map(|text| Self::parse(path.display(), &text)).transpose()
    }

    fn to_markdown(&self) -> Result<String> {
        let own = [("version", json!(VERSION)), ("title", json!(self.title)), ("tags", json!(self.tags))];
        let own = own.into_iter().filter(|(_, value)| !value.is_null() && *value != json!([]));
        let others =
            self.others.iter().filter(|(key, _)| *key != "version").map(|(key, value)| (&**key, value.clone()));
        Ok(format!("---\n{}---\n{}\n", write_yaml(&own.chain(others).collect::<Value>())?, self.text))
    }

    /// The text to index: title, body and tags.
    pub(super) fn memo(&self, name: &Name) -> Memo {
        let parts = self.title.iter().chain([&self.text]).chain(&self.tags).map(String::as_str);
        Memo::new(MemoKind::Lore, Some(name.to_string()), parts.collect::<Vec<_>>().join("\n"))
    }
}

impl Memory {
    pub fn lore_shelf(&self) -> Result<FileStore> {
        self.shelf("memory/lore", &["md", "markdown"])
    }

    pub fn lore(&self, name: &Name) -> Result<Option<Article>> {
        Article::read(&self.lore_shelf()?.path(name)?)
    }

    pub fn read_lore(&self, reading: &mut Reading) -> Result<()> {
        for (name, path) in self.lore_shelf()?.all()? {
            reading.add(Article::read(&path).map(|article| article.iter().map(|it| it.memo(&name)).collect()));
        }
        Ok(())
    }

    /// Returns its path, and the path of the backup if it replaced another text.
    pub fn save_lore(&self, name: &Name, article: &Article) -> Result<(PathBuf, Option<PathBuf>)> {
        let (shelf, new, mut backup) = (self.lore_shelf()?, article.to_markdown()?, None);
        let path = shelf.change(name, |path, old| {
            let Some(old) = old.filter(|old| *old != new) else { return Ok(Some(new)) };
            if let Some(later) = Article::parse(path.display(), &old).err().filter(|it| it.code == ErrorCode::Storage) {
                return Err(later);
            }
            let folder = shelf.folder.join("replaced");
            make_private_folder(&folder).map_err(|error| failure(&folder, error))?;
            create(backup.insert(folder.join(format!("{name}.{}.md", timestamped_name()?))), old)?;
            Ok(Some(new))
        })?;
        Ok((path, backup))
    }
}
