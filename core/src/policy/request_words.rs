//! What a request says that it does, and the fields that it sends.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex_lite::Regex;
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::Outgoing;
use super::writes::OVERRIDING_HEADERS;
use crate::model::{pattern, spaced};

/// Fields whose value names what is to be done.
const COMMAND_FIELDS: [&str; 12] =
    ["action", "action2", "do", "op", "operation", "cmd", "command", "method", "route", "intent", "event", "task"];
static MUTATION: LazyLock<Regex> = pattern!(r"^\s*mutation\b[^{]*\{\s*(?:\w+\s*:\s*)?(\w+)");
static PART: LazyLock<Regex> = pattern!(r#"name="([^"]*)"(?:; filename="([^"]*)"[^\n]*\n[^\n]*\n|\r\n\r\n([^\r]*))"#);
static DROPPING_SQL: LazyLock<Regex> = pattern!(
    r"^\s*((?i:drop\s+(table|database|schema)|truncate\s+table)|TRUNCATE|(?i:delete\s+from|alter\s+table|update\s+\S+\s+set))\s"
);
/// A field and its value, as words.
static WEIGHTY_FIELD: LazyLock<Regex> = pattern!(
    r" (roles?|permissions?|scopes?|iban|account number|routing number|new password|recipients?|bcc|attendees \d+( email)?) = \S",
    r"| (admin|superuser|staff|public|published|destroy|deleted?|force|notify( \w+)?|send \w+|recurring) = (true|1|on|yes|all) ",
    r"| (status|state|visibility|privacy|access|environment( \w+)?|env) = (publish|public|anyone|live|prod|delet|cancel|terminat|approv|paid|sent|suspend|disabl)"
);

/// Each text is in lower case, with a space around each word.
pub(super) struct RequestWords {
    /// The one that the server will take it for.
    pub method: String,
    pub path: String,
    /// The end of its path, its `action` and the like, and its GraphQL mutation.
    pub commands: Vec<String>,
    /// The path and the commands.
    pub all: String,
    pub sets_something_weighty: bool,
    /// Whether it carries SQL that deletes or overwrites.
    pub drops_data: bool,
}

impl RequestWords {
    pub fn of(url: &Url, request: &Outgoing<'_>) -> Self {
        let fields: Vec<_> =
            url.query_pairs().into_owned().chain(fields_in(request.body.unwrap_or_default())).collect();
        let overrides = |(name, _): &&(&str, &str)| OVERRIDING_HEADERS.iter().any(|it| it.eq_ignore_ascii_case(name));
        let method = (fields.iter().find(|(name, _)| name == "_method").map(|(_, value)| value.as_str()))
            .or(request.headers.iter().find(overrides).map(|(_, value)| *value))
            .unwrap_or(request.method);
        let path = percent_decode_str(url.path()).decode_utf8_lossy();
        let last =
            path.rsplit('/').find(|part| !part.is_empty() && !part.contains(char::is_numeric)).unwrap_or_default();
        let named = fields.iter().filter_map(|(name, value)| {
            match COMMAND_FIELDS.contains(&name.to_lowercase().trim_start_matches('_')) {
                true => Some(value.as_str()),
                false => Some(MUTATION.captures(value)?.get(1)?.as_str()),
            }
        });
        let is_draft =
            fields.iter().any(|(name, value)| name.contains("status") && ["draft", "entwurf"].contains(&&**value));
        let last = last.rsplit_once('.').filter(|(_, end)| end.len() > 4).map_or(last, |(_, method)| method);
        let commands: Vec<_> = [last].into_iter().chain(named).chain(is_draft.then_some("draft")).map(spaced).collect();
        let setting = |(name, value): &(String, String)| format!("{}={}", spaced(name), spaced(value));
        Self {
            method: method.to_uppercase(),
            path: spaced(&path),
            all: spaced(&format!("{path} {}", commands.concat())),
            sets_something_weighty: fields.iter().any(|field| WEIGHTY_FIELD.is_match(&setting(field))),
            drops_data: fields.iter().any(|(_, value)| DROPPING_SQL.is_match(value)),
            commands,
        }
    }
}

/// The names and values in a body of JSON, a form or a multipart form. Any other body is one value.
pub(crate) fn fields_in(body: &str) -> Vec<(String, String)> {
    if let Ok(json @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(body) {
        return flattened("", &json);
    }
    let part = |found: regex_lite::Captures<'_>| {
        (found[1].to_owned(), found.get(2).or(found.get(3)).map_or("", |value| value.as_str()).to_owned())
    };
    match body {
        _ if body.starts_with("--") => PART.captures_iter(body).map(part).collect(),
        _ if body.is_empty() || (body.contains('=') && !body.contains(char::is_whitespace)) => {
            form_urlencoded::parse(body.as_bytes()).into_owned().collect()
        }
        _ => vec![("body".into(), body.into())],
    }
}

/// JSON as the fields of a form: `items[0][price]`.
pub(crate) fn flattened(name: &str, value: &Value) -> Vec<(String, String)> {
    let inner = |key: &str| if name.is_empty() { key.to_owned() } else { format!("{name}[{key}]") };
    let is_empty =
        value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(serde_json::Map::is_empty);
    match value {
        // An empty value is how a form clears a list.
        _ if is_empty && !name.is_empty() => vec![(name.into(), String::new())],
        Value::Object(fields) => fields.iter().flat_map(|(key, value)| flattened(&inner(key), value)).collect(),
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(at, item)| flattened(&inner(&at.to_string()), item)).collect()
        }
        Value::String(text) => vec![(name.into(), text.clone())],
        Value::Null => vec![(name.into(), String::new())],
        value => vec![(name.into(), value.to_string())],
    }
}
