//! The traffic of workers, in which no probe runs: their sockets, and the requests of those that tabs share.

use std::collections::{HashMap, VecDeque};

use serde::Deserialize;
use tokio::time::Instant;

use super::bodies::Bodies;
use super::interception::Interception;
use super::journal::{Journal, Moment};
use super::network::Exchanges;
use super::state::State;
use crate::model::{origin_of, parse_lenient};

const SOCKETS_KEPT: usize = 50;
const FRAMES_KEPT: usize = 200;

#[derive(Default)]
pub(crate) struct WorkerTraffic {
    /// Of the shared and service workers at the origins of the tab's frames.
    pub exchanges: Exchanges,
    pub sockets: HashMap<String, WorkerSocket>,
}

pub(crate) struct WorkerSocket {
    pub url: String,
    pub is_closed: bool,
    /// When each of the latest messages passed, and whether it was sent and not received.
    pub frames: VecDeque<(Moment, bool)>,
    pub last_frame: Instant,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SocketEvent {
    request_id: String,
    #[serde(default)]
    url: String,
}

/// Takes an event whose name begins with `webSocket`.
pub(super) fn socket_event(journal: &mut Journal, name: &str, params: &str) -> serde_json::Result<()> {
    let (SocketEvent { request_id, url }, at) = (parse_lenient(params)?, journal.tick());
    let sockets = &mut journal.workers.sockets;
    match (name, sockets.get_mut(&request_id)) {
        ("webSocketCreated", _) => {
            sockets.retain(|_, socket| !socket.is_closed);
            let url = url.split('?').take(1).collect();
            let socket = WorkerSocket { url, is_closed: false, frames: VecDeque::new(), last_frame: Instant::now() };
            sockets.extend((sockets.len() < SOCKETS_KEPT).then_some((request_id, socket)));
        }
        ("webSocketClosed", Some(socket)) => socket.is_closed = true,
        ("webSocketFrameSent" | "webSocketFrameReceived", Some(socket)) => {
            if socket.frames.len() == FRAMES_KEPT {
                socket.frames.pop_front();
            }
            socket.frames.push_back((at, name == "webSocketFrameSent"));
            socket.last_frame = Instant::now();
        }
        _ => {}
    }
    Ok(())
}

/// A shared or service worker belongs to no one tab, so each tab at its origin hears of its traffic.
pub(super) fn shared_event(state: &mut State, session: &str, name: &str, params: &str) -> serde_json::Result<()> {
    let Some(origin) = state.shared_workers.get(session) else { return Ok(()) };
    for tab in state.tabs.values_mut() {
        if tab.frames.iter().any(|frame| origin_of(&frame.url).as_ref() == Some(origin)) {
            record(&mut tab.journal, &state.interception, session, name, params)?;
        }
    }
    Ok(())
}

fn record(
    journal: &mut Journal,
    interception: &Interception,
    session: &str,
    name: &str,
    params: &str,
) -> serde_json::Result<()> {
    if name.starts_with("webSocket") {
        return socket_event(journal, name, params);
    }
    let at = journal.tick();
    let block_of = |method: &str, url: &str| interception.copy_block(method, url);
    journal.workers.exchanges.take_event(name, params, session, at, &mut Bodies::default(), block_of).map(drop)
}
