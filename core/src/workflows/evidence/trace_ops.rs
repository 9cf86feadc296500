//! The operations on traces.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::html;
use super::markdown;
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{FilePath, Outcome, count};
use crate::observers::Tracer;
use crate::operation::operation;
use crate::ops::SavedFile;
use crate::policy::destination;
use crate::runtime::{Compact, Context, Task, compact_as, observed, verified};
use crate::store::{self, unblock};
use crate::trace::{self, Trace};
use crate::workflows::{listing, with_problems};

const RENDER_TIMEOUT_FACTOR: u32 = 12;

/// Starts recording a trace, until the session closes. The option `trace` records from the session's start.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TraceStart {}
operation!(TraceStart, "trace_start", Evidence, Save -> (); NeedsNoBrowser, Untraced);

impl Task for TraceStart {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let writer = context.engine.observers.get::<Tracer>()?.start()?;
        writer.flush().await;
        match writer.fault() {
            Some(fault) => Err(Error::new(ErrorCode::Storage, fault)),
            None => verified((), format!("the trace {} is being kept", writer.name)),
        }
    }
}

/// Lists the saved traces, latest first.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TraceList {}
operation!(TraceList, "trace_list", Evidence, Read -> Traces; NeedsNoBrowser, Untraced);

/// The traces that are kept.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Traces {
    /// The latest first.
    pub traces: Vec<TraceInfo>,
    /// What is wrong with each that could not be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
}

/// A trace, in short.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TraceInfo {
    /// Its name, which begins with its time in UTC.
    pub name: String,
    /// How many calls it has.
    pub calls: usize,
    /// How many of them were not ok.
    pub not_ok: usize,
    /// The sites that it went to.
    pub sites: Vec<String>,
}

impl Compact for Traces {
    fn compact(&self) -> String {
        let line = |it: &TraceInfo| {
            format!("{}: {}, {} not ok, on {}", it.name, count(it.calls, "call"), it.not_ok, it.sites.join(" "))
        };
        listing(&self.problems, &self.traces, line)
    }
}

impl Task for TraceList {
    const TIMEOUT_FACTOR: u32 = RENDER_TIMEOUT_FACTOR;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Traces>> {
        context.engine.observers.get::<Tracer>()?.flush().await;
        let home = context.engine.home.clone();
        let info = |folder| {
            let it = Trace::read(folder)?;
            Ok(TraceInfo { calls: it.steps.len(), not_ok: it.problems().count(), sites: it.sites(), name: it.name })
        };
        let (traces, problems) =
            unblock(move || Ok(with_problems(trace::all(&home)?.into_iter().rev().map(info)))).await?;
        let reason = format!("the home has {}", count(traces.len(), "trace"));
        observed(Traces { traces, problems }, reason)
    }
}

/// Renders a trace as a report: each call with its verdict, changes, requests and screenshot.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Report {
    /// A new file to write. Without it, HTML is saved in the trace's folder, and other formats are returned as text.
    #[schemars(with = "Option<FilePath>")]
    pub path: Option<PathBuf>,
    /// The format: by default from the file's extension, or else `html`.
    pub format: Option<ReportFormat>,
    /// The trace: by default the session's own, or else the latest.
    pub trace: Option<String>,
}
operation!(Report, "report", Evidence, Save -> Rendered; NeedsNoBrowser, Untraced);
options!(Report { path: into PathBuf, format: ReportFormat, trace: into String });

/// A format of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ReportFormat {
    /// A self-contained page, with the screenshots embedded.
    Html,
    /// Text, without screenshots.
    Markdown,
    /// For a program. It has the file names of the screenshots.
    Json,
}

/// A report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rendered {
    /// The trace's name.
    pub trace: String,
    /// Its text, unless it is in a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Its file, if it is in one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<FilePath>")]
    pub path: Option<PathBuf>,
}

compact_as!(Rendered, |it| it.text.clone().unwrap_or_default());

impl ReportFormat {
    fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Html => &["html", "htm"],
            Self::Markdown => &["md", "markdown"],
            Self::Json => &["json"],
        }
    }
}

