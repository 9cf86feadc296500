//! `surehand launch`. No flag here lets the agent skip a question that it would ask its user.

use std::env;
use std::process::Command;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use super::Client;
use super::files::TextFile;
use super::registration::{DESKTOP_VARIABLES, Entry, NAME, TOML_LIST};
use super::rules::RULES;
use crate::{Exit, Itself, Result};

#[derive(Args)]
pub(crate) struct Launch {
    /// What to do, in your own words
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    task: String,
    /// The coding agent [default: the first that is installed]
    #[arg(long, ignore_case = true)]
    agent: Option<Agent>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Agent {
    Claude,
    Codex,
}

impl Launch {
    pub fn run(self, itself: &Itself) -> Result<Exit> {
        let known = [(Agent::Claude, "claude", Client::ClaudeCode), (Agent::Codex, "codex", Client::Codex)];
        let wanted: Vec<_> =
            known.into_iter().filter(|(agent, ..)| self.agent.is_none_or(|chosen| chosen == *agent)).collect();
        let found = wanted.iter().find_map(|(agent, name, client)| Some((*agent, which::which(name).ok()?, *client)));
        let Some((agent, program, client)) = found else {
            let names: Vec<_> = wanted.iter().map(|(_, name, _)| *name).collect();
            return Err(
                format!("there is no {} on PATH: install it, or see `surehand init`", names.join(" or ")).into()
            );
        };
        let mut command = Command::new(program);
        // The user's own entry may have flags that tighten the policy.
        if client.entry()?.is_none() && !(agent == Agent::Claude && is_in_claude_project()?) {
            command.args(agent.flags_for(&Entry::of(itself)?));
        }
        match agent {
            Agent::Claude => command.args(["--append-system-prompt", RULES, "--", &format!("Task: {}", self.task)]),
            Agent::Codex => command.args(["--", &format!("{RULES}\nTask: {}", self.task)]),
        };
        hand_over(command)
    }
}

/// Claude Code also has servers for one project, in its own config and in the project's `.mcp.json`.
fn is_in_claude_project() -> Result<bool> {
    let own: Value = serde_json::from_str(&TextFile::read(Client::ClaudeCode.config()?)?.text).unwrap_or_default();
    for folder in env::current_dir()?.ancestors() {
        let shared = TextFile::read(folder.join(".mcp.json"))?;
        let in_file = Client::ClaudeCode.format().entry_in(&shared.text).map_err(|error| shared.fault(error))?;
        if in_file.is_some() || own["projects"][&*folder.to_string_lossy()]["mcpServers"][NAME].is_object() {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Agent {
    /// They give it the server for this run only.
    fn flags_for(self, entry: &Entry) -> Vec<String> {
        match self {
            Self::Claude => {
                let server = json!({ "command": entry.command, "args": entry.args, "env": entry.environment().collect::<Value>() });
                vec!["--mcp-config".into(), json!({ "mcpServers": { NAME: server } }).to_string()]
            }
            Self::Codex => {
                let fields: [(_, toml_edit::Value); 4] = [
                    ("command", entry.command.as_str().into()),
                    ("args", entry.args.iter().collect()),
                    ("env", entry.environment().collect()),
                    ("env_vars", DESKTOP_VARIABLES.into_iter().collect()),
                ];
                fields
                    .into_iter()
                    .flat_map(|(key, value)| ["-c".into(), format!("{TOML_LIST}.{NAME}.{key}={value}")])
                    .collect()
            }
        }
    }
}

/// The agent takes this process's place, so that Ctrl-C is its own to handle.
#[cfg(unix)]
fn hand_over(mut command: Command) -> Result<Exit> {
    Err(std::os::unix::process::CommandExt::exec(&mut command).into())
}

#[cfg(not(unix))]
fn hand_over(mut command: Command) -> Result<Exit> {
    Ok(Exit::of(command.status()?.success()))
}
