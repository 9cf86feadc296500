//! Takes a login out of one session, and puts it into another.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::browser_state::{StorageState, name_of};
use crate::call::options;
use crate::error::{Error, Result};
use crate::model::{FilePath, OptionalJson, Outcome, Verdict, Verify};
use crate::operation::operation;
use crate::policy::check_saving;
use crate::redact::MASK;
use crate::runtime::{Context, Task, compact_as, observed, verified};

/// Each origin takes a page load.
const ALL_ORIGINS_TIMEOUT_FACTOR: u32 = 6;

/// Returns the cookies and local storage of every site that the session has visited, as a Playwright storage state.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportState {
    /// A file to write the state to, instead of returning it. An existing file is replaced only if it is a storage
    /// state.
    #[schemars(with = "Option<FilePath>")]
    pub path: Option<PathBuf>,
}
operation!(ExportState, "export_state", State, Secret -> ExportedState; Unrecorded);
options!(ExportState { path: into PathBuf });

/// Cookies and local storage. Whoever has them is logged in.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ExportedState {
    /// Playwright's storage state, unless it went to a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "OptionalJson")]
    pub state: Option<Value>,
}

impl std::fmt::Debug for ExportedState {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("ExportedState").finish_non_exhaustive()
    }
}

compact_as!(ExportedState, |_| String::new());

impl Task for ExportState {
    const TIMEOUT_FACTOR: u32 = ALL_ORIGINS_TIMEOUT_FACTOR;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<ExportedState>> {
        let state = StorageState::of(&*context.browser().await?).await?;
        let Some(path) = self.path else {
            let mut json = json!(state);
            context.engine.secrets().scrub_json(&mut json, false);
            let masked =
                if json == json!(state) { "" } else { ", in which a secret is masked: only a file gets it all" };
            return observed(
                ExportedState { state: Some(json) },
                format!("the browser has {}{masked}", state.describe()),
            );
        };
        check_saving(&path, &context.engine.homes)?;
        let reason = format!("{} holds {}", name_of(&path), state.describe());
        state.save(path).await?;
        verified(ExportedState { state: None }, reason)
    }
}

/// Adds the cookies and local storage of a Playwright storage state to the browser, and reads them back.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ImportState {
    /// The file to read the state from.
    #[schemars(with = "Option<FilePath>")]
    pub path: Option<PathBuf>,
    /// The state itself, instead of `path`.
    #[serde(default)]
    #[schemars(with = "OptionalJson")]
    pub state: Option<Value>,
}
operation!(ImportState, "import_state", State, Secret -> ());
options!(ImportState { path: into PathBuf, state: into Value });

impl Task for ImportState {
    const TIMEOUT_FACTOR: u32 = ALL_ORIGINS_TIMEOUT_FACTOR;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        context.browser().await?.mode().check_import()?;
        let state = match (self.path, self.state) {
            (Some(path), None) => StorageState::load(path).await?,
            (None, Some(json)) if json.to_string().contains(MASK) => {
                let error = Error::invalid("the state had a password, which has been masked");
                return Err(error.with_hint("export it to a path, and import that"));
            }
            (None, Some(json)) => StorageState::from_json(&json, "the state")?,
            _ => {
                return Err(Error::invalid("import_state needs exactly one of path and state"));
            }
        };
        let browser = context.browser().await?;
        context.record.note_input_sent();
        if let Some(problem) = state.import(&browser).await? {
            return Ok(Outcome::new((), Verify::new(Verdict::Failed, format!("{problem}, but kept the rest"))));
        }
        let clauses = [vec![format!("the browser has {}", state.describe())], state.left_out()].concat();
        verified((), clauses.join(", but "))
    }
}
