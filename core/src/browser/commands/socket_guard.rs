//! Installs the socket guard, `seal.js`, in pages and workers.
//!
//! Interception never sees a socket, so a script that runs before the page's own applies the policy to sockets.

use serde_json::Value;

use super::target::attach_to_children;
use crate::browser::scripts::socket_guard_source;
use crate::browser::state::{BrowserState, ConnectionMode};
use crate::driver::cdp::domains::{page, runtime};
use crate::driver::cdp::{Connection, Reply};

pub(crate) const BINDING: &str = "surehandSeal";

/// `None` if the target needs no guard.
pub(crate) fn rules_for(state: &BrowserState, session: &str) -> Option<Value> {
    let mut rules = state.gate.socket_rules(state.tab_of_session(session).is_some_and(|tab| tab.is_read_only))?;
    rules["isTabOnly"] = (rules["isTabOnly"] == true || state.mode.is_users()).into();
    rules["endsWithTab"] = (state.mode != ConnectionMode::Launched).into();
    Some(rules)
}

pub(crate) fn install_in_page(state: &BrowserState, connection: &Connection, session: &str) -> Option<Reply> {
    let mut script = page::AddScriptToEvaluateOnNewDocument::new(socket_guard_source(&rules_for(state, session)?));
    script.run_immediately = Some(true);
    // No event reports a prerendered page, so it would run unguarded.
    connection.send(Some(session), page::SetPrerenderingAllowed::new(false));
    connection.send(Some(session), runtime::AddBinding::new(BINDING));
    Some(connection.send(Some(session), script))
}

/// Lets a paused worker run, with the guard if it needs one.
pub(crate) fn start_worker(state: &BrowserState, connection: &Connection, session: &str) {
    if let Some(rules) = rules_for(state, session) {
        connection.send(Some(session), runtime::Enable::new());
        connection.send(Some(session), runtime::AddBinding::new(BINDING));
        connection.send(Some(session), runtime::Evaluate::new(socket_guard_source(&rules)));
        connection.send(Some(session), attach_to_children());
    }
    connection.send(Some(session), runtime::RunIfWaitingForDebugger::new());
}
