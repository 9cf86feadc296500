//! A session's trace on disk: a folder with a line of JSON for each call, and screenshots. Everything here blocks.

mod writer;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
pub(crate) use writer::Writer;

use crate::error::{Error, ErrorCode, Result};
use crate::model::{Verify, quote};
use crate::store::{self, Home, failure};

const VERSION: u64 = 1;
const LINES: &str = "trace.jsonl";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Line {
    Trace {
        version: u64,
    },
    Step(Box<Step>),
    Screenshot(Screenshot),
    /// Why something is missing from here on.
    Gap(String),
    /// The session has closed.
    End,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Step {
    pub number: u64,
    /// When it was answered.
    pub at: String,
    pub op: String,
    /// Whether it only read.
    pub reads: bool,
    /// Whether it was made of the steps before it.
    pub is_job: bool,
    /// The element, or else the target as it was given.
    pub subject: Option<String>,
    /// Those of its fields that can hold no secret.
    pub fields: Map<String, Value>,
    pub tab: Option<String>,
    /// Where its element was, just before the input.
    pub outline: Option<Outline>,
    pub error: Option<Error>,
    pub verify: Verify,
    /// What the verdict rests on. It is read only to explain, so that a change of its shape never damages a step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observation: Option<Value>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// Left, top, width and height, in the viewport's CSS pixels.
    pub bounds: [f64; 4],
    /// The document and its scroll position. Only a screenshot with the same view shows the element there.
    pub view: String,
}

/// A screenshot of the page after a step.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Screenshot {
    pub step: u64,
    /// The viewport's size, in CSS pixels.
    pub size: [f64; 2],
    pub view: String,
    /// Whether the next action had begun, and so may show in it.
    pub is_late: bool,
}

#[derive(Default)]
pub(crate) struct Trace {
    pub name: String,
    pub folder: PathBuf,
    pub steps: Vec<Step>,
    pub pictures: HashMap<u64, Screenshot>,
    pub gaps: Vec<String>,
    pub has_ended: bool,
}

fn picture_file(folder: &Path, step: u64) -> PathBuf {
    folder.join(format!("{step:05}.jpg"))
}

/// The folders, the oldest first: a name begins with its time.
pub(crate) fn all(home: &Home) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(home.file("traces")?).into_iter().flatten();
    let mut all: Vec<_> =
        entries.filter_map(|entry| Some(entry.ok()?.path())).filter(|it| it.join(LINES).exists()).collect();
    all.sort();
    Ok(all)
}

impl Trace {
    /// Without a name, the latest.
    pub fn named(home: &Home, name: Option<&str>) -> Result<Self> {
        let is_meant =
            |folder: &PathBuf| name.is_none_or(|name| folder.file_name().is_some_and(|own| own == name.trim()));
        let quoted = name.map(|it| format!(" {}", quote(it))).unwrap_or_default();
        let unknown = Error::new(ErrorCode::NotFound, format!("there is no trace{quoted}"))
            .with_hint("trace_list has the names; the option `trace`, or trace_start, makes one");
        Self::read(all(home)?.into_iter().rfind(is_meant).ok_or(unknown)?)
    }

    /// A line that a crash has cut short is reported as a gap, not as an error.
    pub fn read(folder: PathBuf) -> Result<Self> {
        let (path, name) = (folder.join(LINES), folder.file_name().unwrap_or_default().to_string_lossy().into_owned());
        let mut trace = Self { name, folder, ..Self::default() };
        let file = File::open(&path).map_err(|error| failure(&path, error))?;
        for (number, line) in (1..).zip(BufReader::new(file).split(b'\n')) {
            match serde_json::from_slice(&line.map_err(|error| failure(&path, error))?) {
                Ok(Line::Trace { version }) => {
                    store::check_version(path.display(), version, VERSION, ErrorCode::Storage)?
                }
                Ok(Line::Step(step)) => trace.steps.push(*step),
                Ok(Line::Screenshot(picture)) => drop(trace.pictures.insert(picture.step, picture)),
                Ok(Line::Gap(why)) => trace.gaps.push(why),
                Ok(Line::End) => trace.has_ended = true,
                Err(_) => trace.gaps.push(format!("line {number} of the trace is damaged")),
            }
        }
        trace.pictures.retain(|step, _| picture_file(&trace.folder, *step).exists());
        Ok(trace)
    }

    pub fn file_of(&self, picture: &Screenshot) -> PathBuf {
        picture_file(&self.folder, picture.step)
    }

    /// The page before a step: the screenshot of the last action in its tab, if that shows its element in place.
    pub fn picture_before(&self, nth: usize) -> Option<&Screenshot> {
        let step = &self.steps[nth];
        let last =
            self.steps[..nth].iter().rfind(|earlier| earlier.tab == step.tab && !earlier.reads && !earlier.is_job)?;
        self.pictures
            .get(&last.number)
            .filter(|picture| step.outline.as_ref().is_some_and(|it| it.view == picture.view))
    }
}

impl Step {
    /// Its operation, and what that was applied to.
    pub fn title(&self) -> String {
        let value = |value: &Value| value.as_str().map_or_else(|| value.to_string(), quote);
        let entered =
            ["text", "option", "keys", "name", "url", "answer"].into_iter().find_map(|field| self.fields.get(field));
        let link = if self.subject.is_some() && entered.is_some() { Some("with".into()) } else { None };
        let parts = [Some(self.op.clone()), self.subject.clone(), link, entered.map(value)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
