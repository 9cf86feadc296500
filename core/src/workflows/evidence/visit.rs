//! A look at a page in a read-only tab of its own.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::browser::Tab;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, Verdict, Verify, Wall};
use crate::ops::WallFound;
use crate::runtime::Context;

/// Its own tab closes when it is dropped, so a cancelled call leaves none behind.
pub(crate) struct Visit<'a> {
    pub context: &'a Context<'a>,
    pub tab: Tab,
    is_own: bool,
    /// The caller's current tab, which stays that.
    callers: Option<Tab>,
}

impl<'a> Visit<'a> {
    pub async fn in_guarded_tab(context: &'a Context<'a>) -> Result<Self> {
        let tab = context.open_tab(true).await?;
        let callers =
            context.browser().await?.tab(context.caller.owner, None).ok().filter(|current| current.id != tab.id);
        Ok(Self { context, tab, is_own: true, callers })
    }

    pub async fn in_callers_tab(context: &'a Context<'a>) -> Result<Self> {
        Ok(Self { context, tab: context.tab().await?, is_own: false, callers: None })
    }

    /// Nothing that a visit does counts as input.
    pub async fn step(&self, mut request: Value) -> Outcome {
        request["tab"] = self.tab.id.to_string().into();
        let outcome = self.context.step(request).await;
        self.context.record.set_input_sent(false);
        outcome
    }

    pub async fn read<T: DeserializeOwned>(&self, request: Value) -> Result<T> {
        match self.step(request).await {
            Outcome { ok: true, data, .. } => serde_json::from_value(data).map_err(|_| Error::internal()),
            Outcome { error, verify, .. } => {
                Err(error.unwrap_or_else(|| Error::new(ErrorCode::NotFound, verify.reason)))
            }
        }
    }

    /// Fails only if the address may not be gone to. A page's own writes as it loads are blocked, and are no fault of it.
    pub async fn load(&self, url: &str) -> Result<Verify> {
        let Outcome { error, mut verify, .. } = self.step(json!({ "op": "goto", "url": url })).await;
        match error {
            Some(error) if verify.verdict == Verdict::NotDone => return Err(error),
            Some(error) if error.code == ErrorCode::ReadOnly && verify.title.is_some() => {
                verify.verdict = Verdict::Verified
            }
            _ => {}
        }
        Ok(verify)
    }

    pub async fn wall(&self) -> Option<Wall> {
        self.read::<WallFound>(json!({ "op": "detect_wall" })).await.ok()?.wall
    }

    pub async fn close(mut self) {
        if std::mem::take(&mut self.is_own) {
            leave(self.tab.clone(), self.callers.take()).await;
        }
    }
}

async fn leave(tab: Tab, callers: Option<Tab>) {
    let _ = tab.close().await;
    // A picture has brought the visit's tab to the front.
    callers.inspect(Tab::bring_to_front);
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        if let Some(runtime) = tokio::runtime::Handle::try_current().ok().filter(|_| self.is_own) {
            runtime.spawn(leave(self.tab.clone(), self.callers.take()));
        }
    }
}
