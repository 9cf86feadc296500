//! Past runs, a file each.

use std::path::Path;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::record::RunRecord;
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, count, plain_json_problem, quote};
use crate::operation::operation;
use crate::runtime::{Compact, Context, Task, observed};
use crate::store::{self, FileStore, Home};
use crate::workflows::{listing, with_problems};

/// The format version of a run's record, and of a recipe.
const VERSION: u64 = 1;
const RUNS_KEPT: usize = 1000;
const DEFAULT_LIMIT: usize = 20;

/// Lists past runs of the built-in agent, latest first.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Journal {
    /// The id of one run to return, with its steps.
    pub run: Option<String>,
    /// The most runs to return: 20 by default.
    pub limit: Option<usize>,
}
operation!(Journal, "journal", Models, Read -> RunRecords; NeedsNoBrowser, Unrecorded);
options!(Journal { run: into String, limit: usize });

/// Some past runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RunRecords {
    /// The latest first. Only one that was asked for by its id has its steps.
    pub runs: Vec<RunRecord>,
    /// What is wrong with each file that could not be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
}

impl Compact for RunRecords {
    fn compact(&self) -> String {
        let lines = |run: &RunRecord| {
            let answer = run.answer.iter().map(|answer| format!("\n  answer: {}", quote(answer)));
            let steps = run.steps.iter().map(|step| format!("\n  {} {}: {}", step.op, step.verdict, step.reason));
            let details: String = answer.chain(steps).collect();
            format!("{} {} {}\n  {}{details}", run.id, run.ending, quote(&run.goal), run.reason)
        };
        listing(&self.problems, &self.runs, lines)
    }
}

impl Task for Journal {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<RunRecords>> {
        let shelf = shelf(&context.engine.home)?;
        let list = move || {
            let mut files = shelf.all()?;
            let reason = format!("the journal has {}", count(files.len(), "run"));
            if let Some(id) = &self.run {
                files.retain(|(name, _)| name.to_string() == id.trim());
                let unknown = || {
                    Error::new(ErrorCode::NotFound, format!("there is no run {}", quote(id)))
                        .with_hint("journal without `run` lists the ids")
                };
                files.first().ok_or_else(unknown)?;
            }
            let latest = files.iter().rev().take(self.limit.unwrap_or(DEFAULT_LIMIT));
            let (mut runs, problems) = with_problems(latest.map(|(_, path)| read::<RunRecord>(path)));
            runs.iter_mut().filter(|_| self.run.is_none()).for_each(|run| run.steps.clear());
            observed(RunRecords { runs, problems }, reason)
        };
        store::unblock(list).await
    }
}

fn shelf(home: &Home) -> Result<FileStore> {
    Ok(FileStore { folder: home.file("journal")?, endings: &["json"] })
}

/// `record` must be redacted already. It blocks.
pub(super) fn save(home: &Home, id: &str, record: Value) -> Result<()> {
    let shelf = shelf(home)?;
    write(&shelf.folder.join(format!("{id}.json")), record)?;
    shelf.all()?.iter().rev().skip(RUNS_KEPT).try_for_each(|(name, _)| shelf.remove(name).map(drop))
}

pub(super) fn write(path: &Path, mut content: Value) -> Result<()> {
    content["version"] = VERSION.into();
    path.parent().into_iter().try_for_each(store::make_private_folder).map_err(|error| store::failure(path, error))?;
    store::replace(path, content.to_string())
}

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let broken = |error: serde_json::Error| {
        Error::new(ErrorCode::InvalidFile, format!("{}: {}", path.display(), plain_json_problem(&error)))
            .with_hint("the file is damaged: correct it or delete it")
    };
    let content: Value = serde_json::from_str(&store::read(path)?.unwrap_or_default()).map_err(broken)?;
    store::check_version(path.display(), content["version"].as_u64().unwrap_or(VERSION), VERSION, ErrorCode::Storage)?;
    T::deserialize(content).map_err(broken)
}
