//! The page as it would be printed.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::browser::PrintLayout;
use crate::call::{Call, options};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{FilePath, Outcome, count, from_base64, quote, to_base64};
use crate::operation::operation;
use crate::policy::destination;
use crate::runtime::{Context, SecretMask, Task, compact_as, observed};
use crate::store;

const MM_IN_AN_INCH: f64 = 25.4;

/// Prints the page to a PDF.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Pdf {
    /// A new file to save it to, whose name ends in `.pdf`.
    #[schemars(with = "Option<FilePath>")]
    pub path: Option<PathBuf>,
    /// The paper size: by default the one that the page's CSS asks for, or else `letter`.
    pub paper: Option<Paper>,
    /// Whether to use landscape orientation.
    #[serde(default)]
    pub landscape: bool,
    /// The margin on every side, in millimetres: 10 by default.
    pub margin_mm: Option<f64>,
    /// How large the page is drawn, from 0.1 to 2: 1 by default.
    pub scale: Option<f64>,
    /// Whether to print background colours and images.
    #[serde(default)]
    pub background: bool,
    /// The pages to keep, such as `1-3, 5`: all by default.
    pub pages: Option<String>,
}
operation!(Pdf, "pdf", Reading, Save -> PdfFile);
options!(Pdf { paper: Paper, landscape: bool, margin_mm: f64, scale: f64, background: bool, pages: into String });

impl Call<Pdf> {
    /// Sets [`Pdf::path`].
    pub fn path(self, path: impl AsRef<Path>) -> Self {
        self.with("path", path.as_ref().to_string_lossy())
    }
}

/// A size of paper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Paper {
    /// 297 by 420 mm.
    A3,
    /// 210 by 297 mm.
    A4,
    /// 148 by 210 mm.
    A5,
    /// 8.5 by 11 inches.
    Letter,
    /// 8.5 by 14 inches.
    Legal,
    /// 11 by 17 inches.
    Tabloid,
}

impl Paper {
    fn inches(self) -> [f64; 2] {
        let metric = |sides: [f64; 2]| sides.map(|mm| mm / MM_IN_AN_INCH);
        match self {
            Self::A3 => metric([297.0, 420.0]),
            Self::A4 => metric([210.0, 297.0]),
            Self::A5 => metric([148.0, 210.0]),
            Self::Letter => [8.5, 11.0],
            Self::Legal => [8.5, 14.0],
            Self::Tabloid => [11.0, 17.0],
        }
    }
}

/// A PDF.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PdfFile {
    /// The contents of the PDF file.
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    #[schemars(with = "String", extend("contentEncoding" = "base64"))]
    pub bytes: Vec<u8>,
    /// Where it was saved, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<FilePath>")]
    pub path: Option<PathBuf>,
}

impl Task for Pdf {
    const TIMEOUT_FACTOR: u32 = 6;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<PdfFile>> {
        let layout = self.layout()?;
        let path = self.path.map(|path| destination(&path, &["pdf"], &context.engine.homes)).transpose()?;
        let tab = context.tab().await?;
        let mask = SecretMask::over(&context.engine.vault, &tab).await?;
        let printed = tab.print(layout).await.map_err(|error| match error.code {
            ErrorCode::Protocol if self.pages.is_some() => {
                invalid(error.message, "give pages that there are, as 1-3, 5")
            }
            _ => error,
        })?;
        let bytes = BASE64_STANDARD.decode(printed).map_err(|_| Error::internal())?;
        mask.lift().await?;
        // Its title and its links are not drawn.
        if !context.engine.secrets().ranges_in(&bytes).is_empty() {
            return Err(Error::new(ErrorCode::Denied, "the PDF would hold a secret, in a link or in its title")
                .with_hint("take a screenshot instead"));
        }
        let mut reason = format!("the PDF has {}", count(bytes.len(), "byte"));
        if let Some(path) = &path {
            reason = format!("{reason}, and is saved as {}", quote(&path.to_string_lossy()));
            let (path, bytes) = (path.clone(), bytes.clone());
            store::unblock(move || store::create(&path, bytes)).await?;
        }
        observed(PdfFile { bytes, path }, reason)
    }
}

impl Pdf {
    fn layout(&self) -> Result<PrintLayout> {
        let [width, height] = self.paper.unwrap_or(Paper::Letter).inches();
        let margin = self.margin_mm.unwrap_or(10.0) / MM_IN_AN_INCH;
        if !(0.0..width / 2.0).contains(&margin) {
            return Err(invalid("the margin is out of range", "give one from 0 to less than half the paper's width"));
        }
        if self.scale.is_some_and(|scale| !(0.1..=2.0).contains(&scale)) {
            return Err(invalid("the scale is out of range", "give one from 0.1 to 2"));
        }
        let Self { landscape, scale, background, .. } = *self;
        let (prefers_own_size, pages) = (self.paper.is_none(), self.pages.clone());
        Ok(PrintLayout { paper: [width, height], prefers_own_size, landscape, margin, scale, background, pages })
    }
}

fn invalid(problem: impl Into<String>, hint: &str) -> Error {
    Error::invalid(problem).with_hint(hint)
}

// A model cannot read the bytes, and the reason says where they went.
compact_as!(PdfFile, |it| if it.path.is_some() { String::new() } else { "It was not saved: give a path.".into() });
