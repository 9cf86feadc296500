//! What `SUREHAND_HOME/run` holds of a session: where its daemon listens, and its log.

use std::path::PathBuf;
use std::str::FromStr;
use std::{fmt, fs, process};

use serde::{Deserialize, Serialize};
use surehand::Policy;
use surehand::embed::command::{in_home, replace};

use crate::exit::Result;

const FOLDER: &str = "run";
const VERSION: u64 = 1;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct SessionName(String);

impl FromStr for SessionName {
    type Err = &'static str;

    /// In lower case, as not every file system tells the cases apart.
    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        let is_plain =
            name.len() <= 64 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        is_plain.then(|| Self(name.to_lowercase())).ok_or("a name has up to 64 letters, digits, - and _")
    }
}

impl Default for SessionName {
    fn default() -> Self {
        Self("default".into())
    }
}

impl fmt::Display for SessionName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl SessionName {
    pub(super) fn record(&self) -> Result<PathBuf> {
        Ok(in_home(FOLDER)?.join(format!("{self}.json")))
    }

    /// The file that its daemon has locked for as long as it listens.
    pub(super) fn liveness_lock(&self) -> Result<PathBuf> {
        Ok(self.record()?.with_extension("life"))
    }

    /// An empty variable counts as unset.
    pub fn is_given(&self) -> bool {
        !self.0.is_empty()
    }

    pub(super) fn log(&self) -> Result<PathBuf> {
        Ok(self.record()?.with_extension("log"))
    }
}

/// The sessions that have a record.
pub(super) fn names() -> Result<Vec<SessionName>> {
    let files = fs::read_dir(in_home(FOLDER)?).into_iter().flatten().flatten();
    let mut names: Vec<_> =
        files.filter_map(|file| file.file_name().to_str()?.strip_suffix(".json")?.parse().ok()).collect();
    names.sort();
    Ok(names)
}

/// It outlives a session that timed out or crashed, so that a session with a looser policy cannot silently replace it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    version: u64,
    pub socket: PathBuf,
    pub pid: u32,
    /// The flags themselves are kept in no file, as one may hold a secret.
    pub has_options: bool,
    pub policy: Policy,
}

impl Record {
    pub fn new(socket: PathBuf, has_options: bool, policy: Policy) -> Self {
        Self { version: VERSION, socket, pid: process::id(), has_options, policy }
    }

    /// An unreadable record may hold a policy, so it is an error and not `None`.
    pub fn read(name: &SessionName) -> Result<Option<Self>> {
        let path = name.record()?;
        let Ok(bytes) = fs::read(&path) else { return Ok(None) };
        let record = serde_json::from_slice(&bytes).ok().filter(|record: &Self| record.version <= VERSION);
        let remedy = "upgrade surehand, or delete it to forget that session's options";
        Ok(Some(record.ok_or_else(|| format!("{} is damaged, or from a later release: {remedy}", path.display()))?))
    }

    pub fn write(&self, name: &SessionName) -> Result {
        Ok(replace(&name.record()?, &serde_json::to_string(self)?)?)
    }

    pub fn remove(name: &SessionName) {
        if let Ok(path) = name.record() {
            let _ = fs::remove_file(path);
        }
    }
}
