//! Takes charge of each new tab, out-of-process frame and worker before it runs any script.

use std::time::Duration;

use serde::Deserialize;

use crate::browser::commands::emulation;
use crate::browser::commands::interception;
use crate::browser::commands::socket_guard;
use crate::browser::commands::target::TargetSession;
use crate::browser::commands::target::{
    TargetInfo, add_init_script, enable_network, keep_rendering, listen_for_foreign_input, prepare_page, skip_prompts,
};
use crate::browser::state::{BrowserState, ConnectionMode, Environment, Frame, JournalEntry, Owner, TabState, crashed};
use crate::driver::cdp::Connection;
use crate::driver::cdp::domains::{network, runtime, target};
use crate::error::{Error, ErrorCode};
use crate::model::{Event, origin_of};

/// A tab with no opener that comes this soon after a link has asked for one is that link's.
const TAB_COMES_WITHIN: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Attached {
    session_id: String,
    target_info: TargetInfo,
    /// Only a hub or the extension sends this field and the next.
    #[serde(default)]
    is_users: bool,
    #[serde(default)]
    is_late: bool,
    #[serde(default)]
    waiting_for_debugger: bool,
}

pub(super) fn attached(state: &mut BrowserState, connection: &Connection, parent: Option<&str>, event: Attached) {
    let Attached { session_id: session, target_info: target, is_users, is_late, waiting_for_debugger } = event;
    let host = parent.and_then(|parent| state.sessions.get(parent)).copied();
    match (target.kind.as_str(), host) {
        // It is a guest's.
        ("browser", _) => return,
        _ if parent.is_none() && state.internal_targets.contains(&target.target_id) => return,
        ("page", None) if parent.is_none() && target.subtype.is_none() => {
            add_tab(state, &session, target, [is_users, is_late])
        }
        ("iframe", Some(tab)) => {
            state.sessions.insert(session.clone(), tab);
            // A sandboxed `srcdoc` does not wait for the debugger, so its load may never be reported.
            if let Some(tab) = state.tabs.get_mut(&tab).filter(|_| !waiting_for_debugger) {
                tab.frame_mut(&target.target_id).attached_late = true;
            }
        }
        // A worker may make the write that the action asked of it.
        ("worker", Some(tab)) => {
            state.sessions.insert(session.clone(), tab);
            prepare_target(state, connection, &session);
            return socket_guard::start_worker(state, connection, &session);
        }
        ("service_worker" | "shared_worker" | "worker", None) if state.attaches_to_shared_workers() => {
            let origin = origin_of(target.url.trim_start_matches("blob:")).filter(|_| !state.mode.is_users());
            if origin.is_some() {
                connection.send(Some(&session), enable_network());
            }
            state.shared_workers.insert(session.clone(), origin);
            if state.mode != ConnectionMode::Launched {
                interception::switch_target(connection, &session, true);
            }
            return socket_guard::start_worker(state, connection, &session);
        }
        _ => {
            connection.send(Some(&session), runtime::RunIfWaitingForDebugger::new());
            connection.send(parent, target::DetachFromTarget::new(session));
            return;
        }
    }
    prepare_target(state, connection, &session);
    prepare_page(connection, &session);
    if let Some(listener) = &state.step_listener {
        listen_for_foreign_input(connection, &session, listener.holds_writes);
    }
    if state.is_headless {
        skip_prompts(connection, &session);
    }
    if state.mode.is_users() && parent.is_none() {
        keep_rendering(connection, &session);
    }
    socket_guard::install_in_page(state, connection, &session);
    // After the probe and the guard, so that what these scripts send is watched and guarded too.
    state.init_scripts.iter().for_each(|source| drop(add_init_script(connection, &session, source)));
    connection.send(Some(&session), runtime::RunIfWaitingForDebugger::new());
}

/// What pages and workers both need: network events, interception and emulation.
fn prepare_target(state: &BrowserState, connection: &Connection, session: &str) {
    connection.send(Some(session), enable_network());
    if state.gate.bypasses_cache() {
        connection.send(Some(session), network::SetCacheDisabled::new(true));
    }
    if state.mode != ConnectionMode::Launched && !state.gate.is_idle() {
        interception::switch_target(connection, session, true);
    }
    state.environment.apply(&Environment::default(), connection, session);
}

fn add_tab(state: &mut BrowserState, session: &str, target: TargetInfo, [is_users, is_late]: [bool; 2]) {
    let mut tab = TabState {
        id: state.tab_ids.next(),
        events: state.events.clone(),
        frames: vec![Frame { id: target.target_id.clone(), url: target.url, ..Frame::default() }],
        target: target.target_id,
        session: session.to_owned(),
        context: target.browser_context_id,
        is_users,
        has_touch: state.environment.has_touch,
        ..TabState::default()
    };
    [tab.is_late, tab.first_page_was_late, tab.has_unknown_frames] = [is_late; 3];
    let id = tab.id;
    let opener = state.tabs.iter_mut().find(|(_, tab)| match &target.opener_id {
        Some(opener) => tab.frame(opener).is_some(),
        None => tab.since_tab_request.is_some_and(|asked| asked.elapsed() < TAB_COMES_WITHIN),
    });
    tab.is_read_only = match &opener {
        Some((_, opener)) => opener.is_read_only,
        // Its opener is unknown, as when that has closed already, and may have been read-only.
        None => target.opener_id.is_some() && state.read_only_origins.is_some(),
    };
    let owner = opener.as_ref().map_or(Owner::HOST, |(_, opener)| opener.owner);
    tab.opener = opener.map(|(opener, tab)| {
        tab.since_tab_request = None;
        tab.journal.record(JournalEntry::TabOpened(id));
        *opener
    });
    if tab.opener.is_some() && !is_late {
        tab.expect_navigation();
    }
    tab.publish_tab_event(Event::TabOpened);
    state.tabs.insert(id, tab);
    state.sessions.insert(session.to_owned(), id);
    state.give(id, owner);
}

pub(super) fn detached(state: &mut BrowserState, connection: &Connection, event: TargetSession) {
    let session = event.session_id;
    connection.abandon(&session, &Error::new(ErrorCode::Protocol, "the page went away while it was being asked"));
    state.shared_workers.remove(&session);
    let Some(id) = state.sessions.remove(&session) else { return };
    let Some(tab) = state.tabs.get_mut(&id) else { return };
    if tab.session == session {
        state.remove_tab(id);
    } else {
        tab.forget_worlds(&session);
    }
    emulation::reapply_to_processes(state, connection);
}

pub(super) fn renderer_crashed(tab: &mut TabState, connection: &Connection, session: &str) {
    if tab.session == session && !std::mem::replace(&mut tab.crashed, true) {
        tab.publish_tab_event(Event::Crash);
    }
    tab.forget_worlds(session);
    connection.abandon(session, &crashed());
}
