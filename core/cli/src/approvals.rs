//! `surehand approvals`.

use clap::Subcommand;
use surehand::embed::command::remembered_approvals;

use crate::exit::Result;
use crate::terminal::print;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the approvals, each with its id, date, site, control and request
    List,
    /// Revoke an approval, so that the action asks again
    Revoke {
        /// Its id, as `list` prints it
        id: String,
    },
}

impl Command {
    pub fn run(self) -> Result {
        let approvals = remembered_approvals()?;
        match self {
            Self::List => Ok(approvals.all()?.iter().try_for_each(print)?),
            Self::Revoke { id } => Ok(approvals.revoke(&id)?),
        }
    }
}
