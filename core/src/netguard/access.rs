//! Extra headers and an HTTP login, each bound to the origins that may have it.

use super::headers::{self, carries_secret, is_reserved};
use crate::browser::{HeaderList, Login};
use crate::error::{Error, Result};
use crate::model::{Emulation, Headers, origin_of};

const EVERY_ORIGIN: &str = "*";

#[derive(Clone, Default)]
pub(crate) struct Access {
    headers: HeaderList,
    header_origins: Vec<String>,
    login: Option<(String, Login)>,
}

impl Access {
    /// This, with what `wanted` changes. `page` is the tab's URL, whose origin is the default.
    pub fn with(mut self, wanted: &Emulation, page: Option<&str>) -> Result<Self> {
        match (&wanted.extra_http_headers, &wanted.header_origins) {
            (Some(headers), origins) => self.set_headers(headers, origins.as_deref().unwrap_or_default(), page)?,
            (None, Some(_)) => return Err(invalid("header_origins is given without extra_http_headers", "give both")),
            (None, None) => {}
        }
        if let Some(given) = &wanted.http_credentials {
            let origin = origin_in("http_credentials.origin", given.origin.as_deref().or(page))?;
            self.login =
                Some((origin, Login { username: given.username.clone(), password: given.password.expose().into() }));
        }
        Ok(self)
    }

    fn set_headers(&mut self, headers: &Headers, origins: &[String], page: Option<&str>) -> Result<()> {
        self.headers = headers::checked(headers)?;
        let names = || headers.iter().map(|(name, _)| name);
        if let Some(name) = names().find(|name| is_reserved(name)) {
            let hint = "cookies are set by import_state, and a proxy's login by the session's proxy option";
            return Err(invalid(format!("only the browser may set the header {name}"), hint));
        }
        let read = |origin: &String| match (origin.as_str(), names().find(|name| carries_secret(name))) {
            (EVERY_ORIGIN, None) => Ok(origin.clone()),
            (EVERY_ORIGIN, Some(name)) => Err(invalid(
                format!("the header {name} seems to carry a secret, which every site would get"),
                "name its origins in header_origins",
            )),
            _ => origin_in("header_origins", Some(origin)),
        };
        self.header_origins = match origins {
            _ if self.headers.is_empty() => Vec::new(),
            [] => vec![origin_in("header_origins", page)?],
            origins => origins.iter().map(read).collect::<Result<_>>()?,
        };
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.headers.is_empty() && self.login.is_none()
    }

    pub(super) fn headers_for(&self, url: &str) -> HeaderList {
        let origin = origin_of(url);
        let is_meant = self.header_origins.iter().any(|own| own == EVERY_ORIGIN || Some(own) == origin.as_ref());
        if is_meant { self.headers.clone() } else { Vec::new() }
    }

    pub(super) fn login_for(&self, origin: &str) -> Option<Login> {
        self.login.clone().filter(|(own, _)| Some(own) == origin_of(origin).as_ref()).map(|(_, login)| login)
    }

    /// What a page that echoes its request could give away.
    pub fn secrets(&self) -> Vec<String> {
        let values = self.headers.iter().filter(|(name, _)| carries_secret(name));
        let tokens = values.map(|(_, value)| without_scheme(value).to_owned());
        tokens.chain(self.login.iter().flat_map(|(_, login)| login.secrets())).collect()
    }

    /// Who gets what, as clauses with no value in them.
    pub fn describe(&self) -> Vec<String> {
        let names: Vec<_> = self.headers.iter().map(|(name, _)| name.as_str()).collect();
        let origins = self.header_origins.join(", ").replace(EVERY_ORIGIN, "every origin");
        let headers = (!names.is_empty()).then(|| format!("requests to {origins} carry {}", names.join(", ")));
        let login = self.login.as_ref().map(|(origin, _)| format!("{origin} gets the login if it asks"));
        headers.into_iter().chain(login).collect()
    }
}

/// A page may echo the token of `Bearer …` without the scheme.
fn without_scheme(value: &str) -> &str {
    let parts = value.split_once(' ').filter(|(scheme, _)| scheme.chars().all(char::is_alphabetic));
    parts.map_or(value, |(_, token)| token)
}

/// The URL is not quoted: it may hold a login.
fn origin_in(option: &str, url: Option<&str>) -> Result<String> {
    url.filter(|url| !url.contains("://*")).and_then(origin_of).ok_or_else(|| {
        invalid(
            format!("{option} does not name an origin, and a secret is given only to one that is named"),
            "write one as https://example.com, with its port if it has one",
        )
    })
}

fn invalid(message: impl Into<String>, hint: &str) -> Error {
    Error::invalid(message).with_hint(hint)
}
