//! Keeps what was typed into password fields out of every answer.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::model::{Event, Outcome, Verify};

pub(crate) const MASK: &str = "(hidden)";
const SHORTEST_BEGINNING: usize = 7;
const LONGEST_BEGINNING: usize = 100;

/// The passwords that this session has typed, in each spelling that a page may give them back in.
#[derive(Default)]
pub(crate) struct Secrets {
    /// Masked wherever they stand. Longest first, so that one which holds another goes whole.
    distinctive: Vec<String>,
    /// Such as `admin`: masked only as a whole value, so that ordinary text is not mangled.
    common: Vec<String>,
}

impl Secrets {
    /// A page also hears each beginning of a password as it is typed, and a long text is cut short in an answer.
    pub fn add(&mut self, secret: &str) {
        let ends = secret.char_indices().map(|(at, _)| at).take(LONGEST_BEGINNING).skip(SHORTEST_BEGINNING);
        ends.map(|end| &secret[..end])
            .filter(|part| !part.trim().chars().all(char::is_alphabetic))
            .for_each(|part| self.add_whole(part));
        self.add_whole(secret);
    }

    /// For a secret that nobody types.
    pub fn add_whole(&mut self, secret: &str) {
        let list = if is_distinctive(secret) { &mut self.distinctive } else { &mut self.common };
        for spelling in spellings(secret) {
            if !spelling.is_empty() && !list.contains(&spelling) {
                list.push(spelling);
            }
        }
        list.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
    }

    fn scrub(&self, text: &mut String) {
        for secret in &self.distinctive {
            if text.contains(secret) {
                *text = mask_whole(text, secret);
            }
        }
        for secret in &self.common {
            mask_parameter(text, secret);
            if text.contains(secret) {
                *text = text.replace(&format!("\":\"{secret}\""), &format!("\":\"{MASK}\""));
            }
        }
    }

    /// Scrubs every string of an answer. In `data` that a script chose, a common password is masked too.
    pub fn scrub_json(&self, value: &mut Value, is_script_result: bool) {
        match value {
            Value::String(text) if is_script_result && self.common.contains(text) => *text = MASK.into(),
            Value::String(text) => self.scrub(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_json(item, is_script_result)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.scrub_json(field, is_script_result)),
            _ => {}
        }
    }

    /// Scrubs the body of a request or an answer, in which a common password is a field's whole value.
    pub fn scrub_body(&self, body: &str) -> String {
        let scrub = |text: &str| {
            let mut text = self.common.iter().fold(text.to_owned(), |text, secret| mask_field(text, secret));
            self.scrub(&mut text);
            mask_tokens(text)
        };
        scrub(&in_escaped_strings(body, scrub))
    }

    fn is_empty(&self) -> bool {
        self.distinctive.is_empty() && self.common.is_empty()
    }

    /// `None` if a password is spelt like a word of the protocol, so that the event cannot be told without it.
    pub fn scrub_event(&self, event: Event) -> Option<Event> {
        if self.is_empty() {
            return Some(event);
        }
        let mut event = json!(event);
        self.scrub_json(&mut event["data"], false);
        serde_json::from_value(event).ok()
    }

    pub fn scrub_outcome(&self, mut outcome: Outcome) -> Outcome {
        if self.is_empty() {
            return outcome;
        }
        self.scrub_json(&mut outcome.data, false);
        for text in outcome.error.iter_mut().flat_map(|error| error.hint.iter_mut().chain([&mut error.message])) {
            self.scrub(text);
        }
        let mut verify = json!(outcome.verify);
        self.scrub_json(&mut verify, false);
        // It reads back unless a password is spelt like a word of the protocol, and then the details are given up.
        let Verify { verdict, elapsed_ms, .. } = outcome.verify;
        let bare =
            || Verify { elapsed_ms, ..Verify::new(verdict, "the details are withheld, as they hold a password") };
        Outcome { verify: serde_json::from_value(verify).unwrap_or_else(|_| bare()), ..outcome }
    }
}

