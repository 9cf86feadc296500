//! `surehand config`.

use clap::Subcommand;
use serde_json::Value;
use surehand::{Config, ConfigFile};

use crate::exit::Result;
use crate::terminal::{confirm, print};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print one option of the file, or all that it sets
    Get {
        /// Such as read_only, or services.gitea.url
        key: Option<String>,
    },
    /// Set an option. A change that loosens the policy needs a person at a terminal
    #[command(after_help = "Examples:\n  surehand config set approvals ask\n  \
        surehand config set deny_domains 'bank.example, mail.example'")]
    Set {
        /// Such as read_only, or services.gitea.url
        key: String,
        /// A word, a number, a comma-separated list, or a TOML value
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Remove an option. A change that loosens the policy needs a person at a terminal
    Unset {
        /// Such as read_only, or services.gitea
        key: String,
    },
    /// Print the file's path
    Path,
}

impl Command {
    pub fn run(self) -> Result {
        let file = ConfigFile::open(&Config::default())?;
        let set = |key: &str, value: Option<&str>| {
            let question = format!("This change of {key} allows more than before. Make it?");
            let done = if value.is_some() { "is set in" } else { "is not set in" };
            let print_outcome =
                |()| eprintln!("{key} {done} {}, for sessions that start from now on", file.path().display());
            file.set(key, value, || confirm(&question)).map(print_outcome)
        };
        match self {
            Self::Get { key: None } => {
                file.options()?.iter().try_for_each(|(key, value)| print(format_args!("{key} = {value}")))?;
            }
            Self::Get { key: Some(key) } => match file.get(&key)? {
                Some(Value::String(text)) => print(text)?,
                Some(value) => print(value)?,
                None => eprintln!("{key} is not set in {}", file.path().display()),
            },
            Self::Set { key, value } => set(&key, Some(&value))?,
            Self::Unset { key } => set(&key, None)?,
            Self::Path => print(file.path().display())?,
        }
        Ok(())
    }
}
