//! `surehand launch`. No flag here lets the assistant skip a permission prompt.

use std::env;
use std::path::Path;
use std::process::Command;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use super::Client;
use super::files::TextFile;
use super::registration::{DESKTOP_VARIABLES, Entry, NAME, TOML_LIST};
use super::rules::RULES;
use crate::exit::{Exit, Result};
use crate::self_command::SelfCommand;

#[derive(Args)]
pub(crate) struct Launch {
    /// What to do, in your own words
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    task: String,
    /// The coding agent [default: the first that is installed]
    #[arg(long, ignore_case = true)]
    agent: Option<Assistant>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Assistant {
    Claude,
    Codex,
}

impl Launch {
    pub fn run(self, self_command: &SelfCommand) -> Result<Exit> {
        let known = [(Assistant::Claude, "claude", Client::ClaudeCode), (Assistant::Codex, "codex", Client::Codex)];
        let wanted: Vec<_> =
            known.into_iter().filter(|(agent, ..)| self.agent.is_none_or(|chosen| chosen == *agent)).collect();
        let found = wanted.iter().find_map(|(agent, name, client)| Some((*agent, which::which(name).ok()?, *client)));
        let Some((agent, program, client)) = found else {
            let names: Vec<_> = wanted.iter().map(|(_, name, _)| *name).collect();
            return Err(
                format!("there is no {} on PATH: install it, or see `surehand init`", names.join(" or ")).into()
            );
        };
        let mut command = Command::new(&program);
        // The user's own entry may have flags that tighten the policy.
        if client.entry()?.is_none() && !(agent == Assistant::Claude && is_in_claude_project()?) {
            command.args(agent.flags_for(&Entry::of(self_command)?));
        }
        let task = format!("Task: {}", self.task);
        let arguments = match agent {
            Assistant::Claude => &["--append-system-prompt", RULES, "--", &task][..],
            Assistant::Codex => &["--", &format!("{RULES}\n{task}")],
        };
        command.args(arguments.iter().map(|text| as_argument_of(&program, text)));
        exec(command)
    }
}

/// On Windows npm installs a program as a batch file, and no line break can be passed to one.
fn as_argument_of(program: &Path, text: &str) -> String {
    let ending = program.extension().unwrap_or_default();
    let is_batch_file = ["cmd", "bat"].iter().any(|batch| ending.eq_ignore_ascii_case(batch));
    if is_batch_file { text.replace(['\r', '\n'], " ") } else { text.to_owned() }
}

/// Claude Code also has servers for one project, in its own config and in the project's `.mcp.json`.
fn is_in_claude_project() -> Result<bool> {
    let own: Value = serde_json::from_str(&TextFile::read(Client::ClaudeCode.config()?)?.text).unwrap_or_default();
    for folder in env::current_dir()?.ancestors() {
        let shared = TextFile::read(folder.join(".mcp.json"))?;
        let in_file =
            Client::ClaudeCode.format().entry_in(&shared.text).map_err(|error| shared.error_at_path(error))?;
        if in_file.is_some() || own["projects"][&*folder.to_string_lossy()]["mcpServers"][NAME].is_object() {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Assistant {
    /// Flags that register the MCP server for this run only.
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

/// The assistant replaces this process, so that it handles Ctrl-C itself.
#[cfg(unix)]
fn exec(mut command: Command) -> Result<Exit> {
    Err(std::os::unix::process::CommandExt::exec(&mut command).into())
}

#[cfg(not(unix))]
fn exec(mut command: Command) -> Result<Exit> {
    Ok(Exit::of(command.status()?.success()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_batch_file_gets_its_text_on_one_line() {
        let passed = |program| as_argument_of(Path::new(program), "Rules.\nTask: pay");
        assert_eq!([passed("npm/claude.cmd"), passed("CODEX.BAT")], ["Rules. Task: pay"; 2]);
        assert_eq!([passed("claude.exe"), passed("bin/claude")], ["Rules.\nTask: pay"; 2]);
    }
}
