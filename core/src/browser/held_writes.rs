//! Keeps a tab's writes from leaving until each has been ruled on: requests in the browser, socket messages in the page.

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::Instant;

use super::document::Document;
use super::interception::{Block, HeldRequest, Paused, Ruling};
use super::network::{Cause, Resource};
use super::page_call::page_calls;
use super::sealing;
use super::state::{State, TabState};
use super::tab::Tab;
use crate::driver::cdp::{Connection, SessionId};
use crate::error::Result;
use crate::model::same_site;
use crate::policy::has_nonce;

page_calls!(Document: fn settle_message(id: u32, may_leave: bool) -> (););

/// What the page was about to send on a WebSocket. `text` is empty if it is binary.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct HeldMessage {
    id: u32,
    pub url: String,
    pub text: String,
}

pub(super) enum Waiting {
    /// With what the network's rules have said of it.
    Request(Option<SessionId>, Box<Paused>, Ruling),
    /// With the id of its document.
    Message(String, HeldMessage),
}

pub(super) struct WriteQueue {
    pub sender: UnboundedSender<Waiting>,
    since: Instant,
}

pub(super) fn paused(state: &mut State, connection: &Connection, session: Option<&str>, paused: Paused) {
    let is_of_read_only_tab = sealing::is_of_read_only_tab(state, session, &paused);
    let ruling = state.interception.gate.rule_on(&paused.request, is_of_read_only_tab);
    let is_read = matches!(&*paused.request.method, "GET" | "HEAD" | "OPTIONS");
    let acts_by_address = || paused.resource_type == Resource::Document && has_nonce(&paused.request.url);
    let may_write = matches!(ruling, Ruling::Pass(_)) && (!is_read || acts_by_address());
    match may_write.then(|| queue_for(state, session, &paused)).flatten() {
        Some(queue) => drop(queue.sender.send(Waiting::Request(session.map(Into::into), paused.into(), ruling))),
        None => state.interception.carry_out(connection, session, paused, ruling),
    }
}

/// That of its own tab or of that one's opener. A request of no known frame is a shared worker's, and goes to the tab
/// at its site that acted last.
fn queue_for<'a>(state: &'a State, session: Option<&str>, paused: &Paused) -> Option<&'a WriteQueue> {
    let queue_of = |tab: &'a TabState| tab.write_queue.as_ref().filter(|queue| !queue.sender.is_closed());
    let sender = paused.request.header("origin").unwrap_or(&paused.request.url);
    match state.sender_of(session, paused) {
        Some(tab) => queue_of(tab).or_else(|| queue_of(state.tabs.get(&tab.opener?)?)),
        None => {
            let at_its_site = state.tabs.values().filter(|tab| same_site(tab.url(), sender));
            at_its_site.filter_map(queue_of).max_by_key(|queue| queue.since)
        }
    }
}

impl State {
    pub(super) fn sender_of(&self, session: Option<&str>, paused: &Paused) -> Option<&TabState> {
        let own = session.and_then(|session| self.tabs.get(self.sessions.get(session)?));
        own.or_else(|| self.tabs.values().find(|tab| tab.frame(&paused.frame_id).is_some()))
    }
}

impl Tab {
    /// From now on the tab's writes come here, and no longer to an earlier holder. The browser must be holding requests.
    pub fn hold_writes(&self) -> Result<HeldWrites> {
        let (sender, queue) = unbounded_channel();
        self.with(|tab| tab.write_queue = Some(WriteQueue { sender, since: Instant::now() }))?;
        Ok(HeldWrites { tab: self.clone(), queue })
    }
}

/// A tab's writes, oldest first. Those that are left when it is dropped are refused.
pub(crate) struct HeldWrites {
    tab: Tab,
    queue: UnboundedReceiver<Waiting>,
}

impl HeldWrites {
    /// `None` once the tab has gone, or another holder has taken over.
    pub async fn next(&mut self) -> Option<HeldWrite> {
        tokio::select! {
            waiting = self.queue.recv() => Some(HeldWrite { tab: self.tab.clone(), waiting: Some(waiting?) }),
            _ = self.tab.link.until(|_| None::<()>) => None,
        }
    }

    pub fn try_next(&mut self) -> Option<HeldWrite> {
        Some(HeldWrite { tab: self.tab.clone(), waiting: Some(self.queue.try_recv().ok()?) })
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
    waiting: Option<Waiting>,
}

impl HeldWrite {
    /// With the id of its exchange.
    pub fn request(&self) -> Option<(&HeldRequest, Option<&str>)> {
        let Some(Waiting::Request(_, paused, _)) = &self.waiting else { return None };
        Some((&paused.request, paused.network_id.as_deref()))
    }

    /// One that a page sends as it unloads has no exchange to say so.
    pub fn is_beacon(&self) -> bool {
        matches!(&self.waiting, Some(Waiting::Request(_, paused, _)) if paused.resource_type == Resource::Beacon)
    }

    pub fn message(&self) -> Option<&HeldMessage> {
        let Some(Waiting::Message(_, message)) = &self.waiting else { return None };
        Some(message)
    }

    pub fn release(mut self) {
        self.settle(true);
    }

    fn settle(&mut self, may_leave: bool) {
        let block = Block { reason: "a block for want of approval".into(), is_by_policy: true };
        let link = &self.tab.link;
        match self.waiting.take() {
            Some(Waiting::Request(session, paused, ruling)) => {
                let ruling = if may_leave { ruling } else { Ruling::Block(block) };
                link.shared.state.lock().interception.carry_out(&link.connection, session.as_deref(), *paused, ruling);
            }
            Some(Waiting::Message(document, HeldMessage { id, url, .. })) => {
                let is_its = |it: &Document| it.id() == document;
                let document = self.tab.documents().unwrap_or_default().into_iter().find(is_its);
                let told = document.map(|it| it.settle_message(id, may_leave).send());
                if !may_leave || told.is_none() {
                    let _ = self.tab.with(|tab| {
                        let (at, sender) = (tab.journal.tick(), tab.url().to_owned());
                        tab.journal.exchanges.kept_in("SEND".into(), url, sender, Cause::Own, block, at);
                    });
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
