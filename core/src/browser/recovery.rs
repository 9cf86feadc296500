//! Makes a tab usable again after a crash, an open dialog, a prompt of the browser's or a stuck script.

use tokio::time::timeout;

use super::navigation::Destination;
use super::state::{Stage, crashed};
use super::tab::{STUCK_AFTER, Tab};
use crate::driver::cdp::domains::{page, target};
use crate::error::{ErrorCode, Result};
use crate::model::{DialogAnswer, Event};

impl Tab {
    /// Makes the tab able to navigate, whatever state it is in, and says what that took.
    pub async fn recover(&self) -> Result<Option<String>> {
        let (is_users, is_crashed, is_asking, stage) =
            self.with(|tab| (tab.is_users, tab.crashed, tab.open_dialog.is_some(), tab.main_frame().stage))?;
        if is_users {
            return self.check().await.map(|()| None);
        }
        if is_crashed {
            return self.replace().await.map(|()| Some("the crashed tab was replaced".into()));
        }
        let dismissed =
            if is_asking { Some(self.answer(DialogAnswer::Dismiss, None).await?.to_string()) } else { None };
        if stage == Stage::Fetching {
            // Until a navigation ends, the page is not given any command.
            self.send(page::StopLoading::new())?;
        }
        if self.with(|tab| std::mem::take(&mut tab.has_missed_input))? {
            // Only leaving the site closes the browser's own prompts. A tab that does not answer is replaced below.
            let _ = timeout(STUCK_AFTER, self.navigate(Destination::Url("about:blank"))).await;
        }
        match timeout(STUCK_AFTER, self.evaluate("0")).await {
            Ok(Err(error)) if error.code == ErrorCode::Protocol => Ok(dismissed),
            Ok(Ok(_)) => Ok(dismissed),
            _ => self.replace().await.map(|()| Some("the stuck tab was replaced".into())),
        }
    }

    /// Puts a blank tab in this one's place, under the same id.
    async fn replace(&self) -> Result<()> {
        let (owner, is_read_only) = self.with(|tab| (tab.owner, tab.is_read_only))?;
        let fresh = Self::open(&self.client, owner, is_read_only).await?.id;
        let mut state = self.client.state.lock();
        let mut replacement = state.tabs.remove(&fresh).ok_or_else(|| state.closed_error(self.id))?;
        let old = state.tabs.remove(&self.id).ok_or_else(|| state.closed_error(self.id))?;
        state.sessions.retain(|_, tab| *tab != self.id);
        state.sessions.insert(replacement.session.clone(), self.id);
        // Listeners were told that a tab opened under the id that it now gives up.
        replacement.publish_tab_event(Event::TabClosed);
        (replacement.id, replacement.turn, replacement.opener) = (old.id, old.turn, old.opener);
        state.tabs.insert(self.id, replacement);
        self.client.connection.abandon(&old.session, &crashed());
        self.client.connection.send(None, target::CloseTarget::new(old.target));
        Ok(())
    }
}
