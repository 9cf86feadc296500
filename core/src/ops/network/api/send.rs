//! Sends a call once, follows no redirect, and judges the answer.

use std::collections::BTreeMap;
use std::env;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value;
use ureq::http::Request as HttpRequest;
use ureq::{Agent, Error as Fault, Timeout};

use super::{ApiAnswer, Prepared};
use crate::content::DEFAULT_MAX_CHARS;
use crate::error::{Error, ErrorCode, Result};
use crate::model::exact_numbers::{parse_exactly, with_plain_numbers};
use crate::model::{Outcome, Proxy, Request, SecretText, Verdict, Verify, Wall, clip, is_loopback, quote};
use crate::runtime::Context;
use crate::store::unblock;
use crate::verdict::{Objection, refusal_in};

const LARGEST_ANSWER: u64 = 16 << 20;
const CONNECTING_LIMIT: Duration = Duration::from_secs(15);

struct Received {
    status: u16,
    headers: BTreeMap<String, String>,
    /// The seconds until more calls are allowed, if none is left.
    spent_for: Option<u64>,
    /// Or why it broke off.
    text: Result<String, String>,
}

pub(super) async fn send(context: &Context<'_>, call: Prepared) -> Result<Outcome<ApiAnswer>> {
    let Prepared { method, url, headers, body, is_write, idempotency_key, max_chars } = call;
    let how_to_repeat =
        idempotency_key.map(|key| format!("a repeat with the idempotency_key {key} is applied once at the most"));
    let agent = agent(context.engine.config.proxy.as_ref(), url.as_str(), context.remaining())?;
    let asked = format!("{url} {body}");
    let request = HttpRequest::builder().method(&*method).uri(url.as_str());
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(name, value.expose())).body(body);
    let request = request.map_err(|_| Error::invalid("the key or a header cannot be sent in HTTP"))?;
    context.record.set_input_sent(is_write);
    let received = unblock(move || Ok(exchange(&agent, request))).await?.map_err(|fault| {
        context.record.set_input_sent(is_write && !is_before_sending(&fault));
        let code = if matches!(fault, Fault::Timeout(_)) { ErrorCode::Timeout } else { ErrorCode::Unreachable };
        let error = Error::new(code, format!("{method} {} got no answer: {fault}", clip(url.as_str(), 300)));
        Error { hint: how_to_repeat.clone(), ..error }
    })?;
    let Received { status, headers, spent_for, text } = received;
    let json = text.as_ref().ok().and_then(|text| parse_exactly(text).ok());
    let said = json.as_ref().and_then(|json| match status {
        // A record that was read may tell of a failure of its own, as a job does.
        ..400 if !is_write && !json["id"].is_null() => None,
        ..400 => refusal_in(json),
        _ => refusal_in(json).or(json["message"].as_str().map(|words| format!("the answer {}", quote(words)))),
    });
    // The caller reads the answer, and so only a blunt doubt stands in the way.
    let objection = json.as_ref().filter(|_| is_write).and_then(|json| Objection::in_answer(json, &asked));
    let is_doubted = matches!(objection, Some(Objection::Doubt { is_blunt: true, .. }));
    let error = said.or(text.as_ref().err().map(|why| format!("a body that broke off: {why}")));
    let url = clip(url.as_str(), 300);
    let request =
        Request { method, url, redirected_to: None, status: Some(status), error, mocked: false, blocked: false };
    let (verdict, aside) = match status {
        300..400 => (Verdict::Failed, ", a redirect, which is never followed with a key"),
        // Only 501 and 503 say that the service has not begun on it.
        500 | 502 | 504.. if is_write => (Verdict::Unsettled, ", so it may have been applied"),
        200..300 if text.is_err() && is_write => (Verdict::Unsettled, ""),
        200..300 if is_doubted => (Verdict::Unsettled, ", with an answer that may be a refusal"),
        200..300 if request.error.is_none() => (if is_write { Verdict::Changed } else { Verdict::Observed }, ""),
        _ => (Verdict::Failed, ""),
    };
    let mut verify = Verify::new(verdict, format!("{request}{aside}"));
    if verdict.is_ok() { &mut verify.requests } else { &mut verify.failed_requests }.push(request);
    verify.pending.extend(how_to_repeat.filter(|_| verdict == Verdict::Unsettled));
    let pause = headers.get("retry-after").and_then(|seconds| seconds.parse().ok()).or(spent_for);
    // GitHub answers a spent allowance with 403.
    let is_limited = status == 429 || (status == 403 && pause.is_some());
    verify.wall = is_limited.then_some(Wall::Abuse);
    let error = is_limited.then(|| Error {
        retry_after_ms: pause.and_then(|seconds| seconds.checked_mul(1000)),
        ..Error::new(ErrorCode::RateLimited, "the service has had too many calls")
    });
    let (body, truncated) = told(context, json, text.unwrap_or_default(), max_chars);
    Ok(Outcome { error, ..Outcome::new(ApiAnswer { status, body, truncated, headers }, verify) })
}

