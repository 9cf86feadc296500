//! `surehand replay` and `resume`. Unless a session is named, they have a browser of their own and ask nobody.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde_json::Value;
use surehand::embed::command::unattended;
use surehand::{Config, Outcome, Session};

use crate::Result;
use crate::daemon::Sessions;
use crate::session_flags::SessionFlags;
use crate::signals::stop_signal;

const VALUES: &str = "values";
const SESSION_TIMEOUT: &str = "timeout_ms";

pub(crate) fn is_replaying(operation: &str) -> bool {
    ["replay", "resume"].contains(&operation)
}

pub(crate) fn with_arguments(command: Command) -> Command {
    let pair = |text: &str| {
        text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write NAME=VALUE")
    };
    let values = Arg::new(VALUES).value_name("NAME=VALUE").action(ArgAction::Append).value_parser(pair);
    let command = command.arg(values.help("A value for an input; with NAME=env:VARIABLE, that of a variable"));
    let about = command.get_about().cloned().unwrap_or_default();
    let command = SessionFlags::augment_args(command.next_help_heading("The browser, unless --session names one"));
    command.about(about).long_about(None).mut_arg(SESSION_TIMEOUT, |flag| flag.long("step-timeout-ms"))
}

pub(crate) async fn call(mut request: Value, arguments: &ArgMatches, sessions: &Sessions) -> Result<Outcome> {
    for (name, value) in arguments.get_many::<(String, String)>(VALUES).into_iter().flatten() {
        let from_variable = |variable| std::env::var(variable).map_err(|error| format!("{variable}: {error}"));
        let inputs = &mut request["inputs"];
        if !(inputs.is_object() || inputs.is_null()) {
            return Err("--inputs takes a JSON object".into());
        }
        inputs[name] = value.strip_prefix("env:").map_or_else(|| Ok(value.clone()), from_variable)?.into();
    }
    let flags = SessionFlags::from_arg_matches(arguments)?;
    if sessions.chosen.is_some() {
        return match flags == SessionFlags::default() {
            true => sessions.call(request).await,
            false => Err("a named session has its options from `surehand start`".into()),
        };
    }
    let session = unattended(&Session::new(Config::try_from(flags)?));
    let outcome = session.request_until(request, async { drop(stop_signal().await) }).await;
    session.close().await;
    Ok(outcome)
}
