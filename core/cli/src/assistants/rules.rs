//! `surehand install-rules`: one short text, as a skill, as a worker for Claude Code, and as a part of `AGENTS.md`.

use std::path::PathBuf;

use clap::Args;

use super::Client;
use super::files::TextFile;
use crate::exit::Result;
use crate::terminal::print;

pub(super) const RULES: &str = include_str!("../../rules/rules.md");
const SKILL: &str = "---
name: surehand
description: Use a real browser to open pages, fill in forms, sign in and read sites, with proof that each action worked.
---
";
const PROCEDURES_SKILL: &str = include_str!("../../rules/procedures.md");
const WORKER: &str = "---
name: browser-worker
description: Does a task in a real browser and reports what was proved. Use it to keep pages out of the main conversation.
tools: mcp__surehand
---

Do the task that you are given, and nothing beyond it. End with what was done, the verdict that shows it, and what was not.
";
const BEGIN: &str = "<!-- surehand: begin -->";
const END: &str = "<!-- surehand: end -->";

#[derive(Args)]
pub(crate) struct InstallRules {
    /// For all projects of Claude Code and Codex, and not for the working folder
    #[arg(long)]
    global: bool,
    /// Only say what would change
    #[arg(long)]
    dry_run: bool,
    /// Print the rules, for any other agent
    #[arg(long, conflicts_with_all = ["global", "dry_run"])]
    print: bool,
}

impl InstallRules {
    pub fn install(self) -> Result {
        if self.print {
            return Ok(print(RULES.trim_end())?);
        }
        let (claude, others) = match self.global {
            true => (Client::ClaudeCode.folder()?, Client::Codex.folder()?),
            false => (".claude".into(), PathBuf::new()),
        };
        let shared = TextFile::read(others.join("AGENTS.md"))?;
        let text = with_rules(&shared.text).map_err(|error| shared.error_at_path(error))?;
        self.put(&shared, &text)?;
        self.put(&TextFile::read(claude.join("skills/surehand/SKILL.md"))?, &format!("{SKILL}\n{RULES}"))?;
        self.put(&TextFile::read(claude.join("skills/surehand-procedures/SKILL.md"))?, PROCEDURES_SKILL)?;
        self.put(&TextFile::read(claude.join("agents/browser-worker.md"))?, &format!("{WORKER}\n{RULES}"))
    }

    fn put(&self, file: &TextFile, text: &str) -> Result {
        let report = match file.change_to(text) {
            None => "is up to date".into(),
            Some(_) if self.dry_run => "would be written".into(),
            Some(content) => file
                .write(&content)?
                .map_or("is written".into(), |backup| format!("is written (backup: {})", backup.display())),
        };
        Ok(print(format_args!("{} {report}", file.path.display()))?)
    }
}

fn with_rules(text: &str) -> Result<String> {
    let part = format!("{BEGIN}\n## Using the browser\n\n{RULES}{END}");
    match (text.find(BEGIN), text.find(END)) {
        (Some(start), Some(end)) if start < end => Ok([&text[..start], &part, &text[end + END.len()..]].concat()),
        (None, None) if text.is_empty() => Ok(part + "\n"),
        (None, None) => Ok(format!("{text}{}\n{part}\n", if text.ends_with('\n') { "" } else { "\n" })),
        _ => Err(format!("it must have both {BEGIN} and {END}, in that order, or neither").into()),
    }
}
