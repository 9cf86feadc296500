//! A checked policy, and what it says of operations and URLs.

use std::sync::OnceLock;

use serde_json::{Value, json};
use url::{Host, Url};

use super::domains::Domain;
use super::writes::{self, Outgoing};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{ApprovalMode, Policy, quote};
use crate::operation::Effect;

const GUARDED_SCHEMES: [&str; 3] = ["file", "chrome", "javascript"];

/// A policy that has been checked.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    pub policy: Policy,
    pub domain_lists: DomainLists,
    pub(super) ask_domains: Vec<Domain>,
    /// Set once the session is in a live view.
    pub view_port: OnceLock<u16>,
}

/// Where requests may go.
#[derive(Clone, Default)]
pub(crate) struct DomainLists {
    allowed: Option<Vec<Domain>>,
    denied: Vec<Domain>,
}

impl DomainLists {
    pub fn is_limited(&self) -> bool {
        self.allowed.is_some() || !self.denied.is_empty()
    }

    /// The option that forbids requests to this URL, if one does.
    pub fn option_against(&self, url: &str) -> Option<&'static str> {
        let domain = self.is_limited().then(|| Domain::of(url))??;
        let is_in = |list: &[Domain]| list.iter().any(|entry| entry.covers(&domain));
        match &self.allowed {
            _ if is_in(&self.denied) => Some("deny_domains"),
            Some(allowed) if !is_in(allowed) => Some("allow_domains"),
            _ => None,
        }
    }
}

impl Rules {
    /// A rule that cannot be understood is an error, as it might have been meant to forbid.
    pub fn new(policy: Policy) -> Result<Self> {
        let domains = |key: &str, list: &Option<Vec<String>>| {
            let hint = "write each as example.com or localhost:8000, with no path, and with commas between";
            let parse = |text: &String| Domain::parse(text).ok_or_else(|| invalid(key, text, hint));
            list.as_ref().map(|list| list.iter().map(parse).collect::<Result<Vec<_>>>()).transpose()
        };
        let check = |key: &str, list: &Option<Vec<String>>, is_valid: fn(&str) -> bool, hint: &str| {
            list.iter().flatten().find(|text| !is_valid(text)).map_or(Ok(()), |text| Err(invalid(key, text, hint)))
        };
        let is_scheme = |scheme: &str| GUARDED_SCHEMES.contains(&scheme);
        check("allow_schemes", &policy.allow_schemes, is_scheme, "it takes file, chrome and javascript")?;
        let hint = "write a full URL or a path from its `/`, with no query";
        check("read_only_allow", &policy.read_only_allow, writes::is_pattern, hint)?;
        check("risky_words", &policy.risky_words, |word| word.contains(char::is_alphanumeric), "it takes words")?;
        if [policy.actions_per_minute, policy.tab_actions_per_minute].contains(&Some(0)) {
            return Err(Error::new(ErrorCode::InvalidConfig, "a limit on actions per minute is 0")
                .with_hint("leave it out for no limit"));
        }
        let allowed = domains("allow_domains", &policy.allow_domains)?;
        let domain_lists =
            DomainLists { allowed, denied: domains("deny_domains", &policy.deny_domains)?.unwrap_or_default() };
        let ask_domains = domains("ask_domains", &policy.ask_domains)?.unwrap_or_default();
        Ok(Self { domain_lists, ask_domains, policy, view_port: OnceLock::new() })
    }

    pub fn check_effect(&self, op: &str, effect: Effect) -> Result<()> {
        match effect == Effect::Edit && self.is_read_only() {
            true => Err(read_only(format!("{op} edits, and the session is read-only"))),
            false => Ok(()),
        }
    }

    pub fn is_read_only(&self) -> bool {
        self.policy.read_only == Some(true)
    }

    pub fn approvals(&self) -> ApprovalMode {
        self.policy.approvals.unwrap_or_default()
    }

    /// Whether the policy may block requests.
    pub fn guards_network(&self) -> bool {
        self.is_read_only() || self.domain_lists.is_limited()
    }

    /// Whether read-only mode blocks it.
    pub fn is_write(&self, request: &Outgoing<'_>) -> bool {
        request.is_write(self.policy.read_only_allow.as_deref().unwrap_or_default())
    }

    /// The rules for sockets, which only a script in the page can enforce. Each list is one regular expression.
    pub fn for_sockets(&self) -> Value {
        let any_of = |patterns: Vec<String>| [vec!["(?!)".into()], patterns].concat().join("|");
        let domains = |list: &Vec<Domain>| any_of(list.iter().map(Domain::pattern).collect());
        let reads = any_of(self.policy.read_only_allow.iter().flatten().map(|it| writes::as_expression(it)).collect());
        let allowed = self.domain_lists.allowed.as_ref().map(domains).unwrap_or_default();
        json!({ "allowed": allowed, "denied": domains(&self.domain_lists.denied), "reads": reads })
    }

    /// Refuses a URL that the caller may not go to.
    pub fn check_address(&self, url: &Url) -> Result<()> {
        let scheme = match url.scheme() {
            // The browser shows its own pages under this scheme too.
            "about" if url.path() != "blank" => "chrome",
            scheme => scheme,
        };
        let is_allowed = self.policy.allow_schemes.iter().flatten().any(|allowed| allowed == scheme);
        if GUARDED_SCHEMES.contains(&scheme) && !is_allowed {
            return Err(denied(format!("the policy allows no {scheme}: URL"), "allow_schemes"));
        }
        if is_loopback(url) && self.view_port.get().is_some_and(|port| url.port() == Some(*port)) {
            return Err(Error::new(ErrorCode::Denied, "that is the live view, which only a person may open"));
        }
        let host = url.host_str().unwrap_or_default();
        let option = self.domain_lists.option_against(url.as_str());
        option.map_or(Ok(()), |option| Err(denied(format!("the policy allows no request to {host}"), option)))
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// A refusal by one option of the policy.
pub(crate) fn denied(message: String, option: &str) -> Error {
    Error::new(ErrorCode::Denied, message).with_hint(format!("that is the user's rule {option}: ask them"))
}

pub(crate) fn read_only(message: String) -> Error {
    Error::new(ErrorCode::ReadOnly, message)
        .with_hint("reading and browsing work; the mode lasts as long as the session")
}

fn invalid(key: &str, text: &str, hint: &str) -> Error {
    Error::new(ErrorCode::InvalidConfig, format!("{key} cannot hold {}", quote(text))).with_hint(hint)
}
