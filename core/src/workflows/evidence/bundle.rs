//! The folder in which a page's capture is saved, with a manifest of its files.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::note::{NoteTemplate, note};
use super::page_capture::PageCapture;
use crate::error::Result;
use crate::memory::words;
use crate::model::FilePath;
use crate::policy::{check_saving, real_path};
use crate::redact::without_credentials;
use crate::runtime::{Compact, Context};
use crate::store::{self, failure, unblock};

const VERSION: u64 = 1;

/// A folder of evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Bundle {
    /// Where it is.
    #[schemars(with = "FilePath")]
    pub folder: PathBuf,
    /// Its files, as its `manifest.json` lists them.
    pub files: Vec<BundleFile>,
    /// The parts that could not be collected, each with the reason.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
}

/// A file of evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BundleFile {
    /// Its path in the folder.
    pub name: String,
    /// Its size in bytes.
    pub size: u64,
    /// Its SHA-256, in hexadecimal.
    pub sha256: String,
}

impl Compact for Bundle {
    fn compact(&self) -> String {
        let names: Vec<_> = self.files.iter().map(|file| &*file.name).collect();
        let missing: String = self.missing.iter().map(|part| format!("\n  not collected: {part}")).collect();
        format!("  {}{missing}", names.join(" "))
    }
}

/// The folder in which bundles are made.
pub(super) fn parent_folder(chosen: Option<&PathBuf>, context: &Context<'_>) -> Result<PathBuf> {
    match chosen.map(|folder| real_path(folder)) {
        Some(folder) => check_saving(&folder, &context.engine.homes).map(|()| folder),
        None => context.engine.home.file("evidence"),
    }
}

impl PageCapture {
    pub(super) async fn save(self, parent: PathBuf, template: NoteTemplate, title: Option<String>) -> Result<Bundle> {
        let title = [title.unwrap_or_default(), self.title.clone()].into_iter().find(|it| !it.trim().is_empty());
        let title = without_credentials(&title.unwrap_or(self.url.clone()));
        unblock(move || write_bundle(&parent, &self, template, &title)).await
    }
}

/// Makes a folder that is named after the time and a title.
fn new_folder(parent: &Path, title: &str) -> Result<PathBuf> {
    let time = store::now().replace([':', 'Z'], "").replace('T', "-");
    let words = words::of(title).into_iter().filter(|word| word.len() < 20).take(6);
    let name = [time].into_iter().chain(words).collect::<Vec<_>>().join("-");
    let make = |()| tempfile::Builder::new().prefix(&format!("{name}-")).rand_bytes(4).tempdir_in(parent);
    Ok(store::make_private_folder(parent).and_then(make).map_err(|error| failure(parent, error))?.keep())
}

/// The manifest is written last, so a folder that has one is complete. It blocks.
pub(crate) fn write_bundle(parent: &Path, page: &PageCapture, template: NoteTemplate, title: &str) -> Result<Bundle> {
    let (folder, note) = (new_folder(parent, title)?, note(page, template, title));
    let lists = [json!(page.console_errors), json!(page.failed_requests)].map(|list| format!("{list:#}\n"));
    let texts = [
        ("note.md", &note),
        ("page.txt", &page.text),
        ("snapshot.txt", &page.snapshot),
        ("console-errors.json", &lists[0]),
        ("failed-requests.json", &lists[1]),
    ];
    let contents = (texts.into_iter().map(|(name, text)| (name.to_owned(), text.as_bytes())))
        .chain(page.screenshot.as_deref().map(|bytes| ("screenshot.png".into(), bytes)))
        .chain(page.downloads.iter().map(|(name, bytes)| (format!("downloads/{name}"), &bytes[..])));
    let write = |(name, bytes): (String, &[u8])| {
        let path = folder.join(&name);
        path.parent().into_iter().try_for_each(store::make_private_folder).map_err(|error| failure(&path, error))?;
        store::replace(&path, bytes)?;
        Ok(BundleFile { name, size: bytes.len() as u64, sha256: store::hex(&Sha256::digest(bytes)) })
    };
    let files: Vec<_> = contents.map(write).collect::<Result<_>>()?;
    let manifest = json!({
        "version": VERSION, "title": title, "asked_url": page.asked_url, "url": page.url, "collected_at": page.at,
        "trouble": page.trouble, "missing": page.missing, "files": files,
    });
    store::replace(&folder.join("manifest.json"), format!("{manifest:#}\n"))?;
    Ok(Bundle { folder, files, missing: page.missing.clone() })
}
