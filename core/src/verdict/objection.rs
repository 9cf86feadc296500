//! Finds a refusal, or something that may be one, in the body of a response.

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::refusal::{
    FAILED_STATES, complaint_in, fields_named, is_error_status, is_record, message_of, refusal_in, results_in, says_no,
    says_yes,
};
use super::tone::tone_of_words;
use crate::model::{LazyRegex, Tone, pattern, quote, spaced};

/// States that are a refusal unless the request was to bring one of them about.
const REFUSED_STATES: [&str; 4] = ["declined", "rejected", "refused", "denied"];
const REFUSAL_STEMS: [&str; 5] = ["declin", "reject", "refus", "deny", "denied"];
const DONE_FLAGS: [&str; 8] = ["saved", "created", "updated", "deleted", "sent", "accepted", "applied", "stored"];
const WRAPPERS: [&str; 5] = ["d", "data", "meta", "response", "result"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Objection {
    Refusal(String),
    /// A refusal, or only the state of something. A blunt one is more likely the first.
    Doubt {
        words: String,
        is_blunt: bool,
    },
}

impl Objection {
    /// `asked` is the words of the request and of the control that sent it.
    pub(crate) fn in_answer(body: &Value, asked: &str) -> Option<Self> {
        (refusal_in(body).map(Self::Refusal))
            .or_else(|| wrapped_refusal(body))
            .or_else(|| complaint_beside_data(body))
            .or_else(|| doubtful_state(body, asked))
            .or_else(|| doubtful_flag(body))
            .or_else(|| nothing_done(body))
            .or_else(|| lone_complaint(body, asked))
    }
}

fn doubt(said: &str, is_blunt: bool) -> Objection {
    Objection::Doubt { words: format!("the answer {said}"), is_blunt }
}

/// A failure inside `data` or the like may only be the result of a check that ran well.
fn wrapped_refusal(body: &Value) -> Option<Objection> {
    let refuses = |part: &&Value| !is_record(part) && (says_no(part) || has_error_status(part));
    let results = results_in(body).filter(|_| !is_record(&body["data"]));
    let part = fields_named(body, &WRAPPERS).chain(results).find(refuses).filter(|_| !is_record(body))?;
    Some(doubt(&message_of(part).map_or("that a part of it failed".into(), quote), true))
}

/// GraphQL's `errors` beside data is a partial result. Elsewhere the data may only explain the refusal.
fn complaint_beside_data(body: &Value) -> Option<Objection> {
    let may_refuse = !(body["errors"].is_array() || says_yes(body) || is_record(body));
    complaint_in(body).filter(|_| may_refuse).map(|words| doubt(&quote(words), true))
}

fn has_error_status(body: &Value) -> bool {
    fields_named(body, &["status", "statuscode"]).any(is_error_status)
}

fn doubtful_state(body: &Value, asked: &str) -> Option<Objection> {
    fields_named(body, &["status", "statuscode", "state", "result", "resultcode"]).find_map(|field| {
        let state = field.as_str().unwrap_or_default().to_lowercase();
        let is_blunt = match &*state {
            _ if is_error_status(field) => !is_record(body),
            state if REFUSED_STATES.contains(&state) && !asks_for(asked, &REFUSAL_STEMS) => !is_record(body),
            state if FAILED_STATES.contains(&state) && !asks_for(asked, &["fail"]) => false,
            _ => return None,
        };
        Some(doubt(&field.as_str().map_or_else(|| field.to_string(), quote), is_blunt))
    })
}

/// `false` is only a doubt: it may be the new state of a switch.
fn doubtful_flag(body: &Value) -> Option<Objection> {
    let is_off = *body == false || fields_named(body, &["valid", "status"]).any(|flag| flag == false);
    match message_of(body).filter(|_| is_off) {
        Some(words) if tone_of_words(words) == Tone::Success => None,
        Some(words) => Some(doubt(&quote(words), !is_record(body))),
        None => is_off.then(|| doubt("false", false)),
    }
}

/// `"saved": false` is only a doubt: it may mean that a bookmark was removed.
fn nothing_done(body: &Value) -> Option<Objection> {
    let mut flags = fields_named(body, &DONE_FLAGS).peekable();
    let is_undone = flags.peek().is_some() && flags.all(|flag| flag == false) && !is_record(body) && !says_yes(body);
    let complaint = message_of(body).filter(|words| tone_of_words(words) == Tone::Error);
    is_undone.then(|| doubt(&complaint.map_or("that nothing was done".into(), quote), complaint.is_some()))
}

/// Words that the request sent are only an echo.
fn lone_complaint(body: &Value, asked: &str) -> Option<Objection> {
    let is_alone = body.as_object().is_some_and(|fields| fields.len() == 1);
    let words = body.as_str().or(message_of(body).filter(|_| is_alone))?;
    let is_echo = || spaced(&percent_decode_str(asked).decode_utf8_lossy()).contains(&spaced(words));
    (tone_of_words(words) == Tone::Error && !is_echo()).then(|| doubt(&quote(words), true))
}

/// URL fields are left out: a payment with a `decline_url` does not ask to be declined.
fn asks_for(asked: &str, stems: &[&str]) -> bool {
    static ADDRESS_FIELD: LazyRegex = pattern!(r#"(?i)[\w-]*ur[li]"?\s*[:=]\s*"?[^\s&"]*"#);
    let words = spaced(&ADDRESS_FIELD.replace_all(asked, " "));
    words.split(' ').any(|word| stems.iter().any(|stem| word.starts_with(stem)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn bluntness(body: &Value) -> Option<bool> {
        Objection::in_answer(body, "Save /notes text=Sorry%2C+I+can%27t+come").map(|objection| match objection {
            Objection::Doubt { is_blunt, .. } => is_blunt,
            Objection::Refusal(words) => panic!("{body} was taken for a refusal: {words}"),
        })
    }

    #[test]
    fn what_is_more_likely_a_refusal_than_a_state_is_blunt() {
        for body in [
            json!({ "d": { "Success": false } }),
            json!({ "data": { "success": false, "message": "Out of stock" } }),
            json!({ "data": { "buy": { "success": false } } }),
            json!({ "meta": { "status": 403 }, "response": [] }),
            json!({ "statusCode": 500, "body": "Internal error" }),
            json!({ "resultCode": "Refused" }),
            json!({ "status": false, "message": "Locked" }),
            json!({ "detail": "Permission denied" }),
            json!("error"),
            json!({ "error": "Quota reached", "data": { "used": 10 } }),
            json!({ "saved": false, "message": "Could not save" }),
        ] {
            assert_eq!(bluntness(&body), Some(true), "{body}");
        }
        for body in [json!({ "status": false }), json!({ "id": 1, "status": 404 }), json!({ "saved": false })] {
            assert_eq!(bluntness(&body), Some(false), "{body}");
        }
    }

    #[test]
    fn ordinary_answers_raise_no_doubt() {
        for body in [
            json!({ "status": false, "message": "Status updated" }),
            json!({ "data": { "id": 4, "success": false } }),
            json!({ "id": 4, "result": { "ok": false } }),
            json!({ "data": { "id": 4, "attributes": { "status": "failed" } } }),
            json!({ "liked": false }),
            json!({ "created": false, "updated": true }),
            json!({ "id": 4, "deleted": false }),
            json!({ "error": null, "data": { "used": 10 } }),
            json!({ "errors": [{ "message": "No avatar" }], "data": { "pay": 1 } }),
            json!({ "status": 0 }),
            json!({ "message": "Sorry, I can't come" }),
            json!({ "message": "The build failed", "from": "Ada" }),
            json!("ok"),
        ] {
            assert_eq!(bluntness(&body), None, "{body}");
        }
    }
}
