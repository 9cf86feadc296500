//! Everything that is read of a page for evidence: its text, snapshot, screenshot, errors and downloads.

use serde::Deserialize;

use super::page_reader::PageReader;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Request, Verdict, Verify, Wall};
use crate::ops::{Console, Downloads, Network, PageText, SaveDownload, SavedFile, Screenshot, Snapshot, Text};
use crate::redact::without_credentials;
use crate::store::{self, failure, unblock};

const MOST_DOWNLOADS: usize = 20;
const LARGEST_DOWNLOAD: u64 = 100 << 20;
const MOST_LOG_ENTRIES: usize = 3000;

/// It holds no secret: each part is the redacted answer to a call.
#[derive(Default)]
pub(crate) struct PageCapture {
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
    /// The parts that could not be read, each with why.
    pub missing: Vec<String>,
}

impl PageReader<'_> {
    /// `loaded` is the verify block of the `goto` that opened the page.
    pub async fn capture(&self, asked_url: &str, loaded: &Verify) -> PageCapture {
        let masked = |text: String| without_credentials(&self.context.engine.secrets().masked(text));
        let wall = self.wall().await.or(loaded.wall);
        let walled = wall.map(|wall| format!("a {wall} wall stands before it"));
        let mut page = PageCapture {
            asked_url: masked(asked_url.into()),
            url: masked(self.tab.url().unwrap_or_default()),
            at: store::now(),
            trouble: walled.or((!loaded.verdict.is_ok()).then(|| masked(loaded.reason.clone()))),
            wall,
            ..PageCapture::default()
        };
        let text = self.step(Text::call().max_chars(0)).await;
        page.title = masked(text.verify.title.unwrap_or_default());
        page.text = PageText::deserialize(text.data).map(|it| without_credentials(&it.text)).unwrap_or_default();
        page.missing.extend(text.error.map(|error| format!("the text: {}", error.message)));
        let snapshot = page.part("the snapshot", self.read(Snapshot::call().max_chars(0)).await);
        page.snapshot = snapshot.map(|it| without_credentials(&it.text)).unwrap_or_default();
        let screenshot = page.part("the screenshot", self.read(Screenshot::call().full_page(true)).await);
        page.screenshot = screenshot.map(|image| image.bytes);
        let console = self.read(Console::call().errors_only(true).limit(MOST_LOG_ENTRIES)).await;
        let errors = page.part("the console", console).into_iter().flat_map(|it| it.entries);
        page.console_errors = errors.map(|entry| without_credentials(&entry.text)).collect();
        let failed = self.read(Network::call().failed_only(true).assets(true).limit(MOST_LOG_ENTRIES)).await;
        page.failed_requests = page.part("the requests", failed).map(|it| it.requests).unwrap_or_default();
        page.failed_requests.iter_mut().for_each(|request| request.url = without_credentials(&request.url));
        let downloads = page.part("the downloads", self.read(Downloads::call()).await);
        for download in downloads.into_iter().flat_map(|it| it.downloads).take(MOST_DOWNLOADS) {
            match self.download(&download.name).await {
                Ok(file) => page.downloads.push(file),
                Err(why) => page.missing.push(format!("the download {}: {why}", download.name)),
            }
        }
        page
    }

    async fn download(&self, name: &str) -> Result<(String, Vec<u8>), String> {
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let saved = self.read(SaveDownload::call(folder.path()).name(name)).await;
        let SavedFile { path, size } = saved.map_err(|error| error.message)?;
        if size > LARGEST_DOWNLOAD {
            return Err(format!("it has more than {} MB", LARGEST_DOWNLOAD >> 20));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let bytes = unblock(move || std::fs::read(&path).map_err(|error| failure(&path, error)));
        let bytes = bytes.await.map_err(|error| error.message)?;
        let holds_secret = !self.context.engine.secrets().ranges_in(&bytes).is_empty();
        if holds_secret { Err("it holds a secret".into()) } else { Ok((name, bytes)) }
    }
}

impl PageCapture {
    fn part<T>(&mut self, name: &str, read: Result<T>) -> Option<T> {
        read.inspect_err(|error| self.missing.push(format!("{name}: {}", error.message))).ok()
    }

    /// The caller adds the reason.
    pub(crate) fn verify(&self) -> Verify {
        let failed_requests = self.failed_requests.iter().filter(|request| request.blocked).take(5).cloned().collect();
        let verdict = if self.trouble.is_some() { Verdict::Failed } else { Verdict::Verified };
        let title = Some(self.title.clone()).filter(|title| !title.is_empty());
        Verify { url: Some(self.url.clone()), title, wall: self.wall, failed_requests, ..Verify::new(verdict, "") }
    }

    pub(crate) fn error(&self) -> Option<Error> {
        let error = Error::new(ErrorCode::NeedsHuman, self.trouble.clone().filter(|_| self.wall.is_some())?);
        Some(error.with_hint("sign in or clear it first, in this session or its profile"))
    }
}
