//! Sorts an action's requests: what each is for, and how it ended.

use std::collections::HashMap;
use std::time::{SystemTime, UNIX_EPOCH};

use regex_lite::Captures;

use super::responses::{ResponseBody, Responses};
use crate::browser::{Exchange, Resource};
use crate::model::{App, LazyRegex, Request, pattern, same_site, without_query};
use crate::policy::{self, PERHAPS_TELEMETRY, TELEMETRY};
use crate::verdict::{Author, Ending, Http, LEXICON, Objection, Observation, Role};

static LISTING: LazyRegex = pattern!(r"(?i)/(list|search|find)/?$");
/// Chromium's errors for a connection that broke after the request may have left. `ERR_FAILED` hides a CORS refusal.
static BROKE_OFF: LazyRegex = pattern!(
    r"^net::ERR_(CONNECTION_(RESET|CLOSED|ABORTED)|EMPTY_RESPONSE|TIMED_OUT|FAILED|NETWORK_CHANGED|INVALID_HTTP_RESPONSE",
    r"|INCOMPLETE_CHUNKED_ENCODING|CONTENT_LENGTH_MISMATCH|(HTTP2|QUIC)_\w+)$"
);
/// A number that is further from the present is an id or a date, and no time stamp.
const CLOCK_STAMP_WITHIN_S: u64 = 300;
/// A gateway gives these when the app's answer has not reached it.
const GATEWAY_STATUSES: [u16; 2] = [502, 504];

/// One of an action's requests.
pub(super) struct Attributed {
    pub exchange: Exchange,
    pub role: Role,
    pub author: Author,
}

/// What tells the app's own requests from a third party's.
#[derive(Clone, Copy, Default)]
pub(super) struct Ownership<'a> {
    /// The page's address, and those of the form and frame that were used.
    pub addresses: &'a [&'a str],
    pub app: Option<&'a App>,
    /// The URLs of cross-origin writes that the page awaits.
    pub awaited: &'a [String],
}

fn path_of(url: &str) -> &str {
    let url = without_query(url);
    url.splitn(4, '/').nth(3).map_or("", |path| &url[url.len() - path.len() - 1..])
}

fn only_reads(exchange: &Exchange) -> bool {
    policy::only_reads(&exchange.method, &exchange.body_start)
}

/// After a successful request, a page may refresh itself by a POST to a list endpoint that this server lacks. That is
/// not a failed write.
fn asks_for_missing_listing(exchange: &Exchange, all: &[Attributed]) -> bool {
    let went_before =
        |it: &Attributed| !it.exchange.has_failed() && it.exchange.answered_at.is_some_and(|at| at < exchange.sent_at);
    matches!(exchange.status, Some(404 | 405 | 501))
        && LISTING.is_match(path_of(&exchange.url))
        && all.iter().any(went_before)
}

impl Ownership<'_> {
    /// A cross-site request goes to the app's API if it has credentials, and may do so if the page awaits it.
    pub fn role_of(self, exchange: &Exchange) -> Role {
        let path = path_of(&exchange.url);
        let may_collect = exchange.is_fetch() && matches!(&*exchange.method, "GET" | "POST");
        let is_named = self.app.is_some_and(|app| app.has_api_at(&exchange.url));
        let is_apps = exchange.resource == Resource::Document
            || is_named
            || self.addresses.iter().any(|url| same_site(url, &exchange.url))
            || (exchange.is_authorized && !exchange.is_by_vendor);
        let is_awaited = !exchange.is_by_vendor && self.awaited.contains(&exchange.url);
        match () {
            () if !(is_apps || is_awaited) || (may_collect && TELEMETRY.is_match(path)) => Role::Aside,
            () if only_reads(exchange) => Role::Read,
            () if !is_apps && PERHAPS_TELEMETRY.is_match(path) => Role::Aside,
            () if !is_apps || (may_collect && !is_named && PERHAPS_TELEMETRY.is_match(path)) => Role::Report,
            () => Role::Write,
        }
    }
}

