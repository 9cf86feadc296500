//! The commands that are not operations, and the dispatch of a command line.

use std::ffi::OsString;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use surehand::embed::command::{effective_config, instructions_file};
use surehand::{Config, InstallOptions, SecretName, Session, Vault};

use crate::daemon::{SessionName, Sessions};
use crate::exit::{Exit, Result};
use crate::output::Output;
use crate::self_command::SelfCommand;
use crate::session_flags::{SessionFlags, SessionOptions};
use crate::terminal::print;
use crate::usage::print_usage;
use crate::{
    assistants, audit, bench, catalogue, config, daemon, doctor, exec, extension, mcp, operations, record, repl, serve,
    shared_view, vault, view,
};

const EXAMPLES: &str = "Examples:
  surehand goto example.com
  surehand snapshot
  surehand click e6 --expect-text Saved

The exit code is 0 if the verdict is ok, 1 if it is not, and 2 if the command could not run.";

/// Browser automation for AI agents that tells you whether each action worked.
#[derive(Parser)]
#[command(name = "surehand", version, arg_required_else_help = true)]
struct Cli {
    #[command(flatten)]
    common: Common,
    #[command(subcommand)]
    command: Command,
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
struct Common {
    /// The session, which keeps its browser between commands [default: default]
    #[arg(short, long, global = true, env = "SUREHAND_SESSION", value_name = "NAME")]
    session: Option<SessionName>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Start a session with options. Otherwise the first operation starts one with the defaults
    #[command(after_help = "Examples:\n  surehand start --headed\n  surehand start --session audit --read-only")]
    Start(Box<SessionOptions>),
    /// Close a session and its browser
    Stop,
    /// Watch the running sessions in a web page, approve their writes, and take over
    View(view::Flags),
    /// Type operations and JavaScript at a prompt
    #[command(after_help = "Example:\n  surehand repl --headed")]
    Repl(Box<SessionOptions>),
    /// Open a browser window, and record what you do in it as a procedure
    #[command(after_help = "Example:\n  surehand record add-user shop.example/admin --profile work")]
    Record(Box<record::Flags>),
    /// Run the MCP (Model Context Protocol) server for an agent
    #[command(after_help = "Examples:\n  surehand mcp --tools network,eval\n  surehand mcp --http 8931\n  \
        surehand mcp --session shared")]
    Mcp(Box<mcp::Flags>),
    /// Run JSON requests from standard input, one per line
    #[command(after_help = "Example:\n  echo '{\"op\":\"goto\",\"url\":\"example.com\"}' | surehand exec")]
    Exec(Box<SessionFlags>),
    /// Run an HTTP server that takes goals for the built-in agent
    #[command(after_help = "Example:\n  surehand serve --model ollama:qwen3 --workers 2")]
    Serve(Box<serve::Flags>),
    /// Test surehand on this machine without a model, or score a model on tasks
    #[command(after_help = "Examples:\n  surehand bench\n  surehand bench --tasks --model ollama:qwen3\n  \
        surehand bench --tasks WebVoyager_data.jsonl --json")]
    Bench(Box<bench::Flags>),
    /// Print the path of an instructions file for the built-in agent, and create it if it is missing
    Instructions {
        /// Which file
        #[arg(value_parser = ["character", "conduct", "checklist"])]
        name: String,
    },
    /// Register the MCP server with the coding agents and editors that are installed
    #[command(after_help = "Examples:\n  surehand init --dry-run\n  surehand init --client cursor --yes")]
    Init(assistants::Init),
    /// Teach coding agents to observe, act and read the verdict
    InstallRules(assistants::InstallRules),
    /// Hand a task to an installed coding agent, with surehand as its browser
    #[command(after_help = "Example:\n  surehand launch 'Find the cheapest plan on example.com'")]
    Launch(assistants::Launch),
    /// Connect to your own browser through surehand's extension
    #[command(subcommand)]
    Extension(extension::Command),
    /// Check the browser, keychain, daemon, permissions and clients
    Doctor,
    /// Manage the background processes that keep sessions open
    #[command(subcommand)]
    Daemon(daemon::Command),
    /// Store passwords, API keys and TOTP seeds. An agent sees only their names
    #[command(subcommand)]
    Vault(vault::Command),
    /// Print the current TOTP code of a seed in the vault
    Totp {
        /// The seed's name
        name: String,
    },
    /// List or revoke permanent approvals
    #[command(subcommand)]
    Approvals(crate::approvals::Command),
    /// Read or verify the audit log of secret use, approvals and refusals
    #[command(subcommand)]
    Audit(audit::Command),
    /// Read or change config.toml
    #[command(subcommand)]
    Config(config::Command),
    /// Print every operation, with its parameters and data, as JSON Schema
    Protocol,
    /// Print a shell completion script
    #[command(after_help = "Example:\n  source <(surehand completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Download Chrome for Testing into SUREHAND_HOME
    InstallBrowser {
        /// A mirror of Chrome for Testing's list of last known good versions
        #[arg(long, value_name = "URL")]
        index_url: Option<String>,
    },
}

pub(crate) async fn run(self_command: SelfCommand, arguments: Vec<OsString>) -> Result<Exit> {
    let grammar = match arguments.first().and_then(|first| operations::command(first.to_str()?)) {
        Some(operation) => Common::augment_args(clap::Command::new("surehand")).subcommand(operation),
        // The help lists the operations by group, which clap cannot.
        None => Cli::command()
            .subcommands(operations::commands().map(|command| command.hide(true)))
            .after_help(format!("{}\n{EXAMPLES}", catalogue::overview())),
    };
    let matches = match grammar.try_get_matches_from(["surehand".into()].into_iter().chain(arguments)) {
        Ok(matches) => matches,
        Err(usage) => return Ok(print_usage(usage)),
    };
    let Common { session, json } = Common::from_arg_matches(&matches)?;
    let (sessions, output) =
        (Sessions { self_command, chosen: session.filter(SessionName::is_given) }, Output { is_json: json });
    match matches.subcommand().filter(|(name, _)| !Command::has_subcommand(name)) {
        Some((name, arguments)) => operations::run(name, arguments, &sessions, output).await.map(|(exit, _)| exit),
        None => Command::from_arg_matches(&matches)?.run(sessions, output).await,
    }
}

impl Command {
    async fn run(self, sessions: Sessions, output: Output) -> Result<Exit> {
        let uses_no_named_session = matches!(
            self,
            Self::Exec(_) | Self::Record(_) | Self::Init(_) | Self::Launch(_) | Self::Serve(_) | Self::Bench(_)
        );
        if sessions.chosen.is_some() && uses_no_named_session {
            return Err("this command uses no named session, so it takes no --session or SUREHAND_SESSION".into());
        }
        match self {
            Self::Start(options) => return output.print_outcome("start", sessions.start(*options).await?),
            Self::Stop => return output.print_outcome("stop", sessions.stop().await?),
            Self::View(flags) => return flags.run(sessions, output).await,
            Self::Daemon(command) => return command.run(sessions, output).await,
            Self::Init(init) => return init.run(&sessions.self_command),
            Self::Launch(launch) => return launch.run(&sessions.self_command),
            Self::Doctor => return doctor::run(output).await,
            Self::Repl(options) => return repl::run(&sessions, *options, output).await,
            Self::Record(flags) => return flags.run(output).await,
            Self::Bench(flags) => return flags.run(output).await,
            Self::Serve(flags) => flags.serve().await?,
            Self::Instructions { name } => print(instructions_file(&name)?.display())?,
            Self::Mcp(flags) if sessions.chosen.is_some() => {
                flags.check_shareable()?;
                if effective_config(flags.options.config()?)?.view == Some(true) {
                    sessions.open_with(&flags.options).await?;
                    shared_view::announce(&view::url_of_daemon(&sessions).await?);
                }
                sessions.relay_mcp(flags.options, flags.tools).await?;
            }
            Self::Mcp(flags) => flags.serve().await?,
            Self::Exec(flags) => {
                let config = Config::try_from(*flags)?;
                let _view = shared_view::serve_if_wanted(&config, "exec")?;
                exec::serve(Session::new(config)).await?;
            }
            Self::InstallRules(rules) => rules.install()?,
            Self::Protocol => print(format_args!("{:#}", exec::protocol()))?,
            Self::Vault(command) => command.run().await?,
            Self::Totp { name } => print(Vault::open(&Config::default())?.code(&SecretName::new(name)?)?.expose())?,
            Self::Extension(command) => command.run()?,
            Self::Approvals(command) => command.run()?,
            Self::Audit(command) => command.run()?,
            Self::Config(command) => command.run()?,
            Self::Completions { shell } => {
                let (mut grammar, mut script) = (Cli::command().subcommands(operations::commands()), Vec::new());
                clap_complete::generate(shell, &mut grammar, "surehand", &mut script);
                print(String::from_utf8(script)?)?;
            }
            Self::InstallBrowser { index_url } => {
                let options = index_url.into_iter().fold(InstallOptions::default(), InstallOptions::index_url);
                let authorities = effective_config(Config::default())?.ca_certificates;
                let options = authorities.into_iter().fold(options, InstallOptions::ca_certificates);
                eprintln!("Fetching Chrome for Testing…");
                let browser = surehand::install_browser(options).await?;
                let state = if browser.already_there { "was already installed" } else { "is installed" };
                print(format_args!("Chrome for Testing {} {state}: {}", browser.version, browser.path.display()))?;
            }
        }
        Ok(Exit::Ok)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_of_a_command_or_a_flag_is_taken_twice() {
        Cli::command().subcommands(operations::commands()).debug_assert();
    }
}
