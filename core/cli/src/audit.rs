//! `surehand audit`.

use std::collections::VecDeque;

use clap::Subcommand;
use serde_json::json;
use surehand::{AuditLog, Config};

use crate::exit::Result;
use crate::terminal::print;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print the latest entries, oldest first
    Show {
        /// How many, or 0 for all
        #[arg(long, value_name = "COUNT", default_value_t = 100)]
        last: usize,
        /// Print each as a line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Check that no entry has been changed, removed or inserted
    Verify,
}

impl Command {
    pub fn run(self) -> Result {
        let log = AuditLog::open(&Config::default());
        let Self::Show { last, json } = self else {
            let count = log.read(drop)?;
            return Ok(print(format_args!(
                "The log is whole: {count} {}",
                if count == 1 { "entry" } else { "entries" }
            ))?);
        };
        let mut latest = VecDeque::new();
        let read = log.read(|entry| {
            latest.push_back(entry);
            latest.drain(..usize::from(last > 0 && latest.len() > last));
        });
        for entry in latest {
            if json { print(json!(entry)) } else { print(entry) }?;
        }
        Ok(read.map(drop)?)
    }
}
