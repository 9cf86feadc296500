//! What the help says of the operations.

use surehand::{Operation, agent, evidence, ops, procedure};

use super::field::{Field, Kind, Position};

/// Example values for one operation's parameter.
const OWN_SAMPLES: &[(&str, &str, &str)] = &[
    (procedure::Replay::NAME, "name", "add-user username=ada --profile work"),
    (procedure::Resume::NAME, "handle", r#"3f9a01c2d4e5 --step '{"target":"Save changes"}'"#),
    (procedure::ProcedureSave::NAME, "name", "add-user --path add-user.yaml"),
    (ops::Remember::NAME, "text", "'Invoices are under Billing' --site example.com"),
    (ops::Forget::NAME, "text", "Invoices --site example.com"),
    (ops::Learn::NAME, "text", "'Pick the country before the region' --site example.com"),
    (ops::LoreSave::NAME, "text", "'Refunds need a ticket number.'"),
    (agent::Run::NAME, "goal", "'Find the cheapest plan' --url example.com"),
    (evidence::Gif::NAME, "path", "job.gif"),
    (ops::VideoStart::NAME, "path", "job.webm"),
    (evidence::Monitor::NAME, "url", "ci.example/builds/7 --text Passed --interval-ms 30000"),
    (evidence::CollectEvidence::NAME, "url", "ci.example/builds/7 --template ci-triage"),
    (ops::BlockRequests::NAME, "url", "'*/ads/*'"),
    (ops::MockRequests::NAME, "url", "/api/items --status 500"),
    (ops::CloneProfile::NAME, "name", "work"),
    (ops::TakeTab::NAME, "text", "Inbox"),
    (ops::Api::NAME, "path", "/user"),
    (ops::Pdf::NAME, "path", "page.pdf"),
    (ops::CallPageTool::NAME, "name", "search --input '{\"query\":\"tea\"}'"),
];

/// For a parameter of any other operation, where its name would not do as its example.
const SAMPLES: &[(&str, &str)] = &[
    ("prompt", "'Which bar is the tallest?'"),
    ("image", "chart.png"),
    ("row", r#"'{"plan":"Pro","price":"$12"}'"#),
    ("table", "prices"),
    ("query", "invoices"),
    ("site", "example.com"),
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
    ("code", r#"'for (const row of ["Ada", "Bo"]) await session.check(row)'"#),
    ("name", "shop"),
];

pub(super) fn example(operation: &str, fields: &[Field]) -> String {
    let sample = |field: &Field| {
        let own = OWN_SAMPLES.iter().find(|(op, name, _)| (*op, *name) == (operation, field.name)).map(|it| it.2);
        let chosen = own.or_else(|| SAMPLES.iter().find(|(name, _)| *name == field.name).map(|it| it.1));
        chosen.unwrap_or(match &field.kind {
            Kind::Target => "e6",
            Kind::Path => "data.json",
            Kind::Word(words) => words.first().unwrap_or(&""),
            Kind::Number => "1",
            Kind::Json => "{}",
            Kind::Text | Kind::Switch => field.name,
        })
    };
    let samples = fields.iter().filter(|field| field.position != Position::Flag).map(sample);
    [operation].into_iter().chain(samples).collect::<Vec<_>>().join(" ")
}
