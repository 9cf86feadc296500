//! Paused requests, and the [`RequestFilter`] that decides what becomes of each.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::Instant;

use super::bounded::push_bounded;
use super::exchange::{Block, LONGEST_URL, Resource};
use super::notes::HeldMessage;
use crate::driver::cdp::SessionId;
use crate::model::{Dialog, clip};
use crate::policy::Outgoing;

const BLOCKS_KEPT: usize = 200;

/// Decides on the requests of every tab, frame and worker. It runs in the task that reads events, so it must not wait.
pub(crate) trait RequestFilter: Send + Sync {
    /// Whether it would let every request pass unchanged. Then none is paused.
    fn is_idle(&self) -> bool;
    /// Whether it also has to see the requests that a cache could answer.
    fn bypasses_cache(&self) -> bool;
    fn decide(&self, request: &HeldRequest, is_of_read_only_tab: bool) -> RouteAction;
    /// The rules for the socket guard of a page or a worker, if it needs one.
    fn socket_rules(&self, is_in_read_only_tab: bool) -> Option<Value>;
    /// Records that an option of the policy has blocked a request.
    fn note_block(&self, method: &str, url: &str, option: &str) -> Block;
    fn login_for(&self, challenger: &Challenger) -> Option<Login>;
    /// Whether a `confirm()` or `prompt()` is risky to accept.
    fn is_risky(&self, dialog: &Dialog) -> bool;
}

/// A request that has not left yet. Each hop of a redirect is one.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HeldRequest {
    pub method: String,
    pub url: String,
    pub headers: BTreeMap<String, String>,
    #[serde(default)]
    has_post_data: bool,
    post_data: Option<String>,
}

impl HeldRequest {
    pub fn as_outgoing(&self) -> Outgoing<'_> {
        let headers = self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        // The browser does not show a body that is a file or a stream.
        let body = self.post_data.as_deref().or((!self.has_post_data).then_some(""));
        Outgoing { headers, ..Outgoing::new(&self.method, &self.url, body) }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

pub(crate) type HeaderList = Vec<(String, String)>;

pub(crate) enum RouteAction {
    /// With these headers added.
    Continue(HeaderList),
    Abort(Block),
    Fulfill(MockResponse),
}

/// A mocked response.
#[derive(Clone)]
pub(crate) struct MockResponse {
    pub status: u16,
    pub headers: HeaderList,
    pub body: Arc<str>,
}

impl MockResponse {
    pub fn redirects(&self) -> bool {
        (300..400).contains(&self.status)
    }
}

/// Who asks for an HTTP login.
#[derive(PartialEq, Deserialize)]
#[serde(tag = "source")]
pub(crate) enum Challenger {
    Server { origin: String },
    Proxy,
}

#[derive(Clone)]
pub(crate) struct Login {
    pub username: String,
    pub password: String,
}

impl Login {
    /// The password, and the token that Basic authentication makes of it.
    pub fn secrets(&self) -> [String; 2] {
        [self.password.clone(), BASE64_STANDARD.encode(format!("{}:{}", self.username, self.password))]
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PausedRequest {
    pub request_id: String,
    pub request: HeldRequest,
    #[serde(default)]
    pub frame_id: String,
    pub network_id: Option<String>,
    #[serde(default)]
    pub resource_type: Resource,
}

/// A write that waits for approval.
pub(crate) enum QueuedWrite {
    /// With what the gate has decided for it.
    Request(Option<SessionId>, Box<PausedRequest>, RouteAction),
    /// With the id of its document.
    Message(String, HeldMessage),
}

pub(crate) struct WriteQueue {
    pub sender: UnboundedSender<QueuedWrite>,
    pub since: Instant,
}

/// The latest aborted requests, by method and URL: no id ties a service worker's request to the page's that fails with it.
#[derive(Default)]
pub(crate) struct BlockLog(VecDeque<(String, String, Block)>);

impl BlockLog {
    pub fn add(&mut self, request: HeldRequest, block: Block) {
        push_bounded(&mut self.0, BLOCKS_KEPT, (request.method, clip(&request.url, LONGEST_URL), block));
    }

    /// Why a request that has just failed was blocked, if it was.
    pub fn take(&mut self, method: &str, url: &str) -> Option<Block> {
        self.0.remove(self.position(method, url)?).map(|(.., block)| block)
    }

    /// The same for a service worker's request. The entry stays, since the page's request has yet to fail.
    pub fn peek(&self, method: &str, url: &str) -> Option<Block> {
        self.0.get(self.position(method, url)?).map(|(.., block)| block.clone())
    }

    /// A redirect may have turned the request into a GET.
    fn position(&self, method: &str, url: &str) -> Option<usize> {
        self.0.iter().position(|block| [method, "GET"].contains(&&*block.0) && block.1 == url)
    }
}