/// Whether it is unlikely to stand in ordinary text.
fn is_distinctive(secret: &str) -> bool {
    let is_word = secret.starts_with(char::is_alphabetic) && secret.trim_end().chars().skip(1).all(char::is_lowercase);
    secret.chars().count() >= if is_word { 12 } else { 6 }
}

fn spellings(secret: &str) -> [String; 8] {
    let json = Value::from(secret).to_string();
    let strict = utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string();
    // What `encodeURIComponent` leaves as it is.
    let component = "-_.!~*'()".chars().fold(strict.clone(), |text, mark| {
        text.replace(&format!("%{:02X}", u32::from(mark)), mark.encode_utf8(&mut [0; 4]))
    });
    let form = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
    // How Chromium shows an address that stands in for a title.
    let readable = |letter: char| url::form_urlencoded::byte_serialize(&[letter as u8]).collect();
    let titled =
        secret.chars().map(|letter| if letter.is_ascii() { readable(letter) } else { letter.to_string() }).collect();
    let collapsed = secret.split_whitespace().collect::<Vec<_>>().join(" ");
    [secret.into(), json[1..json.len() - 1].into(), strict, component, form, titled, collapsed, STANDARD.encode(secret)]
}

/// A PIN is not in a longer number.
fn mask_whole(text: &str, secret: &str) -> String {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let (mut masked, mut end) = (String::new(), 0);
    for (at, _) in text.match_indices(secret) {
        let is_in_number = secret.chars().all(is_digit) && text[at + secret.len()..].starts_with(is_digit);
        masked.extend([&text[end..at], if is_in_number { secret } else { MASK }]);
        end = at + secret.len();
    }
    masked + &text[end..]
}

fn mask_parameter(text: &mut String, secret: &str) {
    let needle = format!("={secret}");
    let ends_value = |rest: &str| rest.chars().next().is_none_or(|next| "&#\" ".contains(next));
    let in_query = |before: &str| before.rsplit(' ').next().is_some_and(|word| word.contains('?'));
    let found: Vec<_> = text
        .match_indices(&needle)
        .map(|(at, _)| at)
        .filter(|&at| ends_value(&text[at + needle.len()..]) && in_query(&text[..at]))
        .collect();
    for at in found.into_iter().rev() {
        text.replace_range(at + 1..at + needle.len(), MASK);
    }
}

/// Masks a secret where it is all of a value: in JSON, XML, a form, or a part of a multipart body.
fn mask_field(text: String, secret: &str) -> String {
    const AROUND: &[(&str, &[&str])] = &[
        ("\"", &["\""]),
        ("%22", &["%22"]),
        ("=", &["&", "\""]),
        (">", &["<"]),
        ("\n", &["\r", "\n"]),
        (":", &[",", "}"]),
        (": ", &[",", "}", "\r", "\n"]),
    ];
    let (mut masked, mut end) = (String::new(), 0);
    for (at, _) in text.match_indices(secret) {
        let (before, after) = (&text[..at], &text[at + secret.len()..]);
        let closes = |ends: &[&str]| after.is_empty() || ends.iter().any(|end| after.starts_with(end));
        let is_whole =
            AROUND.iter().any(|(start, ends)| (before.is_empty() || before.ends_with(start)) && closes(ends));
        // The name of a field stays, or the mask would say what the password is.
        let is_name = after.starts_with("\":") || before.ends_with("name=\"");
        masked.extend([&text[end..at], if is_whole && !is_name { MASK } else { secret }]);
        end = at + secret.len();
    }
    masked + &text[end..]
}

/// Tokens are what an authorization header is made of, and a page may send a password hashed.
fn mask_tokens(mut text: String) -> String {
    let tokens = ["access_token", "accessToken", "refresh_token", "refreshToken", "id_token", "client_secret"];
    for name in tokens.into_iter().chain(["password", "Password", "passwd", "pwd"]) {
        let (mut masked, mut rest) = (String::new(), text.as_str());
        while let Some(at) = rest.find(name) {
            let after = &rest[at + name.len()..];
            let quoted = after.strip_prefix("\":").and_then(|after| after.trim_start().strip_prefix('"'));
            let value = quoted.or(after.strip_prefix('='));
            masked.extend([&rest[..rest.len() - value.unwrap_or(after).len()], value.map_or("", |_| MASK)]);
            rest = value.map_or(after, |value| value.trim_start_matches(|letter| !"\"& \r\n".contains(letter)));
        }
        text = masked + rest;
    }
    text
}

