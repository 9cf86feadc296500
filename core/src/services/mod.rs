//! The table of services, and the URLs that belong to each.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use url::Url;

use crate::error::{Error, ErrorCode, Result};
use crate::model::{Config, Service, is_loopback, origin_of, quote};
use crate::policy::Domain;

static BUILT_IN: LazyLock<BTreeMap<String, Service>> =
    LazyLock::new(|| toml_edit::de::from_str(include_str!("services.toml")).expect("the table is valid"));

/// The user's own come first.
fn all(config: &Config) -> impl Iterator<Item = (&String, &Service)> {
    config.services.iter().chain(BUILT_IN.iter().filter(|(name, _)| !config.services.contains_key(*name)))
}

pub(crate) fn named<'a>(config: &'a Config, name: &str) -> Result<(&'a String, &'a Service)> {
    all(config).find(|(known, _)| known.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
        let names: Vec<_> = all(config).map(|(name, _)| name.as_str()).collect();
        Error::new(ErrorCode::NotFound, format!("there is no service {}", quote(name)))
            .with_hint(format!("there are {}; the operator adds more in `services`", names.join(", ")))
    })
}

/// An API may have another version under another root, with its own rules and the same key.
pub(crate) fn version_for<'a>(config: &'a Config, service: &'a Service, path: &str) -> &'a Service {
    let origin = origin_of(&service.url).unwrap_or_default();
    let path = path.trim().trim_start_matches(&origin);
    let has_it = |other: &&Service| {
        let root = other.url.strip_prefix(&origin).map(|root| root.trim_end_matches('/'));
        root.is_some_and(|root| root.starts_with('/') && path.starts_with(&format!("{root}/")))
    };
    [service].into_iter().chain(all(config).map(|(_, other)| other)).find(has_it).unwrap_or(service)
}

/// The service whose site or API a URL belongs to.
pub(crate) fn service_at<'a>(config: &'a Config, url: &str) -> Option<(&'a String, &'a Service)> {
    let (domain, origin) = (Domain::of(url)?, origin_of(url));
    let has_site =
        |service: &Service| service.sites.iter().filter_map(|site| Domain::parse(site)).any(|it| it.covers(&domain));
    all(config).find(|(_, service)| has_site(service) || origin_of(&service.url) == origin)
}

/// The URL for a path, which may repeat the service's base path or be a full URL. It cannot leave the service.
pub(crate) fn address(service: &Service, path: &str) -> Result<Url> {
    let is_private = |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url.as_str()));
    let base = Url::parse(&service.url).ok().filter(is_private).ok_or_else(|| {
        Error::new(ErrorCode::InvalidConfig, "the service's url is not https, so its key would be sent unencrypted")
            .with_hint("use https; http works only on localhost")
    })?;
    let (root, path) = (format!("{}/", base.path().trim_end_matches('/')), path.trim());
    let is_whole = ["http://", "https://", &root].iter().any(|start| path.starts_with(start));
    let url = base.join(&if is_whole { path.into() } else { format!("{root}{}", path.trim_start_matches('/')) });
    let is_within =
        |url: &Url| url.origin() == base.origin() && url.username().is_empty() && url.path().starts_with(&root);
    url.ok().filter(is_within).ok_or_else(|| {
        Error::new(ErrorCode::Denied, format!("{} leads out of {base}, where alone the key may go", quote(path)))
            .with_hint("give a path under that URL")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_within_its_service() {
        let service = Service::new("https://api.a.test/v1");
        for path in ["models", "/models", "/v1/models", "https://api.a.test/v1/models"] {
            assert_eq!(address(&service, path).unwrap().as_str(), "https://api.a.test/v1/models");
        }
        for path in
            ["../admin", "%2e%2e/admin", "https://b.test/v1/a", "https://api.a.test:444/v1/a", "http://api.a.test/v1/a"]
        {
            assert_eq!(address(&service, path).unwrap_err().code, ErrorCode::Denied, "{path}");
        }
        for path in ["//b.test/a", "/\\b.test/a", "https://api.a.test@b.test/", "https://api.a.test.b.test/"] {
            assert_eq!(
                address(&Service::new("https://api.a.test"), path).unwrap_err().code,
                ErrorCode::Denied,
                "{path}"
            );
        }
        assert_eq!(address(&Service::new("http://a.test"), "/a").unwrap_err().code, ErrorCode::InvalidConfig);
    }

    #[test]
    fn another_version_is_reached_by_its_root() {
        let config = Config::default();
        let takes_form = |path| version_for(&config, &BUILT_IN["stripe"], path).form;
        assert_eq!(["/customers", "/v1/customers", "/v2/core/accounts"].map(takes_form), [true, true, false]);
    }

    #[test]
    fn a_service_is_known_by_its_pages_and_its_api() {
        let config = Config::default();
        let at = |url| service_at(&config, url).map(|(name, _)| name.as_str());
        assert_eq!(
            [at("https://gist.github.com/a"), at("https://api.stripe.com/v1/a")],
            [Some("github"), Some("stripe")]
        );
        assert_eq!([at("https://github.com.a.test/"), at("https://a.test/github.com")], [None, None]);
        assert!(all(&config).all(|(_, service)| address(service, "/a").is_ok()) && BUILT_IN.len() == 10);
    }
}
