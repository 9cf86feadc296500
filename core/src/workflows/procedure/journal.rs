//! A run's progress on disk, so that another process can resume it. A step is written down before its input is sent.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::library::{Library, YamlFiles};
use super::template::Values;
use crate::error::{Error, ErrorCode, Result};
use crate::model::quote;
use crate::store::{self, FileStore, Name, failure};

/// Version 1 lacks `wrote` and `is_refused`, and is read as it is.
const VERSION: u64 = 2;

/// The first line. A resumed run uses these copies, even if the procedures' files have changed.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub name: Name,
    /// Without those that are secret.
    pub inputs: Values,
    pub texts: YamlFiles,
}

impl Header {
    pub fn of(journal: &Path) -> Option<Self> {
        let mut lines = BufReader::new(File::open(journal).ok()?).lines().map_while(Result::ok);
        serde_json::from_str(&lines.find(|line| !line.is_empty())?).ok()
    }
}

/// Each further line: the state of one step.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Checkpoint {
    pub step: String,
    pub state: StepState,
    #[serde(rename = "residue")]
    pub impact: Impact,
    /// Whether it is done, and has written to the app. A login is no such write.
    pub wrote: bool,
    /// Whether the run stopped here, and the app has surely kept nothing of the step.
    pub is_refused: bool,
    /// Its outcome, if it has an id.
    pub result: Value,
    /// The page afterwards.
    pub url: Option<String>,
    pub document: Option<String>,
    /// If the run stopped here: the earlier steps whose fields still held their values.
    #[serde(rename = "standing")]
    pub intact_fields: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StepState {
    Done,
    /// It failed, and its `on_fail` has taken over.
    PassedOver,
    /// It stopped the run, and running it again does no harm.
    Repeatable,
    /// It stopped the run, having had an effect, though not the expected one.
    Landed,
    /// Its input may have had an effect.
    #[default]
    Doubtful,
}

/// What a step has changed, which decides whether it is run again if the page has been lost.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Impact {
    #[default]
    Nothing,
    /// A field's value or the pointer's position, which can be set again.
    Setting,
    /// Some other change that only the page has.
    InPage,
    /// A write or a navigation. No step before it needs to be run again.
    Lasting,
}

/// The file is locked, so only one process runs the procedure.
#[derive(Clone)]
pub(super) struct RunJournal {
    pub handle: String,
    path: PathBuf,
    file: Arc<File>,
}

impl Library {
    pub fn runs(&self) -> Result<FileStore> {
        Ok(FileStore { folder: self.0.file("procedures/runs")?, endings: &["jsonl"] })
    }

    pub fn create_run(&self, header: &Header) -> Result<RunJournal> {
        let handle = store::hex(&store::random::<6>()?);
        let path = self.runs()?.folder.join(format!("{handle}.jsonl"));
        let journal = RunJournal::locked(handle, store::open_private(&path), path)?;
        let mut line = json!(header);
        line["version"] = VERSION.into();
        journal.append(&line, false).map(|()| journal)
    }

    pub fn open_run(&self, handle: &str) -> Result<(RunJournal, Header, Vec<Checkpoint>)> {
        let (name, shelf) = (Name::new(handle)?, self.runs()?);
        let path = shelf.path(&name)?;
        let ended = || {
            Error::new(ErrorCode::NotFound, format!("no run waits under the handle {}", quote(handle)))
                .with_hint("it may have ended; procedure_get lists the runs that wait")
        };
        path.exists().then_some(()).ok_or_else(ended)?;
        let journal = RunJournal::locked(name.to_string(), File::options().read(true).append(true).open(&path), path)?;
        let mut bytes = Vec::new();
        (&*journal.file).read_to_end(&mut bytes).map_err(|error| failure(&journal.path, error))?;
        let mut lines = bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty());
        let header: Value = lines.next().and_then(|line| serde_json::from_slice(line).ok()).ok_or_else(ended)?;
        let version = header["version"].as_u64().unwrap_or(u64::MAX);
        store::check_version(journal.path.display(), version, VERSION, ErrorCode::Storage)?;
        let hint = "delete it, and check what the run did before you replay";
        let header = serde_json::from_value(header).map_err(|error| store::damaged(&journal.path, &error, hint))?;
        // A line that a kill cut short is skipped: its input was never sent.
        let checkpoints = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        Ok((journal, header, checkpoints))
    }

    /// The handles of a procedure's runs that have not reached their end.
    pub fn unfinished_runs(&self, name: &Name) -> Result<Vec<String>> {
        let runs =
            self.runs()?.all()?.into_iter().filter(|(_, path)| Header::of(path).is_some_and(|it| it.name == *name));
        Ok(runs.map(|(handle, _)| handle.to_string()).collect())
    }
}

impl RunJournal {
    fn locked(handle: String, file: std::io::Result<File>, path: PathBuf) -> Result<Self> {
        let file = file.map_err(|error| failure(&path, error))?;
        match file.try_lock() {
            Ok(()) => Ok(Self { handle, path, file: file.into() }),
            Err(fs::TryLockError::WouldBlock) => {
                Err(Error::new(ErrorCode::Denied, format!("the run {handle} is going on elsewhere"))
                    .with_hint("wait for its end: two runs with the same inputs do not overlap"))
            }
            Err(fs::TryLockError::Error(error)) => Err(failure(&path, error)),
        }
    }

    /// Each line begins with its line break, so that it never continues one that was cut short.
    fn append(&self, line: &Value, must_sync: bool) -> Result<()> {
        let sync = |()| if must_sync { self.file.sync_data() } else { Ok(()) };
        (&*self.file).write_all(format!("\n{line}").as_bytes()).and_then(sync).map_err(|it| failure(&self.path, it))
    }

    pub async fn save(&self, checkpoint: &Checkpoint) -> Result<()> {
        let (journal, line, must_sync) = (self.clone(), json!(checkpoint), checkpoint.state == StepState::Doubtful);
        store::unblock(move || journal.append(&line, must_sync)).await
    }

    /// It is emptied first, for a process that has it open already.
    pub fn end(&self) -> Result<()> {
        let _ = self.file.set_len(0);
        fs::remove_file(&self.path).map_err(|error| failure(&self.path, error))
    }
}

impl Drop for RunJournal {
    /// A child process that another thread is just spawning has a copy of the descriptor, which would keep the lock.
    fn drop(&mut self) {
        if Arc::strong_count(&self.file) == 1 {
            let _ = self.file.unlock();
        }
    }
}
