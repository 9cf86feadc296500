//! Records the traffic of workers, in which no probe runs: their sockets, and the requests of those that tabs share.

use serde::Deserialize;

use super::network;
use crate::browser::state::{Bodies, BrowserState, Journal, Stopwatch, TabState, WorkerSocket, push_bounded};
use crate::driver::cdp::Event;
use crate::model::{origin_of, parse_lenient, without_query};

const SOCKETS_KEPT: usize = 50;
const FRAMES_KEPT: usize = 200;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SocketEvent {
    request_id: String,
    #[serde(default)]
    url: String,
}

/// For the events `Network.webSocket*`.
pub(super) fn socket_event(journal: &mut Journal, event: &Event<'_>) -> serde_json::Result<()> {
    let (SocketEvent { request_id, url }, at) = (parse_lenient(event.params)?, journal.tick());
    let sockets = &mut journal.workers.sockets;
    match (event.method, sockets.get_mut(&request_id)) {
        ("Network.webSocketCreated", _) => {
            sockets.retain(|_, socket| !socket.is_closed);
            let socket = WorkerSocket { url: without_query(&url).into(), ..WorkerSocket::default() };
            sockets.extend((sockets.len() < SOCKETS_KEPT).then_some((request_id, socket)));
        }
        ("Network.webSocketClosed", Some(socket)) => socket.is_closed = true,
        ("Network.webSocketFrameSent" | "Network.webSocketFrameReceived", Some(socket)) => {
            push_bounded(&mut socket.frames, FRAMES_KEPT, (at, event.method == "Network.webSocketFrameSent"));
            socket.last_frame = Stopwatch::default();
        }
        _ => {}
    }
    Ok(())
}

/// A shared or service worker belongs to no one tab, so its traffic is recorded in each tab at its origin.
pub(super) fn shared_event(state: &mut BrowserState, session: &str, event: &Event<'_>) -> serde_json::Result<()> {
    let Some(origin @ Some(_)) = state.shared_workers.get(session) else { return Ok(()) };
    let at_origin = state.tabs.values_mut().filter(|tab| tab.frames.iter().any(|it| origin_of(&it.url) == *origin));
    for TabState { journal, .. } in at_origin {
        if event.method.starts_with("Network.webSocket") {
            socket_event(journal, event)?;
        } else {
            let (at, block_of) = (journal.tick(), |method: &str, url: &str| state.blocked.peek(method, url));
            network::record(&mut journal.workers.exchanges, &mut Bodies::default(), event, at, block_of)?;
        }
    }
    Ok(())
}
