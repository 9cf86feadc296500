//! The files that a tab has downloaded.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::{fs, io, path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use tokio::time::timeout_at;

use crate::browser::{JournalEntry, Moment, TabState};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Download, DownloadState, FilePath, Outcome, count, quote};
use crate::operation::operation;
use crate::policy::check_saving;
use crate::runtime::{Context, Task, compact_as, lines, observed, verified};
use crate::store::create_named;

/// Lists the tab's recent downloads. The files stay on disk when the session ends.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Downloads {}
operation!(Downloads, "downloads", Files, Read -> DownloadList; Unrecorded);

/// The downloads of a tab.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DownloadList {
    /// Oldest first.
    pub downloads: Vec<Download>,
}

compact_as!(DownloadList, |it| lines(&it.downloads, Download::to_string));

impl Task for Downloads {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<DownloadList>> {
        let downloads: Vec<_> = context.tab().await?.with(|tab| all_of(tab).map(|(_, file)| file.clone()).collect())?;
        let reason = format!("the tab has {}", count(downloads.len(), "download"));
        observed(DownloadList { downloads }, reason)
    }
}

/// Waits for the tab's newest download to finish, and saves it. If that one is already saved, it waits for the next. No
/// file is ever overwritten.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SaveDownload {
    /// The folder to save it in, which is created if needed. The file gets the site's name for it, sanitized.
    #[schemars(with = "FilePath")]
    pub folder: PathBuf,
    /// Part of a file name, to choose an earlier download.
    pub name: Option<String>,
}
operation!(SaveDownload, "save_download", Files, Save -> SavedFile; RunTool(&["folder"]));
options!(SaveDownload { name: into String });

/// A file that has been saved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SavedFile {
    /// Where it is.
    #[schemars(with = "FilePath")]
    pub path: PathBuf,
    /// Its size in bytes.
    pub size: u64,
}

compact_as!(SavedFile, |_| String::new());

impl Task for SaveDownload {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<SavedFile>> {
        check_saving(&self.folder, &context.engine.homes)?;
        context.browser().await?.mode().check_files("saving a download")?;
        let (id, download) = self.wait(context).await?;
        let name = quote(&download.name);
        if download.state == DownloadState::Failed {
            return Err(Error::new(ErrorCode::NotFound, format!("the download of {name} broke off"))
                .with_hint("start the download again"));
        }
        let unknown =
            || Error::new(ErrorCode::Unsupported, format!("the browser does not say where it has saved {name}"));
        let kept = download.path.clone().ok_or_else(unknown)?;
        let saved = spawn_blocking(move || save(&kept, &self.folder, &download.name)).await;
        let saved = saved.map_err(|_| Error::internal())?.map_err(|error| {
            Error::invalid(format!("{name} could not be saved: {error}"))
                .with_hint("name a folder that can be written to")
        })?;
        context.tab().await?.with(|tab| tab.saved_download = Some(id))?;
        let reason = format!("{} holds its {} bytes", quote(&saved.path.to_string_lossy()), saved.size);
        verified(saved, reason)
    }
}

impl SaveDownload {
    async fn wait(&self, context: &Context<'_>) -> Result<(String, Download)> {
        let (tab, part) = (context.tab().await?, self.name.as_deref().unwrap_or_default());
        let newest = tab.until(|tab| {
            let (id, _) = all_of(tab).rfind(|(_, file)| file.name.contains(part))?;
            // If the newest is already saved, wait for the next.
            (self.name.is_some() || tab.saved_download.as_ref() != Some(id)).then(|| id.clone())
        });
        let id = timeout_at(context.retry_until(), newest).await.map_err(|_| {
            let named =
                if part.is_empty() { " left to save".into() } else { format!(" with {} in its name", quote(part)) };
            Error::new(ErrorCode::NotFound, format!("the tab has no download{named}")).with_hint("downloads lists them")
        })??;
        let has_ended = |(it, file): &(&String, &Download)| **it == id && file.state != DownloadState::InProgress;
        let ended = tab.until(|tab| all_of(tab).find(has_ended).map(|(_, file)| file.clone()));
        let download = timeout_at(context.deadline(), ended).await.map_err(|_| {
            Error::new(ErrorCode::Timeout, "the file is still downloading")
                .with_hint("call again, with more timeout_ms")
        })??;
        Ok((id, download))
    }
}

fn all_of(tab: &TabState) -> impl DoubleEndedIterator<Item = (&String, &Download)> {
    let entries = tab.journal.since(Moment::default());
    entries.filter_map(|it| if let JournalEntry::Download { id, file } = it { Some((id, file)) } else { None })
}

fn save(kept: &Path, folder: &Path, name: &str) -> io::Result<SavedFile> {
    let (mut source, folder) = (File::open(kept)?, path::absolute(folder)?);
    fs::create_dir_all(&folder)?;
    let (mut file, path) = create_named(&folder, name)?;
    let size = io::copy(&mut source, &mut file).inspect_err(|_| drop(fs::remove_file(&path)))?;
    Ok(SavedFile { path, size })
}