/// Masked before it is cut.
fn told(context: &Context<'_>, json: Option<Value>, text: String, max_chars: Option<usize>) -> (Option<Value>, bool) {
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

/// The session's proxy, or else the environment's. Neither is given a key in the clear.
fn agent(proxy: Option<&Proxy>, url: &str, time: Duration) -> Result<Agent> {
    let proxy = match proxy {
        _ if is_loopback(url) => None,
        Some(proxy) => Some(through(proxy)?),
        None => ureq::Proxy::try_from_env(),
    };
    let config = crate::http::agent().proxy(proxy).max_redirects(0).http_status_as_error(false);
    let config = config.timeout_global(Some(time)).timeout_connect(Some(CONNECTING_LIMIT.min(time / 2)));
    Ok(config.user_agent(concat!("surehand/", env!("CARGO_PKG_VERSION"))).build().into())
}

fn through(proxy: &Proxy) -> Result<ureq::Proxy> {
    let unsupported = || Error::new(ErrorCode::Unsupported, "api goes only through an HTTP proxy");
    let server = ureq::Proxy::new(proxy.server.trim()).ok().filter(|_| !proxy.server.trim().starts_with("socks"));
    let server = server.ok_or_else(unsupported)?;
    let mut builder = ureq::Proxy::builder(server.protocol()).host(server.host()).port(server.port());
    if let Some(username) = proxy.username.as_deref().or(server.username()) {
        let password = proxy.password.as_ref().map(SecretText::expose).or(server.password());
        builder = builder.username(username).password(password.unwrap_or_default());
    }
    let direct = proxy.bypass.iter().flat_map(|hosts| hosts.split(',')).map(str::trim);
    direct.fold(builder, |builder, host| builder.no_proxy(host)).build().map_err(|_| unsupported())
}

fn exchange(agent: &Agent, request: HttpRequest<String>) -> Result<Received, Fault> {
    let has_no_body = request.body().is_empty() && request.method().is_safe();
    let mut response = if has_no_body { agent.run(request.map(drop))? } else { agent.run(request)? };
    let header = |name: &str| Some((name.to_owned(), clip(response.headers().get(name)?.to_str().ok()?, 2000)));
    let headers = ["link", "location", "retry-after"].into_iter().filter_map(header).collect();
    let number = |name: &str| header(name)?.1.parse::<u64>().ok();
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let is_spent = number("x-ratelimit-remaining") == Some(0);
    let spent_for = number("x-ratelimit-reset").filter(|_| is_spent).map(|reset| reset.saturating_sub(now));
    let bytes = response.body_mut().with_config().limit(LARGEST_ANSWER).read_to_vec();
    let text = bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).map_err(|fault| fault.to_string());
    Ok(Received { status: response.status().as_u16(), headers, spent_for, text })
}

fn is_before_sending(fault: &Fault) -> bool {
    use std::io::ErrorKind::{ConnectionRefused, HostUnreachable, NetworkUnreachable};
    match fault {
        Fault::Io(error) => matches!(error.kind(), ConnectionRefused | HostUnreachable | NetworkUnreachable),
        Fault::Timeout(stage) => matches!(stage, Timeout::Resolve | Timeout::Connect),
        fault => matches!(
            fault,
            Fault::HostNotFound | Fault::ConnectionFailed | Fault::ConnectProxyFailed(_) | Fault::Tls(_)
        ),
    }
}
