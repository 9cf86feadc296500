//! Keeps a tab's writes from leaving while an action runs, until each has been ruled on.

use super::interception::{Block, HeldRequest, Paused, Ruling};
use super::state::{State, TabId, TabState};
use super::{Tab, sealing};
use crate::cdp::{Connection, SessionId};
use crate::error::Result;
use crate::model::same_site;

/// A write that the gate would let pass.
pub(super) struct HeldWrite {
    session: Option<SessionId>,
    paused: Paused,
    ruling: Ruling,
}

pub(super) fn paused(state: &mut State, connection: &Connection, session: Option<&str>, paused: Paused) {
    let is_of_read_only_tab = sealing::is_of_read_only_tab(state, session, &paused);
    let ruling = state.interception.gate.rule_on(&paused.request, is_of_read_only_tab);
    let may_write = matches!(ruling, Ruling::Pass(_)) && !matches!(&*paused.request.method, "GET" | "HEAD" | "OPTIONS");
    let holder = may_write.then(|| holder_of(state, session, &paused)).flatten();
    match holder.and_then(|id| state.tabs.get_mut(&id)?.held_writes.as_mut()) {
        Some(held) => held.push_back(HeldWrite { session: session.map(Into::into), paused, ruling }),
        None => state.interception.carry_out(connection, session, paused, ruling),
    }
}

/// Its own tab or that one's opener. A request of no known frame is a shared worker's, and goes to a tab at its site.
fn holder_of(state: &State, session: Option<&str>, Paused { frame_id, request, .. }: &Paused) -> Option<TabId> {
    let holds = |tab: &&TabState| tab.held_writes.is_some();
    let own = session.and_then(|session| state.tabs.get(state.sessions.get(session)?));
    let holder = match own.or_else(|| state.tabs.values().find(|tab| tab.frame(frame_id).is_some())) {
        Some(tab) => Some(tab).filter(holds).or_else(|| state.tabs.get(&tab.opener?)),
        None => state
            .tabs
            .values()
            .filter(holds)
            .find(|tab| same_site(tab.url(), request.header("origin").unwrap_or(&request.url))),
    };
    holder.map(|tab| tab.id)
}

impl Tab {
    /// The browser must be holding requests for its gate.
    pub fn hold_writes(&self) -> Result<()> {
        self.with(|tab| _ = tab.held_writes.get_or_insert_default())
    }

    /// The oldest held write and the id of its exchange, once there is one. With `stops`, it does not wait: if there is
    /// none, the holding ends.
    pub async fn next_held_write(&self, stops: bool) -> Option<(HeldRequest, Option<String>)> {
        let next = self.link.until(|state| {
            let Some(held) = state.tabs.get_mut(&self.id).map(|tab| &mut tab.held_writes) else { return Some(None) };
            held.take_if(|held| stops && held.is_empty());
            let Some(held) = held else { return Some(None) };
            held.front().map(|HeldWrite { paused, .. }| Some((paused.request.clone(), paused.network_id.clone())))
        });
        next.await.ok()?
    }

    /// Lets the oldest held write leave, or fails it.
    pub fn rule_on_held_write(&self, block: Option<Block>) {
        let state = &mut *self.link.shared.state.lock();
        let oldest = state.tabs.get_mut(&self.id).and_then(|tab| tab.held_writes.as_mut()?.pop_front());
        let Some(HeldWrite { session, paused, ruling }) = oldest else { return };
        state.interception.carry_out(
            &self.link.connection,
            session.as_deref(),
            paused,
            block.map_or(ruling, Ruling::Block),
        );
    }

    /// What nobody has ruled on does not leave.
    pub fn stop_holding_writes(&self, block: &Block) {
        let state = &mut *self.link.shared.state.lock();
        let held = state.tabs.get_mut(&self.id).and_then(|tab| tab.held_writes.take());
        for HeldWrite { session, paused, .. } in held.into_iter().flatten() {
            state.interception.carry_out(
                &self.link.connection,
                session.as_deref(),
                paused,
                Ruling::Block(block.clone()),
            );
        }
    }
}
