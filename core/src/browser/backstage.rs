//! Work in targets that are no tab of the caller's.

use chromiumoxide_cdp::cdp::browser_protocol::fetch::{self, FulfillRequestParams, HeaderEntry};
use chromiumoxide_cdp::cdp::browser_protocol::network::{self, SetBypassServiceWorkerParams};
use chromiumoxide_cdp::cdp::browser_protocol::page::NavigateParams;
use chromiumoxide_cdp::cdp::browser_protocol::target::{
    AttachToTargetParams, CloseTargetParams, CreateTargetParams, DetachFromTargetParams,
};
use chromiumoxide_types::Command;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::attach::Created;
use super::interception::Paused;
use super::script_call::{Returned, call_of};
use super::{Browser, Link};
use crate::driver::cdp::{Connection, Reply, SessionId};
use crate::error::Result;

/// A short attachment to a target, which dropping it ends.
pub(super) struct Visit {
    link: Link,
    target: String,
    pub session: SessionId,
}

impl Link {
    pub(super) async fn visit(&self, target: &str) -> Result<Visit> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Attached {
            session_id: SessionId,
        }
        self.shared.state.lock().visited_targets.insert(target.to_owned());
        let mut visit = Visit { link: self.clone(), target: target.to_owned(), session: SessionId::new() };
        let attach = AttachToTargetParams { flatten: Some(true), ..AttachToTargetParams::new(target.to_owned()) };
        visit.session = self.connection.send(None, attach).read::<Attached>().await?.session_id;
        Ok(visit)
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.link.shared.state.lock().visited_targets.remove(&self.target);
        self.link.connection.send(None, DetachFromTargetParams { session_id: Some(self.session.clone().into()) });
    }
}

/// A page that nobody sees. It can stand at any origin, with no request and none of the site's scripts.
pub(crate) struct HiddenPage(Visit);

impl Browser {
    pub async fn hidden_page(&self) -> Result<HiddenPage> {
        let hidden =
            CreateTargetParams { hidden: Some(true), background: Some(true), ..CreateTargetParams::new("about:blank") };
        let Created { target_id } = self.send(hidden).read().await?;
        let page = HiddenPage(self.link.visit(&target_id).await?);
        page.send(network::EnableParams::default()).done().await?;
        page.send(SetBypassServiceWorkerParams::new(true)).done().await?;
        page.send(fetch::EnableParams::default()).done().await?;
        Ok(page)
    }
}

impl HiddenPage {
    fn send(&self, command: impl Command) -> Reply {
        self.0.link.connection.send(Some(&self.0.session), command)
    }

    /// Calls a function at an origin. `None` if the browser will not go there, as when it insists on HTTPS.
    pub async fn call_at<T: DeserializeOwned>(
        &self,
        origin: &str,
        function: &str,
        argument: Value,
    ) -> Result<Option<T>> {
        self.send(NavigateParams::new(origin)).done().await?;
        if self.call::<String>("() => origin", Value::Null).await? != origin {
            return Ok(None);
        }
        self.call(function, argument).await.map(Some)
    }

    async fn call<T: DeserializeOwned>(&self, function: &str, argument: Value) -> Result<T> {
        self.send(call_of(function, &argument)).read::<Returned>().await?.value()
    }
}

impl Drop for HiddenPage {
    fn drop(&mut self) {
        self.0.link.connection.send(None, CloseTargetParams::new(self.0.target.clone()));
    }
}

/// Every request of a hidden page is answered with an empty one.
pub(super) fn paused(connection: &Connection, session: &str, Paused { request_id, .. }: Paused) {
    let empty = FulfillRequestParams {
        response_headers: Some(vec![HeaderEntry::new("content-type", "text/html")]),
        body: Some(String::new().into()),
        ..FulfillRequestParams::new(request_id, 200)
    };
    connection.send(Some(session), empty);
}
