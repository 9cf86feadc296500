//! Questions about addresses.

use url::{Host, Url};

/// Such as `https://example.com:8443`. Only `http` and `https` addresses have one here.
pub(crate) fn origin_of(url: &str) -> Option<String> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    Some(url.origin().ascii_serialization())
}

/// The origin that a person means by an address, whose scheme they may have left out. It has no wildcard.
pub(crate) fn named_origin(text: &str) -> Option<String> {
    let text = Some(text.trim()).filter(|text| !text.contains('*'))?;
    match text.contains("://") {
        true => origin_of(text),
        false => origin_of(&format!("{}{text}", default_scheme(text))),
    }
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

/// For an address that has none: `https`, or on this machine `http`.
pub(crate) fn default_scheme(address: &str) -> &'static str {
    if is_loopback(&format!("http://{address}")) { "http://" } else { "https://" }
}

pub(crate) fn is_loopback(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    })
}

/// Whether two addresses have the same registrable domain.
pub(crate) fn same_site(one: &str, other: &str) -> bool {
    let site = |url: &str| match Url::parse(url).ok()?.host()? {
        Host::Domain(name) => Some(psl::domain_str(name).unwrap_or(name).to_owned()),
        address => Some(address.to_string()),
    };
    site(one).is_some_and(|site_of_one| Some(site_of_one) == site(other))
}

/// The query is left out unless it is asked about: `/login?next=/orders` is not `/orders`.
pub(crate) fn url_matches(pattern: &str, url: &str) -> bool {
    let url = match url.split_once('?') {
        Some((path, rest)) if !pattern.contains(['?', '=']) => {
            &format!("{path}{}", rest.find('#').map_or("", |at| &rest[at..]))
        }
        _ => url,
    };
    let Some((first, rest)) = pattern.split_once('*') else { return url.contains(pattern) };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let after_first =
        if first.starts_with('/') { url.split_once(first).map(|(_, rest)| rest) } else { url.strip_prefix(first) };
    let between = after_first.and_then(|rest| rest.strip_suffix(last));
    between
        .and_then(|between| middle.split('*').try_fold(between, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::url_matches;

    #[test]
    fn an_address_is_matched_without_its_query_unless_asked() {
        assert!(url_matches("/orders", "https://a.test/orders/7?x=1"));
        assert!(!url_matches("/orders", "https://a.test/login?next=/orders"));
        assert!(url_matches("next=/orders", "https://a.test/login?next=/orders"));
        assert!(url_matches("**/orders/*/edit", "https://a.test/orders/7/edit?x=1"));
        assert!(url_matches("/orders/*/edit", "https://a.test/orders/7/edit"));
        assert!(!url_matches("*/orders", "https://a.test/orders/7"));
    }
}
