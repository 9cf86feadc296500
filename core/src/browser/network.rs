//! A tab's requests, and how each has ended.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;

use super::bodies::Bodies;
use super::interception::Block;
use super::journal::Moment;
use super::state::FrameId;
use crate::driver::cdp::SessionId;
use crate::model::{Request, clip, from_path, parse_lenient, same_site};

const EXCHANGES_KEPT: usize = 3000;
const BODY_KEPT: usize = 2000;
const UNREAD_AFTER: Duration = Duration::from_millis(500);
const KEY_HEADERS: [&str; 3] = ["authorization", "apikey", "x-api-key"];
pub(super) const LONGEST_URL: usize = 2000;
/// The header of a mocked answer. Unlike the request's id, it also comes through a service worker.
pub(super) const MOCK_MARK: &str = "x-surehand-mocked";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub(crate) enum Resource {
    Document,
    #[serde(alias = "XHR")]
    Fetch,
    /// What the page needs before it can go on.
    #[serde(alias = "Stylesheet")]
    Script,
    #[serde(rename = "Ping")]
    Beacon,
    #[default]
    #[serde(other)]
    Other,
}

/// Whose work sent a request, as the probe marked it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The action that was the latest at the time.
    Own,
    /// What an earlier action left for later, such as a debounced save.
    Deferred,
    Old,
    /// It was not sent by `fetch` or `XMLHttpRequest`.
    Unmarked,
}

/// A request and its answer. Redirects stay one exchange.
#[derive(Clone, Debug)]
pub(crate) struct Exchange {
    pub id: String,
    pub session: SessionId,
    pub frame: FrameId,
    pub loader: String,
    pub resource: Resource,
    pub cause: Cause,
    pub method: String,
    pub url: String,
    /// The address of the document that sent it.
    pub sender: String,
    /// How its body begins.
    pub body_start: String,
    pub has_body: bool,
    /// Whether the page gave it a token or a key.
    pub is_authorized: bool,
    /// Whether a script from its own destination sent it, as a third party's tag does.
    pub is_by_vendor: bool,
    pub redirected_to: Option<String>,
    pub status: Option<u16>,
    pub media_type: String,
    /// Whether a route of the caller's answered in the server's place.
    pub is_mocked: bool,
    /// Whether the policy kept it in.
    pub is_blocked: bool,
    pub error: Option<String>,
    /// Given up by the page or the browser, not failed by the network.
    pub abandoned: bool,
    /// The size of the answer, once all of it has come.
    pub size: Option<u64>,
    /// How much of the answer has come, unpacked.
    pub bytes_received: usize,
    pub started: Instant,
    /// When the last part of its answer came.
    heard: Instant,
    pub sent_at: Moment,
    pub answered_at: Option<Moment>,
}

impl Exchange {
    pub fn changes_state(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }

    pub fn is_open(&self) -> bool {
        self.answered_at.is_none()
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some() || self.status.is_some_and(|status| status >= 400)
    }

    pub fn is_fetch(&self) -> bool {
        self.resource == Resource::Fetch
    }

    /// Whether a script's request has its status, and more of its body is to come.
    pub fn is_streaming(&self) -> bool {
        // The browser tells of a body's end only once it is read, and no probe reads it for a worker.
        let is_read = !self.loader.is_empty() || self.is_event_stream() || self.heard.elapsed() < UNREAD_AFTER;
        let has_body = self.status.is_some_and(|status| status != 204);
        self.is_fetch() && is_read && has_body && self.size.is_none() && self.error.is_none() && !self.abandoned
    }

    pub fn is_event_stream(&self) -> bool {
        self.media_type == "text/event-stream"
    }

    pub fn is_json(&self) -> bool {
        self.media_type.contains("json")
    }

    pub fn final_url(&self) -> &str {
        self.redirected_to.as_deref().unwrap_or(&self.url)
    }

    /// As a caller sees it. An address on `page`'s own origin is given from its path.
    pub fn summary(&self, page: &str) -> Request {
        self.told(|url| clip(from_path(url, page).as_deref().unwrap_or(url), 300))
    }

    /// The same, with whole addresses.
    pub fn whole_summary(&self) -> Request {
        self.told(str::to_owned)
    }

    fn told(&self, short: impl Fn(&str) -> String) -> Request {
        let given_up = (self.abandoned && self.status.is_none()).then(|| "being given up".to_owned());
        Request {
            method: self.method.clone(),
            url: short(&self.url),
            redirected_to: self.redirected_to.as_deref().map(short),
            status: self.status,
            error: self.error.clone().or(given_up),
            mocked: self.is_mocked,
            blocked: self.is_blocked,
        }
    }
}

