//! The ways in which a JSON answer says no, though its status says yes.

use serde_json::Value;

use crate::model::quote;

/// The fields of one answer in a batch, as against those of a record in a list.
const ENVELOPE: [&str; 6] = ["error", "errors", "data", "extensions", "id", "jsonrpc"];

/// States that are a refusal unless the request was to bring them about, each with the stem of its verb.
const BLUNT_STATES: [(&str, &str); 4] =
    [("declined", "declin"), ("rejected", "reject"), ("refused", "refus"), ("denied", "deny")];
const FAILED_STATES: [&str; 4] = ["error", "fail", "failed", "failure"];

/// What an answer holds against its request.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    pub(super) fn in_answer(body: &Value, asked: &str) -> Option<Self> {
        refusal_in(body).map(Self::Refusal).or_else(|| Self::doubt_in(body, asked))
    }

    fn doubt_in(body: &Value, asked: &str) -> Option<Self> {
        let doubt = |said: String, is_blunt| Some(Self::Doubt { words: format!("the answer {said}"), is_blunt });
        if *body == false {
            return doubt(body.to_string(), false);
        }
        if body["valid"] == false {
            return doubt(r#""valid": false"#.into(), false);
        }
        let asked = asked.to_lowercase();
        let is_asked = |verb: &str| asked.split(|it: char| !it.is_alphabetic()).any(|word| word.starts_with(verb));
        ["status", "state", "result"].into_iter().find_map(|field| {
            let state = body[field].as_str()?.to_lowercase();
            let said = format!("\"{field}\": {}", quote(&state));
            match BLUNT_STATES.iter().find(|(blunt, _)| *blunt == state) {
                Some((_, verb)) if is_asked(verb) || is_asked(&state) => None,
                Some(_) => doubt(said, !is_record(body)),
                None => doubt(said, false).filter(|_| FAILED_STATES.contains(&&*state) && !is_asked("fail")),
            }
        })
    }
}

/// Errors with no data, as GraphQL and JSON-RPC give them, or a plain `"ok": false`.
pub(crate) fn refusal_in(body: &Value) -> Option<String> {
    if let Value::Array(batch) = body {
        return batch.iter().filter(|one| is_envelope(one)).find_map(refusal_in);
    }
    let results = || body["data"].as_object().into_iter().flat_map(|data| data.values());
    let has_data = results().any(|part| !part.is_null());
    let says_yes = body["ok"] == true || body["success"] == true;
    let says_no = says_no(body, says_yes);
    let complaint =
        first_words(&body["errors"]).or(first_words(&body["error"])).filter(|_| says_no || !(has_data || says_yes));
    let of_a_mutation = || results().find_map(complaint_of_mutation);
    match complaint.or_else(of_a_mutation).or(message_of(body).filter(|_| says_no)) {
        Some(words) => Some(format!("the answer {}", quote(words))),
        None => says_no.then(|| "an answer that says it failed".into()),
    }
}

/// Beside something that was made, `errors` may be a report of it.
fn complaint_of_mutation(result: &Value) -> Option<&str> {
    let is_made = |(name, field): (&String, &Value)| {
        !["errors", "__typename", "clientMutationId"].contains(&&**name) && !field.is_null() && field != false
    };
    let has_made_nothing = !result.as_object()?.iter().any(is_made);
    first_words(result["userErrors"].get(0).or(result["errors"].get(0).filter(|_| has_made_nothing))?)
}

fn is_envelope(answer: &Value) -> bool {
    !answer["error"].is_string()
        && answer.as_object().is_some_and(|fields| fields.keys().all(|name| ENVELOPE.contains(&&**name)))
}

fn message_of(body: &Value) -> Option<&str> {
    body["message"].as_str().or(body["msg"].as_str())
}

