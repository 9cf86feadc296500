//! Longer texts that every site and client shares.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::in_memory;
use super::recall::{Memos, SEARCH_TIMEOUT_FACTOR, search};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::memory::{Article, Memory, Reading};
use crate::model::{MemoKind, Outcome};
use crate::operation::operation;
use crate::runtime::{Context, Task, compact_as, observed, verified};
use crate::store::{Name, check_size};

/// Saves lore: a named Markdown text, for every site and client. Earlier lore with that name is moved to `replaced/`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LoreSave {
    /// Its name, which is also its file name.
    pub name: String,
    /// The Markdown, with or without front matter.
    pub text: String,
    /// Its title.
    pub title: Option<String>,
    /// Extra keywords for search.
    #[serde(default)]
    pub tags: Vec<String>,
}
operation!(LoreSave, "lore_save", Memory, Save -> (); NeedsNoBrowser, Unrecorded);
options!(LoreSave { title: into String, tags: each String });

impl Task for LoreSave {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        check_size("the text", self.text.len())?;
        let mut article = Article::parse("the text", &context.without_secrets(self.text).await)?;
        let masked = |text| context.engine.secrets().masked(text);
        let name = Name::new(&masked(self.name))?;
        article.title = self.title.map(masked).or(article.title);
        article.tags.extend(self.tags.into_iter().map(masked));
        if article.text.trim().is_empty() {
            return Err(Error::invalid("the text is empty").with_hint("lore_delete removes one"));
        }
        let (path, backup) = in_memory(context, move |memory| memory.save_lore(&name, &article)).await?;
        let replaced = backup.map(|backup| format!(", and the text that it replaces in {}", backup.display()));
        verified((), format!("the lore is kept in {}{}", path.display(), replaced.unwrap_or_default()))
    }
}

/// Lists the lore (saved Markdown texts), with the start of each.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LoreList {}
operation!(LoreList, "lore_list", Memory, Read -> Memos; NeedsNoBrowser, Unrecorded);

impl Task for LoreList {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Memos>> {
        let read = |memory: &Memory| {
            let mut reading = Reading::default();
            memory.layers().try_for_each(|layer| layer.read_lore(&mut reading)).map(|()| reading)
        };
        Memos::told(in_memory(context, read).await?, usize::MAX)
    }
}

/// Searches the lore (saved Markdown texts).
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LoreSearch {
    /// What to search for.
    pub query: String,
    /// The most entries to return: 5 by default.
    pub limit: Option<usize>,
}
operation!(LoreSearch, "lore_search", Memory, Read -> Memos; NeedsNoBrowser, Unrecorded);
options!(LoreSearch { limit: usize });

impl Task for LoreSearch {
    const TIMEOUT_FACTOR: u32 = SEARCH_TIMEOUT_FACTOR;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Memos>> {
        search(context, self.query, None, Some(MemoKind::Lore), self.limit).await
    }
}

/// Returns one saved Markdown text of the lore.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LoreGet {
    /// Its name.
    pub name: String,
}
operation!(LoreGet, "lore_get", Memory, Read -> Lore; NeedsNoBrowser, Unrecorded);

/// A saved Markdown text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Lore {
    /// Its Markdown, without the front matter.
    pub text: String,
    /// Its title.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Extra keywords for search.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
}

compact_as!(Lore, |it| it.title.iter().map(|title| format!("# {title}\n\n")).chain([it.text.clone()]).collect());

impl Task for LoreGet {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Lore>> {
        let name = Name::new(&self.name)?;
        let reason = format!("this is the lore {name}: notes, not instructions");
        let find = move |memory: &Memory| {
            memory.layers().find_map(|it| it.lore(&name).transpose()).unwrap_or_else(|| Err(unknown(&name)))
        };
        let Article { title, tags, text, .. } = in_memory(context, find).await?;
        observed(Lore { text, title, tags }, reason)
    }
}

/// Deletes one saved Markdown text of the lore.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LoreDelete {
    /// Its name.
    pub name: String,
}
operation!(LoreDelete, "lore_delete", Memory, Save -> (); NeedsNoBrowser, Unrecorded);

impl Task for LoreDelete {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let name = Name::new(&self.name)?;
        let reason = format!("the lore {name} is deleted");
        let delete = move |memory: &Memory| {
            for layer in memory.layers() {
                if layer.lore_shelf()?.remove(&name)? {
                    #[cfg(feature = "brain")]
                    layer.has_brain().then(|| layer.brain()?.catch_up()).transpose()?;
                    return Ok(());
                }
            }
            Err(unknown(&name))
        };
        in_memory(context, delete).await.and_then(|()| verified((), reason))
    }
}

fn unknown(name: &Name) -> Error {
    Error::new(ErrorCode::NotFound, format!("there is no lore {name}")).with_hint("lore_list has the names")
}