/// Says how each request ended, going by its last try. One that a new document cut off is excused.
pub(super) fn endings(all: &[Attributed], responses: &Responses, page: &str, seen: &Observation) -> Vec<Http> {
    let went_well = |exchange: &&Exchange| {
        exchange.status.is_some() && !exchange.has_failed() && refusal_of(exchange, responses).is_none()
    };
    let exchanges = all.iter().map(|it| &it.exchange);
    let has_trouble = !exchanges.clone().all(|it| it.is_open() || went_well(&it));
    let last_success: HashMap<_, _> =
        exchanges.filter(|it| has_trouble && went_well(it)).map(|it| (retry_key(it), it.sent_at)).collect();
    let is_overruled = |refused: &Exchange| {
        let mut later =
            all.iter().filter(|it| it.role == Role::Write && Some(it.exchange.sent_at) > refused.answered_at);
        later.any(|it| went_well(&&it.exchange) && endpoint(&it.exchange) != endpoint(refused))
    };
    // A search or an autosave gives up its request when the next key comes.
    let is_replaced = |given_up: &Exchange| {
        let mut later = all.iter().map(|it| &it.exchange).filter(|it| it.sent_at > given_up.sent_at);
        seen.action.edited && later.any(|it| it.method == given_up.method && path_of(&it.url) == path_of(&given_up.url))
    };
    let describe = |Attributed { exchange, role, author }: &Attributed| {
        let retried_at = has_trouble.then(|| last_success.get(&retry_key(exchange)).copied()).flatten();
        let (refusal, is_given_up) = (refusal_of(exchange, responses), exchange.status.is_none() && exchange.abandoned);
        let is_lost = exchange.status.is_some_and(|status| GATEWAY_STATUSES.contains(&status))
            || (exchange.status < Some(400) && exchange.error.as_ref().is_some_and(|it| BROKE_OFF.is_match(it)));
        let ending = match () {
            () if exchange.is_open() => Ending::Open,
            () if exchange.is_blocked => Ending::Failed,
            () if is_given_up
                && (seen.is_new_page() || is_replaced(exchange) || retried_at > Some(exchange.sent_at)) =>
            {
                Ending::Superseded
            }
            () if is_given_up => Ending::Lost,
            () if !exchange.has_failed() && exchange.is_streaming() => Ending::Streaming,
            () if !exchange.has_failed() && refusal.is_none() => Ending::Accepted,
            // An identical request that ran at the same time is not a retry.
            () if retried_at > exchange.answered_at => Ending::Superseded,
            () if is_lost && !exchange.is_mocked => Ending::Lost,
            () if exchange.has_failed() => Ending::Failed,
            () if is_overruled(exchange) => Ending::Overruled,
            () => Ending::Refused,
        };
        let summary = exchange.summary(page);
        // `Aside` requests are not listed, but can meet an expectation. A mocked one must be listed.
        let is_hidden_mock = exchange.is_mocked && *role == Role::Aside && ending == Ending::Accepted;
        Http {
            summary: Request { error: summary.error.or(refusal), ..summary },
            role: if is_hidden_mock || (*role == Role::Write && asks_for_missing_listing(exchange, all)) {
                Role::Read
            } else {
                *role
            },
            author: *author,
            ending,
            objection: objection_of(exchange, responses).cloned(),
            is_page_load: exchange.resource == Resource::Document && !exchange.changes_state() && !exchange.is_mocked,
            is_expected: false,
            blocked_by: exchange.blocked_by.clone(),
        }
    };
    all.iter().map(describe).collect()
}

/// Equal for repeats of one save. A PUT or PATCH names its record in the URL, so its body is ignored.
pub(super) fn save_key(exchange: &Exchange) -> String {
    let body =
        if exchange.method == "POST" { retry_key(exchange).replace(char::is_numeric, "") } else { String::new() };
    format!("{} {} {body}", exchange.method, path_of(&exchange.url))
}

/// The URL without its query and its numbers.
pub(super) fn url_pattern(url: &str) -> String {
    without_query(url).replace(char::is_numeric, "")
}

/// What the items of one batch share.
pub(super) fn endpoint(exchange: &Exchange) -> String {
    exchange.url.replace(char::is_numeric, "")
}

fn objection_of<'a>(exchange: &Exchange, responses: &'a Responses) -> Option<&'a Objection> {
    if let Some(ResponseBody::Read(objection)) = responses.of(exchange) { objection.as_ref() } else { None }
}

/// A `fetch` write that is redirected to a login page ends with HTTP 200, but was refused.
fn refusal_of(exchange: &Exchange, responses: &Responses) -> Option<String> {
    if let Some(Objection::Refusal(words)) = objection_of(exchange, responses) {
        return Some(words.clone());
    }
    let destination = exchange.redirected_to.as_deref().filter(|_| exchange.is_fetch() && exchange.changes_state())?;
    let is_meant = LEXICON.is_sign_in(path_of(&exchange.url)) || LEXICON.is_sign_out(&exchange.url);
    (LEXICON.is_sign_in(path_of(destination)) && !is_meant).then(|| "is a login page".into())
}

/// Equal for retries of one request: timestamps, nonces and the like are removed. It differs between a batch's items.
fn retry_key(exchange: &Exchange) -> String {
    static PER_TRY: LazyRegex =
        pattern!(r#"WebKitFormBoundary\w+|\b(1\d{9})(\d{3})?\b|(?i:attempt|retry|nonce|csrf)\w*"?[=:]\s*"?[\w-]+"#);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let unless_data = |found: &Captures<'_>| {
        let seconds = found.get(1).and_then(|digits| digits.as_str().parse::<u64>().ok());
        if seconds.is_some_and(|it| it.abs_diff(now) > CLOCK_STAMP_WITHIN_S) {
            found[0].to_owned()
        } else {
            String::new()
        }
    };
    PER_TRY
        .replace_all(&format!("{} {} {}", exchange.method, exchange.url, exchange.body_start), unless_data)
        .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_a_registrable_domain() {
        assert!(same_site("https://app.shop.co.uk/a", "https://api.shop.co.uk:8443/b"));
        assert!(!same_site("https://shop.co.uk/", "https://other.co.uk/"));
        assert!(!same_site("http://127.0.0.1/", "http://10.0.0.1/"));
        assert!(!same_site("about:blank", "about:blank"));
    }
}