pub(super) async fn open(name: Option<String>, context: &Context<'_>) -> Result<Trace> {
    context.engine.watcher.finish_all().await;
    let (own, home) = (context.engine.observers.get::<Tracer>()?.flush().await, context.engine.home.clone());
    unblock(move || Trace::named(&home, name.or(own).as_deref())).await
}

impl Task for Report {
    const TIMEOUT_FACTOR: u32 = RENDER_TIMEOUT_FACTOR;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<Rendered>> {
        let ending =
            self.path.as_ref().and_then(|path| Some(path.extension()?.to_str()?.to_lowercase())).unwrap_or_default();
        let by_ending =
            [ReportFormat::Markdown, ReportFormat::Json].into_iter().find(|it| it.endings().contains(&&*ending));
        let format = self.format.or(by_ending).unwrap_or(ReportFormat::Html);
        let path = self.path.map(|path| destination(&path, format.endings(), &context.engine.homes)).transpose()?;
        let trace = open(self.trace, context).await?;
        let summary = format!("{}, {} not ok", count(trace.steps.len(), "call"), trace.problems().count());
        let render = move || {
            let text = match format {
                ReportFormat::Html => html::report(&trace),
                ReportFormat::Markdown => markdown::report(&trace),
                ReportFormat::Json => format!("{:#}\n", as_json(&trace)),
            };
            let own = trace.folder.join("report.html");
            let path = match (path, format) {
                (Some(path), _) => store::create(&path, &text).map(|()| Some(path))?,
                (None, ReportFormat::Html) => store::replace(&own, &text).map(|()| Some(own))?,
                (None, _) => None,
            };
            Ok(Rendered { trace: trace.name, text: path.is_none().then_some(text), path })
        };
        let report = unblock(render).await?;
        match report.path.clone() {
            Some(path) => verified(report, format!("{} has the report of {summary}", path.display())),
            None => observed(report, format!("the trace has {summary}")),
        }
    }
}

fn as_json(trace: &Trace) -> serde_json::Value {
    let step = |step: &trace::Step| {
        let mut fields = json!(step);
        fields["ok"] = step.verify.verdict.is_ok().into();
        fields["picture"] =
            json!(trace.pictures.get(&step.number).map(|picture| trace.file_of(picture).display().to_string()));
        fields
    };
    json!({ "version": 1, "trace": trace.name, "has_ended": trace.has_ended, "gaps": trace.gaps, "steps": Vec::from_iter(trace.steps.iter().map(step)) })
}

/// Makes an animated GIF of a trace's screenshots, each with a caption. It needs no other program.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Gif {
    /// A new file, which ends in `.gif`.
    #[schemars(with = "FilePath")]
    pub path: PathBuf,
    /// The trace: by default the session's own, or else the latest.
    pub trace: Option<String>,
}
operation!(Gif, "gif", Evidence, Save -> SavedFile; NeedsNoBrowser, Untraced);
options!(Gif { trace: into String });

impl Task for Gif {
    const TIMEOUT_FACTOR: u32 = RENDER_TIMEOUT_FACTOR;

    #[cfg(feature = "gif")]
    async fn run(self, context: &Context<'_>) -> Result<Outcome<SavedFile>> {
        let (path, trace) =
            (destination(&self.path, &["gif"], &context.engine.homes)?, open(self.trace, context).await?);
        let (pictures, shown) = (trace.pictures.len(), path.display().to_string());
        let make = move || {
            let (bytes, frames) = super::animation::gif_of(&trace)?;
            store::create(&path, &bytes).map(|()| (SavedFile { path, size: bytes.len() as u64 }, frames))
        };
        let (file, frames) = unblock(make).await?;
        verified(file, format!("{shown} shows {frames} of the trace's {}", count(pictures, "screenshot")))
    }

    #[cfg(not(feature = "gif"))]
    async fn run(self, _: &Context<'_>) -> Result<Outcome<SavedFile>> {
        Err(Error::new(ErrorCode::Unsupported, "this build lacks the feature `gif`"))
    }
}