#[derive(Default)]
pub(crate) struct Exchanges {
    by_time: BTreeMap<Moment, Exchange>,
    by_id: HashMap<String, Moment>,
    /// The latest that had to be forgotten.
    pub forgotten_until: Moment,
}

impl Exchanges {
    pub fn since(&self, moment: Moment) -> impl DoubleEndedIterator<Item = &Exchange> + Clone {
        self.by_time.range((Bound::Excluded(moment), Bound::Unbounded)).map(|(_, exchange)| exchange)
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Exchange> + Clone {
        self.by_time.values()
    }

    /// A navigation's request has its loader's id.
    pub fn get(&self, id: &str) -> Option<&Exchange> {
        self.by_time.get(self.by_id.get(id)?)
    }

    fn get_mut(&mut self, id: &str) -> Option<&mut Exchange> {
        self.by_time.get_mut(self.by_id.get(id)?)
    }

    /// Takes an event of the domain `Network`. Returns the exchange that it has answered or ended.
    /// `block_of` says, by its method and address, why a request was blocked.
    pub(super) fn take_event(
        &mut self,
        name: &str,
        params: &str,
        session: &str,
        at: Moment,
        bodies: &mut Bodies,
        block_of: impl FnOnce(&str, &str) -> Option<Block>,
    ) -> serde_json::Result<Option<&Exchange>> {
        match name {
            "requestWillBeSent" => self.sent(parse_lenient(params)?, session, at, bodies),
            "dataReceived" => self.received(parse_lenient(params)?),
            "responseReceived" => return Ok(self.answered(parse_lenient(params)?, at)),
            "loadingFinished" | "loadingFailed" => return Ok(self.ended(parse_lenient(params)?, at, block_of)),
            _ => {}
        }
        Ok(None)
    }

    fn sent(&mut self, sent: Sent, session: &str, at: Moment, bodies: &mut Bodies) {
        let url = clip(&sent.request.url, LONGEST_URL);
        if let Some(exchange) = self.get_mut(&sent.request_id) {
            exchange.is_mocked |= sent.redirect_response.as_ref().is_some_and(Response::is_mocked);
            exchange.redirected_to =
                Some(url).filter(|_| sent.redirect_response.is_some()).or(exchange.redirected_to.take());
            return;
        }
        if url.starts_with("data:") || url.starts_with("blob:") {
            return;
        }
        self.make_room();
        let callers = sent.initiator.stack.map(|stack| stack.call_frames).unwrap_or_default();
        let called = |name: &str| callers.iter().any(|caller| caller.function_name == name);
        let marks = [
            ("surehandOwnRequest", Cause::Own),
            ("surehandDeferredRequest", Cause::Deferred),
            ("surehandOldRequest", Cause::Old),
        ];
        let is_to_other_site = sent.resource == Resource::Fetch && !same_site(&url, &sent.document_url);
        let is_key = |name: &String| KEY_HEADERS.iter().any(|key| name.eq_ignore_ascii_case(key));
        let exchange = Exchange {
            id: sent.request_id.clone(),
            session: session.to_owned(),
            frame: sent.frame_id,
            loader: sent.loader_id,
            resource: sent.resource,
            cause: marks.into_iter().find(|(name, _)| called(name)).map_or(Cause::Unmarked, |(_, cause)| cause),
            is_authorized: sent.request.headers.keys().any(is_key),
            is_by_vendor: is_to_other_site && callers.iter().any(|caller| same_site(&caller.url, &url)),
            method: sent.request.method,
            url,
            sender: clip(&sent.document_url, LONGEST_URL),
            body_start: clip(&sent.request.post_data, BODY_KEPT),
            has_body: sent.request.has_post_data,
            redirected_to: None,
            status: None,
            media_type: String::new(),
            is_mocked: false,
            is_blocked: false,
            error: None,
            abandoned: false,
            size: None,
            bytes_received: 0,
            started: Instant::now(),
            heard: Instant::now(),
            sent_at: at,
            answered_at: None,
        };
        // The event leaves out a body that is long, or is a file.
        if exchange.resource == Resource::Fetch && !sent.request.post_data.is_empty() {
            bodies.copy_request(at, sent.request.post_data);
        }
        self.by_id.insert(sent.request_id, at);
        self.by_time.insert(at, exchange);
    }

    /// Records what the seal has stopped, of which the browser never heard.
    pub(super) fn kept_in(
        &mut self,
        method: String,
        url: String,
        sender: String,
        cause: Cause,
        block: Block,
        at: Moment,
    ) {
        let (request_id, request) =
            (format!("seal-{}", at.number()), SentRequest { method, url, ..Default::default() });
        let sent = Sent { request_id, request, document_url: sender, resource: Resource::Fetch, ..Sent::default() };
        self.sent(sent, "", at, &mut Bodies::default());
        if let Some(exchange) = self.by_time.get_mut(&at) {
            (exchange.cause, exchange.answered_at) = (cause, Some(at));
            (exchange.error, exchange.is_blocked) = (Some(block.reason), true);
        }
    }

    /// A write that failed or is still open decides a verdict, so anything else goes first.
    fn make_room(&mut self) {
        if self.by_time.len() < EXCHANGES_KEPT {
            return;
        }
        let matters = |exchange: &Exchange| exchange.changes_state() && (exchange.is_open() || exchange.has_failed());
        let oldest = self.all().take(EXCHANGES_KEPT / 2).find(|exchange| !matters(exchange)).or(self.all().next());
        if let Some(gone) = oldest.map(|exchange| exchange.sent_at).and_then(|at| self.by_time.remove(&at)) {
            self.by_id.remove(&gone.id);
            self.forgotten_until = self.forgotten_until.max(gone.sent_at);
        }
    }

    fn answered(&mut self, answered: Answered, at: Moment) -> Option<&Exchange> {
        let exchange = self.get_mut(&answered.request_id)?;
        exchange.status = Some(answered.response.status);
        exchange.media_type = clip(&answered.response.mime_type, 100);
        exchange.is_mocked |= answered.response.is_mocked();
        (exchange.answered_at, exchange.heard) = (Some(at), Instant::now());
        Some(exchange)
    }

    fn received(&mut self, Received { request_id, data_length }: Received) {
        if let Some(exchange) = self.get_mut(&request_id) {
            exchange.bytes_received = exchange.bytes_received.saturating_add(data_length);
            exchange.heard = Instant::now();
        }
    }

    fn ended(
        &mut self,
        ended: Ended,
        at: Moment,
        block_of: impl FnOnce(&str, &str) -> Option<Block>,
    ) -> Option<&Exchange> {
        let exchange = self.get_mut(&ended.request_id)?;
        exchange.answered_at.get_or_insert(at);
        let Some(error) = ended.error_text else {
            exchange.size = Some(ended.encoded_data_length as u64);
            return Some(exchange);
        };
        exchange.abandoned |= ended.canceled || error == "net::ERR_ABORTED";
        let block = block_of(&exchange.method, exchange.final_url());
        exchange.is_blocked = block.as_ref().is_some_and(|block| block.is_by_policy);
        exchange.error = block.map(|block| block.reason).or((!exchange.abandoned).then_some(error));
        Some(exchange)
    }

    /// The browser says nothing more of the requests of a document that has gone.
    pub(super) fn cut_off(&mut self, frame: &str, new_loader: &str, at: Moment) {
        let open = self.by_time.values_mut().filter(|exchange| exchange.is_open() || exchange.is_streaming());
        for exchange in open.filter(|exchange| exchange.frame == frame && exchange.loader != new_loader) {
            (exchange.abandoned, exchange.answered_at) = (true, exchange.answered_at.or(Some(at)));
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Sent {
    request_id: String,
    loader_id: String,
    frame_id: String,
    #[serde(rename = "documentURL")]
    document_url: String,
    #[serde(rename = "type")]
    resource: Resource,
    request: SentRequest,
    initiator: Initiator,
    redirect_response: Option<Response>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SentRequest {
    url: String,
    method: String,
    post_data: String,
    has_post_data: bool,
    headers: HashMap<String, serde::de::IgnoredAny>,
}

#[derive(Default, Deserialize)]
struct Initiator {
    stack: Option<Stack>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stack {
    call_frames: Vec<Caller>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Caller {
    function_name: String,
    #[serde(default)]
    url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answered {
    request_id: String,
    response: Response,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response {
    status: u16,
    mime_type: String,
    headers: HashMap<String, serde::de::IgnoredAny>,
}

impl Response {
    fn is_mocked(&self) -> bool {
        self.headers.contains_key(MOCK_MARK)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Received {
    request_id: String,
    data_length: usize,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Ended {
    request_id: String,
    error_text: Option<String>,
    canceled: bool,
    encoded_data_length: f64,
}
