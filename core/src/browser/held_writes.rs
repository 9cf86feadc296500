//! Holds a tab's writes until each is released or refused: requests in the browser, socket messages in the page.

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::Instant;

use super::commands::interception::resume;
use super::document::Document;
use super::page_call::page_calls;
use super::state::{Block, HeldMessage, HeldRequest, QueuedWrite, RequestCause, Resource, RouteAction, WriteQueue};
use super::tab::Tab;
use crate::error::Result;

page_calls!(Document: fn settle_message(id: u32, may_leave: bool) -> (););

impl Tab {
    /// From now on the tab's writes come here, and no longer to an earlier holder. The browser must be pausing requests.
    pub fn hold_writes(&self) -> Result<HeldWrites> {
        let (sender, queue) = unbounded_channel();
        self.with(|tab| tab.write_queue = Some(WriteQueue { sender, since: Instant::now() }))?;
        Ok(HeldWrites::new(self.clone(), queue))
    }
}

/// A tab's writes, oldest first. Those that are left when it is dropped are refused.
pub(crate) struct HeldWrites {
    tab: Tab,
    queue: UnboundedReceiver<QueuedWrite>,
}

impl HeldWrites {
    pub(super) fn new(tab: Tab, queue: UnboundedReceiver<QueuedWrite>) -> Self {
        Self { tab, queue }
    }

    /// `None` once the tab has gone, or another holder has taken over.
    pub async fn next(&mut self) -> Option<HeldWrite> {
        tokio::select! {
            write = self.queue.recv() => Some(HeldWrite { tab: self.tab.clone(), write: Some(write?) }),
            _ = self.tab.client.until(|_| None::<()>) => None,
        }
    }

    pub fn try_next(&mut self) -> Option<HeldWrite> {
        Some(HeldWrite { tab: self.tab.clone(), write: Some(self.queue.try_recv().ok()?) })
    }
}

impl Drop for HeldWrites {
    fn drop(&mut self) {
        // Under the lock, so that none is queued between the check and the close.
        let _ = self.tab.with(|_| self.queue.close());
        while self.try_next().is_some() {}
    }
}

/// Dropping it refuses it.
pub(crate) struct HeldWrite {
    tab: Tab,
    write: Option<QueuedWrite>,
}

impl HeldWrite {
    /// With the id of its exchange.
    pub fn request(&self) -> Option<(&HeldRequest, Option<&str>)> {
        let Some(QueuedWrite::Request(_, paused, _)) = &self.write else { return None };
        Some((&paused.request, paused.network_id.as_deref()))
    }

    /// It goes by the paused request, since a beacon that a page sends as it unloads has no exchange.
    pub fn is_beacon(&self) -> bool {
        matches!(&self.write, Some(QueuedWrite::Request(_, paused, _)) if paused.resource_type == Resource::Beacon)
    }

    pub fn message(&self) -> Option<&HeldMessage> {
        let Some(QueuedWrite::Message(_, message)) = &self.write else { return None };
        Some(message)
    }

    pub fn release(mut self) {
        self.settle(true);
    }

    fn settle(&mut self, may_leave: bool) {
        let block = Block { reason: "a block for want of approval".into(), option: Some("approval".into()) };
        let client = &self.tab.client;
        match self.write.take() {
            Some(QueuedWrite::Request(session, paused, action)) => {
                let action = if may_leave { action } else { RouteAction::Abort(block) };
                resume(&mut client.state.lock().blocked, &client.connection, session.as_deref(), *paused, action);
            }
            Some(QueuedWrite::Message(document, HeldMessage { id, url, .. })) => {
                let is_its = |it: &Document| it.id() == document;
                let document = self.tab.documents().unwrap_or_default().into_iter().find(is_its);
                let told = document.map(|it| it.settle_message(id, may_leave).send());
                if !may_leave || told.is_none() {
                    let _ = self.tab.with(|tab| tab.record_blocked("SEND".into(), &url, RequestCause::Own, block));
                }
            }
            None => {}
        }
    }
}

impl Drop for HeldWrite {
    fn drop(&mut self) {
        self.settle(false);
    }
}
