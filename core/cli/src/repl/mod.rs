//! `surehand repl`: the command line's operations at a prompt, in the same session and so with the same refs.

mod completion;

use clap::{Arg, ArgAction, ArgMatches, Command};
use completion::Completion;
use rustyline::error::ReadlineError;
use rustyline::history::{FileHistory, History};
use rustyline::{CompletionType, Editor};
use surehand::embed::command::{in_home, open_private};
use surehand::ops::{Click, Eval};
use surehand::{Effect, Operation};

use crate::daemon::Sessions;
use crate::exit::{Exit, Result};
use crate::output::Output;
use crate::session_flags::SessionOptions;
use crate::terminal::{is_interactive, print, print_error};
use crate::usage::print_usage;
use crate::{catalogue, operations};

const HELP: &str = "A line that begins with > is JavaScript for the page. Tab completes, and exit or Ctrl-D leaves.";

/// Lines that are piped in end it with the worst of their exit codes.
pub(crate) async fn run(sessions: &Sessions, options: SessionOptions, output: Output) -> Result<Exit> {
    if options.is_given() && output.print_outcome("start", sessions.start(options).await?)? != Exit::Ok {
        return Err("the session did not open".into());
    }
    // Named, so that a replay runs in it too.
    let sessions = &Sessions { chosen: Some(sessions.name()), self_command: sessions.self_command.clone() };
    let json = Arg::new("json").long("json").global(true).action(ArgAction::SetTrue).help("Answer in JSON");
    let grammar = Command::new("")
        .no_binary_name(true)
        .subcommand_required(true)
        .arg(json)
        .subcommand(Command::new("exit").alias("quit").about("Leave; the session stays"))
        .subcommands(operations::commands())
        .override_help(format!("{}\n{HELP}", catalogue::overview()));
    let config = rustyline::Config::builder().completion_type(CompletionType::List).max_history_size(1000)?.build();
    let mut editor = Editor::<_, FileHistory>::with_config(config.clone())?;
    editor.set_helper(Some(Completion::of(&grammar)));
    let history_file = in_home("repl_history")?;
    open_private(&history_file)?;
    let _ = editor.load_history(&history_file);
    if is_interactive() {
        print(format_args!("The session is {}. help lists the operations. {HELP}", sessions.name()))?;
    }
    let mut worst = Exit::Ok;
    loop {
        let line = match editor.readline(if is_interactive() { "surehand> " } else { "" }) {
            Ok(line) => line.trim_start_matches('\u{feff}').trim().to_owned(),
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error.into()),
        };
        editor.add_history_entry(&line)?;
        let matches = match parse(&grammar, &line) {
            Ok(matches) => matches,
            Err(exit) => {
                worst = worst.max(exit);
                continue;
            }
        };
        let Some((name, arguments)) = matches.subcommand().filter(|(name, _)| *name != "exit") else { break };
        if is_safe_to_keep(name, &line) {
            let mut new_entries = FileHistory::with_config(&config);
            let _ = new_entries.add(&line).and_then(|_| new_entries.append(&history_file));
        }
        let output = Output { is_json: output.is_json || arguments.get_flag("json") };
        let ran = operations::run(name, arguments, sessions, output).await;
        let (exit, text) = ran.unwrap_or_else(|error| (print_error(error), String::new()));
        editor.helper_mut().into_iter().for_each(|completion| completion.learn(&text));
        worst = worst.max(exit);
    }
    Ok(if is_interactive() { Exit::Ok } else { worst })
}

/// An error means that there is nothing to run. Any usage error has been printed.
fn parse(grammar: &Command, line: &str) -> std::result::Result<ArgMatches, Exit> {
    let words = match line.strip_prefix('>') {
        Some(script) => [Eval::NAME, "--", script.trim()].map(String::from).into(),
        None => shlex::split(line).ok_or("a quotation mark is not closed").map_err(print_error)?,
    };
    let words = words.strip_prefix(&["surehand".into()]).unwrap_or(&words);
    words.first().ok_or(Exit::Ok)?;
    grammar.clone().try_get_matches_from(words).map_err(print_usage)
}

/// Whether the line may go into the history file. Typed text, and any part of a URL but its host, may be a secret.
fn is_safe_to_keep(name: &str, line: &str) -> bool {
    (name == Click::NAME || matches!(catalogue::effect(name), Some(Effect::Read | Effect::Browse)))
        && !line.replace("://", "").trim_end_matches('/').contains(['?', '@', '/', '#'])
        && !line.contains("--value")
}
