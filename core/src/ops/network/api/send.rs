//! Sends a call once, follows no redirect, and judges the answer.

use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Client, Method, Response};
use serde_json::Value;

use super::messages::{ApiAnswer, ApiRequest};
use crate::authorities::Authorities;
use crate::content::DEFAULT_MAX_CHARS;
use crate::error::{Error, ErrorCode, Result};
use crate::http;
use crate::model::exact_numbers::{parse_exactly, with_plain_numbers};
use crate::model::{Config, Outcome, Proxy, Request, Verdict, Verify, Wall, clip, is_loopback, quote};
use crate::runtime::Context;
use crate::verdict::{Objection, refusal_in};

const MAX_RESPONSE_BYTES: usize = 16 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub(super) async fn send(context: &Context<'_>, call: ApiRequest) -> Result<Outcome<ApiAnswer>> {
    let ApiRequest { method, url, headers, body, is_write, idempotency_key, max_chars } = call;
    let how_to_repeat =
        idempotency_key.map(|key| format!("a repeat with the idempotency_key {key} is applied once at the most"));
    let client = client(&context.engine.config, url.as_str(), context.remaining())?;
    let request_text = format!("{url} {body}");
    let verb: Method = method.parse().map_err(|_| Error::internal())?;
    // hyper leaves out a length of 0, and some servers then answer a POST with 411.
    let length = (body.is_empty() && !verb.is_safe()).then_some(("content-length", "0"));
    let headers = headers.iter().map(|(name, value)| (name.as_str(), value.expose())).chain(length);
    let request = headers.fold(client.request(verb, url.clone()), |request, (name, value)| request.header(name, value));
    let request =
        request.body(body).build().map_err(|_| Error::invalid("the key or a header cannot be sent in HTTP"))?;
    let url = clip(url.as_str(), 300);
    if is_write {
        context.record.note_input_sent();
    }
    let response = client.execute(request).await.map_err(|error| {
        // DNS, TCP, a proxy's tunnel and the TLS handshake all come before the first byte of the request.
        if error.is_connect() {
            context.record.retract_input();
        }
        let code = if error.is_timeout() { ErrorCode::Timeout } else { ErrorCode::Unreachable };
        let error = Error::new(code, format!("{method} {url} got no answer: {}", http::cause(error)));
        Error { hint: how_to_repeat.clone(), ..error }
    })?;
    let (status, pause) = (response.status().as_u16(), seconds_to_wait(&response));
    let kept = |name: &str| Some((name.to_owned(), header(&response, name)?));
    let headers: BTreeMap<_, _> = ["link", "location", "retry-after"].into_iter().filter_map(kept).collect();
    let text =
        http::read_body(response, MAX_RESPONSE_BYTES).await.map(|body| String::from_utf8_lossy(&body).into_owned());
    let json = text.as_ref().ok().and_then(|text| parse_exactly(text).ok());
    let refusal = json.as_ref().and_then(|json| match status {
        // A record that was read may describe a failure of its own, as a failed job does.
        ..400 if !is_write && !json["id"].is_null() => None,
        ..400 => refusal_in(json),
        _ => refusal_in(json).or(json["message"].as_str().map(|words| format!("the answer {}", quote(words)))),
    });
    // The caller reads the response too, so only a clear sign of refusal makes it unsettled.
    let objection = json.as_ref().filter(|_| is_write).and_then(|json| Objection::in_answer(json, &request_text));
    let is_doubted = matches!(objection, Some(Objection::Doubt { is_blunt: true, .. }));
    let error = refusal.or(text.as_ref().err().map(|why| format!("a body that broke off: {why}")));
    let request =
        Request { method, url, redirected_to: None, status: Some(status), error, mocked: false, blocked: false };
    let (verdict, remark) = match status {
        300..400 => (Verdict::Failed, ", a redirect, which is never followed with a key"),
        // Of the 5xx statuses, only 501 and 503 mean that the write was not applied.
        500 | 502 | 504.. if is_write => (Verdict::Unsettled, ", so it may have been applied"),
        200..300 if text.is_err() && is_write => (Verdict::Unsettled, ""),
        200..300 if is_doubted => (Verdict::Unsettled, ", with an answer that may be a refusal"),
        200..300 if request.error.is_none() => (if is_write { Verdict::Changed } else { Verdict::Observed }, ""),
        _ => (Verdict::Failed, ""),
    };
    let mut verify = Verify::new(verdict, format!("{request}{remark}"));
    if verdict.is_ok() { &mut verify.requests } else { &mut verify.failed_requests }.push(request);
    verify.pending.extend(how_to_repeat.filter(|_| verdict == Verdict::Unsettled));
    // GitHub answers 403 when the rate limit is used up.
    let is_limited = status == 429 || (status == 403 && pause.is_some());
    verify.wall = is_limited.then_some(Wall::Abuse);
    let error = is_limited.then(|| Error {
        retry_after_ms: pause.and_then(|seconds| seconds.checked_mul(1000)),
        ..Error::new(ErrorCode::RateLimited, "the service has had too many calls")
    });
    let (body, truncated) = redacted_body(context, json, text.unwrap_or_default(), max_chars);
    Ok(Outcome { error, ..Outcome::new(ApiAnswer { status, body, truncated, headers }, verify) })
}

