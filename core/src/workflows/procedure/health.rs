//! How a procedure's runs have gone. Only the engine writes this, and it is reset when the steps change.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::compiler::Procedure;
use super::library::Library;
use crate::error::{ErrorCode, Result};
use crate::store::{FileStore, read_text, read_yaml, write_yaml};

const VERSION: u64 = 1;
const CLEAN_RUNS_FOR_TRUST: u64 = 3;

/// How reliable a procedure has been.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Standing {
    /// It is not trusted yet, but can still be replayed.
    #[default]
    Draft,
    /// Its last three runs needed no healing and no changed step.
    Trusted,
}

/// The results of a procedure's runs since its steps last changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Health {
    /// Draft or trusted.
    pub status: Standing,
    /// How many runs have reached their end.
    pub successes: u64,
    /// How many of those were healed or resumed.
    pub mended: u64,
    /// How often a run has stopped.
    pub stops: u64,
    /// How many runs in a row have needed no healing and no changed step.
    pub clean_runs: u64,
    /// When the last run ended, in RFC 3339.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_run: Option<String>,
    /// Where and why a run last stopped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_stop: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct HealthFile {
    version: u64,
    digest: String,
    health: Health,
}

pub(super) enum RunEnd {
    Clean,
    Mended,
    /// `is_drift` unless the policy, an input or a precondition stopped it.
    Stopped {
        reason: String,
        is_drift: bool,
    },
}

impl fmt::Display for Standing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A broken file counts as no runs at all.
fn health_in(file: impl fmt::Display, text: Option<String>, procedure: &Procedure) -> Result<Health> {
    match text.map(|text| read_yaml::<HealthFile>(file, &text, VERSION)) {
        Some(Ok(record)) if record.digest == procedure.digest => Ok(record.health),
        Some(Err(too_new)) if too_new.code == ErrorCode::Storage => Err(too_new),
        _ => Ok(Health::default()),
    }
}

impl Library {
    pub fn health_shelf(&self) -> Result<FileStore> {
        Ok(FileStore { folder: self.0.file("procedures/health")?, endings: &["yaml"] })
    }

    pub fn health(&self, procedure: &Procedure) -> Result<Health> {
        let path = self.health_shelf()?.path(&procedure.name)?;
        health_in(path.display(), read_text(&path)?, procedure)
    }

    pub fn note_run(&self, procedure: &Procedure, ending: RunEnd) -> Result<Health> {
        let mut health = Health::default();
        self.health_shelf()?.change(&procedure.name, |path, text| {
            health = health_in(path.display(), text, procedure)?;
            health.successes += u64::from(matches!(ending, RunEnd::Clean | RunEnd::Mended));
            match ending {
                RunEnd::Clean => health.clean_runs += 1,
                RunEnd::Mended => (health.mended, health.clean_runs) = (health.mended + 1, 0),
                RunEnd::Stopped { reason, is_drift } => {
                    (health.stops, health.last_stop) = (health.stops + 1, Some(reason));
                    health.clean_runs *= u64::from(!is_drift);
                }
            }
            health.status = if health.clean_runs >= CLEAN_RUNS_FOR_TRUST { Standing::Trusted } else { Standing::Draft };
            health.last_run = Some(crate::store::now());
            write_yaml(&HealthFile { version: VERSION, digest: procedure.digest.clone(), health: health.clone() })
                .map(Some)
        })?;
        Ok(health)
    }
}
