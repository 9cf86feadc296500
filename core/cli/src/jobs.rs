//! `surehand run`, `replay` and `resume`. Unless a session is named, they have a browser of their own.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde_json::Value;
use surehand::agent::Run;
use surehand::embed::command::{unattended, with_approvals, with_progress};
use surehand::{ApprovalRequest, Config, Operation, Outcome, Session};

use crate::daemon::Sessions;
use crate::exit::Result;
use crate::session_flags::SessionFlags;
use crate::shared_view;
use crate::signals::stop_signal;
use crate::terminal::{ask_consent, is_interactive, print_progress, with_timer};

const VALUES: &str = "values";
const SESSION_TIMEOUT: &str = "timeout_ms";

pub(crate) fn with_arguments(command: Command) -> Command {
    let pair = |text: &str| {
        text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write NAME=VALUE")
    };
    let values = Arg::new(VALUES).value_name("NAME=VALUE").action(ArgAction::Append).value_parser(pair);
    let values = values.help("A value for an input. NAME=env:VARIABLE reads it from the environment");
    let command = if command.get_name() == Run::NAME { command } else { command.arg(values) };
    let about = command.get_about().cloned().unwrap_or_default();
    let command = SessionFlags::augment_args(command.next_help_heading("The browser, unless --session names one"));
    command.about(about).long_about(None).mut_arg(SESSION_TIMEOUT, |flag| flag.long("step-timeout-ms"))
}

pub(crate) async fn call(mut request: Value, arguments: &ArgMatches, sessions: &Sessions) -> Result<Outcome> {
    for (name, value) in arguments.try_get_many::<(String, String)>(VALUES).into_iter().flatten().flatten() {
        let from_variable = |variable| std::env::var(variable).map_err(|error| format!("{variable}: {error}"));
        let inputs = &mut request["inputs"];
        if !(inputs.is_object() || inputs.is_null()) {
            return Err("--inputs takes a JSON object".into());
        }
        inputs[name] = value.strip_prefix("env:").map_or_else(|| Ok(value.clone()), from_variable)?.into();
    }
    let flags = SessionFlags::from_arg_matches(arguments)?;
    let name = request["op"].as_str().unwrap_or_default().to_owned();
    match (&sessions.chosen, name == Run::NAME) {
        (Some(_), _) if flags != SessionFlags::default() => {
            Err("a named session has its options from `surehand start`: give these flags there".into())
        }
        (Some(_), true) => sessions.follow(request).await,
        (Some(_), false) => with_timer(&name, sessions.call(request)).await,
        (None, true) => {
            run_in_own_browser(request, flags, |session| with_progress(&attended(session), print_progress)).await
        }
        (None, false) => with_timer(&name, run_in_own_browser(request, flags, unattended)).await,
    }
}

/// A person at the terminal is asked there. Without one, the desktop is.
fn attended(session: &Session) -> Session {
    let ask = async |request: ApprovalRequest| {
        let question = format!("{}\nApprove?", request.text);
        tokio::task::spawn_blocking(move || ask_consent(&question, request.can_last)).await.unwrap_or_default()
    };
    with_approvals(session, is_interactive().then_some(ask))
}

async fn run_in_own_browser(
    request: Value,
    flags: SessionFlags,
    configure: impl FnOnce(&Session) -> Session,
) -> Result<Outcome> {
    let config = Config::try_from(flags)?;
    let _view = shared_view::serve_if_wanted(&config, request["op"].as_str().unwrap_or_default())?;
    let session = configure(&Session::new(config));
    let outcome = session.request_until(request, async { drop(stop_signal().await) }).await;
    session.close().await;
    Ok(outcome)
}
