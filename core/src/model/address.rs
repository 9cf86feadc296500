//! Parses, compares and matches URLs.

use url::{Host, Url};

use super::text::quote;
use crate::error::{Error, Result};

/// Such as `https://example.com:8443`. Only `http` and `https` addresses have one here.
pub(crate) fn origin_of(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.origin().ascii_serialization())
}

/// The URL without its origin, if that is the page's own.
pub(crate) fn from_path(url: &str, page: &str) -> Option<String> {
    url.strip_prefix(&origin_of(page)?).filter(|path| path.starts_with('/')).map(str::to_owned)
}

/// The origin that a person means by an address, whose scheme they may have left out. It has no wildcard.
pub(crate) fn named_origin(text: &str) -> Option<String> {
    origin_of(&with_scheme(text)).filter(|_| !text.contains('*'))
}

pub(crate) fn without_fragment(url: &str) -> &str {
    url.split_once('#').map_or(url, |(before, _)| before)
}

/// Without its query and its fragment.
pub(crate) fn without_query(url: &str) -> &str {
    url.split_once(['?', '#']).map_or(url, |(before, _)| before)
}

/// Without the `user:password@` that it may have.
pub(crate) fn without_login(url: &str) -> String {
    match Url::parse(url) {
        Ok(parsed) if parsed.authority().contains('@') => {
            format!("{}://{}", parsed.scheme(), &parsed[url::Position::BeforeHost..])
        }
        _ => url.into(),
    }
}

/// A URL that was typed without a scheme gets `https`, or `http` if its host is loopback.
pub(crate) fn with_scheme(typed: &str) -> String {
    let typed = typed.trim();
    let has_scheme = typed.split_once(':').is_some_and(|(scheme, rest)| {
        let is_port = rest.starts_with(|next: char| next.is_ascii_digit());
        scheme.eq_ignore_ascii_case("javascript") || !(is_port || scheme.contains(['/', '[', '?', '#']))
    });
    match format!("http://{typed}") {
        _ if has_scheme => typed.into(),
        plain if is_loopback(&plain) => plain,
        _ => format!("https://{typed}"),
    }
}

/// The canonical form of a typed `http` or `https` URL. An origin has no trailing slash, so that a path can follow it.
pub(crate) fn web_address(typed: &str) -> Option<String> {
    let whole = String::from(Url::parse(&with_scheme(typed)).ok()?);
    let origin = origin_of(&whole)?;
    Some(if whole.trim_end_matches('/') == origin { origin } else { whole })
}

pub(crate) fn is_loopback(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    })
}

/// The registrable domain of a host, or else the host itself. Also whether its suffix is on the public list.
// The list is a megabyte of generic code, which each use would compile again.
#[inline(never)]
pub(crate) fn registrable_domain(host: &str) -> (&str, bool) {
    (psl::domain_str(host).unwrap_or(host), psl::suffix(host.as_bytes()).is_some_and(|suffix| suffix.is_known()))
}

/// Whether two addresses have the same registrable domain.
pub(crate) fn same_site(one: &str, other: &str) -> bool {
    let site = |url: &str| match Url::parse(url).ok()?.host()? {
        Host::Domain(name) => Some(psl::domain_str(name).unwrap_or(name).to_owned()),
        address => Some(address.to_string()),
    };
    site(one).is_some_and(|site_of_one| Some(site_of_one) == site(other))
}

/// The query counts only if the pattern has `?` or `=`: `/login?next=/orders` is not `/orders`.
pub(crate) fn url_matches(pattern: &str, url: &str) -> bool {
    let url = match url.split_once('?') {
        Some((path, rest)) if !pattern.contains(['?', '=']) => {
            &format!("{path}{}", rest.find('#').map_or("", |at| &rest[at..]))
        }
        _ => url,
    };
    let Some((first, rest)) = pattern.split_once('*') else { return holds_whole_numbers(url, pattern) };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let after_first =
        if first.starts_with('/') { url.split_once(first).map(|(_, rest)| rest) } else { url.strip_prefix(first) };
    let between = after_first.and_then(|rest| rest.strip_suffix(last));
    between
        .and_then(|between| middle.split('*').try_fold(between, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// `/orders/1` is not in `/orders/12`.
fn holds_whole_numbers(url: &str, part: &str) -> bool {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let splits = |before: &str, after: &str| before.ends_with(is_digit) && after.starts_with(is_digit);
    url.match_indices(part).any(|(at, _)| !splits(&url[..at], part) && !splits(part, &url[at + part.len()..]))
}

pub(crate) fn parse_url(text: &str) -> Result<Url> {
    let text = text.trim();
    let invalid = |why: String| {
        Error::invalid(format!("{} {why}", quote(text))).with_hint("give a URL such as https://example.com/")
    };
    match Url::parse(&with_scheme(text)) {
        Ok(_) if text.starts_with(['/', '.']) => Err(invalid("is not a full URL".into())),
        Ok(url) if ["http", "https", "file", "about", "data", "chrome", "javascript"].contains(&url.scheme()) => {
            Ok(url)
        }
        Ok(url) => Err(invalid(format!("has the scheme {}, which is no page's", url.scheme()))),
        Err(error) => Err(invalid(format!("is not a URL: {error}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::{parse_url, url_matches, web_address};

    #[test]
    fn a_typed_address_has_one_spelling() {
        for (typed, meant) in [
            (" Shop.test/ ", Some("https://shop.test")),
            ("HTTPS://shop.test:443/a/", Some("https://shop.test/a/")),
            ("shop.test?next=https://b.test", Some("https://shop.test/?next=https://b.test")),
            ("[::1]:8000", Some("http://[::1]:8000")),
            ("about:blank", None),
        ] {
            assert_eq!(web_address(typed).as_deref(), meant);
        }
    }

    #[test]
    fn an_address_is_matched_without_its_query_unless_asked() {
        assert!(url_matches("/orders", "https://a.test/orders/7?x=1"));
        assert!(!url_matches("/orders", "https://a.test/login?next=/orders"));
        assert!(url_matches("next=/orders", "https://a.test/login?next=/orders"));
        assert!(url_matches("**/orders/*/edit", "https://a.test/orders/7/edit?x=1"));
        assert!(url_matches("/orders/*/edit", "https://a.test/orders/7/edit"));
        assert!(url_matches("/orders/1", "https://a.test/orders/1/edit"));
        assert!(!url_matches("/orders/1", "https://a.test/orders/12"));
        assert!(!url_matches("2/edit", "https://a.test/orders/12/edit"));
        assert!(!url_matches("*/orders", "https://a.test/orders/7"));
    }

    #[test]
    fn an_address_may_lack_its_scheme() {
        for (typed, meant) in
            [("example.com/a?b=c:d", "https://example.com/a?b=c:d"), (" localhost:8000", "http://localhost:8000/")]
        {
            assert_eq!(parse_url(typed).unwrap().as_str(), meant);
        }
        for typed in ["", "/admin", "two words", "view-source:file:///a", "http://"] {
            assert!(parse_url(typed).is_err(), "{typed}");
        }
    }
}
