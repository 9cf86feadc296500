//! Reads response bodies and socket messages, since an app may refuse with HTTP 200.

use std::collections::HashMap;

use serde_json::Value;

use crate::browser::{Exchange, NoText, Part, Tab};
use crate::model::{App, LazyRegex, one_line, parse_lenient, pattern, quote};
use crate::verdict::{LEXICON, Objection, refusal_in};

const BODIES_READ: usize = 1000;
const LARGEST_BODY: usize = 8 << 20;
/// Longer plain text is content.
const LONGEST_COMPLAINT: usize = 300;
const LONGEST_PREFIX: usize = 60;

#[derive(Clone)]
pub(super) enum ResponseBody {
    Read(Option<Objection>),
    Unread,
}

/// The responses of one action, by request id.
#[derive(Default)]
pub(super) struct Responses(HashMap<String, ResponseBody>);

impl Responses {
    pub fn of(&self, exchange: &Exchange) -> Option<&ResponseBody> {
        self.0.get(&exchange.id)
    }

    /// `subject` is the control that was used.
    pub async fn read(&mut self, tab: &Tab, exchange: &Exchange, subject: &str, app: Option<&App>) {
        if self.0.contains_key(&exchange.id) || !may_hold_refusal(exchange) {
            return;
        }
        let body = match self.0.len() < BODIES_READ && exchange.bytes_received <= LARGEST_BODY {
            true => tab.body(exchange, Part::Response).await.ok(),
            false => None,
        };
        let answer = match body {
            Some(Ok(text)) => {
                let asked = format!("{subject} {} {}", exchange.url, exchange.body_start);
                ResponseBody::Read(objection_in(&text, exchange, &asked, app))
            }
            // The browser does not keep an event stream's body, and the page shows its result anyway.
            Some(Err(reason)) if reason == NoText::Binary || !exchange.is_json() => ResponseBody::Read(None),
            _ => ResponseBody::Unread,
        };
        self.0.insert(exchange.id.clone(), answer);
    }
}

fn may_hold_refusal(exchange: &Exchange) -> bool {
    let is_text = exchange.is_json()
        || (exchange.is_fetch() && (exchange.media_type.starts_with("text/") || exchange.media_type.ends_with("xml")));
    let is_answer = exchange.changes_state() || exchange.url.contains("graphql") || exchange.is_event_stream();
    is_text && is_answer && !exchange.is_open() && !exchange.is_streaming() && !exchange.has_failed()
}

fn objection_in(text: &str, exchange: &Exchange, asked: &str, app: Option<&App>) -> Option<Objection> {
    if let Ok(body) = parse_lenient::<Value>(text.trim_start_matches('\u{feff}')) {
        return match app.filter(|app| app.describes(&body)) {
            Some(app) => named_refusal(app, &body).map(Objection::Refusal),
            None => Objection::in_answer(&body, asked),
        };
    }
    if text.trim_start().starts_with('<') && !exchange.is_event_stream() {
        return Some(objection_in_markup(text, exchange, asked));
    }
    // An event stream, or JSON in lines.
    let refusal = text.lines().find_map(|line| refusal_in_message(line, app));
    refusal.map(|words| Objection::Doubt { words, is_blunt: true }).or_else(|| complaint_in(text, asked))
}

fn complaint_in(text: &str, asked: &str) -> Option<Objection> {
    (text.len() <= LONGEST_COMPLAINT).then(|| Objection::in_answer(&one_line(text).into(), asked)).flatten()
}

/// HTML and XML have no standard sign of success, so they prove nothing until the page shows a result.
fn objection_in_markup(markup: &str, exchange: &Exchange, asked: &str) -> Objection {
    static TAG: LazyRegex = pattern!(r"<[^>]*>");
    static PASSWORD_FIELD: LazyRegex = pattern!(r#"type=["']?password"#);
    let complaint = (markup.len() <= LONGEST_COMPLAINT).then(|| complaint_in(&TAG.replace_all(markup, " "), asked));
    let is_login = || exchange.redirected_to.is_some() && PASSWORD_FIELD.is_match(markup) && !asked.contains("passw");
    complaint.flatten().unwrap_or_else(|| {
        match is_login() && !LEXICON.is_sign_out(asked) && !LEXICON.is_sign_in(asked) {
            true => Objection::Doubt { words: "a page that asks for a password".into(), is_blunt: true },
            false => Objection::Doubt { words: "markup that the page does not show".into(), is_blunt: false },
        }
    })
}

fn named_refusal(app: &App, body: &Value) -> Option<String> {
    app.refusal_in(body).map(|said| format!("the answer {}", quote(&said)))
}

/// Protocols frame their JSON: Socket.IO, SockJS and event streams put a prefix before it, and SignalR a mark after it.
pub(super) fn refusal_in_message(text: &str, app: Option<&App>) -> Option<String> {
    let start = text.find(['{', '[']).filter(|start| *start <= LONGEST_PREFIX)?;
    let mut messages = text[start..].split('\u{1e}').filter_map(|part| parse_lenient::<Value>(part).ok());
    messages.find_map(|message| refusal_in_payload(&message, app))
}

/// The payload may be in a list, in a field of that name, or in a string.
fn refusal_in_payload(message: &Value, app: Option<&App>) -> Option<String> {
    match (message, app.filter(|app| app.describes(message))) {
        (_, Some(app)) => named_refusal(app, message),
        (Value::Array(parts), _) => parts.iter().find_map(|part| match part {
            Value::String(inner) if inner.starts_with('{') => refusal_in(&parse_lenient(inner).ok()?),
            part => refusal_in(part).filter(|_| part.is_object()),
        }),
        _ => refusal_in(message).or_else(|| refusal_in(&message["payload"]).filter(|_| message["payload"].is_object())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_found_in_each_common_framing() {
        for message in [
            r#"data: {"error":"Locked"}"#,
            r#"1:{"error":"Locked"}"#,
            r#"43/orders,1[{"error":"Locked"}]"#,
            r#"a["{\"error\":\"Locked\"}"]"#,
            "{\"type\":6}\u{1e}{\"type\":3,\"error\":\"Locked\"}\u{1e}",
            r#"{"type":"next","payload":{"data":null,"errors":[{"message":"Locked"}]}}"#,
            r#"["4","5","lv:1","phx_reply",{"status":"error","message":"Locked"}]"#,
        ] {
            assert_eq!(refusal_in_message(message, None).as_deref(), Some(r#"the answer "Locked""#), "{message}");
        }
        for message in ["error", r#"42["chat",{"text":"error"}]"#, r#"{"payload":{"data":{"buy":1}}}"#, "{"] {
            assert_eq!(refusal_in_message(message, None), None, "{message}");
        }
    }
}
