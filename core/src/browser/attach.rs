//! Takes charge of each new tab and out-of-process frame before it runs any script.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::target::{
    DetachFromTargetParams, FilterEntry, SetAutoAttachParams, TargetFilter,
};
use chromiumoxide_cdp::cdp::browser_protocol::{emulation, network, page};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde::Deserialize;
use serde_json::json;

use super::connection_mode::ConnectionMode;
use super::environment::{self, Environment};
use super::interception;
use super::journal::JournalEntry;
use super::scripts::{AGENT_SOURCE, PROBE_SOURCE};
use super::sealing;
use super::state::{Owner, State, TabState};
use crate::driver::cdp::{Connection, Reply, Untyped};
use crate::error::{Error, ErrorCode};
use crate::model::{Event, origin_of};

pub(super) const WORLD: &str = "surehand";
const NOTE_BINDING: &str = "surehandNote";
const TAB_COMES_WITHIN: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TargetInfo {
    pub target_id: String,
    pub title: String,
    #[serde(rename = "type")]
    kind: String,
    pub url: String,
    opener_id: Option<String>,
    subtype: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Targets {
    pub target_infos: Vec<TargetInfo>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Created {
    pub target_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Attached {
    session_id: String,
    target_info: TargetInfo,
    /// This and the next are told by a hub or the extension.
    #[serde(default)]
    is_users: bool,
    #[serde(default)]
    is_late: bool,
    #[serde(default)]
    waiting_for_debugger: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Detached {
    session_id: String,
}

fn auto_attach(filter: Vec<FilterEntry>) -> SetAutoAttachParams {
    let filter = Some(TargetFilter::new(filter));
    SetAutoAttachParams { flatten: Some(true), filter, ..SetAutoAttachParams::new(true, true) }
}

/// A service worker that is attached to and let go as it starts never installs.
pub(super) fn follow_children() -> SetAutoAttachParams {
    let service_workers = FilterEntry { r#type: Some("service_worker".into()), exclude: Some(true) };
    auto_attach(vec![service_workers, FilterEntry::default()])
}

fn watch_requests() -> network::EnableParams {
    network::EnableParams { max_post_data_size: Some(65_536), ..Default::default() }
}

/// What a worker needs too: its requests are watched, and it finds the caller's environment.
fn enrol(state: &State, connection: &Connection, session: &str) {
    connection.send(Some(session), watch_requests());
    if state.interception.gate.bypasses_cache() {
        connection.send(Some(session), network::SetCacheDisabledParams::new(true));
    }
    if state.mode != ConnectionMode::Launched && !state.interception.gate.is_idle() {
        interception::switch_target(connection, session, true);
    }
    state.environment.apply(&Environment::default(), connection, session);
}

/// `with_workers` are those that belong to no one tab, in a context that is the session's alone or is sealed as a whole.
pub(super) fn follow_tabs(connection: &Connection, with_workers: bool) -> Reply {
    let kinds = ["page", "service_worker", "shared_worker"].into_iter().take(if with_workers { 3 } else { 1 });
    let filter = kinds.map(|kind| FilterEntry { r#type: Some(kind.into()), exclude: None });
    connection.send(None, auto_attach(filter.collect()))
}

pub(super) fn attached(state: &mut State, connection: &Connection, parent: Option<&str>, event: Attached) {
    let Attached { session_id: session, target_info: target, is_users, is_late, waiting_for_debugger } = event;
    let host = parent.and_then(|parent| state.sessions.get(parent)).copied();
    match (target.kind.as_str(), host) {
        _ if parent.is_none() && state.visited_targets.contains(&target.target_id) => return,
        ("page", None) if parent.is_none() && target.subtype.is_none() => {
            add_tab(state, &session, target, [is_users, is_late])
        }
        ("iframe", Some(tab)) => {
            state.sessions.insert(session.clone(), tab);
            // A sandboxed `srcdoc` is not held for its debugger, so no event may ever tell of its document.
            if let Some(tab) = state.tabs.get_mut(&tab).filter(|_| !waiting_for_debugger) {
                tab.frame_mut(&target.target_id).came_unseen = true;
            }
        }
        // A worker may make the write that the action asked of it.
        ("worker", Some(tab)) => {
            state.sessions.insert(session.clone(), tab);
            enrol(state, connection, &session);
            return sealing::start_worker(state, connection, &session);
        }
        ("service_worker" | "shared_worker" | "worker", None)
            if !state.mode.is_users() || state.interception.gate.seal(false).is_some() =>
        {
            state.sealing.lone_workers.insert(session.clone());
            if let Some(origin) = origin_of(target.url.trim_start_matches("blob:")).filter(|_| !state.mode.is_users()) {
                state.shared_workers.insert(session.clone(), origin);
                connection.send(Some(&session), watch_requests());
            }
            if state.mode != ConnectionMode::Launched {
                interception::switch_target(connection, &session, true);
            }
            return sealing::start_worker(state, connection, &session);
        }
        _ => {
            connection.send(Some(&session), runtime::RunIfWaitingForDebuggerParams::default());
            connection.send(parent, DetachFromTargetParams { session_id: Some(session.into()) });
            return;
        }
    }
    enrol(state, connection, &session);
    prepare(connection, &session);
    if state.mode.is_users() && parent.is_none() {
        keep_drawing(connection, &session);
    }
    sealing::seal_page(state, connection, &session);
    connection.send(Some(&session), runtime::RunIfWaitingForDebuggerParams::default());
}

fn add_tab(state: &mut State, session: &str, target: TargetInfo, [is_users, is_late]: [bool; 2]) {
    let mut tab = TabState::new(state, target.target_id, session.to_owned(), target.url);
    tab.is_users = is_users;
    [tab.is_late, tab.began_unseen, tab.has_unknown_frames] = [is_late; 3];
    let id = tab.id;
    let opener = state.tabs.iter_mut().find(|(_, tab)| match &target.opener_id {
        Some(opener) => tab.frame(opener).is_some(),
        None => tab.asked_for_tab.is_some_and(|asked| asked.elapsed() < TAB_COMES_WITHIN),
    });
    tab.is_read_only = match &opener {
        Some((_, opener)) => opener.is_read_only,
        // Its opener has closed already, or is not told.
        None => target.opener_id.is_some() && state.sealing.has_read_only_tabs(),
    };
    let owner = opener.as_ref().map_or(Owner::HOST, |(_, opener)| opener.owner);
    tab.opener = opener.map(|(opener, tab)| {
        tab.asked_for_tab = None;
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

/// Nothing here is awaited: a paused target answers some commands only once it has been let go.
fn prepare(connection: &Connection, session: &str) {
    let session = Some(session);
    let script = |source: &str, world_name: Option<String>| page::AddScriptToEvaluateOnNewDocumentParams {
        world_name,
        run_immediately: Some(true),
        ..page::AddScriptToEvaluateOnNewDocumentParams::new(source)
    };
    let binding = runtime::AddBindingParams { name: NOTE_BINDING.into(), execution_context_name: Some(WORLD.into()) };
    connection.send(session, page::EnableParams::default());
    connection.send(session, page::SetLifecycleEventsEnabledParams::new(true));
    connection.send(session, page::SetInterceptFileChooserDialogParams::new(true));
    connection.send(session, runtime::EnableParams::default());
    connection.send(session, Untyped::new("WebMCP.enable", json!({})));
    connection.send(session, binding);
    // The probe first: the agent greets it as it starts.
    connection.send(session, script(PROBE_SOURCE, None));
    connection.send(session, script(&AGENT_SOURCE, Some(WORLD.into())));
    connection.send(session, follow_children());
    // Without it a tab in the background gets no animation frames, and takes seconds over a mouse move; and a frame in
    // a process of its own has no focus until it is clicked.
    connection.send(session, emulation::SetFocusEmulationEnabledParams::new(true));
}

/// A tab in the background of the user's browser is hardly drawn, and input waits for frames. One that is filmed is drawn.
/// No picture is ever acknowledged, so the browser sends only the first few.
fn keep_drawing(connection: &Connection, session: &str) {
    connection.send(Some(session), Untyped::new("Page.startScreencast", json!({ "maxWidth": 16, "maxHeight": 16 })));
}

pub(super) fn detached(state: &mut State, connection: &Connection, Detached { session_id: session }: Detached) {
    connection.abandon(&session, &Error::new(ErrorCode::Protocol, "the page went away while it was being asked"));
    state.sealing.lone_workers.remove(&session);
    state.shared_workers.remove(&session);
    let Some(id) = state.sessions.remove(&session) else { return };
    let Some(tab) = state.tabs.get_mut(&id) else { return };
    if tab.session == session {
        state.remove_tab(id);
    } else {
        forget_worlds(tab, &session);
    }
    environment::hand_on(state, connection);
}

pub(super) fn forget_worlds(tab: &mut TabState, session: &str) {
    for frame in &mut tab.frames {
        frame.world.take_if(|world| world.session == session);
    }
}
