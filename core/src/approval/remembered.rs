//! Approvals that a person has given for good.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{ErrorCode, Result};
use crate::store::{self, Home};

const VERSION: u64 = 1;

/// What an approval covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scope {
    pub origin: String,
    /// As a snapshot writes it: `button "Archive"`.
    pub control: String,
    /// The method, the path with `*` for each id, and the commands in its fields.
    /// `None` if the person was asked before the request was known.
    pub request: Option<String>,
}

/// One entry of `approvals.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RememberedApproval {
    id: String,
    since: String,
    #[serde(flatten)]
    scope: Scope,
}

impl fmt::Display for RememberedApproval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, since, scope: Scope { origin, control, request } } = self;
        write!(formatter, "{id}  {since}  {origin}  {control}")?;
        request.iter().try_for_each(|request| write!(formatter, "  {request}"))
    }
}

#[derive(Deserialize)]
struct Stored {
    approvals: Vec<RememberedApproval>,
}

/// `approvals.json`. Its methods block.
pub struct RememberedApprovals(PathBuf);

impl RememberedApprovals {
    pub(crate) fn of(home: &Home) -> Result<Self> {
        home.file("approvals.json").map(Self)
    }

    /// The oldest first.
    pub fn all(&self) -> Result<Vec<RememberedApproval>> {
        let Some(text) = store::read(&self.0)? else { return Ok(Vec::new()) };
        store::check_json_version(self.0.display(), text.as_bytes(), VERSION, ErrorCode::Storage)?;
        let hint = "delete it, and each approval is asked for again";
        let Stored { approvals } =
            serde_json::from_str(&text).map_err(|error| store::damaged(&self.0, &error, hint))?;
        Ok(approvals)
    }

    pub(crate) fn covers(&self, scope: &Scope) -> Result<bool> {
        Ok(self.all()?.iter().any(|approval| approval.scope == *scope))
    }

    pub(crate) fn add(&self, scope: Scope) -> Result<()> {
        let approval = RememberedApproval { id: store::hex(&store::random::<3>()?), since: store::now(), scope };
        self.change(|all| {
            all.retain(|earlier| earlier.scope != approval.scope);
            all.push(approval);
            Ok(())
        })
    }

    /// The action needs approval again, also in sessions that are running.
    #[cfg(feature = "embed")]
    pub fn revoke(&self, id: &str) -> Result<()> {
        let unknown = || {
            crate::error::Error::new(ErrorCode::NotFound, format!("there is no approval {id:?}"))
                .with_hint("`surehand approvals list` prints the ids")
        };
        self.change(|all| {
            all.iter().position(|it| it.id == id.trim()).map(|nth| drop(all.remove(nth))).ok_or_else(unknown)
        })
    }

    fn change(&self, work: impl FnOnce(&mut Vec<RememberedApproval>) -> Result<()>) -> Result<()> {
        let (_lock, mut all) = (store::lock(&self.0)?, self.all()?);
        work(&mut all)?;
        store::replace(&self.0, format!("{:#}\n", json!({ "version": VERSION, "approvals": all })))
    }
}
