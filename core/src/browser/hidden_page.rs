//! A page that is no tab. It reaches any origin's storage with no request, and with none of the site's scripts.

use chromiumoxide_cdp::cdp::browser_protocol::page::NavigateParams;
use chromiumoxide_cdp::cdp::browser_protocol::target::{CloseTargetParams, CreateTargetParams, CreateTargetReturns};
use chromiumoxide_cdp::cdp::browser_protocol::{fetch, network};
use chromiumoxide_types::Command;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::client::Attachment;
use super::instance::Browser;
use super::script_call::{call_of, result_of};
use crate::driver::cdp::Reply;
use crate::error::Result;

pub(crate) struct HiddenPage(Attachment);

impl Browser {
    pub async fn hidden_page(&self) -> Result<HiddenPage> {
        let hidden =
            CreateTargetParams { hidden: Some(true), background: Some(true), ..CreateTargetParams::new("about:blank") };
        let CreateTargetReturns { target_id } = self.send(hidden).read().await?;
        let page = HiddenPage(self.client.attach(target_id.as_ref()).await?);
        page.send(network::EnableParams::default()).done().await?;
        page.send(network::SetBypassServiceWorkerParams::new(true)).done().await?;
        page.send(fetch::EnableParams::default()).done().await?;
        Ok(page)
    }
}

impl HiddenPage {
    fn send(&self, command: impl Command) -> Reply {
        self.0.client.connection.send(Some(&self.0.session), command)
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
        result_of(self.send(call_of(function, &argument)).read().await?)
    }
}

impl Drop for HiddenPage {
    fn drop(&mut self) {
        self.0.client.connection.send(None, CloseTargetParams::new(self.0.target.clone()));
    }
}
