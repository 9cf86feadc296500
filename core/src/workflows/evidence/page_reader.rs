//! Reads a page, in a read-only tab of its own or in the caller's.

use crate::browser::Tab;
use crate::call::Call;
use crate::error::{ErrorCode, Result};
use crate::model::{Outcome, Verdict, Verify, Wall};
use crate::operation::Operation;
use crate::ops::{DetectWall, Goto};
use crate::runtime::Context;

/// Its own tab closes when it is dropped, so a cancelled call leaves none behind.
pub(crate) struct PageReader<'a> {
    pub context: &'a Context<'a>,
    pub tab: Tab,
    owns_tab: bool,
    /// The caller's current tab, which is brought back to the front at the end.
    callers_tab: Option<Tab>,
}

impl<'a> PageReader<'a> {
    pub async fn in_read_only_tab(context: &'a Context<'a>) -> Result<Self> {
        let tab = context.open_tab(true).await?;
        let callers_tab =
            context.browser().await?.tab(context.caller.owner, None).ok().filter(|current| current.id != tab.id);
        Ok(Self { context, tab, owns_tab: true, callers_tab })
    }

    pub async fn in_callers_tab(context: &'a Context<'a>) -> Result<Self> {
        Ok(Self { context, tab: context.tab().await?, owns_tab: false, callers_tab: None })
    }

    /// No step here counts as input, so a call that is cut short is `not_done`.
    pub async fn step<O: Operation>(&self, call: Call<O>) -> Outcome {
        let outcome = self.context.step(call.tab(self.tab.id.to_string())).await;
        self.context.record.retract_input();
        outcome
    }

    pub async fn read<O: Operation>(&self, call: Call<O>) -> Result<O::Output> {
        let data = self.context.read(call.tab(self.tab.id.to_string())).await;
        self.context.record.retract_input();
        data
    }

    /// Fails only if the navigation is refused. Writes that the page sends as it loads are blocked, and do not fail the
    /// load.
    pub async fn load(&self, url: &str) -> Result<Verify> {
        let Outcome { error, mut verify, .. } = self.step(Goto::call(url)).await;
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
        self.read(DetectWall::call()).await.ok()?.wall
    }

    pub async fn close(mut self) {
        if std::mem::take(&mut self.owns_tab) {
            close_tab(self.tab.clone(), self.callers_tab.take()).await;
        }
    }
}

async fn close_tab(tab: Tab, callers_tab: Option<Tab>) {
    let _ = tab.close().await;
    // A screenshot has brought the reader's tab to the front.
    callers_tab.inspect(Tab::bring_to_front);
}

impl Drop for PageReader<'_> {
    fn drop(&mut self) {
        if let Some(runtime) = tokio::runtime::Handle::try_current().ok().filter(|_| self.owns_tab) {
            runtime.spawn(close_tab(self.tab.clone(), self.callers_tab.take()));
        }
    }
}
