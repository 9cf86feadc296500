//! Decides on the browser's requests: which are blocked or mocked, and which origin is given which secret.

mod access;
mod blocks;
mod headers;
mod proxy;
mod routes;

use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use access::Access;
pub(crate) use headers::checked as checked_headers;
use parking_lot::Mutex;
pub(crate) use proxy::ProxyPlan;
pub(crate) use routes::Route;
use serde_json::Value;

use blocks::Blocks;
use routes::Routes;

use crate::browser::{Block, Challenger, HeldRequest, Login, RequestFilter, RouteAction};
use crate::model::Dialog;
use crate::policy::Rules;

/// The option that blocks writes.
pub(crate) const READ_ONLY: &str = "read_only";

/// The session's network rules. They outlive the browser, and so hold after a restart too.
#[derive(Default)]
pub(crate) struct NetworkGuard {
    pub rules: Rules,
    /// Whether a tab has been opened as read-only.
    pub has_read_only_tabs: AtomicBool,
    /// Whether an action has had its writes held for approval.
    pub holds_writes: AtomicBool,
    pub blocks: Mutex<Blocks>,
    pub routes: Mutex<Routes>,
    pub access: Mutex<Access>,
    pub proxy_login: Mutex<Option<Login>>,
}

impl RequestFilter for NetworkGuard {
    fn is_idle(&self) -> bool {
        let is_set = |flag: &AtomicBool| flag.load(Ordering::Relaxed);
        let may_block = self.rules.guards_network() || is_set(&self.has_read_only_tabs) || is_set(&self.holds_writes);
        !may_block && !self.bypasses_cache() && self.access.lock().is_empty() && self.proxy_login.lock().is_none()
    }

    fn bypasses_cache(&self) -> bool {
        !self.routes.lock().is_empty()
    }

    /// The policy comes before the caller's routes.
    fn decide(&self, request: &HeldRequest, is_of_read_only_tab: bool) -> RouteAction {
        let HeldRequest { method, url, .. } = request;
        let is_read_only = is_of_read_only_tab || self.rules.is_read_only();
        let is_forbidden_write = is_read_only && self.rules.is_write(&request.as_outgoing());
        if let Some(option) = self.rules.domain_lists.option_against(url).or(is_forbidden_write.then_some(READ_ONLY)) {
            return RouteAction::Abort(self.note_block(method, url, option));
        }
        let routed = self.routes.lock().decide(request);
        routed.unwrap_or_else(|| RouteAction::Continue(self.access.lock().headers_for(&request.url)))
    }

    fn socket_rules(&self, is_in_read_only_tab: bool) -> Option<Value> {
        (is_in_read_only_tab || self.rules.guards_network()).then(|| {
            let mut rules = self.rules.for_sockets();
            rules["isReadOnly"] = (is_in_read_only_tab || self.rules.is_read_only()).into();
            rules["isTabOnly"] = (is_in_read_only_tab && !self.rules.is_read_only()).into();
            rules
        })
    }

    fn note_block(&self, method: &str, url: &str, option: &str) -> Block {
        let reason = format!("a block by {option}");
        self.blocks.lock().note(method, url, &reason);
        Block { reason, option: Some(option.into()) }
    }

    fn is_risky(&self, dialog: &Dialog) -> bool {
        self.rules.risk_of_question(dialog).is_some()
    }

    fn login_for(&self, challenger: &Challenger) -> Option<Login> {
        match challenger {
            Challenger::Server { origin } => self.access.lock().login_for(origin),
            Challenger::Proxy => self.proxy_login.lock().clone(),
        }
    }
}
