//! Rules on the browser's requests: which are blocked or mocked, and which origin is given which secret.

mod access;
mod headers;
mod proxy;
mod routes;

pub(crate) use access::Access;
pub(crate) use headers::checked as checked_headers;
use parking_lot::Mutex;
pub(crate) use proxy::ProxyPlan;
pub(crate) use routes::{Route, Routes};

use crate::browser::{Challenger, Gate, HeldRequest, Login, Ruling};

/// Outlives a browser, so that its replacement is under the same rules.
#[derive(Default)]
pub(crate) struct Guard {
    pub routes: Mutex<Routes>,
    pub access: Mutex<Access>,
    pub proxy_login: Mutex<Option<Login>>,
}

impl Gate for Guard {
    fn is_idle(&self) -> bool {
        !self.bypasses_cache() && self.access.lock().is_empty() && self.proxy_login.lock().is_none()
    }

    fn bypasses_cache(&self) -> bool {
        !self.routes.lock().is_empty()
    }

    fn rule_on(&self, request: &HeldRequest) -> Ruling {
        let routed = self.routes.lock().rule_on(request);
        routed.unwrap_or_else(|| Ruling::Pass(self.access.lock().headers_for(&request.url)))
    }

    fn login_for(&self, challenger: &Challenger) -> Option<Login> {
        match challenger {
            Challenger::Server { origin } => self.access.lock().login_for(origin),
            Challenger::Proxy => self.proxy_login.lock().clone(),
        }
    }
}