/// The body, and whether it was truncated. Secrets are masked first, as a part of one would not be recognized.
fn redacted_body(
    context: &Context<'_>,
    json: Option<Value>,
    text: String,
    max_chars: Option<usize>,
) -> (Option<Value>, bool) {
    let mut body = json.unwrap_or(text.into());
    context.engine.secrets().scrub_json(&mut body, true);
    let text = context.engine.secrets().scrub_body(&body.as_str().map_or_else(|| body.to_string(), str::to_owned));
    match max_chars.unwrap_or(DEFAULT_MAX_CHARS) {
        budget @ 1.. if text.chars().nth(budget).is_some() => {
            (Some(clip(&with_plain_numbers(&text), budget).into()), true)
        }
        _ if text.is_empty() => (None, false),
        _ => (Some(serde_json::from_str(&text).ok().filter(|_| !body.is_string()).unwrap_or(text.into())), false),
    }
}

/// It goes through the session's proxy, or else the environment's. Loopback may be plain HTTP, so it takes neither.
fn client(config: &Config, url: &str, timeout: Duration) -> Result<Client> {
    let proxy = match &config.proxy {
        _ if is_loopback(url) => http::proxy(None, ""),
        Some(proxy) => session_proxy(proxy)?,
        None => http::proxy_from_env(),
    };
    http::client(&Authorities::of(config)?, |builder| {
        builder.proxy(proxy).timeout(timeout).connect_timeout(CONNECT_TIMEOUT.min(timeout / 2))
    })
}

fn session_proxy(Proxy { server, username, password, bypass, .. }: &Proxy) -> Result<reqwest::Proxy> {
    let server = http::proxy_url(server.trim()).filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut server = server.ok_or_else(|| Error::new(ErrorCode::Unsupported, "api goes only through an HTTP proxy"))?;
    let encoded = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
    if let Some(username) = username {
        let _ = server.set_username(&encoded(username));
    }
    if let Some(password) = password.as_ref().filter(|_| !server.username().is_empty()) {
        let _ = server.set_password(Some(&encoded(password.expose())));
    }
    Ok(http::proxy(Some(server), bypass.as_deref().unwrap_or_default()))
}

fn header(response: &Response, name: &str) -> Option<String> {
    Some(clip(response.headers().get(name)?.to_str().ok()?, 2000))
}

/// By `Retry-After`, or else until a rate limit that is used up is reset.
fn seconds_to_wait(response: &Response) -> Option<u64> {
    let number = |name: &str| header(response, name)?.parse::<u64>().ok();
    let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    number("retry-after").or(reset.map(|reset| reset.saturating_sub(now)))
}
