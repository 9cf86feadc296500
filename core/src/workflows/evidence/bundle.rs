//! What was seen of a page, and the folder in which that is kept.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use sha2::{Digest, Sha256};

use super::collecting::{Bundle, BundleFile};
use super::note::{NoteTemplate, note};
use super::visit::Visit;
use crate::error::Result;
use crate::memory::words;
use crate::model::{Image, Request, Verify, Wall};
use crate::ops::{ConsoleLines, DownloadList, PageText, Requests, SavedFile};
use crate::redact::without_credentials;
use crate::store::{self, failure, unblock};

const VERSION: u64 = 1;
const MOST_DOWNLOADS: usize = 20;
const LARGEST_DOWNLOAD: u64 = 100 << 20;
const ALL: usize = 3000;

/// It holds no secret: each part has come out of a call.
#[derive(Default)]
pub(crate) struct Sighting {
    pub asked_url: String,
    pub url: String,
    pub title: String,
    pub at: String,
    /// Why this is not the page that was asked for, if it is not.
    pub trouble: Option<String>,
    pub wall: Option<Wall>,
    pub text: String,
    pub snapshot: String,
    pub screenshot: Option<Vec<u8>>,
    pub console_errors: Vec<String>,
    pub failed_requests: Vec<Request>,
    pub downloads: Vec<(String, Vec<u8>)>,
    /// The parts that could not be had, each with why.
    pub missing: Vec<String>,
}

impl Visit<'_> {
    /// `loaded` is how the page was come to.
    pub async fn sight(&self, asked_url: &str, loaded: &Verify) -> Sighting {
        let masked = |text: String| without_credentials(&self.context.engine.secrets().masked(text));
        let wall = self.wall().await.or(loaded.wall);
        let walled = wall.map(|wall| format!("a {wall} wall stands before it"));
        let mut seen = Sighting {
            asked_url: masked(asked_url.into()),
            url: masked(self.tab.url().unwrap_or_default()),
            at: store::now(),
            trouble: walled.or((!loaded.verdict.is_ok()).then(|| masked(loaded.reason.clone()))),
            wall,
            ..Sighting::default()
        };
        let text = self.step(json!({ "op": "text", "max_chars": 0 })).await;
        seen.title = masked(text.verify.title.clone().unwrap_or_default());
        seen.text = without_credentials(text.data["text"].as_str().unwrap_or_default());
        seen.missing.extend(text.error.map(|error| format!("the text: {}", error.message)));
        let snapshot =
            seen.part::<PageText>("the snapshot", self.read(json!({ "op": "snapshot", "max_chars": 0 })).await);
        seen.snapshot = snapshot.map(|it| without_credentials(&it.text)).unwrap_or_default();
        let picture = self.read(json!({ "op": "screenshot", "full_page": true })).await;
        seen.screenshot = seen.part::<Image>("the screenshot", picture).map(|image| image.bytes);
        let console = seen.part::<ConsoleLines>(
            "the console",
            self.read(json!({ "op": "console", "errors_only": true, "limit": ALL })).await,
        );
        seen.console_errors =
            console.into_iter().flat_map(|it| it.entries).map(|entry| without_credentials(&entry.text)).collect();
        let failed = self.read(json!({ "op": "network", "failed_only": true, "assets": true, "limit": ALL })).await;
        seen.failed_requests = seen.part::<Requests>("the requests", failed).map(|it| it.requests).unwrap_or_default();
        seen.failed_requests.iter_mut().for_each(|request| request.url = without_credentials(&request.url));
        let downloads = seen.part::<DownloadList>("the downloads", self.read(json!({ "op": "downloads" })).await);
        for download in downloads.into_iter().flat_map(|it| it.downloads).take(MOST_DOWNLOADS) {
            match self.download(&download.name).await {
                Ok(file) => seen.downloads.push(file),
                Err(why) => seen.missing.push(format!("the download {}: {why}", download.name)),
            }
        }
        seen
    }

    async fn download(&self, name: &str) -> Result<(String, Vec<u8>), String> {
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let saved = self.read(json!({ "op": "save_download", "name": name, "folder": folder.path() })).await;
        let SavedFile { path, size } = saved.map_err(|error| error.message)?;
        if size > LARGEST_DOWNLOAD {
            return Err(format!("it has more than {} MB", LARGEST_DOWNLOAD >> 20));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let bytes = unblock(move || fs::read(&path).map_err(|error| failure(&path, error)))
            .await
            .map_err(|error| error.message)?;
        let holds_secret = !self.context.engine.secrets().places_in(&bytes).is_empty();
        if holds_secret { Err("it holds a secret".into()) } else { Ok((name, bytes)) }
    }
}

impl Sighting {
    fn part<T>(&mut self, name: &str, read: Result<T>) -> Option<T> {
        read.inspect_err(|error| self.missing.push(format!("{name}: {}", error.message))).ok()
    }
}

/// Makes a folder that is named after the time and a title. It blocks.
pub(crate) fn new_folder(parent: &Path, title: &str) -> Result<PathBuf> {
    let time = store::now().replace([':', 'Z'], "").replace('T', "-");
    let words = words::of(title).into_iter().filter(|word| word.len() < 20).take(6);
    let name = [time].into_iter().chain(words).collect::<Vec<_>>().join("-");
    let make = || {
        store::make_private_folder(parent)?;
        Ok(tempfile::Builder::new().prefix(&format!("{name}-")).rand_bytes(4).tempdir_in(parent)?.keep())
    };
    make().map_err(|error: std::io::Error| failure(parent, error))
}

/// The manifest comes last, so a folder that has one is whole. It blocks.
pub(crate) fn write_bundle(folder: PathBuf, seen: &Sighting, template: NoteTemplate, title: &str) -> Result<Bundle> {
    let note = note(seen, template, title);
    let lists = [json!(seen.console_errors), json!(seen.failed_requests)].map(|list| format!("{list:#}\n"));
    let texts = [
        ("note.md", &note),
        ("page.txt", &seen.text),
        ("snapshot.txt", &seen.snapshot),
        ("console-errors.json", &lists[0]),
        ("failed-requests.json", &lists[1]),
    ];
    let contents = (texts.into_iter().map(|(name, text)| (name.to_owned(), text.as_bytes())))
        .chain(seen.screenshot.as_deref().map(|bytes| ("screenshot.png".into(), bytes)))
        .chain(seen.downloads.iter().map(|(name, bytes)| (format!("downloads/{name}"), &bytes[..])));
    let write = |(name, bytes): (String, &[u8])| {
        let path = folder.join(&name);
        path.parent().into_iter().try_for_each(store::make_private_folder).map_err(|error| failure(&path, error))?;
        store::replace(&path, bytes)?;
        Ok(BundleFile { name, size: bytes.len() as u64, sha256: store::hex(&Sha256::digest(bytes)) })
    };
    let files: Vec<_> = contents.map(write).collect::<Result<_>>()?;
    let manifest = json!({
        "version": VERSION, "title": title, "asked_url": seen.asked_url, "url": seen.url, "collected_at": seen.at,
        "trouble": seen.trouble, "missing": seen.missing, "files": files,
    });
    store::replace(&folder.join("manifest.json"), format!("{manifest:#}\n"))?;
    Ok(Bundle { folder, files, missing: seen.missing.clone() })
}
