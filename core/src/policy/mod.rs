//! Says what is allowed, what is risky and what is refused. Nothing here acts or asks.

mod credential_files;
mod domains;
mod everyday;
mod files;
mod floor;
mod request_words;
mod risk;
mod throttle;
mod words;
mod writes;

pub(crate) use credential_files::credentials_in;
pub(crate) use domains::Domain;
pub(crate) use everyday::Bearing;
pub(crate) use files::{check_saving, destination, real_path};
#[cfg(feature = "embed")]
pub(crate) use floor::satisfies;
pub(crate) use floor::{loosens, on_floor};
pub(crate) use request_words::{fields_in, flattened};
pub(crate) use risk::Signs;
pub(crate) use throttle::Throttle;
pub(crate) use writes::{Outgoing, PERHAPS_TELEMETRY, TELEMETRY, has_nonce, only_reads};

use serde_json::{Value, json};
use url::Url;

use crate::error::{Error, ErrorCode, Result};
use crate::model::{ApprovalMode, Policy, quote};
use crate::operation::Effect;

const GUARDED_SCHEMES: [&str; 3] = ["file", "chrome", "javascript"];

/// A policy that has been found sound.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    pub policy: Policy,
    pub reach: Reach,
    ask_domains: Vec<Domain>,
}

/// Where requests may go.
#[derive(Clone, Default)]
pub(crate) struct Reach {
    allowed: Option<Vec<Domain>>,
    denied: Vec<Domain>,
}

impl Reach {
    pub fn is_limited(&self) -> bool {
        self.allowed.is_some() || !self.denied.is_empty()
    }

    /// The option that keeps requests from this address, if one does.
    pub fn barrier_to(&self, url: &str) -> Option<&'static str> {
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
        let check = |key: &str, list: &Option<Vec<String>>, is_sound: fn(&str) -> bool, hint: &str| {
            list.iter().flatten().find(|text| !is_sound(text)).map_or(Ok(()), |text| Err(invalid(key, text, hint)))
        };
        let is_scheme = |scheme: &str| GUARDED_SCHEMES.contains(&scheme);
        check("allow_schemes", &policy.allow_schemes, is_scheme, "it takes file, chrome and javascript")?;
        let hint = "write a whole address or a path from its `/`, with no query";
        check("read_only_allow", &policy.read_only_allow, writes::is_pattern, hint)?;
        check("risky_words", &policy.risky_words, |word| word.contains(char::is_alphanumeric), "it takes words")?;
        if [policy.actions_per_minute, policy.tab_actions_per_minute].contains(&Some(0)) {
            return Err(Error::new(ErrorCode::InvalidConfig, "a limit on actions per minute is 0")
                .with_hint("leave it out for no limit"));
        }
        let allowed = domains("allow_domains", &policy.allow_domains)?;
        let reach = Reach { allowed, denied: domains("deny_domains", &policy.deny_domains)?.unwrap_or_default() };
        Ok(Self { reach, ask_domains: domains("ask_domains", &policy.ask_domains)?.unwrap_or_default(), policy })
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

    /// Whether any request is to be kept in.
    pub fn guards_network(&self) -> bool {
        self.is_read_only() || self.reach.is_limited()
    }

    /// The rules for sockets, which only a script in the page can keep. Each list is one regular expression.
    pub fn for_sockets(&self) -> Value {
        let any_of = |patterns: Vec<String>| [vec!["(?!)".into()], patterns].concat().join("|");
        let domains = |list: &Vec<Domain>| any_of(list.iter().map(Domain::pattern).collect());
        let reads = any_of(self.policy.read_only_allow.iter().flatten().map(|it| writes::as_expression(it)).collect());
        let allowed = self.reach.allowed.as_ref().map(domains).unwrap_or_default();
        json!({ "allowed": allowed, "denied": domains(&self.reach.denied), "reads": reads })
    }

    /// Refuses an address that the caller may not go to.
    pub fn check_address(&self, url: &Url) -> Result<()> {
        let scheme = match url.scheme() {
            // The browser shows its own pages under this scheme too.
            "about" if url.path() != "blank" => "chrome",
            scheme => scheme,
        };
        let is_allowed = self.policy.allow_schemes.iter().flatten().any(|allowed| allowed == scheme);
        if GUARDED_SCHEMES.contains(&scheme) && !is_allowed {
            return Err(denied(format!("the policy allows no {scheme}: address"), "allow_schemes"));
        }
        let host = url.host_str().unwrap_or_default();
        let barrier = self.reach.barrier_to(url.as_str());
        barrier.map_or(Ok(()), |option| Err(denied(format!("the policy allows no request to {host}"), option)))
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
