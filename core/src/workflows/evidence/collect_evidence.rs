//! `collect_evidence`: saves what a page shows, without changing it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::bundle::{Bundle, parent_folder};
use super::note::NoteTemplate;
use super::page_reader::PageReader;
use crate::call::options;
use crate::error::Result;
use crate::model::{FilePath, Outcome, Verdict};
use crate::operation::operation;
use crate::runtime::{Context, Task};

/// Saves a page to a folder: a screenshot, its text, errors, downloads, hashes and a note. It loads the page in a
/// separate read-only tab, so no write is sent.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CollectEvidence {
    /// The page.
    pub url: String,
    /// What the note is for: `generic` by default.
    pub template: Option<NoteTemplate>,
    /// The note's title: by default the page's.
    pub title: Option<String>,
    /// Where to create the folder: by default in `SUREHAND_HOME/evidence`.
    #[schemars(with = "Option<FilePath>")]
    pub folder: Option<PathBuf>,
}
operation!(CollectEvidence, "collect_evidence", Evidence, Save -> Bundle);
options!(CollectEvidence { template: NoteTemplate, title: into String, folder: into PathBuf });

impl Task for CollectEvidence {
    const TIMEOUT_FACTOR: u32 = 8;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Bundle>> {
        let (parent, reader) =
            (parent_folder(self.folder.as_ref(), context)?, PageReader::in_read_only_tab(context).await?);
        let page = reader.capture(&self.url, &reader.load(&self.url).await?).await;
        reader.close().await;
        let (mut verify, error, trouble) = (page.verify(), page.error(), page.trouble.clone());
        let title = self.title.map(|title| context.engine.secrets().masked(title));
        let bundle = page.save(parent, self.template.unwrap_or_default(), title).await?;
        let folder = bundle.folder.display();
        verify.reason = match (trouble, bundle.missing.first()) {
            (Some(trouble), _) => format!("the page did not load well, as {trouble}; what it showed is in {folder}"),
            (None, Some(part)) => format!("the evidence in {folder} lacks {part}"),
            (None, None) => format!("the evidence is in {folder}"),
        };
        verify.verdict = if bundle.missing.is_empty() { verify.verdict } else { Verdict::Failed };
        Ok(Outcome { error, ..Outcome::new(bundle, verify) })
    }
}
