//! The caller's rules for blocking and mocking.

use percent_encoding::percent_decode_str;

use super::headers::is_in_token;
use crate::browser::{Block, HeldRequest, MockResponse, RouteAction};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{quote, url_matches};

const MOST_ROUTES: usize = 200;
const LONGEST_PATTERN: usize = 2000;

pub(crate) struct Route {
    pub pattern: String,
    method: Option<String>,
    times: Option<usize>,
    /// Without one it aborts the request.
    answer: Option<MockResponse>,
    /// How many requests it has taken.
    pub hits: usize,
}

impl Route {
    /// Refuses a route that could never match.
    pub fn new(
        pattern: String,
        method: Option<String>,
        times: Option<usize>,
        answer: Option<MockResponse>,
    ) -> Result<Self> {
        let invalid = |message: &str, hint| Err(Error::invalid(message).with_hint(hint));
        let is_anchored = pattern.starts_with(['*', '/']) || pattern.starts_with("http");
        match () {
            () if pattern.len() > LONGEST_PATTERN => {
                Err(Error::new(ErrorCode::LimitExceeded, "the url is longer than 2,000 bytes"))
            }
            () if pattern.trim().is_empty() => invalid("the url is empty", "`*` matches every URL"),
            () if pattern.contains('*') && !is_anchored => {
                invalid("a url with `*` must match the whole URL", "begin it with `*`, `/` or the scheme")
            }
            () if pattern.contains('*') && pattern.contains('{') => {
                invalid("a url has no alternatives in braces", "make a route for each")
            }
            () if method.as_ref().is_some_and(|method| method.is_empty() || !method.chars().all(is_in_token)) => {
                invalid("the method is not one word", "give one such as POST, or none for all")
            }
            () if times == Some(0) => invalid("times is 0", "leave it out for no limit"),
            () => Ok(Self { pattern, method: method.map(|it| it.to_ascii_uppercase()), times, answer, hits: 0 }),
        }
    }

    fn matches(&self, method: &str, url: &str) -> bool {
        self.times.is_none_or(|times| self.hits < times)
            && self.method.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(method))
            && (url_matches(&self.pattern, url)
                || url_matches(&self.pattern, &percent_decode_str(url).decode_utf8_lossy()))
    }

    /// Which requests it matches, as the subject of a sentence.
    pub fn describe(&self) -> String {
        let times = self.times.map(|times| format!("the next {times} of the ")).unwrap_or_default();
        let method = self.method.as_ref().map(|method| format!("{method} ")).unwrap_or_default();
        format!("{times}{method}requests to {}", quote(&self.pattern))
    }
}

/// Oldest first. Of those that match a request, the newest wins.
#[derive(Default)]
pub(crate) struct Routes(Vec<Route>);

impl Routes {
    pub fn add(&mut self, route: Route) -> Result<()> {
        if self.0.len() == MOST_ROUTES {
            return Err(Error::new(ErrorCode::LimitExceeded, format!("there are {MOST_ROUTES} routes already"))
                .with_hint("clear_routes removes them"));
        }
        self.0.push(route);
        Ok(())
    }

    /// Takes out those with this very pattern, or all.
    pub fn remove(&mut self, pattern: Option<&str>) -> Result<Vec<Route>> {
        let removed: Vec<_> = self.0.extract_if(.., |route| pattern.is_none_or(|it| it == route.pattern)).collect();
        let Some(missing) = pattern.filter(|_| removed.is_empty()) else { return Ok(removed) };
        let patterns: Vec<_> = self.0.iter().rev().take(10).map(|route| quote(&route.pattern)).collect();
        let known = if patterns.is_empty() { "none".into() } else { patterns.join(", ") };
        Err(Error::new(ErrorCode::NotFound, format!("no route has the url {}", quote(missing)))
            .with_hint(format!("there are {known}")))
    }

    /// Whether any could send a request on to a URL of the caller's choosing, with its body.
    pub fn redirects(&self) -> bool {
        self.0.iter().filter_map(|route| route.answer.as_ref()).any(MockResponse::redirects)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn decide(&mut self, request: &HeldRequest) -> Option<RouteAction> {
        let announced = request.header("access-control-request-method").filter(|_| request.method == "OPTIONS");
        let method = announced.unwrap_or(&request.method);
        let route = self.0.iter_mut().rfind(|route| route.matches(method, &request.url))?;
        if announced.is_some() {
            return Some(RouteAction::Fulfill(preflight_response(request, method)));
        }
        route.hits += 1;
        Some(match route.answer.clone() {
            Some(answer) => RouteAction::Fulfill(with_cors_headers(answer, request)),
            None => {
                let reason = format!("a block by your rule {}", quote(&route.pattern));
                RouteAction::Abort(Block { reason, option: None })
            }
        })
    }
}

/// Allows what a CORS preflight asks for. It must not be cached, since the route may be removed.
fn preflight_response(preflight: &HeldRequest, method: &str) -> MockResponse {
    let headers = [
        ("access-control-allow-methods", method),
        ("access-control-allow-headers", preflight.header("access-control-request-headers").unwrap_or_default()),
        ("access-control-max-age", "0"),
    ];
    let headers = headers.map(|(name, value)| (name.into(), value.into())).into();
    with_cors_headers(MockResponse { status: 204, headers, body: "".into() }, preflight)
}

/// A mock of another origin's API passes CORS, unless it has CORS headers of its own.
fn with_cors_headers(mut answer: MockResponse, request: &HeldRequest) -> MockResponse {
    const ALLOW_ORIGIN: &str = "access-control-allow-origin";
    let has_own = answer.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case(ALLOW_ORIGIN));
    if let Some(origin) = request.header("origin").filter(|_| !has_own) {
        let allowances = [(ALLOW_ORIGIN, origin), ("access-control-allow-credentials", "true")];
        answer.headers.extend(allowances.map(|(name, value)| (name.into(), value.into())));
    }
    answer
}
