//! Judges a value by the text around it, for secrets such as `admin` that look like ordinary words.

use std::ops::Range;

use super::names::{SECRET_FIELDS, SECRET_NAME};

/// Fields whose values are never taken for a password, even if one is a known password such as `admin`.
const PLAIN_FIELDS: [&str; 12] =
    ["role", "type", "kind", "group", "level", "scope", "tab", "view", "section", "user", "username", "slug"];
const PASSWORD_WORDS: [&str; 3] = ["password", "pass", "pwd"];

/// What opens a value in JSON, XML, a form or a multipart body, and what may close it.
const DELIMITERS: &[(&str, &[&str])] = &[
    ("\"", &["\""]),
    ("=", &["&", "\""]),
    (">", &["<"]),
    ("\n", &["\r", "\n"]),
    (":", &[",", "}"]),
    (": ", &[",", "}", "\r", "\n"]),
];

/// What kind of text is searched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TextKind {
    /// It may quote a URL or some JSON.
    Prose,
    /// The same, where all of it may be a page's own words.
    Page,
    /// The same, or one value by itself.
    Value,
    /// The body of a request or a response.
    Body,
}

pub(super) fn is_whole_value(before: &[u8], after: &[u8], text_kind: TextKind) -> bool {
    let lead = &before[before.len().saturating_sub(20)..];
    let label = String::from_utf8_lossy(lead).to_lowercase();
    let name = label.trim_end_matches([':', '=', '"', ' ']);
    let name = name.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').next().filter(|_| name != label);
    match name {
        Some(name) if PLAIN_FIELDS.contains(&name) => return false,
        Some(name) if PASSWORD_WORDS.contains(&name) && !after.first().is_some_and(u8::is_ascii_alphanumeric) => {
            return true;
        }
        _ => {}
    }
    let closes = |ends: &[&str]| after.is_empty() || ends.iter().any(|end| after.starts_with(end.as_bytes()));
    let is_parameter = before.strip_suffix(b"=").is_some_and(|before| {
        let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.[]%$".contains(byte);
        matches!(before.iter().rev().take(100).find(|byte| !is_in_name(byte)), Some(b'?' | b'&' | b'#'))
    });
    let is_quoted = (is_parameter && closes(&["&", "#", "\"", " ", "\n", ")", ",", "\\"]))
        || ([&b"\":\""[..], b"\": \""].iter().any(|start| before.ends_with(start)) && after.starts_with(b"\""));
    // The name of a field stays, or the mask would say what the password is.
    let is_name = after.starts_with(b"\":") || before.ends_with(b"name=\"");
    let opens = |start: &str| before.is_empty() || before.ends_with(start.as_bytes());
    is_quoted
        || (after.starts_with(b"\"") && opens_secret_field(before))
        || match text_kind {
            TextKind::Prose | TextKind::Page => false,
            TextKind::Value => before.is_empty() && after.is_empty(),
            TextKind::Body => !is_name && DELIMITERS.iter().any(|(start, ends)| opens(start) && closes(ends)),
        }
}

/// Whether a word in one of surehand's own sentences comes from elsewhere: it is in quotes, or in a URL.
pub(super) fn is_cited(before: &[u8]) -> bool {
    let line = before.iter().rev().take(2000).take_while(|byte| **byte != b'\n').collect::<Vec<_>>();
    let quotes = (0..line.len()).filter(|nth| *line[*nth] == b'"' && line.get(nth + 1) != Some(&&b'\\')).count();
    quotes % 2 == 1 || line.iter().take_while(|byte| ***byte != b' ').any(|byte| b"/=".contains(byte))
}

/// As a snapshot writes one: `textbox "CVC" [e4] = "`.
fn opens_secret_field(before: &[u8]) -> bool {
    before.strip_suffix(b"] = \"").is_some_and(|before| {
        let near = String::from_utf8_lossy(&before[before.len().saturating_sub(100)..]);
        near.rsplit('"').nth(1).is_some_and(|name| SECRET_NAME.is_match(name))
    })
}

/// The values of the fields whose names say that they are secret.
pub(super) fn secret_values(body: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_named = |end: usize| SECRET_FIELDS.iter().any(|name| body[..end].ends_with(name.as_bytes()));
    let mut covered = 0;
    (0..body.len()).filter(move |at| matches!(body[*at], b'=' | b'"') && is_named(*at)).filter_map(move |at| {
        let (value, length) = match &body[at..] {
            _ if at < covered => return None,
            [b'=', value @ ..] => (value, value.iter().take_while(|byte| !b"\"& \r\n".contains(byte)).count()),
            rest => {
                let value = rest.strip_prefix(b"\":")?.trim_ascii_start().strip_prefix(b"\"")?;
                let mut is_escaped = false;
                let goes_on = |byte: &&u8| {
                    let was_escaped = is_escaped;
                    is_escaped = !was_escaped && **byte == b'\\';
                    was_escaped || **byte != b'"'
                };
                (value, value.iter().take_while(goes_on).count())
            }
        };
        let start = body.len() - value.len();
        covered = start + length;
        (length > 0).then_some(start..covered)
    })
}
