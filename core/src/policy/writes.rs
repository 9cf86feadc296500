//! Which requests are writes: those that read-only mode blocks, and those that may need approval.

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::model::{LazyRegex, pattern, url_matches, without_query};

/// With one of these, some frameworks handle a GET or a POST as another method.
const OVERRIDING_HEADERS: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];

const MESSAGE_METHOD: &str = "SEND";

/// Besides GET, HEAD and OPTIONS, by the registry of HTTP methods.
const SAFE_METHODS: [&str; 4] = ["PROPFIND", "QUERY", "REPORT", "SEARCH"];

pub(crate) static TELEMETRY: LazyRegex =
    pattern!(r"(?i)/_?(analytics|telemetry|beacons?|rum|vitals|csp-reports?|pixel)(/(collect|events?|track))?/?$");
/// These may be an app's own data, so their failure counts. Their success proves nothing.
pub(crate) static PERHAPS_TELEMETRY: LazyRegex =
    pattern!(r"(?i)/(track(ing)?|collect|metrics?|stats|logs?|logging|events?|ping|heartbeat)(/\w+)?/?$");
static GRAPHQL_QUERY: LazyRegex = pattern!(r#""query"\s*:\s*"(\\n|\s)*(query\b|\{)"#);
static MUTATION: LazyRegex = pattern!(r#"(^|[^\w]|\\[nrt])mutation(\s|\+|\\[nrt])*(\w+(\s|\+|\\[nrt])*)?[({@]"#);

/// The parts of a request that show whether it writes.
pub(crate) struct Outgoing<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub headers: Vec<(&'a str, &'a str)>,
    /// `None` if it has one that cannot be seen.
    pub body: Option<&'a str>,
}

/// Whether the URL has a CSRF token, which marks a link that changes something.
pub(crate) fn has_nonce(url: &str) -> bool {
    static NONCE: LazyRegex = pattern!(r"(?i)[?&][\w-]*(nonce|csrf|xsrf|sesskey|sectok)[\w-]*=");
    // OpenID Connect has a nonce of its own, in the address of its login page.
    NONCE.is_match(url) && !url.contains("client_id=")
}

pub(crate) fn is_read_method(method: &str) -> bool {
    matches!(method, "GET" | "HEAD" | "OPTIONS")
}

/// By its method, or as a GraphQL query.
pub(crate) fn only_reads(method: &str, body: &str) -> bool {
    is_read_method(method) || SAFE_METHODS.contains(&method) || GRAPHQL_QUERY.is_match(body)
}

impl<'a> Outgoing<'a> {
    pub fn new(method: &'a str, url: &'a str, body: Option<&'a str>) -> Self {
        Self { method, url, headers: Vec::new(), body }
    }

    /// A message on a WebSocket.
    pub fn message(url: &'a str, text: &'a str) -> Self {
        Self::new(MESSAGE_METHOD, url, Some(text))
    }

    pub(super) fn is_message(&self) -> bool {
        self.method == MESSAGE_METHOD
    }

    /// Whether it may change the user's data, as a query, a search and statistics do not.
    pub fn may_write(&self) -> bool {
        static SEARCH: LazyRegex = pattern!(r"(?i)/_?(m?search|suggest|autocomplete|preview|validate)/?$");
        let (body, url) = (self.body.unwrap_or_default(), without_query(self.url));
        let is_acting_link = self.method == "GET" && has_nonce(self.url);
        let is_query = only_reads(self.method, body) && !MUTATION.is_match(body) && !is_acting_link;
        let is_exempt = [&SEARCH, &TELEMETRY].iter().any(|shape| shape.is_match(url)) && !body.contains("_method");
        !(is_query || (self.method == "POST" && is_exempt))
    }

    pub(super) fn method_overrides(&self) -> impl Iterator<Item = &'a str> {
        let overrides = |name: &str| OVERRIDING_HEADERS.iter().any(|header| header.eq_ignore_ascii_case(name));
        self.headers.iter().filter(move |(name, _)| overrides(name)).map(|(_, method)| *method)
    }

    /// Stricter than `may_write`: a POST only reads if its URL matches one of the `allowed` patterns.
    pub(super) fn is_write(&self, allowed: &[String]) -> bool {
        let Ok(url) = Url::parse(self.url) else { return true };
        let is_read = |method: &str| is_read_method(&method.to_ascii_uppercase());
        let is_overridden = !self.method_overrides().all(is_read)
            || url.query_pairs().any(|(name, value)| name == "_method" && !is_read(&value));
        // One GraphQL address serves both queries and mutations.
        let only_asks = |body: &str| {
            let body = percent_decode_str(body).decode_utf8_lossy();
            !MUTATION.is_match(&body) && !body.contains("_method=")
        };
        let is_listed = || allowed.iter().any(|pattern| matches(pattern, &url));
        let reads_by_post = self.method == "POST" && is_listed() && self.body.is_some_and(only_asks);
        is_overridden || !(is_read(self.method) || reads_by_post)
    }
}

pub(super) fn is_pattern(pattern: &str) -> bool {
    let is_anchored = ["/", "http://", "https://", "ws://", "wss://"].iter().any(|start| pattern.starts_with(start));
    is_anchored && !pattern.contains(['?', '#'])
}

/// What `matches` does, as a regular expression for a URL without its query.
pub(super) fn as_expression(pattern: &str) -> String {
    let parts: Vec<_> = pattern.split('*').map(regex_lite::escape).collect();
    format!("^{}{}$", if pattern.starts_with('/') { r"\w+://[^/]+" } else { "" }, parts.join(".*"))
}

/// The whole URL or the whole path must match, so that a URL cannot pass by containing an allowed one.
fn matches(pattern: &str, url: &Url) -> bool {
    let subject = if pattern.starts_with('/') { url.path() } else { &url[..Position::AfterPath] };
    match pattern.split_once('*') {
        Some((start, _)) => subject.starts_with(start) && url_matches(pattern, subject),
        None => subject == pattern,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Config;
    use crate::policy::Rules;

    fn is_write(method: &str, path: &str, body: &str) -> bool {
        let policy = Config::default().read_only_allow(["/graphql", "https://a.test/api/*/search"]).policy;
        let url = format!("https://a.test{path}");
        Rules::new(policy).unwrap().is_write(&Outgoing::new(method, &url, Some(body)))
    }

    #[test]
    fn only_a_post_to_the_very_address_passes() {
        assert!(!is_write("GET", "/delete", "") && !is_write("POST", "/api/users/search?q=1", ""));
        for (method, path) in [
            ("DELETE", "/graphql"),
            ("POST", "/users/1/graphql"),
            ("POST", "/delete?next=/graphql"),
            ("POST", "/api/users/search/delete"),
            ("GET", "/users/1?_method=delete"),
        ] {
            assert!(is_write(method, path, ""), "{method} {path}");
        }
    }

    #[test]
    fn a_mutation_is_a_write_at_any_address() {
        assert!(!is_write(
            "POST",
            "/graphql",
            r#"{"query":"query { genes(kind: \"mutation\") { permutation(a:1) } }"}"#
        ));
        for body in
            [r#"{"query":"mutation{pay}"}"#, r#"{"query":"\nmutation Pay($a:ID){pay}"}"#, "query=mutation+%7Bx%7D"]
        {
            assert!(is_write("POST", "/graphql", body), "{body}");
        }
    }
}
