//! What the command needs to know of the operations.

use serde_json::{Map, Value};
use surehand::agent::Run;
use surehand::embed::command::group_and_effect;
use surehand::evidence::Report;
use surehand::ops::{Batch, Endpoint, Goto, NewTab, Script, ViewUrl};
use surehand::procedure::{ProcedureExport, Replay, Resume};
use surehand::research::ResearchExport;
use surehand::{Effect, Group, Operation};

const NAMES_IN_A_LINE: usize = 7;

/// Each operation's name, and what the protocol says of it.
pub(crate) fn operations() -> impl Iterator<Item = (&'static String, &'static Value)> {
    entries(&surehand::protocol()["operations"])
}

pub(crate) fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flat_map(Map::iter)
}

pub(crate) fn words(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

pub(crate) fn effect(name: &str) -> Option<Effect> {
    group_and_effect(name).map(|(_, effect)| effect)
}

/// Whether it runs in a browser of its own, unless a session is named.
pub(crate) fn is_job(name: &str) -> bool {
    matches!(name, Run::NAME | Replay::NAME | Resume::NAME)
}

/// The field of its data that is printed alone, as it is meant for a file or a variable.
pub(crate) fn printed_field(name: &str) -> Option<&'static str> {
    match name {
        ProcedureExport::NAME | Report::NAME | ResearchExport::NAME => Some("text"),
        Endpoint::NAME | ViewUrl::NAME => Some("url"),
        _ => None,
    }
}

/// Whether it works on a page that is open already.
pub(crate) fn needs_page(name: &str) -> bool {
    use Group::{Checking, Files, Input, Navigation, Reading, Tabs};
    !matches!(name, Goto::NAME | NewTab::NAME | Batch::NAME | Script::NAME)
        && matches!(group_and_effect(name), Some((Navigation | Reading | Input | Checking | Tabs | Files, _)))
}

/// The operations by their groups.
pub(crate) fn overview() -> String {
    let all: Vec<_> = operations()
        .map(|(name, operation)| (operation["group"].as_str().unwrap_or_default(), name.as_str()))
        .collect();
    let lines = all.chunk_by(|one, other| one.0 == other.0).map(|group| {
        let names: Vec<_> = group.iter().map(|(_, name)| *name).collect();
        let rows: Vec<_> = names.chunks(NAMES_IN_A_LINE).map(|row| row.join(" ")).collect();
        format!("  {:12}{}\n", group[0].0, rows.join(&format!("\n{:14}", "")))
    });
    format!("Operations (each has its own --help):\n{}", lines.collect::<String>())
}
