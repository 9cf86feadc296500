//! Sessions that outlive a command. Each has a process of its own, so it has the environment and the working folder of
//! the command that started it, and no session's crash takes another's along.

mod client;
mod record;
mod server;
mod status;
#[cfg(windows)]
mod windows;
mod wire;

use std::fs;

use clap::Subcommand;
pub(crate) use client::Sessions;
pub(crate) use record::SessionName;
use serde_json::json;
pub(crate) use status::{DaemonStatus, statuses};

use crate::exit::{Exit, Result};
use crate::output::Output;
use crate::terminal::print;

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
            Self::Restart => return output.print_outcome("restart", sessions.restart().await?),
            Self::Serve => server::serve(sessions.name()).await.inspect_err(|error| drop(print(error)))?,
            Self::Status => {
                let all: Vec<_> = statuses().await?.into_iter().filter(|status| is_meant(&status.name)).collect();
                match output.is_json {
                    true => print(json!(all))?,
                    false if all.is_empty() => print("no session is running")?,
                    false => all.iter().try_for_each(print)?,
                }
                return Ok(Exit::of(all.iter().any(DaemonStatus::is_running)));
            }
            Self::Stop => {
                let mut names: Vec<_> = record::names()?.into_iter().filter(is_meant).collect();
                names.extend(names.is_empty().then(|| sessions.name()));
                let mut stops = Vec::new();
                for name in names {
                    stops.push(
                        Sessions { chosen: Some(name), self_command: sessions.self_command.clone() }.stop().await,
                    );
                }
                stops.into_iter().try_for_each(|stopped| output.print_outcome("stop", stopped?).map(drop))?;
            }
            Self::Logs => {
                let log = fs::read_to_string(sessions.name().log()?);
                print(log.map_err(|error| format!("the session {} has no log: {error}", sessions.name()))?.trim_end())?;
            }
        }
        Ok(Exit::Ok)
    }
}
