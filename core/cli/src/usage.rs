//! Usage errors, with suggestions of surehand's own.

use clap::Args;
use clap::error::{ContextKind, ContextValue};

use crate::exit::Exit;
use crate::session_flags::SessionOptions;

/// What other tools call a command.
const SYNONYMS: [(&str, &str); 4] = [("open", "goto"), ("navigate", "goto"), ("close", "stop"), ("quit", "stop")];

/// Prints the help that was asked for, or what is wrong with a command line.
pub(crate) fn print_usage(mut usage: clap::Error) -> Exit {
    let options = SessionOptions::augment_args(clap::Command::new("start"));
    if let Some(ContextValue::String(flag)) = usage.get(ContextKind::InvalidArg)
        && usage.kind() == clap::error::ErrorKind::UnknownArgument
        && options.get_arguments().any(|option| option.get_long() == flag.strip_prefix("--"))
    {
        let tip = format!("that is an option of a session: give it as `surehand start {flag}`");
        usage.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    if let Some(ContextValue::String(name)) = usage.get(ContextKind::InvalidSubcommand)
        && let Some((_, meant)) = SYNONYMS.iter().find(|(word, _)| word == name)
    {
        usage.insert(ContextKind::SuggestedSubcommand, ContextValue::Strings(vec![meant.to_string()]));
    }
    if std::error::Error::source(&usage).is_some_and(|cause| cause.is::<std::num::ParseIntError>()) {
        let tip = String::from("write a whole number, with no unit");
        usage.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    let _ = usage.print();
    if usage.use_stderr() { Exit::CouldNotRun } else { Exit::Ok }
}
