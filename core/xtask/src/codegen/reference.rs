//! The reference page.

use heck::ToTitleCase;

use super::catalogue::{Catalogue, Definition, Field, Operation, Presence, Shape, Type};
use super::{File, NOTICE};

const INTRODUCTION: &str = "\
# Reference

This page lists every operation, [session option](#session-options), [event](#events) and [type](#types), including
the [error codes](#type-errorcode). Names are in snake case, as in JSON, Rust and Python. Node, Kotlin and Swift use
camel case.

A method takes an operation's required fields as positional arguments, in the order listed, and the others by name. It
takes the parts of `expect` as separate options, such as `expect_text` and `expect_url`. You can also set `strict` for
one call. For example, in Python:

```python
session.fill(\"Name\", \"Ada\", submit=True, expect_text=\"Saved\")
```";

const EFFECTS: &str = "\
Each entry ends with the operation's effect, and with the type of its `data` if it returns any. An *action* is an
operation that surehand watches until the page has settled, to give it a [verdict](verdicts.md).

| Effect | The operation |
| --- | --- |
| `read` | Changes nothing |
| `browse` | Changes what is in view, as by navigating or scrolling |
| `input` | Sends input, whose result depends on the page or the service |
| `edit` | Changes a field. It is refused in read-only mode |
| `script` | Runs your JavaScript in the page |
| `save` | Writes a file on this machine |
| `configure` | Changes how the browser behaves from then on |
| `secret` | Returns or takes credentials, so it is never offered to a model as a tool |";

pub fn files(catalogue: &Catalogue) -> Vec<File> {
    let Catalogue { operations, call_fields, action_fields, config, events, definitions } = catalogue;
    let mut groups: Vec<&str> = Vec::new();
    for Operation { group, .. } in operations {
        if !groups.contains(&group.as_str()) {
            groups.push(group);
        }
    }
    let in_group = |group: &str| operations.iter().filter(|it| it.group == group).collect::<Vec<_>>();
    let index = groups.iter().map(|group| {
        let links: Vec<_> = in_group(group).iter().map(|it| format!("[`{0}`](#{0})", it.name)).collect();
        [group.to_title_case(), links.join(", ")]
    });
    let mut parts = vec![
        format!("<!-- {NOTICE} -->"),
        INTRODUCTION.into(),
        table(["Group", "Operations"], index),
        EFFECTS.into(),
        "Every operation also takes `tab` and `timeout_ms`. Every action also takes `expect` and `dialog`.".into(),
        fields(call_fields.iter().chain(action_fields)),
    ];
    for group in groups {
        parts.push(format!("## {}", group.to_title_case()));
        parts.extend(in_group(group).into_iter().flat_map(operation));
    }
    let events = events.iter().map(|event| [format!("`{}`", event.name), kind(&event.data), event.doc.clone()]);
    parts.extend(["## Session options".into(), fields(config.iter())]);
    parts.extend(["## Events".into(), table(["Event", "Data", "When"], events), "## Types".into()]);
    let mut definitions: Vec<_> = definitions.iter().collect();
    definitions.sort_by_key(|definition| &definition.name);
    parts.extend(definitions.into_iter().flat_map(definition));
    parts.retain(|part| !part.is_empty());
    vec![File { path: "docs/reference.md", text: parts.join("\n\n") + "\n", formatters: Vec::new() }]
}

fn operation(Operation { name, doc, effect, acts, fields: own, data, .. }: &Operation) -> [String; 4] {
    let action = if *acts { "An action. " } else { "" };
    let data = if *data == Type::Null { String::new() } else { format!(" Data: {}.", kind(data)) };
    [format!("### {name}"), doc.clone(), fields(own.iter()), format!("{action}Effect: `{effect}`.{data}")]
}

fn definition(Definition { name, doc, shape, .. }: &Definition) -> [String; 3] {
    let body = match shape {
        Shape::Record(all) => fields(all.iter()),
        Shape::Words(all) => {
            table(["Value", "Meaning"], all.iter().map(|it| [format!("`{}`", it.word), it.doc.clone()]))
        }
        Shape::Union(forms) => format!("One of: {}.", forms.iter().map(kind).collect::<Vec<_>>().join(", ")),
    };
    // "Type" keeps the anchor apart from that of an operation of the same name.
    [format!("### Type {name}"), doc.clone(), body]
}

fn fields<'a>(fields: impl Iterator<Item = &'a Field>) -> String {
    let row = |field: &Field| {
        let presence = match &field.presence {
            Presence::Required => String::new(),
            Presence::Optional => ", optional".into(),
            Presence::Default(value) => format!(", default `{value}`"),
        };
        [format!("`{}`", field.name), kind(&field.kind) + &presence, field.doc.clone()]
    };
    table(["Field", "Type", "Meaning"], fields.map(row))
}

fn kind(of: &Type) -> String {
    match of {
        Type::Null => "null".into(),
        Type::Any => "any JSON".into(),
        Type::Bool => "boolean".into(),
        Type::Count => "integer".into(),
        Type::Number => "number".into(),
        Type::Text => "string".into(),
        Type::Path => "path".into(),
        Type::Bytes => "bytes (base64 in JSON)".into(),
        Type::List(item) => format!("list of {}", kind(item)),
        Type::Map(value) => format!("map from string to {}", kind(value)),
        Type::Named(name) => format!("[{name}](#type-{})", name.to_lowercase()),
    }
}

/// Empty if it has no rows.
fn table<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| format!("| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
    let rows: Vec<_> = rows.map(line).collect();
    let head = [line(head.map(String::from)), line(head.map(|_| "---".into()))];
    if rows.is_empty() { String::new() } else { [&head[..], &rows].concat().join("\n") }
}
