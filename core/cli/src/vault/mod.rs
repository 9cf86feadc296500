//! `surehand vault`. No value is ever an argument, since any process can read a command line.

mod flags;
mod form;

use clap::Subcommand;
use flags::SecretFlags;
use serde_json::json;
use surehand::{Config, SecretName, SecretText, Vault};

use crate::exit::Result;
use crate::terminal::{confirm, print, read_secret};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Add a secret, from a hidden prompt or standard input
    #[command(after_help = "Example:\n  surehand vault add github --origin https://github.com --username ada")]
    Add {
        #[command(flatten)]
        flags: SecretFlags,
        /// Replace any secret with that name
        #[arg(long)]
        replace: bool,
    },
    /// Serve a form on this machine, in which a person adds a secret while an agent works
    Form(SecretFlags),
    /// List the secrets' names, and the origins that each is bound to
    List {
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// Show a secret to a person at a terminal
    Get {
        /// Its name
        name: String,
    },
    /// Remove a secret
    Delete {
        /// Its name
        name: String,
    },
}

impl Command {
    pub async fn run(self) -> Result {
        let vault = Vault::open(&Config::default())?;
        match self {
            Self::Add { flags, replace } => {
                let name = SecretName::new(&flags.name)?;
                if !replace {
                    vault.check_addable(&name, &flags.source(SecretText::default()))?;
                }
                let source = flags.source(read_secret(&format!("Value of {name} (not shown): "))?);
                let added = if replace { vault.replace(&name, &source) } else { vault.add(&name, &source) }?;
                print(format_args!("Added {added}"))?;
            }
            Self::Form(flags) => print(format_args!("Added {}", form::serve(vault, flags).await?))?,
            Self::List { json: true } => print(json!(vault.list()?))?,
            Self::List { json: false } => vault.list()?.iter().try_for_each(print)?,
            Self::Get { name } => {
                let name = SecretName::new(name)?;
                print(vault.reveal(&name, || confirm(&format!("Show {name} on this screen?")))?.expose())?;
            }
            Self::Delete { name } => vault.delete(&SecretName::new(name)?)?,
        }
        Ok(())
    }
}
