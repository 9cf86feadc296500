//! The files that a tab has downloaded.

use std::fs::{self, File};
use std::io;
use std::path::{self, Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use tokio::time::timeout_at;

use super::context::{count, observed, verified};
use super::{Compact, Context, Keeping, Task};
use crate::browser::{Happening, Moment, TabState};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Download, DownloadState, FilePath, Outcome, quote};
use crate::operation::operation;
use crate::policy::check_saving;

/// Leaves room for a number, within what file systems allow.
const LONGEST_NAME: usize = 200;

/// Lists the files that the tab has lately downloaded. They are deleted with the session, unless they are saved.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Downloads {}
operation!(Downloads, "downloads", Files, Read -> DownloadList);

/// The downloads of a tab.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DownloadList {
    /// Oldest first.
    pub downloads: Vec<Download>,
}

impl Compact for DownloadList {
    fn compact(&self) -> String {
        self.downloads.iter().map(|file| format!("{} {}", quote(&file.name), file.state)).collect::<Vec<_>>().join("\n")
    }
}

impl Task for Downloads {
    const KEEPING: Keeping = Keeping::Trace;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<DownloadList>> {
        let downloads: Vec<_> = context.tab().await?.with(|tab| all_of(tab).map(|(_, file)| file.clone()).collect())?;
        let reason = format!("the tab has {}", count(downloads.len(), "download"));
        observed(DownloadList { downloads }, reason)
    }
}

/// Waits for the tab's newest download to end, or for the next if that was saved, and saves it. No file is ever overwritten.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SaveDownload {
    /// The folder to save it in, under a safe form of the site's name for it. It is made if need be.
    #[schemars(with = "FilePath")]
    pub folder: PathBuf,
    /// A part of its name, to mean an earlier download.
    pub name: Option<String>,
}
operation!(SaveDownload, "save_download", Files, Save -> SavedFile);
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

/// The reason says it all.
impl Compact for SavedFile {
    fn compact(&self) -> String {
        String::new()
    }
}

impl Task for SaveDownload {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<SavedFile>> {
        check_saving(&self.folder, &context.engine.homes)?;
        context.browser().await?.way().check_files("saving a download")?;
        let (id, download) = self.wait(context).await?;
        let name = quote(&download.name);
        if download.state == DownloadState::Failed {
            return Err(Error::new(ErrorCode::NotFound, format!("the download of {name} broke off")));
        }
        let unknown =
            || Error::new(ErrorCode::Unsupported, format!("the browser does not say where it has saved {name}"));
        let kept = context.browser().await?.downloaded_file(&id).ok_or_else(unknown)?;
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
            // The one that is meant has yet to begin.
            (self.name.is_some() || tab.saved_download.as_ref() != Some(id)).then(|| id.clone())
        });
        let id = timeout_at(context.patience(), newest).await.map_err(|_| {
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
    let happenings = tab.journal.since(Moment::default());
    happenings.filter_map(|it| if let Happening::Download { id, file } = it { Some((id, file)) } else { None })
}

fn save(kept: &Path, folder: &Path, name: &str) -> io::Result<SavedFile> {
    let (mut source, folder) = (File::open(kept)?, path::absolute(folder)?);
    fs::create_dir_all(&folder)?;
    let mut nth = 1;
    loop {
        let path = folder.join(safe_name(name, nth));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => nth += 1,
            file => {
                let size = io::copy(&mut source, &mut file?).inspect_err(|_| drop(fs::remove_file(&path)))?;
                return Ok(SavedFile { path, size });
            }
        }
    }
}

/// One that is no path, no hidden file, no flag and no device, on any system.
fn safe_name(suggested: &str, nth: usize) -> String {
    let options = sanitize_filename::Options { windows: true, truncate: false, replacement: "_" };
    let clean = sanitize_filename::sanitize_with_options(suggested, options);
    let clean = Some(clean.trim_start_matches(['.', '-', ' '])).filter(|it| !it.is_empty()).unwrap_or("download");
    let is_extension = |(_, extension): &(&str, &str)| extension.len() <= 16;
    let (stem, extension) =
        clean.split_at(clean.rsplit_once('.').filter(is_extension).map_or(clean.len(), |it| it.0.len()));
    let stem: String = stem.char_indices().take_while(|(at, _)| *at < LONGEST_NAME).map(|(_, it)| it).collect();
    if nth == 1 { format!("{stem}{extension}") } else { format!("{stem} ({nth}){extension}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_a_site_stays_one_plain_name() {
        for (suggested, safe) in [
            ("Übersicht 2031.csv", "Übersicht 2031.csv"),
            ("../../.ssh/config", "_.._.ssh_config"),
            (r"C:\boot.ini", "C__boot.ini"),
            (".bashrc", "bashrc"),
            ("-rf", "rf"),
            ("a\nb.txt", "a_b.txt"),
            ("CON.txt", "_"),
            ("", "download"),
        ] {
            assert_eq!(safe_name(suggested, 1), safe);
        }
        assert_eq!(safe_name(&format!("{}.pdf", "é".repeat(300)), 2), format!("{} (2).pdf", "é".repeat(100)));
    }
}
