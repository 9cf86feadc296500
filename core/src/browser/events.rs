//! Applies the browser's events to the state. Each is read into a small struct that ignores what it does not need.

use chromiumoxide_cdp::cdp::js_protocol::runtime::{DisableParams, EnableParams};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;

use super::attach;
use super::backstage;
use super::dialogs;
use super::downloads;
use super::environment;
use super::handovers;
use super::held_writes;
use super::interception::Interception;
use super::journal::JournalEntry;
use super::network::{Exchange, Resource};
use super::offered_tools;
use super::runtime;
use super::sealing;
use super::state::{Stage, State, TabState};
use super::tab::crashed;
use super::workers;
use crate::driver::cdp::{Connection, Event};
use crate::model::{Event as News, ResponseEvent, origin_of, parse_lenient, same_site};

const ORIGINS_KEPT: usize = 5000;

type Parsed = serde_json::Result<()>;

pub(super) fn handle(state: &mut State, connection: &Connection, event: Option<Event<'_>>) {
    let Some(event) = event else { return state.ended = true };
    if let Err(error) = route(state, connection, &event) {
        tracing::warn!(method = event.method, category = ?error.classify(), "an event could not be read");
    }
}

fn route(state: &mut State, connection: &Connection, event: &Event<'_>) -> Parsed {
    match event.method {
        "Target.attachedToTarget" => attach::attached(state, connection, event.session, parse_lenient(event.params)?),
        "Target.detachedFromTarget" => attach::detached(state, connection, parse_lenient(event.params)?),
        "Browser.downloadWillBegin" => downloads::began(state, parse_lenient(event.params)?),
        "Browser.downloadProgress" => downloads::went_on(state, parse_lenient(event.params)?),
        "Fetch.requestPaused" => match event.session {
            Some(session) if !state.sessions.contains_key(session) && !state.sealing.lone_workers.contains(session) => {
                backstage::paused(connection, session, parse_lenient(event.params)?);
            }
            session => held_writes::paused(state, connection, session, parse_lenient(event.params)?),
        },
        "Fetch.authRequired" => state.interception.challenged(connection, event.session, parse_lenient(event.params)?),
        "Surehand.approvalsChosen" => {
            state.requires_approval = parse_lenient::<Value>(event.params)?["isRequired"] == true
        }
        method => {
            let Some(session) = event.session else { return Ok(()) };
            if method == "Runtime.bindingCalled" {
                let BindingCall { name, payload } = parse_lenient(event.params)?;
                if name == sealing::BINDING {
                    return parse_lenient(&payload).map(|report| sealing::heard(state, session, report));
                }
            }
            // A shared worker that starts again keeps its session.
            if method == "Inspector.targetReloadedAfterCrash" && state.sealing.lone_workers.contains(session) {
                sealing::start_worker(state, connection, session);
            }
            if let Some(name) = method.strip_prefix("Network.").filter(|_| state.shared_workers.contains_key(session)) {
                return workers::shared_event(state, session, name, event.params);
            }
            let Some(tab) = state.sessions.get(session).and_then(|id| state.tabs.get_mut(id)) else { return Ok(()) };
            match method.split_once('.') {
                Some(("Page", "javascriptDialogOpening")) => {
                    dialogs::opened(tab, connection, &*state.interception.gate, parse_lenient(event.params)?)
                }
                Some(("Page", "javascriptDialogClosed")) => dialogs::closed(tab, parse_lenient(event.params)?),
                Some(("Page", "fileChooserOpened")) => handovers::chooser_opened(tab, parse_lenient(event.params)?),
                Some(("Input", "dragIntercepted")) => handovers::drag_began(tab, parse_lenient(event.params)?),
                Some(("Page", "frameNavigated")) => {
                    let FrameEvent { frame, kind, .. } = parse_lenient(event.params)?;
                    let origin = storage_origin(tab, &frame).filter(|_| state.origins.len() < ORIGINS_KEPT);
                    state.origins.extend(origin);
                    state.sealing.note_visit(tab, &frame.url);
                    let is_main = frame.id == tab.target;
                    navigated(tab, frame);
                    if kind == "BackForwardCacheRestore" {
                        restored(tab, connection);
                    }
                    if is_main {
                        environment::hand_on(state, connection);
                    }
                }
                Some(("WebMCP", name)) => offered_tools::handle(tab, name, event.params)?,
                Some(("Page", name)) => page(tab, name, event.params)?,
                Some(("Runtime", name)) => runtime::handle(tab, session, name, event.params)?,
                Some(("Network", name)) if name.starts_with("webSocket") && tab.is_worker(session) => {
                    workers::socket_event(&mut tab.journal, name, event.params)?
                }
                Some(("Network", name)) => {
                    network(tab, &mut state.interception, connection, session, name, event.params)?
                }
                Some(("Inspector", "targetCrashed")) => {
                    if tab.session == session && !std::mem::replace(&mut tab.crashed, true) {
                        tab.publish_tab_event(News::Crash);
                    }
                    attach::forget_worlds(tab, session);
                    connection.abandon(session, &crashed());
                }
                _ => {}
            }
        }
    }
    Ok(())
}

#[derive(Deserialize)]
struct BindingCall {
    name: String,
    payload: String,
}

/// The fields of all the `Page` events that are about one frame.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FrameEvent {
    frame_id: String,
    parent_frame_id: Option<String>,
    url: String,
    name: String,
    reason: String,
    disposition: String,
    navigation_type: String,
    #[serde(rename = "type")]
    kind: String,
    frame: NavigatedFrame,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NavigatedFrame {
    id: String,
    parent_id: Option<String>,
    loader_id: String,
    url: String,
    url_fragment: String,
    unreachable_url: Option<String>,
}

