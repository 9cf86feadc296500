//! Records requests and their responses as exchanges.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Result;

use crate::browser::state::{
    Block, BlockLog, Bodies, Exchange, Exchanges, Hop, HopHeaders, HopResponse, KEY_HEADERS, LONGEST_URL, MOCK_HEADER,
    Moment, RequestCause, Resource, Stage, Stopwatch, TabState,
};
use crate::driver::cdp::{Connection, Event};
use crate::model::{self, ResponseEvent, clip, parse_lenient, same_site};

const BODY_KEPT: usize = 2000;
/// The probe sends a request from a function whose name gives its cause.
const CAUSE_MARKERS: [(&str, RequestCause); 3] = [
    ("surehandOwnRequest", RequestCause::Own),
    ("surehandDeferredRequest", RequestCause::Deferred),
    ("surehandOldRequest", RequestCause::Old),
];

pub(super) fn handle(
    tab: &mut TabState,
    blocked: &mut BlockLog,
    connection: &Connection,
    event: &Event<'_>,
) -> Result<()> {
    let (at, block_of) = (tab.journal.tick(), |method: &str, url: &str| blocked.take(method, url));
    let exchange = record(&mut tab.journal.exchanges, &mut tab.journal.bodies, event, at, block_of)?;
    let exchange = exchange.filter(|it| matches!(it.resource, Resource::Document | Resource::Fetch));
    let Some(exchange) = exchange.cloned() else { return Ok(()) };
    if exchange.is_fetch() && event.method == "Network.loadingFinished" {
        tab.journal.bodies.copy_response(connection, &exchange);
    }
    if exchange.answered_at == Some(at) {
        tab.publish(|tab| model::Event::Response(ResponseEvent { tab, request: exchange.summary("") }));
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

/// Returns the exchange that the event has answered or ended. `block_of` finds a block by method and URL.
pub(super) fn record<'a>(
    exchanges: &'a mut Exchanges,
    bodies: &mut Bodies,
    &Event { method, session, params }: &Event<'_>,
    at: Moment,
    block_of: impl FnOnce(&str, &str) -> Option<Block>,
) -> Result<Option<&'a Exchange>> {
    let name = method.trim_start_matches("Network.");
    let event: NetworkEvent = match name {
        "requestWillBeSent" | "dataReceived" | "responseReceived" | "loadingFinished" | "loadingFailed" => {
            parse_lenient(params)?
        }
        // Only these have the cookies.
        "requestWillBeSentExtraInfo" | "responseReceivedExtraInfo" => {
            exchanges.credentials.add_from(&parse_lenient::<ExtraInfo>(params)?.headers);
            return Ok(None);
        }
        _ => return Ok(None),
    };
    if name == "requestWillBeSent" {
        sent(exchanges, bodies, event, session.unwrap_or_default(), at);
        return Ok(None);
    }
    let Some(exchange) = exchanges.get_mut(&event.request_id) else { return Ok(None) };
    match (name, event.error_text) {
        ("dataReceived", _) => {
            exchange.bytes_received = exchange.bytes_received.saturating_add(event.data_length);
            exchange.silence = Stopwatch::default();
            return Ok(None);
        }
        ("responseReceived", _) => {
            exchange.status = Some(event.response.status);
            exchange.media_type = clip(&event.response.mime_type, 100);
            exchange.is_mocked |= event.response.headers.contains_key(MOCK_HEADER);
            (exchange.answered_at, exchange.silence) = (Some(at), Stopwatch::default());
            answer_hop(exchange, event.response, event.timestamp);
        }
        (_, None) => exchange.size = Some(event.encoded_data_length as u64),
        (_, Some(error)) => {
            exchange.abandoned |= event.canceled || error == "net::ERR_ABORTED";
            exchange.error = (!exchange.abandoned).then_some(error);
            exchange.set_block(block_of(&exchange.method, exchange.final_url()));
        }
    }
    exchange.answered_at.get_or_insert(at);
    if let Some(hop) = Arc::make_mut(&mut exchange.hops).last_mut() {
        hop.ended_at = Some(event.timestamp);
    }
    Ok(Some(exchange))
}

