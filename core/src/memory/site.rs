//! Which site a URL belongs to.

use std::fmt;

use url::{Host, Url};

use crate::error::{Error, Result};
use crate::model::{named_origin, quote, registrable_domain};
use crate::store::Name;

/// A registrable domain, or else a local host with its port.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Site(Name);

impl Site {
    /// Only `http` and `https` URLs have one.
    pub fn of(url: &str) -> Option<Self> {
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let local = |host: &str| Some(format!("{host}_{}", url.port_or_known_default()?));
        let name = match url.host()? {
            Host::Domain(host) => {
                let host = host.trim_end_matches('.');
                let (domain, is_public) = registrable_domain(host);
                if is_public { domain.to_owned() } else { local(host)? }
            }
            Host::Ipv4(std::net::Ipv4Addr::LOCALHOST) | Host::Ipv6(std::net::Ipv6Addr::LOCALHOST) => {
                local("localhost")?
            }
            address => local(&address.to_string().replace(['[', ']'], "").replace(':', "-"))?,
        };
        // Windows keeps names such as `aux` for its devices.
        Name::new(&name).or_else(|_| Name::new(&format!("_{name}"))).ok().map(Self)
    }

    /// From a URL, with or without its scheme.
    pub fn named(text: &str) -> Result<Self> {
        named_origin(text).as_deref().and_then(Self::of).ok_or_else(|| {
            Error::invalid(format!("{} is no site", quote(text)))
                .with_hint("give one such as example.com or localhost:8000")
        })
    }

    /// The site of the host that a file is named after.
    pub(super) fn of_file(name: Name) -> Self {
        let as_named = Self(name);
        Self::named(&as_named.to_string()).unwrap_or(as_named)
    }

    pub(super) fn file(&self) -> &Name {
        &self.0
    }
}

impl fmt::Display for Site {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.0.to_string();
        match name.rsplit_once('_').filter(|(_, port)| port.parse::<u16>().is_ok()) {
            Some((host, port)) => write!(formatter, "{host}:{port}"),
            None => formatter.write_str(name.trim_start_matches('_')),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Site;

    #[test]
    fn sites_are_told_apart_by_their_suffix_and_local_ones_by_their_port() {
        for (address, site) in [
            ("https://www.Shop.co.uk:8443/a", "shop.co.uk"),
            ("ada.github.io", "ada.github.io"),
            ("https://example.com./", "example.com"),
            ("127.0.0.1:8000", "localhost:8000"),
            ("http://[::1]:8001", "localhost:8001"),
            ("http://wiki.intranet", "wiki.intranet:80"),
            ("https://10.0.0.7", "10.0.0.7:443"),
            ("aux.com", "aux.com"),
        ] {
            assert_eq!(Site::named(address).unwrap().to_string(), site);
            assert_eq!(Site::named(site), Site::named(address));
        }
        assert!(Site::of("file:///a").is_none() && Site::named("*").is_err());
    }
}
