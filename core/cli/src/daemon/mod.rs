//! Sessions that outlive a command. Each has a process of its own, so it has the environment and the working folder of
//! the command that started it, and no session's crash takes another's along.

mod client;
mod record;
mod server;
mod survey;
mod wire;

use std::fs;
use std::time::Duration;

use clap::{Args, Subcommand};
pub(crate) use client::Sessions;
pub(crate) use record::SessionName;
use serde::{Deserialize, Serialize};
use serde_json::json;
use surehand::{Config, ErrorCode, Outcome};
pub(crate) use survey::{Standing, survey};

use crate::operations::Output;
use crate::session_flags::SessionFlags;
use crate::terminal::print;
use crate::{Exit, Result};

const IDLE_TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// The options of a session that no one command ends.
#[derive(Args, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Options {
    /// How long a session lasts with no client [default: 1800000]
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    idle_timeout_ms: Option<u64>,
    #[command(flatten)]
    flags: SessionFlags,
}

impl Options {
    pub fn config(&self) -> Result<Config> {
        Ok(self.flags.clone().try_into()?)
    }

    pub fn idle_timeout(&self) -> Duration {
        self.idle_timeout_ms.map_or(IDLE_TIMEOUT, Duration::from_millis)
    }

    pub fn is_given(&self) -> bool {
        *self != Self::default()
    }
}

/// Whether it says that the session can do nothing until something outside it is mended.
pub(crate) fn cannot_run(outcome: &Outcome) -> bool {
    let fatal =
        [ErrorCode::BrowserNotFound, ErrorCode::LaunchFailed, ErrorCode::InvalidConfig, ErrorCode::ProfileLocked];
    outcome.error.as_ref().is_some_and(|error| fatal.contains(&error.code))
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the sessions that are running. The exit code is 1 if there is none
    Status,
    /// Close a session and open it again with the same options, as after an upgrade
    Restart,
    /// Close every session, or the one in --session
    Stop,
    /// Print a session's log
    Logs,
    #[command(hide = true)]
    Serve,
}

impl Command {
    pub async fn run(self, sessions: Sessions, output: Output) -> Result<Exit> {
        let is_meant = |name: &SessionName| sessions.chosen.as_ref().is_none_or(|chosen| chosen == name);
        match self {
            Self::Restart => return output.tell("restart", sessions.restart().await?),
            Self::Serve => server::serve(sessions.name()).await?,
            Self::Status => {
                let all: Vec<_> = survey().await?.into_iter().filter(|standing| is_meant(&standing.name)).collect();
                match output.is_json {
                    true => print(json!(all))?,
                    false if all.is_empty() => print("no session is running")?,
                    false => all.iter().try_for_each(print)?,
                }
                return Ok(Exit::of(all.iter().any(Standing::is_running)));
            }
            Self::Stop => {
                let mut names: Vec<_> = record::names()?.into_iter().filter(is_meant).collect();
                names.extend(names.is_empty().then(|| sessions.name()));
                let mut stops = Vec::new();
                for name in names {
                    stops.push(Sessions { chosen: Some(name), itself: sessions.itself.clone() }.stop().await);
                }
                stops.into_iter().try_for_each(|stopped| output.tell("stop", stopped?).map(drop))?;
            }
            Self::Logs => {
                let log = fs::read_to_string(sessions.name().log()?);
                print(log.map_err(|error| format!("the session {} has no log: {error}", sessions.name()))?.trim_end())?;
            }
        }
        Ok(Exit::Ok)
    }
}
