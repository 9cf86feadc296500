//! The ways in which a JSON answer says no, though its status says yes.

use serde_json::Value;

use super::tone::tone_of_words;
use crate::model::{Tone, quote};

/// The fields of one answer in a batch, as against those of a record in a list.
const ENVELOPE: [&str; 6] = ["error", "errors", "data", "extensions", "id", "jsonrpc"];
const SUCCESS_FLAGS: [&str; 7] = ["ok", "isok", "success", "issuccess", "successful", "issuccessful", "succeeded"];
const ERROR_FLAGS: [&str; 5] = ["error", "errors", "haserror", "haserrors", "iserror"];
const ERROR_CODES: [&str; 2] = ["errcode", "errorcode"];
/// Error fields besides `error` and `errors`. In a record they describe that record, and not this request.
const ERROR_TEXTS: [&str; 6] = ["err", "errmsg", "errormsg", "errormessage", "errormessages", "validationerrors"];
pub(super) const FAILED_STATES: [&str; 4] = ["error", "fail", "failed", "failure"];

/// Errors with no data, as GraphQL and JSON-RPC give them, or a plain `"ok": false`.
pub(crate) fn refusal_in(body: &Value) -> Option<String> {
    if let Value::Array(batch) = body {
        return batch.iter().filter(|one| is_envelope(one)).find_map(refusal_in);
    }
    let has_data = results_in(body).any(|part| !part.is_null());
    let says_no = says_no(body);
    let complaint = complaint_in(body).filter(|_| says_no || !(has_data || says_yes(body)));
    let of_a_mutation = || results_in(body).find_map(complaint_of_mutation);
    match complaint.or_else(of_a_mutation).or(message_of(body).filter(|_| says_no)) {
        Some(words) => Some(format!("the answer {}", quote(words))),
        None => says_no.then(|| "an answer that says it failed".into()),
    }
}

/// `errormessage` names `errorMessage`, `ErrorMessage` and `error_message` alike.
pub(super) fn fields_named<'a>(body: &'a Value, names: &[&str]) -> impl Iterator<Item = &'a Value> {
    body.as_object().into_iter().flatten().filter(|(name, _)| is_among(name, names)).map(|(_, field)| field)
}

fn is_among(name: &str, names: &[&str]) -> bool {
    let letters = || name.bytes().filter(|it| !b"_-".contains(it)).map(|it| it.to_ascii_lowercase());
    names.iter().any(|known| known.bytes().eq(letters()))
}

pub(super) fn results_in(body: &Value) -> impl Iterator<Item = &Value> {
    fields_named(body, &["data"]).filter_map(Value::as_object).flat_map(|data| data.values())
}

pub(super) fn complaint_in(body: &Value) -> Option<&str> {
    let has_good_code = fields_named(body, &ERROR_CODES).any(|code| code == 0 || code == "0" || code == 200);
    let texts = fields_named(body, &ERROR_TEXTS).filter(|_| !has_good_code).find_map(first_words);
    fields_named(body, &["errors", "error"]).find_map(first_words).or(texts.filter(|_| !is_record(body)))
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

pub(super) fn message_of(body: &Value) -> Option<&str> {
    fields_named(body, &["message", "msg", "detail"]).find_map(Value::as_str)
}

pub(super) fn is_error_status(field: &Value) -> bool {
    field.as_u64().is_some_and(|status| (400..600).contains(&status))
}

pub(super) fn says_yes(body: &Value) -> bool {
    fields_named(body, &SUCCESS_FLAGS).any(|flag| flag == true)
}

pub(super) fn says_no(body: &Value) -> bool {
    let reads = |field: &Value, words: &[&str]| field.as_str().is_some_and(|said| is_among(said, words));
    let has = |names: &[&str], test: &dyn Fn(&Value) -> bool| fields_named(body, names).any(test);
    // Beside other counts, a zero is one too.
    let has_counts = (body.as_object().into_iter().flatten())
        .any(|(name, it)| it.is_number() && !is_among(name, &SUCCESS_FLAGS) && !is_among(name, &["code", "status"]));
    let is_off = |flag: &Value| flag == false || (flag == 0 && !has_counts) || reads(flag, &["false"]);
    let is_bad_code = |code: &Value| is_error_status(code) || code.as_i64().is_some_and(i64::is_negative);
    let explains = |tone| message_of(body).is_some_and(|words| tone_of_words(words) == tone);
    let has_failed = has(&["status", "result", "type"], &|state| reads(state, &FAILED_STATES))
        || has(&ERROR_FLAGS, &|flag| flag == true)
        || has(&ERROR_CODES, &|code| code.as_i64().is_some_and(|code| code != 0 && code != 200))
        || (has(&["code", "status", "statuscode"], &is_bad_code)
            && message_of(body).is_some()
            && !explains(Tone::Success))
        || (has(&["status"], &is_off) && explains(Tone::Error));
    has(&SUCCESS_FLAGS, &is_off)
        || has(&["status"], &|state| reads(state, &["error", "fail"]))
        || (has_failed && !is_record(body) && !says_yes(body))
}

/// A record, such as a build or a log's entry, has a state and a code of its own.
pub(super) fn is_record(body: &Value) -> bool {
    let is_id = |name: &str| is_among(name, &["id", "uuid"]) || name.ends_with("_id") || name.ends_with("Id");
    let mut names = body.as_object().into_iter().flat_map(|fields| fields.keys());
    names.any(|name| is_id(name) && !is_among(name, &["requestid", "traceid", "correlationid", "logid", "errorid"]))
}

fn first_words(errors: &Value) -> Option<&str> {
    match errors {
        Value::String(words) => Some(&**words).filter(|words| !is_among(words, &["", "0", "ok", "none", "success"])),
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
            json!({ "Success": false, "Message": "No" }),
            json!({ "is_success": false }),
            json!({ "hasError": true }),
            json!({ "errcode": 40001, "errmsg": "invalid credential" }),
            json!({ "errorMessage": "Task timed out", "errorType": "Error", "RequestId": "a1" }),
            json!({ "validationErrors": [{ "field": "name", "message": "Required" }] }),
            json!({ "type": "failure", "status": 400, "data": "[]" }),
            json!({ "code": -1, "msg": "Busy" }),
            json!({ "status": false, "message": "Not saved" }),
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
            json!({ "code": 500, "message": "Account created" }),
            json!({ "errorCode": "0", "errorMessage": "Fine" }),
            json!({ "errcode": 0, "errmsg": "ok" }),
            json!({ "error": false, "message": "Saved" }),
            json!({ "ID": 7, "errorMessage": "Disk full", "hasError": true }),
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
