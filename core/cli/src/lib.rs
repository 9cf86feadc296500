//! The `surehand` command, as a library that other packages can carry.

mod exec;
mod session_flags;

use std::ffi::OsString;
use std::io::Write;

use clap::{Parser, Subcommand};
use session_flags::SessionFlags;
use surehand::{Config, InstallOptions, Session};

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
    async fn run(self) -> Result<(), Box<dyn std::error::Error>> {
        match self {
            Self::Exec(flags) => exec::serve(Session::new(Config::try_from(*flags)?)).await?,
            Self::Protocol => match writeln!(std::io::stdout(), "{:#}", exec::protocol()) {
                Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => return Err(error.into()),
                _ => {}
            },
            Self::InstallBrowser { index_url } => {
                let options = index_url.into_iter().fold(InstallOptions::default(), InstallOptions::index_url);
                eprintln!("Fetching Chrome for Testing…");
                let browser = surehand::install_browser(options).await?;
                let state = if browser.already_there { "was already installed" } else { "is installed" };
                println!("Chrome for Testing {} {state}: {}", browser.version, browser.path.display());
            }
        }
        Ok(())
    }
}
