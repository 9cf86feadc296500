//! `surehand repl`: the command line's operations at a prompt, in the same session and so with the same refs.

mod completion;

use clap::{Arg, ArgAction, ArgMatches, Command};
use completion::Completion;
use rustyline::error::ReadlineError;
use rustyline::history::{FileHistory, History};
use rustyline::{CompletionType, Editor};
use surehand::embed::command::{in_home, open_private};

use crate::command::explain;
use crate::daemon::{Options, Sessions};
use crate::operations::{self, Output};
use crate::terminal::{complain, is_person, print};
use crate::{Exit, Result};

const HELP: &str = "A line that begins with > is JavaScript for the page. Tab completes, and exit or Ctrl-D leaves.";

/// Lines that are piped in end it with the worst of their exit codes.
pub(crate) async fn run(sessions: &Sessions, options: Options, output: Output) -> Result<Exit> {
    if options.is_given() && output.tell("start", sessions.start(options).await?)? != Exit::Ok {
        return Err("the session did not open".into());
    }
    // Named, so that a replay runs in it too.
    let sessions = &Sessions { chosen: Some(sessions.name()), itself: sessions.itself.clone() };
    let json = Arg::new("json").long("json").global(true).action(ArgAction::SetTrue).help("Answer in JSON");
    let grammar = Command::new("")
        .no_binary_name(true)
        .subcommand_required(true)
        .arg(json)
        .subcommand(Command::new("exit").alias("quit").about("Leave; the session stays"))
        .subcommands(operations::commands())
        .override_help(format!("{}\n{HELP}", operations::overview()));
    let config = rustyline::Config::builder().completion_type(CompletionType::List).max_history_size(1000)?.build();
    let mut editor = Editor::<_, FileHistory>::with_config(config.clone())?;
    editor.set_helper(Some(Completion::of(&grammar)));
    let history_file = in_home("repl_history")?;
    open_private(&history_file)?;
    let _ = editor.load_history(&history_file);
    if is_person() {
        print(format_args!("The session is {}. help lists the operations. {HELP}", sessions.name()))?;
    }
    let mut worst = Exit::Ok;
    loop {
        let line = match editor.readline(if is_person() { "surehand> " } else { "" }) {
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
            let mut news = FileHistory::with_config(&config);
            let _ = news.add(&line).and_then(|_| news.append(&history_file));
        }
        let output = Output { is_json: output.is_json || arguments.get_flag("json") };
        let ran = operations::run(name, arguments, sessions, output).await;
        let (exit, text) = ran.unwrap_or_else(|error| (complain(error), String::new()));
        editor.helper_mut().into_iter().for_each(|completion| completion.learn(&text));
        worst = worst.max(exit);
    }
    Ok(if is_person() { Exit::Ok } else { worst })
}

/// An error if there is nothing to run, with any fault told.
fn parse(grammar: &Command, line: &str) -> std::result::Result<ArgMatches, Exit> {
    let words = match line.strip_prefix('>') {
        Some(script) => ["eval", "--", script.trim()].map(String::from).into(),
        None => shlex::split(line).ok_or("a quotation mark is not closed").map_err(complain)?,
    };
    let words = words.strip_prefix(&["surehand".into()]).unwrap_or(&words);
    words.first().ok_or(Exit::Ok)?;
    grammar.clone().try_get_matches_from(words).map_err(explain)
}

/// What is typed into a page, and any part of an address but its host, may each be a secret.
fn is_safe_to_keep(name: &str, line: &str) -> bool {
    let effect = &surehand::protocol()["operations"][name]["effect"];
    (name == "click" || effect == "read" || effect == "browse")
        && !line.replace("://", "").trim_end_matches('/').contains(['?', '@', '/', '#'])
        && !line.contains("--value")
}
