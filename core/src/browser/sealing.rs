//! Puts the seal on pages and workers, and knows which requests are a read-only tab's.
//!
//! Interception never sees a socket, so the seal is a script that runs before any of the page's.

use std::collections::{BTreeSet, HashSet};

use chromiumoxide_cdp::cdp::browser_protocol::page::{
    AddScriptToEvaluateOnNewDocumentParams, SetPrerenderingAllowedParams,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    self, AddBindingParams, EvaluateParams, RunIfWaitingForDebuggerParams,
};
use serde::Deserialize;
use serde_json::Value;

use super::Link;
use super::attach::follow_children;
use super::connection_mode::ConnectionMode;
use super::interception::Paused;
use super::network::Cause;
use super::scripts::seal_source;
use super::state::{State, TabId, TabState};
use super::tab::Tab;
use crate::driver::cdp::{Connection, Reply, SessionId};
use crate::error::Result;
use crate::model::{origin_of, same_site};

pub(super) const BINDING: &str = "surehandSeal";

#[derive(Default)]
pub(super) struct Sealing {
    /// Workers that belong to no one tab.
    pub lone_workers: HashSet<SessionId>,
    /// Where read-only tabs have been. It is `None` until there has been such a tab.
    origins: Option<BTreeSet<String>>,
}

impl Sealing {
    pub fn has_read_only_tabs(&self) -> bool {
        self.origins.is_some()
    }

    pub fn note_visit(&mut self, tab: &TabState, url: &str) {
        self.origins.iter_mut().filter(|_| tab.is_read_only).for_each(|origins| origins.extend(origin_of(url)));
    }
}

/// What the seal reports.
#[derive(Deserialize)]
#[serde(tag = "seal", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum Report {
    Blocked { method: String, url: String, option: String, is_own: Option<bool> },
    SharesWorker,
}

fn terms_for(state: &State, session: &str) -> Option<Value> {
    let tab = state.sessions.get(session).and_then(|id| state.tabs.get(id));
    let mut terms = state.interception.gate.seal(tab.is_some_and(|tab| tab.is_read_only))?;
    terms["isTabOnly"] = (terms["isTabOnly"] == true || state.mode.is_users()).into();
    terms["endsWithTab"] = (state.mode != ConnectionMode::Launched).into();
    Some(terms)
}

/// For a tab or a frame, if it is to be sealed.
pub(super) fn seal_page(state: &State, connection: &Connection, session: &str) -> Option<Reply> {
    let script = AddScriptToEvaluateOnNewDocumentParams::new(seal_source(&terms_for(state, session)?));
    // A page that is rendered ahead of its navigation is a target that nobody is told of.
    connection.send(Some(session), SetPrerenderingAllowedParams::new(false));
    connection.send(Some(session), AddBindingParams::new(BINDING));
    Some(
        connection
            .send(Some(session), AddScriptToEvaluateOnNewDocumentParams { run_immediately: Some(true), ..script }),
    )
}

pub(super) fn start_worker(state: &State, connection: &Connection, session: &str) {
    if let Some(terms) = terms_for(state, session) {
        connection.send(Some(session), runtime::EnableParams::default());
        connection.send(Some(session), AddBindingParams::new(BINDING));
        connection.send(Some(session), EvaluateParams::new(seal_source(&terms)));
        connection.send(Some(session), follow_children());
    }
    connection.send(Some(session), RunIfWaitingForDebuggerParams::default());
}

pub(super) fn heard(state: &mut State, session: &str, report: Report) {
    let tab = state.sessions.get(session).and_then(|id| state.tabs.get_mut(id));
    match report {
        Report::SharesWorker => tab.into_iter().for_each(|tab| tab.shares_worker = true),
        Report::Blocked { method, url, option, is_own } => {
            let block = state.interception.gate.note_block(&method, &url, &option);
            let Some(tab) = tab else { return };
            let cause = is_own.map_or(Cause::Unmarked, |is_own| if is_own { Cause::Own } else { Cause::Old });
            let (at, sender) = (tab.journal.tick(), tab.url().to_owned());
            tab.journal.exchanges.kept_in(method, url, sender, cause, block, at);
        }
    }
}

/// A request of no known frame is a shared worker's, or a closing tab's. It is held to the rule of any read-only tab
/// that has been at its site.
pub(super) fn is_of_read_only_tab(state: &State, session: Option<&str>, paused: &Paused) -> bool {
    let Some(origins) = &state.sealing.origins else { return false };
    if let Some(tab) = state.sender_of(session, paused) {
        return tab.is_read_only;
    }
    let sender = paused.request.header("origin").filter(|origin| *origin != "null");
    sender.is_none_or(|sender| origins.iter().any(|origin| same_site(origin, sender)))
}

impl Link {
    /// For a tab that is still blank.
    pub(super) async fn make_read_only(&self, id: TabId) -> Result<()> {
        let session = Tab::new(self.clone(), id).with(|tab| {
            tab.is_read_only = true;
            tab.session.clone()
        })?;
        let sealed = {
            let mut state = self.shared.state.lock();
            state.sealing.origins.get_or_insert_default();
            seal_page(&state, &self.connection, &session)
        };
        match sealed {
            Some(reply) => reply.done().await,
            None => Ok(()),
        }
    }
}

impl Tab {
    /// The ways in which a page of this tab, if the guard is not on the whole browser, could still get past it.
    pub fn escapes(&self) -> Vec<String> {
        let state = self.link.shared.state.lock();
        let Some(own) = state.tabs.get(&self.id) else { return Vec::new() };
        if terms_for(&state, &own.session).is_none_or(|terms| terms["isTabOnly"] != true) {
            return Vec::new();
        }
        if state.mode.is_users() {
            return vec![
                "the user's own tabs, and workers that they have started, are not guarded: a page can ask them to act"
                    .into(),
            ];
        }
        let is_of_its_site = |tab: &TabState| tab.frames.iter().any(|frame| same_site(&frame.url, own.url()));
        let twin = state.tabs.values().find(|tab| !tab.is_read_only && is_of_its_site(tab));
        let twin =
            twin.map(|tab| format!("the tab {} is at this site and not read-only: a page can ask it to write", tab.id));
        let worker =
            own.shares_worker.then_some("the site has a shared or service worker, whose sockets are not read-only");
        twin.into_iter().chain(worker.map(String::from)).collect()
    }
}
