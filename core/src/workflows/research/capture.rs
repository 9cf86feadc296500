//! `research_capture`: saves a source's page as it is now.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::drift::is_still_there;
use super::table::{RowStatus, SCREENSHOT, Source, Table, TableDir, cell};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{FilePath, Outcome, Verdict, clip};
use crate::operation::operation;
use crate::runtime::{Context, Task, compact_as};
use crate::workflows::evidence::{NoteTemplate, PageCapture, PageReader, write_bundle};

const DEFAULT_MAX_CHARS: usize = 8000;

/// Saves a page's text and a screenshot as a source for a table, using a read-only tab. Rows are checked against this
/// capture.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ResearchCapture {
    /// The table.
    pub table: String,
    /// The page.
    pub url: String,
    /// How much of the text to return: 8,000 by default, 0 for all. All of it is saved.
    pub max_chars: Option<usize>,
}
operation!(ResearchCapture, "research_capture", Research, Save -> Capture);
options!(ResearchCapture { max_chars: usize });

/// A source as it was captured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Capture {
    /// Its text.
    pub text: String,
    /// Its screenshot, unless the page did not load well.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<FilePath>")]
    pub screenshot: Option<PathBuf>,
}

compact_as!(Capture, |it| it.text.clone());

impl Task for ResearchCapture {
    const TIMEOUT_FACTOR: u32 = 8;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Capture>> {
        let dir = TableDir::of(&self.table, context)?;
        dir.clone().read(|_| Ok(())).await?;
        let reader = PageReader::in_read_only_tab(context).await?;
        let page = reader.capture(&self.url, &reader.load(&self.url).await?).await;
        // Capturing an error page in the source's place would mark all of its rows as missing.
        let outage = reader.outage(&page.text);
        reader.close().await;
        let (mut verify, budget) = (page.verify(), self.max_chars.unwrap_or(DEFAULT_MAX_CHARS));
        let text = if budget == 0 { page.text.clone() } else { clip(&page.text, budget) };
        let lack = page.missing.first().map(|part| format!("it lacks {part}"));
        if let Some(trouble) = page.trouble.clone().or(lack).or(outage) {
            (verify.verdict, verify.reason) = (Verdict::Failed, format!("the page is not captured, as {trouble}"));
            return Ok(Outcome { error: page.error(), ..Outcome::new(Capture { text, screenshot: None }, verify) });
        }
        let folder = dir.change(false, move |table| add_source(table, &page)).await?;
        verify.reason = format!("the page is captured in {}", folder.display());
        Ok(Outcome::new(Capture { text, screenshot: Some(folder.join("screenshot.png")) }, verify))
    }
}

fn add_source(table: &mut Table, page: &PageCapture) -> Result<PathBuf> {
    let bundle = write_bundle(&table.folder, page, NoteTemplate::Generic, &page.title)?;
    let folder = bundle.folder.file_name().and_then(|name| name.to_str());
    let folder = folder.ok_or_else(|| Error::new(ErrorCode::Storage, "the capture has no folder"))?.to_owned();
    table.sources.retain(|source| source.urls[0] != page.asked_url);
    table.sources.push(Source { urls: [page.asked_url.clone(), page.url.clone()], folder, at: page.at.clone() });
    for nth in 0..table.rows.len() {
        if table.rows[nth].status == RowStatus::Verified && is_still_there(table, &table.rows[nth])? == Some(false) {
            table.rows[nth].status = RowStatus::NeedsReview;
        }
    }
    remove_unused(table);
    Ok(bundle.folder)
}

/// A capture is kept while it is the latest, or a row or the baseline refers to it.
fn remove_unused(table: &Table) {
    let rows = || table.rows.iter().map(|entry| &entry.cells).chain(table.baseline.iter().flatten());
    let is_used = |name: &str| {
        table.sources.iter().any(|it| it.folder == name)
            || table.rows.iter().filter_map(|it| it.source.as_ref()).any(|(_, it)| it == name)
            || rows().any(|row| cell(row, SCREENSHOT).contains(name))
    };
    let on_disk = Table::read(&table.folder).ok().flatten().unwrap_or_default();
    // Until this change is written, the file on disk still names the capture that it replaces.
    let is_named_on_disk = |name: &str| on_disk.sources.iter().any(|it| it.folder == name);
    for entry in std::fs::read_dir(&table.folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().join("manifest.json").exists() && !is_used(&name) && !is_named_on_disk(&name) {
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}
