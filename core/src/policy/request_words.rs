//! What a request says that it does, and the fields that it sends.

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::words::WORDS;
use super::writes::Outgoing;
use crate::model::exact_numbers::exact_digits;
use crate::model::{LazyRegex, clip, one_line, pattern, spaced};

const LONGEST_COMMAND: usize = 100;
/// Past this many, a body is data, and its further fields are not read.
const MOST_FIELDS: usize = 1000;

/// Fields whose value names what is to be done.
static COMMAND_FIELD: LazyRegex = pattern!(
    r"^ ((\w+ )*(action2?|aktion|do|op|operation|cmd|command|method|func|route|intent|event|task|decision|methodname|operation name)|(commands|operations) \d+ type) $"
);
static SIGNING_IN: LazyRegex = pattern!(
    r" (log ?[io]n|sign ?in|authenticate)( identifier| password| two factor| otp| verify)? $| (oauth2? token|(token )?refresh( token)?|sessions?( two factor| otp)?) $"
);
static MUTATION: LazyRegex = pattern!(r"^\s*mutation\b[^{]*\{\s*(?:\w+\s*:\s*)?(\w+)");
static PART: LazyRegex = pattern!(r#"name="([^"]*)"(?:; filename="([^"]*)"[^\n]*\n[^\n]*\n|\r\n\r\n([^\r]*))"#);
static DROPPING_SQL: LazyRegex = pattern!(
    r"^\s*((?i:drop\s+(table|database|schema)|truncate\s+table)|TRUNCATE|(?i:delete\s+from|alter\s+table|update\s+\S+\s+set))\s"
);
static READING_SQL: LazyRegex = pattern!(r"(?is)^\s*select\s[^;]*\bfrom\s[^;]*;?\s*$");
static ARGUMENT: LazyRegex = pattern!(r#"(\w+)\s*:\s*("[^"]*"|[\w.-]+)"#);
/// A field and its value, as words.
static SENSITIVE_FIELD: LazyRegex = pattern!(
    r" (roles?|groups? ids?|salary|permissions?|scopes?|iban|account number|routing number|new password|(user ?)?pass(word|wd)? ?2|password confirm\w*|recipients?|bcc|forward( to)?|deliver to|attendees \d+( email)?) = \S",
    r"| (admin|superuser|staff|public|publish(ed| \w+)|destroy|deleted?|force|notify( \w+)?|send \w+|recurring) = (true|1|on|yes|all) ",
    r"| (status|state|visibility|privacy|access|environment( \w+)?|env) = (publish|public|anyone|live|prod|delet|cancel|terminat|approv|paid|sent|suspend|disabl|releas|active )"
);

static GRANTING_FIELD: LazyRegex = pattern!(r" (roles?|groups?( ids?)?|permissions?|scopes?|admin|superuser|staff) =");
/// A page of an admin area on which an account is made or changed. An unchecked permission sends no field, so its path must tell.
static ACCOUNT_PAGE: LazyRegex =
    pattern!(r"(?i)admin.*/(users?|members?|groups?|roles?)(/(\d+|new|add|create|edit|change))+/?$");

/// Each text is in lower case, with a space around each word.
pub(super) struct RequestWords {
    /// After any `_method` field or overriding header.
    pub method: String,
    /// The end of its path, its `action` and the like, and its GraphQL mutation.
    pub commands: Vec<String>,
    /// The path and the commands.
    pub all: String,
    /// The name and the value of each field that says what it sets.
    pub settings: Vec<(String, String)>,
    pub sets_sensitive_field: bool,
    /// The fields by which it gives access, with their values.
    grants: Vec<String>,
    pub signs_in: bool,
    /// Whether it changes a record in the user's own part of the site, as `/me` is.
    pub is_personal: bool,
    /// Whether it carries SQL that reads.
    pub selects: bool,
    /// Whether it carries SQL that deletes or overwrites.
    pub drops_data: bool,
}

impl RequestWords {
    pub fn of(url: &Url, request: &Outgoing<'_>) -> Self {
        let fields: Vec<_> = url
            .query_pairs()
            .into_owned()
            .chain(fields_in(request.body.unwrap_or_default()))
            .take(MOST_FIELDS)
            .collect();
        let method = (fields.iter().find(|(name, _)| name == "_method").map(|(_, value)| value.as_str()))
            .or(request.method_overrides().next())
            .unwrap_or(request.method);
        // One socket carries all of an app's messages, so its address says nothing.
        let path = percent_decode_str(if request.is_message() { "" } else { url.path() }).decode_utf8_lossy();
        let last = path
            .rsplit(['/', ':'])
            .find(|part| !part.is_empty() && !part.contains(char::is_numeric))
            .unwrap_or_default();
        let named = fields.iter().filter_map(|(name, value)| {
            match COMMAND_FIELD.is_match(&spaced(name)) && name != "_method" && value.len() <= LONGEST_COMMAND {
                true => Some(value.as_str()),
                false => Some(MUTATION.captures(value)?.get(1)?.as_str()),
            }
        });
        let is_draft = fields.iter().any(|(name, value)| {
            (name.contains("status") && ["draft", "entwurf"].contains(&&**value))
                || (name.contains("draft") && value == "true")
        });
        let last =
            [".json", ".php", ".aspx", ".jsp", ".do", ".html"].iter().fold(last, |it, end| it.trim_end_matches(end));
        let commands: Vec<_> = [last].into_iter().chain(named).chain(is_draft.then_some("draft")).map(spaced).collect();
        let mutations = fields.iter().filter(|(_, value)| MUTATION.is_match(value));
        let arguments =
            mutations.flat_map(|(_, text)| ARGUMENT.captures_iter(text.split_once('{').unwrap_or_default().1));
        let arguments: Vec<_> = arguments.map(|it| (it[1].to_owned(), it[2].to_owned())).take(MOST_FIELDS).collect();
        let worded: Vec<_> = fields
            .iter()
            .chain(&arguments)
            .map(|(name, value)| (spaced(name), spaced(&clip(value, LONGEST_COMMAND))))
            .collect();
        let is_setting = |(name, value): &&(String, String)| {
            let is_ignored = WORDS.ignored_fields.ends(name)
                && !WORDS.harmless_fields.ends(&without_numbers(name))
                && !(name.contains(" id") && WORDS.sensitive_subjects.any_in(name));
            !(is_ignored || COMMAND_FIELD.is_match(name) || value.starts_with(" mutation "))
        };
        let has_assertion = fields.iter().any(|(name, _)| ["SAMLRequest", "SAMLResponse"].contains(&&**name));
        let assignments = worded.iter().map(|(name, value)| format!("{name}={value}"));
        let sensitive: Vec<_> = assignments.filter(|it| SENSITIVE_FIELD.is_match(it)).collect();
        Self {
            method: method.to_uppercase(),
            all: spaced(&format!("{path} {}", commands.concat())),
            sets_sensitive_field: !sensitive.is_empty() || ACCOUNT_PAGE.is_match(&path),
            grants: sensitive.into_iter().filter(|it| GRANTING_FIELD.is_match(it)).collect(),
            settings: worded
                .iter()
                .filter(is_setting)
                .map(|(name, value)| (without_numbers(name), value.clone()))
                .collect(),
            is_personal: method != "POST" && path.split('/').any(|part| ["me", "my", "@me", "self"].contains(&part)),
            selects: fields.iter().any(|(_, value)| READING_SQL.is_match(value)),
            signs_in: SIGNING_IN.is_match(&spaced(&path)) || has_assertion,
            drops_data: fields.iter().any(|(_, value)| DROPPING_SQL.is_match(value)),
            commands,
        }
    }
}

/// `items 0 label id` is an `items label`.
fn without_numbers(name: &str) -> String {
    let is_kept = |word: &&str| word.parse::<u32>().is_err() && !["id", "ids"].contains(word);
    format!(" {} ", Vec::from_iter(name.split_whitespace().filter(is_kept)).join(" "))
}

impl Outgoing<'_> {
    /// What it shares with the same write for another record: `POST https://a.test/rows/*/edit trash`.
    pub fn shape(&self) -> Option<String> {
        let url = Url::parse(self.url).ok()?;
        let RequestWords { method, commands, grants, .. } = RequestWords::of(&url, self);
        let path = url.path().split('/').map(|part| if part.contains(char::is_numeric) { "*" } else { part });
        let (origin, path) = (url.origin().ascii_serialization(), Vec::from_iter(path).join("/"));
        Some(one_line(&format!("{method} {origin}{path} {} {}", commands[1..].concat(), grants.concat())))
    }
}

/// The names and values in a body of JSON, a form or a multipart form. Any other body is one value.
pub(crate) fn fields_in(body: &str) -> Vec<(String, String)> {
    // Socket.IO puts a number before its list, whose first item is the event.
    if let Some(Ok(Value::Array(items))) = body.strip_prefix("42").map(serde_json::from_str) {
        return items
            .iter()
            .enumerate()
            .flat_map(|(nth, item)| flattened(if nth == 0 { "event" } else { "" }, item))
            .collect();
    }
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
        _ if let Some(digits) = exact_digits(value) => vec![(name.into(), digits.into())],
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
