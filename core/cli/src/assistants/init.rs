//! `surehand init`.

use clap::Args;

use super::Client;
use super::files::TextFile;
use super::registration::Entry;
use crate::exit::{Exit, Result};
use crate::self_command::SelfCommand;
use crate::terminal::{confirm, is_interactive, print};

#[derive(Args)]
pub(crate) struct Init {
    /// Only these clients, with commas between, whether they are found or not
    #[arg(long, value_name = "NAMES", value_delimiter = ',', ignore_case = true)]
    client: Vec<Client>,
    /// Do not ask before changing a file
    #[arg(short, long)]
    yes: bool,
    /// Only say what would change
    #[arg(long)]
    dry_run: bool,
}

impl Init {
    pub fn run(self, self_command: &SelfCommand) -> Result<Exit> {
        if !(self.yes || self.dry_run || is_interactive()) {
            return Err("init asks before it changes a file, and this is no terminal: add --yes or --dry-run".into());
        }
        if let Some(install) = self_command.lasting_install() {
            return Err(
                format!("this surehand is in a cache, where a client could lose it: run `{install}` first").into()
            );
        }
        let clients = if self.client.is_empty() { Client::installed()? } else { self.client.clone() };
        if clients.is_empty() {
            print("No client was found: name one with --client.")?;
            return Ok(Exit::NotOk);
        }
        let (entry, mut exit) = (Entry::of(self_command)?, Exit::Ok);
        for client in clients {
            let report = self.register(client, &entry).unwrap_or_else(|error| {
                exit = Exit::NotOk;
                format!("left untouched: {error}")
            });
            print(format_args!("{client:15}{report}"))?;
        }
        Ok(exit)
    }

    /// Returns the result, in words for the user.
    fn register(&self, client: Client, entry: &Entry) -> Result<String> {
        let file = TextFile::read(client.config()?)?;
        let text = client.format().with_entry(&file.text, entry).map_err(|error| file.error_at_path(error))?;
        let (verb, path) = (if client.entry()?.is_some() { "refreshed" } else { "registered" }, file.path.display());
        Ok(match file.change_to(&text) {
            None => format!("is up to date: {path}"),
            Some(_) if self.dry_run => format!("would be {verb}: {path}"),
            Some(_) if !self.yes && !confirm(&format!("Add surehand to {client}, in {path}?")) => "skipped".into(),
            Some(content) => {
                let backup = file.write(&content)?.map(|backup| format!(" (backup: {})", backup.display()));
                format!("{verb}, from its next start: {path}{}", backup.unwrap_or_default())
            }
        })
    }
}
