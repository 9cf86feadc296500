//! Lists of domains, each of which stands for its subdomains too.

use url::{Host, Url};

/// A host, and the port if only one is meant.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Domain {
    host: String,
    port: Option<u16>,
}

impl Domain {
    /// Takes a domain as people write one: `Example.com`, `*.example.com`, `localhost:8000`, `https://example.com/`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let text = text.split_once("://").map_or(text, |(_, rest)| rest).trim_end_matches('/');
        let text = text.strip_prefix("*.").or(text.strip_prefix('.')).unwrap_or(text);
        let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse().ok()?)),
            None => (text, None),
        };
        let host = Host::parse(host).ok().filter(|_| !host.contains(['*', ',', ';']))?;
        Some(Self { host: plain(&host), port })
    }

    /// `None` for an address with no host, such as a `data:` one.
    pub fn of(url: &str) -> Option<Self> {
        let url = Url::parse(url.strip_prefix("blob:").unwrap_or(url)).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"))?;
        Some(Self { host: plain(&url.host()?.to_owned()), port: url.port_or_known_default() })
    }

    pub fn covers(&self, other: &Self) -> bool {
        let is_within = other.host.strip_suffix(&self.host).is_some_and(|sub| sub.is_empty() || sub.ends_with('.'));
        is_within && self.port.is_none_or(|port| other.port == Some(port))
    }

    /// What `covers` does, as a regular expression for `host:port`.
    pub fn pattern(&self) -> String {
        let port = self.port.map_or(r"\d+".into(), |port| port.to_string());
        format!(r"(^|\.){}\.*:{port}$", regex_lite::escape(&self.host))
    }

    pub fn host(&self) -> &str {
        &self.host
    }
}

/// One spelling for each host.
fn plain(host: &Host) -> String {
    match host {
        Host::Ipv6(address) => address.to_ipv4_mapped().map_or(host.to_string(), |mapped| mapped.to_string()),
        host => host.to_string().trim_end_matches('.').to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::Domain;

    fn covers(domain: &str, url: &str) -> bool {
        Domain::parse(domain).unwrap().covers(&Domain::of(url).unwrap())
    }

    #[test]
    fn a_domain_covers_each_spelling_of_itself_and_its_subdomains() {
        for domain in ["shop.test", " Shop.TEST ", "*.shop.test", ".shop.test", "https://shop.test/", "shop.test:443"] {
            for url in
                ["https://shop.test/a", "https://A.shop.test./", "wss://me@shop.test", "blob:https://shop.test/1"]
            {
                assert!(covers(domain, url), "{domain} {url}");
            }
            for url in ["https://myshop.test", "https://shop.test.evil.test", "https://shop.test@evil.test"] {
                assert!(!covers(domain, url), "{domain} {url}");
            }
        }
        assert!(covers("bücher.test", "https://xn--bcher-kva.test/"));
        assert!(covers("127.0.0.1", "http://0x7f.1/") && covers("127.0.0.1", "http://[::ffff:127.0.0.1]/"));
        assert!(covers("[::1]", "http://[::1]:80/") && !covers("localhost:8000", "http://localhost:8001/"));
    }

    #[test]
    fn what_is_no_domain_is_refused() {
        for text in ["", "*", "a b", "a.test/admin", "a.test,b.test", "shop.*", "a.test:x"] {
            assert_eq!(Domain::parse(text), None, "{text}");
        }
    }
}
