//! Evidence of a page, taken without changing it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bundle::{Sighting, new_folder, write_bundle};
use super::note::NoteTemplate;
use super::visit::Visit;
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{FilePath, Outcome, Verdict, Verify};
use crate::operation::operation;
use crate::policy::{check_saving, real_path};
use crate::redact::without_credentials;
use crate::runtime::{Compact, Context, Task};
use crate::store::unblock;

const DEADLINES: u32 = 8;

/// Keeps what a page shows in a folder: a screenshot, its text, errors, downloads, hashes and a note.
///
/// It looks in a read-only tab of its own, so no write leaves the browser.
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
    /// Where to make its folder: by default in `SUREHAND_HOME/evidence`.
    #[schemars(with = "Option<FilePath>")]
    pub folder: Option<PathBuf>,
}
operation!(CollectEvidence, "collect_evidence", Evidence, Save -> Bundle);
options!(CollectEvidence { template: NoteTemplate, title: into String, folder: into PathBuf });

/// A folder of evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Bundle {
    /// Where it is.
    #[schemars(with = "FilePath")]
    pub folder: PathBuf,
    /// Its files, as its `manifest.json` lists them.
    pub files: Vec<BundleFile>,
    /// The parts that could not be had, each with why.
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
        self.missing
            .iter()
            .fold(format!("  {}", names.join(" ")), |text, part| format!("{text}\n  not collected: {part}"))
    }
}

/// The folder in which bundles are made.
pub(super) fn shelf(folder: Option<&PathBuf>, context: &Context<'_>) -> Result<PathBuf> {
    match folder.map(|folder| real_path(folder)) {
        Some(folder) => check_saving(&folder, &context.engine.homes).map(|()| folder),
        None => context.engine.home.file("evidence"),
    }
}

impl Sighting {
    pub(super) async fn keep(self, shelf: PathBuf, template: NoteTemplate, title: Option<String>) -> Result<Bundle> {
        let title = [title.unwrap_or_default(), self.title.clone()].into_iter().find(|it| !it.trim().is_empty());
        let title = without_credentials(&title.unwrap_or(self.url.clone()));
        unblock(move || write_bundle(new_folder(&shelf, &title)?, &self, template, &title)).await
    }

    /// Without a reason.
    pub(crate) fn verify(&self) -> Verify {
        let blocked = self.failed_requests.iter().filter(|request| request.blocked).take(5).cloned().collect();
        let verdict = if self.trouble.is_some() { Verdict::Failed } else { Verdict::Verified };
        let title = Some(self.title.clone()).filter(|title| !title.is_empty());
        Verify {
            verdict,
            url: Some(self.url.clone()),
            title,
            wall: self.wall,
            failed_requests: blocked,
            ..Verify::default()
        }
    }

    pub(crate) fn error(&self) -> Option<Error> {
        let error = Error::new(ErrorCode::NeedsHuman, self.trouble.clone().filter(|_| self.wall.is_some())?);
        Some(error.with_hint("sign in or clear it first, in this session or its profile"))
    }
}

impl Task for CollectEvidence {
    fn deadlines(&self) -> u32 {
        DEADLINES
    }

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Bundle>> {
        let (shelf, visit) = (shelf(self.folder.as_ref(), context)?, Visit::in_guarded_tab(context).await?);
        let seen = visit.sight(&self.url, &visit.load(&self.url).await?).await;
        visit.close().await;
        let (mut verify, error, trouble) = (seen.verify(), seen.error(), seen.trouble.clone());
        let title = self.title.map(|title| context.engine.secrets().masked(title));
        let bundle = seen.keep(shelf, self.template.unwrap_or_default(), title).await?;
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