/// Applies `change` to what each JSON string with an escape in it stands for. JSON has many ways to spell one text.
fn in_escaped_strings(text: &str, change: impl Fn(&str) -> String) -> String {
    let (mut changed, mut rest) = (String::new(), text);
    while let Some(start) = rest.find('"') {
        let mut is_escaped = false;
        let closes = |letter: char| {
            !std::mem::replace(&mut is_escaped, false) && {
                is_escaped = letter == '\\';
                letter == '"'
            }
        };
        let Some(length) = rest[start + 1..].find(closes) else { break };
        let (literal, after) = rest[start..].split_at(length + 2);
        let meaning = literal.contains('\\').then(|| serde_json::from_str::<String>(literal).ok()).flatten();
        let respelt =
            meaning.and_then(|old| Some(change(&old)).filter(|new| *new != old)).map(|new| json!(new).to_string());
        changed.extend([&rest[..start], respelt.as_deref().unwrap_or(literal)]);
        rest = after;
    }
    changed + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scrubbed(secret: &str, text: &str) -> String {
        let (mut secrets, mut text) = (Secrets::default(), text.to_owned());
        secrets.add(secret);
        secrets.scrub(&mut text);
        text
    }

    #[test]
    fn a_password_is_masked_in_each_spelling() {
        for spelling in [r#"a "b"&c-1"#, r#"a \"b\"&c-1"#, "a+%22b%22%26c-1", "a%20%22b%22%26c-1"] {
            assert_eq!(scrubbed(r#"a "b"&c-1"#, &format!("<{spelling}>")), "<(hidden)>");
        }
    }

    #[test]
    fn a_body_is_masked_by_its_fields() {
        for (secret, body, masked) in [
            ("admin", "user=administrator&pw=admin", "user=administrator&pw=(hidden)"),
            ("password", r#"{"password": "password"}"#, r#"{"password": "(hidden)"}"#),
            ("admin", "name=\"pw\"\r\n\r\nadmin\r\n--x", "name=\"pw\"\r\n\r\n(hidden)\r\n--x"),
            ("admin", r#"{"q":"{\"pw\": \"admin\"}"}"#, r#"{"q":"{\"pw\": \"(hidden)\"}"}"#),
            ("admin", "ask your admin first", "ask your admin first"),
            ("Zebra-horse-991", r#"{"p":"WmVicmEtaG9yc2UtOTkx"}"#, r#"{"p":"(hidden)"}"#),
            ("x", r#"{"password":"9dd4e461"}"#, r#"{"password":"(hidden)"}"#),
            ("4711", r#"{"pin":4711,"id":47110}"#, r#"{"pin":(hidden),"id":47110}"#),
            ("pä/ss-w0rd", r#"["\"\u00e9", "p\u00E4\/ss-w0rd"]"#, r#"["\"\u00e9", "(hidden)"]"#),
            ("x", r#"{"access_token": "a.b", "id_token":null}"#, r#"{"access_token": "(hidden)", "id_token":null}"#),
        ] {
            let mut secrets = Secrets::default();
            secrets.add(secret);
            assert_eq!(secrets.scrub_body(body), masked);
        }
    }

    #[test]
    fn ordinary_text_that_resembles_a_password_is_kept() {
        assert_eq!(scrubbed("Administrator1", "Administrator settings"), "Administrator settings");
        assert_eq!(scrubbed("123456", "1234567 123456"), "1234567 (hidden)");
        assert_eq!(scrubbed("sunshine", r#"sunshine {"password":"sunshine"}"#), r#"sunshine {"password":"(hidden)"}"#);
    }

    #[test]
    fn a_common_password_is_masked_only_by_its_place() {
        let text = "This password is too common: /in?p=password&q=passwords level=password";
        assert_eq!(
            scrubbed("password", text),
            "This password is too common: /in?p=(hidden)&q=passwords level=password"
        );
    }
}
