//! What an action's requests say of it.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::objection::Objection;
use crate::browser::{Exchange, Resource};
pub(super) use crate::model::same_site;
use crate::model::{Request, pattern};

static TELEMETRY: LazyLock<Regex> =
    pattern!(r"(?i)/_?(analytics|telemetry|beacons?|rum|vitals|csp-reports?|pixel)(/(collect|events?|track))?/?$");
/// These may be an app's own data, so their failure counts. Their success proves nothing.
static PERHAPS_TELEMETRY: LazyLock<Regex> =
    pattern!(r"(?i)/(track(ing)?|collect|metrics?|stats|logs?|logging|events?|ping|heartbeat)(/\w+)?/?$");
static GRAPHQL_QUERY: LazyLock<Regex> = pattern!(r#""query"\s*:\s*"(\\n|\s)*(query\b|\{)"#);
pub(super) static LOGIN_PATH: LazyLock<Regex> = pattern!(r"(?i)\b(log[-_]?in|sign[-_]?in|sessions?/new|sso)\b");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A write to the app: the same site, or a form's destination.
    Write,
    /// The same, to an address that may just collect statistics.
    Report,
    /// A read of the app's.
    Read,
    /// A third party's call, a beacon, or part of a new page's own start-up.
    Aside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Open,
    Accepted,
    Failed,
    /// HTTP says yes, and the body says no.
    Refused,
    /// The page gave it up, so nobody knows whether it landed.
    GivenUp,
    /// A later try, or a navigation, has made it irrelevant.
    Superseded,
}

/// One of an action's requests, judged.
#[derive(Clone, Debug)]
pub(crate) struct Sent {
    pub summary: Request,
    pub url: String,
    pub role: Role,
    pub ending: Ending,
    /// What the body of its answer holds against it.
    pub objection: Option<Objection>,
    /// A plain GET of a document, of which the navigation already tells.
    pub is_page_load: bool,
}

impl Sent {
    pub fn is_app_write(&self) -> bool {
        self.role == Role::Write
    }

    pub fn fails_the_action(&self) -> bool {
        match (self.role, self.ending) {
            (Role::Write | Role::Report, Ending::Failed | Ending::Refused) | (Role::Read, Ending::Refused) => true,
            // No error page takes its place, to tell of it.
            _ => self.is_page_load && self.summary.blocked,
        }
    }
}

fn path_of(url: &str) -> &str {
    let without_query = url.split(['?', '#']).next().unwrap_or(url);
    without_query.splitn(4, '/').nth(3).map_or("", |path| &without_query[without_query.len() - path.len() - 1..])
}

/// `app` is the addresses that count as the app's own: the page's, and those of the form and frame that were used.
pub(super) fn role_of(exchange: &Exchange, app: &[&str]) -> Role {
    let path = path_of(&exchange.url);
    let is_apps = exchange.resource == Resource::Document || app.iter().any(|url| same_site(url, &exchange.url));
    let is_fetch = exchange.resource == Resource::Fetch;
    match () {
        () if !is_apps || (is_fetch && TELEMETRY.is_match(path)) => Role::Aside,
        () if !exchange.changes_state() || GRAPHQL_QUERY.is_match(&exchange.body_start) => Role::Read,
        () if is_fetch && PERHAPS_TELEMETRY.is_match(path) => Role::Report,
        () => Role::Write,
    }
}

/// Whether the body of the answer is worth a look.
pub(super) fn may_hold_refusal(exchange: &Exchange) -> bool {
    let is_small = exchange.size.is_some_and(|size| size < 256 * 1024);
    exchange.is_json()
        && is_small
        && !exchange.has_failed()
        && (exchange.changes_state() || exchange.url.contains("graphql"))
}

/// Judges each request, the last try of each. `navigated` excuses those that a new document cut off.
pub(super) fn judge(exchanges: &[(Exchange, Role, Option<Objection>)], page: &str, navigated: bool) -> Vec<Sent> {
    let went_well = |(exchange, _, objection): &&(Exchange, Role, Option<Objection>)| {
        exchange.status.is_some() && !exchange.has_failed() && !matches!(objection, Some(Objection::Refusal(_)))
    };
    let has_trouble = !exchanges.iter().all(|one| went_well(&one) || one.0.is_open());
    let successes = exchanges.iter().filter(|one| has_trouble && went_well(one));
    let last_try: HashMap<_, _> = successes.map(|(exchange, ..)| (likeness(exchange), exchange.sent_at)).collect();
    let judge_one = |(exchange, role, objection): &(Exchange, Role, Option<Objection>)| {
        let retried_at = has_trouble
            .then(|| last_try.get(&likeness(exchange)).copied())
            .flatten()
            .filter(|at| *at > exchange.sent_at);
        let to_login = exchange.resource == Resource::Fetch
            && exchange.changes_state()
            && !LOGIN_PATH.is_match(path_of(&exchange.url))
            && !super::failure::is_sign_out(&exchange.url);
        let sent_to_login =
            exchange.redirected_to.as_deref().filter(|url| to_login && LOGIN_PATH.is_match(path_of(url)));
        let refusal = match objection {
            Some(Objection::Refusal(words)) => Some(words.clone()),
            _ => sent_to_login.map(|_| "is a login page".into()),
        };
        let ending = match () {
            () if exchange.is_open() => Ending::Open,
            () if exchange.is_blocked => Ending::Failed,
            () if exchange.status.is_none() && exchange.abandoned && (navigated || retried_at.is_some()) => {
                Ending::Superseded
            }
            () if exchange.status.is_none() && exchange.abandoned => Ending::GivenUp,
            () if !exchange.has_failed() && refusal.is_none() => Ending::Accepted,
            // A twin that ran at the same time is no retry.
            () if retried_at > exchange.answered_at => Ending::Superseded,
            () if exchange.has_failed() => Ending::Failed,
            () => Ending::Refused,
        };
        let summary = exchange.summary(page);
        // An aside is not listed, yet can meet an expectation. A mock must not do that unseen.
        let is_hidden_mock = exchange.is_mocked && *role == Role::Aside && ending == Ending::Accepted;
        Sent {
            summary: Request { error: summary.error.or(refusal), ..summary },
            url: exchange.url.clone(),
            role: if is_hidden_mock { Role::Read } else { *role },
            ending,
            objection: objection.clone(),
            is_page_load: exchange.resource == Resource::Document && !exchange.changes_state() && !exchange.is_mocked,
        }
    };
    // Only the first few are told, and a write that the app never saw must be among them.
    let (mocked, others): (Vec<_>, Vec<_>) =
        exchanges.iter().partition(|(exchange, ..)| exchange.is_mocked && exchange.changes_state());
    mocked.into_iter().chain(others).map(judge_one).collect()
}

/// A retry is the same request again, but for what differs on every try. The next item of a batch is not.
fn likeness(exchange: &Exchange) -> String {
    static PER_TRY: LazyLock<Regex> =
        pattern!(r#"WebKitFormBoundary\w+|\b1\d{9}(\d{3})?\b|(?i:attempt|retry|nonce|csrf)\w*"?[=:]\s*"?[\w-]+"#);
    PER_TRY.replace_all(&format!("{} {} {}", exchange.method, exchange.url, exchange.body_start), "").into_owned()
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