fn sent(exchanges: &mut Exchanges, bodies: &mut Bodies, event: NetworkEvent, session: &str, at: Moment) {
    let (request, url) = (&event.request, clip(&event.request.url, LONGEST_URL));
    let hop = Hop {
        method: request.method.clone(),
        url: url.clone(),
        headers: HopHeaders::of(&request.headers),
        wall_time: event.wall_time,
        sent_at: event.timestamp,
        response: None,
        ended_at: None,
    };
    if let Some(exchange) = exchanges.get_mut(&event.request_id) {
        if let Some(redirect) = event.redirect_response {
            exchange.is_mocked |= redirect.headers.contains_key(MOCK_HEADER);
            exchange.redirected_to = Some(url);
            answer_hop(exchange, redirect, event.timestamp);
            Arc::make_mut(&mut exchange.hops).push(hop);
        }
        return;
    }
    exchanges.credentials.add_from(&request.headers);
    let callers = event.initiator.stack.map(|stack| stack.call_frames).unwrap_or_default();
    let marker = CAUSE_MARKERS.into_iter().find(|(name, _)| callers.iter().any(|it| it.function_name == *name));
    let is_fetch = event.resource == Resource::Fetch;
    let is_cross_site = is_fetch && !same_site(&url, &event.document_url);
    let exchange = Exchange {
        id: event.request_id,
        session: session.to_owned(),
        frame: event.frame_id,
        loader: event.loader_id,
        resource: event.resource,
        cause: marker.map_or(RequestCause::Unmarked, |(_, cause)| cause),
        is_authorized: request.headers.keys().any(|name| KEY_HEADERS.iter().any(|key| name.eq_ignore_ascii_case(key))),
        is_by_vendor: is_cross_site && callers.iter().any(|caller| same_site(&caller.url, &url)),
        method: request.method.clone(),
        url,
        sender: clip(&event.document_url, LONGEST_URL),
        body_start: clip(&request.post_data, BODY_KEPT),
        has_body: request.has_post_data,
        sent_at: at,
        hops: Arc::new(vec![hop]),
        ..Exchange::default()
    };
    // The event leaves out a body that is long, or is a file.
    if exchanges.insert(exchange, |dropped| bodies.forget(dropped)) && !request.post_data.is_empty() {
        bodies.copy_request(at, event.request.post_data);
    }
}

fn answer_hop(exchange: &mut Exchange, Response { status, status_text, protocol, headers, .. }: Response, at: f64) {
    if let Some(hop) = Arc::make_mut(&mut exchange.hops).last_mut() {
        let (status_text, headers) = (clip(&status_text, 100), HopHeaders::of(&headers));
        hop.response = Some(HopResponse { status, status_text, protocol, headers, at });
    }
}

/// The fields of all the `Network` events that are about one request.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NetworkEvent {
    request_id: String,
    timestamp: f64,
    wall_time: f64,
    loader_id: String,
    frame_id: String,
    #[serde(rename = "documentURL")]
    document_url: String,
    #[serde(rename = "type")]
    resource: Resource,
    request: SentRequest,
    initiator: Initiator,
    redirect_response: Option<Response>,
    response: Response,
    data_length: usize,
    encoded_data_length: f64,
    error_text: Option<String>,
    canceled: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SentRequest {
    url: String,
    method: String,
    post_data: String,
    has_post_data: bool,
    headers: HashMap<String, String>,
}

#[derive(Deserialize)]
struct ExtraInfo {
    headers: HashMap<String, String>,
}

#[derive(Default, Deserialize)]
struct Initiator {
    stack: Option<Stack>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stack {
    call_frames: Vec<CallFrame>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CallFrame {
    function_name: String,
    #[serde(default)]
    url: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response {
    status: u16,
    status_text: String,
    protocol: String,
    mime_type: String,
    headers: HashMap<String, String>,
}