fn says_no(body: &Value, says_yes: bool) -> bool {
    let fields = || body.as_object().into_iter().flatten();
    let reads = |field: &str, words: &[&str]| {
        body[field].as_str().is_some_and(|said| words.iter().any(|word| word.eq_ignore_ascii_case(said)))
    };
    // Beside other counts, a zero is one too.
    let has_counts =
        fields().any(|(name, it)| it.is_number() && !["ok", "success", "code", "status"].contains(&&**name));
    let is_off = |field: &str| body[field] == false || (body[field] == 0 && !has_counts) || reads(field, &["false"]);
    let has_error_code = body["code"].as_u64().is_some_and(|code| (400..600).contains(&code));
    let has_failed = ["status", "result"].into_iter().any(|it| reads(it, &FAILED_STATES))
        || (has_error_code && message_of(body).is_some());
    is_off("ok")
        || is_off("success")
        || reads("status", &["error", "fail"])
        || (has_failed && !is_record(body) && !says_yes)
}

/// A record, such as a build or a log's entry, has a state and a code of its own.
fn is_record(body: &Value) -> bool {
    let is_id = |name: &str| ["id", "uuid"].contains(&name) || name.ends_with("_id") || name.ends_with("Id");
    let mut names = body.as_object().into_iter().flat_map(|fields| fields.keys());
    names.any(|name| is_id(name) && !name.starts_with("request") && !name.starts_with("trace"))
}

fn first_words(errors: &Value) -> Option<&str> {
    match errors {
        Value::String(words) => {
            Some(words.as_str()).filter(|words| !["", "0", "ok", "none"].contains(&words.to_lowercase().as_str()))
        }
        Value::Array(errors) => errors.iter().find_map(first_words),
        Value::Object(fields) if fields.get("code").is_some_and(|code| code == 0 || code == "ok") => None,
        Value::Object(fields) => fields.get("message").into_iter().chain(fields.values()).find_map(first_words),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_common_way_to_say_no_is_known_and_a_record_is_none() {
        for body in [
            json!({ "status": "FAILED" }),
            json!({ "result": "error", "request_id": "a1" }),
            json!({ "success": 0 }),
            json!({ "data": { "rename": { "user": null, "ok": false, "errors": ["Mail has been taken"] } } }),
            json!({ "code": 500, "msg": "Internal error", "data": null }),
            json!([{ "result": 1 }, { "error": { "message": "UNAUTHORIZED" } }]),
            json!({ "data": { "rename": { "product": null, "userErrors": [{ "message": "Title is blank" }] } } }),
        ] {
            assert!(refusal_in(&body).is_some(), "{body}");
        }
        for body in [
            json!({ "id": 7, "status": "failed" }),
            json!({ "data": { "import": { "rows": 40, "errors": ["Row 7 was skipped"] } } }),
            json!({ "job_id": 7, "result": "fail" }),
            json!({ "ok": true, "result": "failed" }),
            json!({ "success": 0, "skipped": 3 }),
            json!({ "code": 200, "msg": "Done" }),
            json!({ "code": 415, "city": "San Francisco" }),
            json!([{ "id": 1, "error": "Disk full" }, { "at": "12:00", "error": { "message": "Disk full" } }]),
            json!({ "data": { "rename": { "product": {}, "userErrors": [] } } }),
        ] {
            assert_eq!(refusal_in(&body), None, "{body}");
        }
    }

    #[test]
    fn a_graphql_answer_is_a_refusal_only_with_no_data() {
        let errors = json!([{ "message": "No such order" }]);
        assert_eq!(
            refusal_in(&json!({ "errors": errors, "data": { "pay": null } })).unwrap(),
            r#"the answer "No such order""#
        );
        assert_eq!(refusal_in(&json!({ "errors": errors, "data": { "pay": 1 } })), None);
        assert_eq!(refusal_in(&json!([1, 2])), None);
    }

    #[test]
    fn an_error_field_refuses_only_when_it_says_something() {
        for body in
            [json!({ "error": "Denied" }), json!({ "errors": { "mail": ["Taken"] } }), json!({ "status": "fail" })]
        {
            assert!(refusal_in(&body).is_some(), "{body}");
        }
        for body in
            [json!({ "error": null }), json!({ "error": "", "errors": [] }), json!({ "ok": true, "error": "Slow" })]
        {
            assert_eq!(refusal_in(&body), None, "{body}");
        }
    }
}