fn page(tab: &mut TabState, name: &str, params: &str) -> Parsed {
    let event: FrameEvent = parse_lenient(params)?;
    let id = event.frame_id;
    let stage = tab.frame(&id).map(|frame| frame.stage);
    match name {
        "frameAttached" if stage.is_none() => {
            tab.frame_mut(&id).parent = event.parent_frame_id;
            tab.journal.record(JournalEntry::FrameAdded(id));
        }
        // A frame that moves to another process is "swapped", and lives on.
        "frameDetached" if event.reason != "swap" => tab.remove_frame(&id),
        "frameRequestedNavigation" if event.disposition == "currentTab" && stage.is_some() => {
            tab.frame_mut(&id).enter(Stage::Asked);
            let by_user = event.reason == "anchorClick" || event.reason.starts_with("formSubmission");
            tab.journal.record(JournalEntry::NavigationAsked {
                frame: id,
                by_user,
                by_clock: event.reason.ends_with("Refresh"),
            });
        }
        "frameStartedNavigating"
            if stage.is_some() && !event.navigation_type.to_lowercase().contains("samedocument") =>
        {
            let frame = tab.frame_mut(&id);
            frame.is_in_history = event.navigation_type.starts_with("history");
            frame.enter(Stage::Fetching);
        }
        "navigatedWithinDocument" if stage.is_some() => {
            let frame = tab.frame_mut(&id);
            frame.url = event.url;
            if frame.stage == Stage::Asked {
                frame.enter(Stage::Idle);
            }
            announce_navigation(tab, &id);
        }
        "lifecycleEvent" if event.name == "DOMContentLoaded" && stage == Some(Stage::Parsing) => {
            tab.frame_mut(&id).enter(Stage::Finishing);
        }
        // A page that the browser has kept is said to have loaded before it is said to be back.
        "frameStoppedLoading" if stage == Some(Stage::Fetching) && tab.frame_mut(&id).is_in_history => {
            tab.frame_mut(&id).enter(Stage::Asked)
        }
        // The old document stops loading when a new one is asked for.
        "frameStoppedLoading" if stage.is_some_and(|stage| stage != Stage::Asked) => {
            tab.frame_mut(&id).enter(Stage::Idle)
        }
        // The browser does not say who opened a tab for a link that was clicked with a key held.
        "frameRequestedNavigation" if event.disposition.starts_with("new") && event.reason == "anchorClick" => {
            tab.asked_for_tab = Some(Instant::now());
            tab.journal.record(JournalEntry::TabAsked);
        }
        "windowOpen" => tab.journal.record(JournalEntry::WindowAsked),
        _ => {}
    }
    Ok(())
}

/// Another site's frame has storage that is partitioned off, and no part of that site's own.
fn storage_origin(tab: &TabState, frame: &NavigatedFrame) -> Option<String> {
    origin_of(&frame.url).filter(|_| frame.id == tab.target || same_site(&frame.url, tab.url()))
}

fn navigated(tab: &mut TabState, to: NavigatedFrame) {
    tab.remove_children(&to.id);
    tab.is_late &= to.id != tab.target;
    let frame = tab.frame_mut(&to.id);
    frame.parent = to.parent_id.or(frame.parent.take());
    frame.is_error_page = to.unreachable_url.is_some();
    frame.url = to.unreachable_url.unwrap_or(to.url + &to.url_fragment);
    frame.tools.clear();
    frame.enter(Stage::Parsing);
    let at = tab.journal.tick();
    tab.journal.exchanges.cut_off(&to.id, &to.loader_id, at);
    announce_navigation(tab, &to.id);
    tab.journal.record(JournalEntry::Navigated { frame: to.id, loader: to.loader_id });
}

/// The user's browser brings a page back whole, with no word of its loading or of its frames' worlds.
fn restored(tab: &mut TabState, connection: &Connection) {
    tab.frames[0].enter(Stage::Idle);
    tab.has_unknown_frames = true;
    connection.send(Some(&tab.session), DisableParams::default());
    connection.send(Some(&tab.session), EnableParams::default());
}

fn announce_navigation(tab: &TabState, frame: &str) {
    if frame == tab.target {
        tab.publish_tab_event(News::Navigation);
    }
}

fn network(
    tab: &mut TabState,
    interception: &mut Interception,
    connection: &Connection,
    session: &str,
    name: &str,
    params: &str,
) -> Parsed {
    let at = tab.journal.tick();
    let block_of = |method: &str, url: &str| interception.take_block(method, url);
    let exchange = tab.journal.exchanges.take_event(name, params, session, at, &mut tab.journal.bodies, block_of)?;
    let Some(exchange) = exchange.filter(|it| matches!(it.resource, Resource::Document | Resource::Fetch)).cloned()
    else {
        return Ok(());
    };
    if exchange.resource == Resource::Fetch && name == "loadingFinished" {
        tab.journal.bodies.copy_response(connection, &exchange);
    }
    if exchange.answered_at == Some(at) {
        tab.publish(|tab| News::Response(ResponseEvent { tab, request: exchange.summary("") }));
    }
    // A download or a 204 ends a navigation with no new document, and no page event says so.
    if exchange.resource == Resource::Document && exchange.abandoned {
        let replaces = |later: &Exchange| later.resource == Resource::Document && later.frame == exchange.frame;
        let is_replaced = tab.journal.exchanges.since(exchange.sent_at).any(replaces);
        if !is_replaced && tab.frame(&exchange.frame).is_some_and(|frame| frame.stage == Stage::Fetching) {
            tab.frame_mut(&exchange.frame).enter(if exchange.is_blocked { Stage::Idle } else { Stage::Asked });
        }
    }
    Ok(())
}
