//! Applies CDP events to the state. Each is read into a small struct that ignores what it does not need.

mod dialogs;
mod downloads;
mod foreign;
mod interception;
mod network;
mod page;
mod runtime;
mod targets;
mod web_mcp;
mod workers;

use serde::Deserialize;
use serde_json::{Result, Value};

#[cfg(feature = "attach")]
pub(super) use foreign::begin_step;

use super::commands::socket_guard;
use super::state::{BrowserState, JournalEntry};
use crate::driver::cdp::{Connection, Event};
use crate::model::parse_lenient;

#[derive(Deserialize)]
struct BindingCall {
    name: String,
    payload: String,
}

/// `event` is `None` when the browser has gone.
pub(super) fn handle(state: &mut BrowserState, connection: &Connection, event: Option<Event<'_>>) {
    let Some(event) = event else {
        // The listener holds a handle on this state.
        return (state.ended, state.step_listener) = (true, None);
    };
    if let Err(error) = route(state, connection, &event) {
        tracing::warn!(method = event.method, category = ?error.classify(), "an event could not be read");
    }
}

fn route(state: &mut BrowserState, connection: &Connection, event: &Event<'_>) -> Result<()> {
    let &Event { method, session, params } = event;
    match method {
        "Target.attachedToTarget" => targets::attached(state, connection, session, parse_lenient(params)?),
        "Target.detachedFromTarget" => targets::detached(state, connection, parse_lenient(params)?),
        "Browser.downloadWillBegin" => downloads::began(state, parse_lenient(params)?),
        "Browser.downloadProgress" => downloads::progressed(state, parse_lenient(params)?),
        "Fetch.requestPaused" => interception::paused(state, connection, session, parse_lenient(params)?),
        "Fetch.authRequired" => interception::challenged(state, connection, session, parse_lenient(params)?),
        "Surehand.approvalsChosen" => state.requires_approval = parse_lenient::<Value>(params)?["isRequired"] == true,
        _ => return route_in_session(state, connection, event),
    }
    Ok(())
}

/// For the events of a page, a frame or a worker.
fn route_in_session(state: &mut BrowserState, connection: &Connection, event: &Event<'_>) -> Result<()> {
    let Some(session) = event.session else { return Ok(()) };
    let ((domain, name), params) = (event.method.split_once('.').unwrap_or_default(), event.params);
    if event.method == "Runtime.bindingCalled" {
        let BindingCall { name, payload } = parse_lenient(params)?;
        if name == socket_guard::BINDING {
            return parse_lenient(&payload).map(|report| interception::guard_reported(state, session, report));
        }
    }
    match (state.shared_workers.get(session), domain, name) {
        // A shared worker that starts again keeps its session.
        (Some(_), "Inspector", "targetReloadedAfterCrash") => socket_guard::start_worker(state, connection, session),
        (Some(Some(_)), "Network", _) => return workers::shared_event(state, session, event),
        _ => {}
    }
    let Some(tab) = state.sessions.get(session).and_then(|id| state.tabs.get_mut(id)) else { return Ok(()) };
    match (domain, name) {
        ("Page", "javascriptDialogOpening") => {
            dialogs::opened(tab, connection, &*state.gate, state.guests > 0, parse_lenient(params)?)
        }
        ("Page", "javascriptDialogClosed") => dialogs::closed(tab, parse_lenient(params)?),
        ("Page", "fileChooserOpened") => tab.journal.record(JournalEntry::Chooser(parse_lenient(params)?)),
        ("Page", "frameNavigated") => page::navigated(state, connection, session, parse_lenient(params)?),
        ("Page", _) => page::handle(tab, name, parse_lenient(params)?),
        ("Input", "dragIntercepted") => {
            tab.journal.record(JournalEntry::DragBegan(parse_lenient::<Value>(params)?["data"].take()))
        }
        ("WebMCP", _) => web_mcp::handle(tab, name, params)?,
        ("Runtime", _) => {
            let id = tab.id;
            if let Some((frame, input)) = runtime::handle(tab, session, name, params)? {
                foreign::begin_step(state, id, Some(frame), input);
            }
        }
        ("Network", _) if name.starts_with("webSocket") && tab.is_worker(session) => {
            workers::socket_event(&mut tab.journal, event)?
        }
        ("Network", _) => network::handle(tab, &mut state.blocked, connection, event)?,
        ("Inspector", "targetCrashed") => targets::renderer_crashed(tab, connection, session),
        _ => {}
    }
    Ok(())
}
