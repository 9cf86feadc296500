//! A page that is no tab. It reaches any origin's storage with no request, and with none of the site's scripts.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::client::Attachment;
use super::commands::target::NewTarget;
use super::instance::Browser;
use super::script_call::{call_of, result_of};
use crate::driver::cdp::domains::{fetch, network, page, target};
use crate::driver::cdp::{Command, Reply};
use crate::error::Result;

pub(crate) struct HiddenPage(Attachment);

impl Browser {
    pub async fn hidden_page(&self) -> Result<HiddenPage> {
        let hidden = target::CreateTarget {
            hidden: Some(true),
            background: Some(true),
            ..target::CreateTarget::new("about:blank")
        };
        let NewTarget { target_id } = self.send(hidden).read().await?;
        let page = HiddenPage(self.client.attach(target_id.as_ref()).await?);
        page.send(network::Enable::new()).done().await?;
        page.send(network::SetBypassServiceWorker::new(true)).done().await?;
        page.send(fetch::Enable::new()).done().await?;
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
        self.send(page::Navigate::new(origin)).done().await?;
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
        self.0.client.connection.send(None, target::CloseTarget::new(self.0.target.clone()));
    }
}
