//! What the help says of the operations.

use serde_json::Value;

use super::catalogue;
use super::field::{Field, Kind, Place};

const NAMES_IN_A_LINE: usize = 7;

/// For a parameter, or for one operation's, whose name would not do as its example.
const SAMPLES: &[(&str, &str)] = &[
    ("replay name", "add-user username=ada --profile work"),
    ("resume handle", r#"3f9a01c2d4e5 --step '{"target":"Save changes"}'"#),
    ("procedure_save name", "add-user --path add-user.yaml"),
    ("remember text", "'Invoices are under Billing' --site example.com"),
    ("forget text", "Invoices --site example.com"),
    ("learn text", "'Pick the country before the region' --site example.com"),
    ("lore_save text", "'Refunds need a ticket number.'"),
    ("run goal", "'Find the cheapest plan' --url example.com"),
    ("prompt", "'Which bar is the tallest?'"),
    ("image", "chart.png"),
    ("gif path", "job.gif"),
    ("video_start path", "job.webm"),
    ("monitor url", "ci.example/builds/7 --text Passed --interval-ms 30000"),
    ("collect_evidence url", "ci.example/builds/7 --template ci-triage"),
    ("row", r#"'{"plan":"Pro","price":"$12"}'"#),
    ("table", "prices"),
    ("query", "invoices"),
    ("site", "example.com"),
    ("block_requests url", "'*/ads/*'"),
    ("mock_requests url", "/api/items --status 500"),
    ("clone_profile name", "work"),
    ("take_tab text", "Inbox"),
    ("api path", "/user"),
    ("pdf path", "page.pdf"),
    ("call_page_tool name", "search --input '{\"query\":\"tea\"}'"),
    ("url", "example.com"),
    ("to", "e9"),
    ("text", "'Ada Lovelace'"),
    ("selector", "'table a' --attributes href"),
    ("fields", r#"'{"target":"Name","text":"Ada"}' '{"target":"Gift","checked":true}' --submit Save"#),
    ("steps", r#"'{"op":"click","target":"Edit"}' '{"op":"snapshot"}'"#),
    ("find", "colour"),
    ("replacement", "color"),
    ("option", "Large"),
    ("keys", "Control+A"),
    ("tab", "t2"),
    ("folder", "."),
    ("service", "github"),
    ("script", "document.title"),
    ("name", "shop"),
];

pub(super) fn plain(description: &Value) -> String {
    description.as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn example(operation: &str, fields: &[Field]) -> String {
    let sample = |field: &Field| {
        let keys = [format!("{operation} {}", field.name), field.name.into()];
        let chosen = SAMPLES.iter().find(|(key, _)| keys.iter().any(|it| it == key)).map(|(_, sample)| *sample);
        chosen.unwrap_or(match &field.kind {
            Kind::Target => "e6",
            Kind::Path => "data.json",
            Kind::Word(words) => words.first().unwrap_or(&""),
            Kind::Number => "1",
            Kind::Json => "{}",
            Kind::Text | Kind::Switch => field.name,
        })
    };
    let samples = fields.iter().filter(|field| field.place != Place::Flag).map(sample);
    [operation].into_iter().chain(samples).collect::<Vec<_>>().join(" ")
}

/// The operations by their groups.
pub(crate) fn overview() -> String {
    let all: Vec<_> = catalogue().map(|(name, operation)| (plain(&operation["group"]), name.as_str())).collect();
    let lines = all.chunk_by(|one, other| one.0 == other.0).map(|group| {
        let names: Vec<_> = group.iter().map(|(_, name)| *name).collect();
        let rows: Vec<_> = names.chunks(NAMES_IN_A_LINE).map(|row| row.join(" ")).collect();
        format!("  {:12}{}\n", group[0].0, rows.join(&format!("\n{:14}", "")))
    });
    format!("Operations (each has its own --help):\n{}", lines.collect::<String>())
}
