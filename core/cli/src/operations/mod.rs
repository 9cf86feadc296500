//! A command for each operation of the catalogue.

mod field;
mod help;

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, value_parser};
use field::Field;
use parking_lot::Mutex;
use serde_json::{Value, json};
use surehand::embed::command::operation;

use crate::catalogue::{self, is_job};
use crate::daemon::Sessions;
use crate::exit::{Exit, Result};
use crate::jobs;
use crate::output::Output;
use crate::terminal::with_timer;

const IMAGE_FILE: &str = "output";

pub(crate) fn commands() -> impl Iterator<Item = Command> {
    catalogue::operations().map(|(name, operation)| command_of(name, operation, &surehand::protocol()["$defs"]))
}

/// The command for one operation, which is far quicker to build than all of them.
pub(crate) fn command(name: &str) -> Option<Command> {
    schema_of(name).map(|operation| command_of(name, operation, &operation["$defs"]))
}

/// Each is built once and leaked, as clap's parsers need `'static` strings.
fn schema_of(name: &str) -> Option<&'static Value> {
    static CACHE: Mutex<BTreeMap<String, &'static Value>> = Mutex::new(BTreeMap::new());
    match CACHE.lock().entry(name.into()) {
        Entry::Occupied(made) => Some(made.get()),
        Entry::Vacant(position) => Some(position.insert(Box::leak(Box::new(operation(name)?)))),
    }
}

fn command_of(name: &str, operation: &'static Value, definitions: &'static Value) -> Command {
    let fields = Field::all_of(&operation["parameters"], definitions);
    let image_file = (operation["data"]["$ref"] == "#/$defs/Image").then(|| {
        let help = "Where to save the screenshot [default: a new file in the temporary folder]";
        Arg::new(IMAGE_FILE)
            .short('o')
            .long(IMAGE_FILE)
            .value_name("PATH")
            .value_parser(value_parser!(PathBuf))
            .help(help)
    });
    let command = Command::new(name.to_owned())
        .aliases(name.contains('_').then(|| name.replace('_', "-")))
        .about(field::one_line(&operation["description"]))
        .after_help(format!("Example:\n  surehand {}", help::example(name, &fields)))
        .args(fields.iter().flat_map(Field::arguments).chain(image_file));
    if is_job(name) { jobs::with_arguments(command) } else { command }
}

fn fields_of(name: &str) -> Vec<Field> {
    schema_of(name).map(|operation| Field::all_of(&operation["parameters"], &operation["$defs"])).unwrap_or_default()
}

fn request(name: &str, arguments: &ArgMatches) -> Value {
    let mut request = json!({ "op": name });
    fields_of(name).iter().for_each(|field| field.copy(arguments, &mut request));
    let ending = image_file(arguments).and_then(|path| path.extension()?.to_str()).map(str::to_lowercase);
    if matches!(ending.as_deref(), Some("jpg" | "jpeg")) && request["format"].is_null() {
        request["format"] = "jpeg".into();
    }
    request
}

fn image_file(arguments: &ArgMatches) -> Option<&PathBuf> {
    arguments.try_get_one(IMAGE_FILE).ok().flatten()
}

/// Runs an operation in the chosen session, and prints its answer. It returns that text too.
pub(crate) async fn run(
    name: &str,
    arguments: &ArgMatches,
    sessions: &Sessions,
    output: Output,
) -> Result<(Exit, String)> {
    let outcome = match request(name, arguments) {
        request if is_job(name) => jobs::call(request, arguments, sessions).await?,
        request => with_timer(name, sessions.call(request)).await?,
    };
    output.print_outcome_with(name, outcome, image_file(arguments))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> Value {
        let grammar = Command::new("surehand").no_binary_name(true).subcommands(commands());
        let matches =
            grammar.try_get_matches_from(shlex::split(line).unwrap()).unwrap_or_else(|error| panic!("{line}: {error}"));
        matches.subcommand().map(|(name, arguments)| request(name, arguments)).unwrap()
    }

    #[test]
    fn words_become_a_request() {
        let file = std::path::absolute("a.txt").unwrap();
        for (line, request) in [
            (
                "fill e3 -5 --submit --expect-text 12",
                json!({ "op": "fill", "target": "e3", "text": "-5", "submit": true, "expect": { "text": "12" } }),
            ),
            (
                r#"fill '{"css":"a"}' '{"a":1}'"#,
                json!({ "op": "fill", "target": { "css": "a" }, "text": r#"{"a":1}"# }),
            ),
            (
                "click '{x}' --count 2 --modifiers shift",
                json!({ "op": "click", "target": "{x}", "count": 2, "modifiers": ["Shift"] }),
            ),
            ("new-tab a.test --read_only", json!({ "op": "new_tab", "url": "a.test", "read_only": true })),
            ("assert_that --checked=false", json!({ "op": "assert_that", "checked": false })),
            ("upload e3 a.txt", json!({ "op": "upload", "target": "e3", "files": [file] })),
            (
                r#"batch '[{"op":"back"}]' '{"op":"tabs"}'"#,
                json!({ "op": "batch", "steps": [{ "op": "back" }, { "op": "tabs" }] }),
            ),
            ("mock_requests /a --json-value [1]", json!({ "op": "mock_requests", "url": "/a", "json": [1] })),
        ] {
            assert_eq!(parsed(line), request);
        }
    }

    #[test]
    fn every_example_is_a_command() {
        for (name, _) in catalogue::operations() {
            assert_eq!(parsed(&help::example(name, &fields_of(name)))["op"], **name);
        }
    }
}
