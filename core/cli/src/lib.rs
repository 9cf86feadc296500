//! The `surehand` command, as a library that other packages can carry.

mod audit;
mod config;
mod exec;
mod session_flags;
mod terminal;
mod vault;

use std::ffi::OsString;

use clap::{Parser, Subcommand};
use session_flags::SessionFlags;
use surehand::{Config, InstallOptions, SecretName, Session, Vault};
use terminal::print;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The exit code of bad usage, or of a command that could not run.
const COULD_NOT_RUN: u8 = 2;

/// Hands for AI agents in a real browser, and proof that each action worked.
#[derive(Parser)]
#[command(name = "surehand", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Answer JSON requests, one a line, from standard input
    #[command(after_help = "Example:\n  echo '{\"op\":\"goto\",\"url\":\"example.com\"}' | surehand exec")]
    Exec(Box<SessionFlags>),
    /// Keep passwords, keys and TOTP seeds, of which an agent learns only the names
    #[command(subcommand)]
    Vault(vault::Command),
    /// Print the present one-time code of a seed in the vault
    Totp {
        /// The seed's name
        name: String,
    },
    /// Read or check the log of secrets' uses, approvals and refusals
    #[command(subcommand)]
    Audit(audit::Command),
    /// Read or change config.toml
    #[command(subcommand)]
    Config(config::Command),
    /// Print every operation, with its parameters and data, as JSON Schema
    Protocol,
    /// Download Chrome for Testing into SUREHAND_HOME
    InstallBrowser {
        /// A mirror of Chrome for Testing's list of last known good versions
        #[arg(long, value_name = "URL")]
        index_url: Option<String>,
    },
}

/// Runs the command with these arguments, the program's name first, and returns its exit code.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { COULD_NOT_RUN } else { 0 };
        }
    };
    let ran =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Into::into).and_then(|runtime| {
            let ran = runtime.block_on(cli.command.run());
            // A read of standard input cannot be cancelled, and must not hold up the exit.
            runtime.shutdown_background();
            ran
        });
    ran.map_or_else(
        |error| {
            eprintln!("surehand: {error}");
            COULD_NOT_RUN
        },
        |()| 0,
    )
}

impl Command {
    async fn run(self) -> Result {
        match self {
            Self::Exec(flags) => exec::serve(Session::new(Config::try_from(*flags)?)).await?,
            Self::Protocol => print(format_args!("{:#}", exec::protocol()))?,
            Self::Vault(command) => command.run().await?,
            Self::Totp { name } => print(Vault::open(&Config::default())?.code(&SecretName::new(name)?)?.expose())?,
            Self::Audit(command) => command.run()?,
            Self::Config(command) => command.run()?,
            Self::InstallBrowser { index_url } => {
                let options = index_url.into_iter().fold(InstallOptions::default(), InstallOptions::index_url);
                eprintln!("Fetching Chrome for Testing…");
                let browser = surehand::install_browser(options).await?;
                let state = if browser.already_there { "was already installed" } else { "is installed" };
                print(format_args!("Chrome for Testing {} {state}: {}", browser.version, browser.path.display()))?;
            }
        }
        Ok(())
    }
}
