//! `surehand vault`. No value is ever an argument, since any process can read a command line.

mod form;

use clap::{Args, Subcommand};
use serde_json::json;
use surehand::{Config, SecretName, SecretSource, SecretText, Vault};

use crate::Result;
use crate::terminal::{person_confirms, print, read_secret};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Add a secret, from a hidden prompt or standard input
    #[command(after_help = "Example:\n  surehand vault add github --origin https://github.com --username ada")]
    Add {
        #[command(flatten)]
        label: Label,
        /// Take the place of any secret of that name
        #[arg(long)]
        replace: bool,
    },
    /// Serve a form on this machine, in which a person adds a secret while an agent works
    Form(Label),
    /// Print the names, and what each is bound to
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

/// All of a secret but its value.
#[derive(Args)]
pub(crate) struct Label {
    /// What an agent is to call it
    name: String,
    /// An origin that may be given it, such as https://github.com; may be repeated
    #[arg(long, alias = "origins", required = true)]
    origin: Vec<String>,
    /// The account that it belongs to
    #[arg(long, value_name = "NAME")]
    username: Option<String>,
    /// It is a TOTP seed: base32, or an otpauth:// address
    #[arg(long)]
    totp: bool,
}

impl Label {
    fn source(&self, value: SecretText) -> SecretSource {
        let mut source = SecretSource::value(value).totp(self.totp);
        (source.origins, source.username) = (self.origin.clone(), self.username.clone());
        source
    }
}

impl Command {
    pub async fn run(self) -> Result {
        let vault = Vault::open(&Config::default())?;
        match self {
            Self::Add { label, replace } => {
                let name = SecretName::new(&label.name)?;
                if !replace {
                    vault.check_addable(&name, &label.source(SecretText::default()))?;
                }
                let source = label.source(read_secret(&format!("Value of {name} (not shown): "))?);
                let added = if replace { vault.replace(&name, &source) } else { vault.add(&name, &source) }?;
                print(format_args!("Added {added}"))?;
            }
            Self::Form(label) => print(format_args!("Added {}", form::serve(vault, label).await?))?,
            Self::List { json: true } => print(json!(vault.list()?))?,
            Self::List { json: false } => vault.list()?.iter().try_for_each(print)?,
            Self::Get { name } => {
                let name = SecretName::new(name)?;
                print(vault.reveal(&name, || person_confirms(&format!("Show {name} on this screen?")))?.expose())?;
            }
            Self::Delete { name } => vault.delete(&SecretName::new(name)?)?,
        }
        Ok(())
    }
}
