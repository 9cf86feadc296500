//! A tab's requests, and how each has ended.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::credentials::Credentials;
use super::hop::Hop;
use super::ids::FrameId;
use super::time::{Moment, Stopwatch};
use crate::driver::cdp::SessionId;
use crate::model::{Request, clip, from_path};
use crate::policy::is_read_method;

const EXCHANGES_KEPT: usize = 3000;
const UNREAD_AFTER: Duration = Duration::from_millis(500);
pub(crate) const LONGEST_URL: usize = 2000;
/// Marks a mocked response. Unlike the request's id, it also comes through a service worker.
pub(crate) const MOCK_HEADER: &str = "x-surehand-mocked";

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

/// What caused a request. The probe marks that in the stack of the call that sends it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum RequestCause {
    /// The action that was the latest at the time.
    Own,
    /// What an earlier action left for later, such as a debounced save.
    Deferred,
    /// Work that was running before the action, such as a poll.
    Old,
    /// It was not sent by `fetch` or `XMLHttpRequest`.
    #[default]
    Unmarked,
}

/// Why a request was aborted.
#[derive(Clone)]
pub(crate) struct Block {
    /// Its exchange gives this as the error.
    pub reason: String,
    /// The option of the policy that forbids it. It is `None` if a route of the caller's does.
    pub option: Option<String>,
}

/// A request and its response. Redirects stay one exchange.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exchange {
    pub id: String,
    pub session: SessionId,
    pub frame: FrameId,
    pub loader: String,
    pub resource: Resource,
    pub cause: RequestCause,
    pub method: String,
    pub url: String,
    /// The URL of the document that sent it.
    pub sender: String,
    /// How its body begins.
    pub body_start: String,
    pub has_body: bool,
    /// Whether it has an `Authorization` or API key header.
    pub is_authorized: bool,
    /// Whether it goes to another site, and a script from that site sent it, as an analytics tag does.
    pub is_by_vendor: bool,
    pub redirected_to: Option<String>,
    pub status: Option<u16>,
    pub media_type: String,
    /// Whether a route of the caller's answered in the server's place.
    pub is_mocked: bool,
    /// Whether the policy blocked it.
    pub is_blocked: bool,
    /// The option of the policy that blocked it, such as `read_only`.
    pub blocked_by: Option<String>,
    pub error: Option<String>,
    /// Whether the page or the browser aborted it, as against a network error.
    pub abandoned: bool,
    /// The size of the response, once all of it has come.
    pub size: Option<u64>,
    /// How much of the response has come, after decompression.
    pub bytes_received: usize,
    pub started: Stopwatch,
    /// Since the latest part of its response came.
    pub(in crate::browser) silence: Stopwatch,
    pub sent_at: Moment,
    pub answered_at: Option<Moment>,
    /// Shared, since exchanges are cloned often and these are seldom read.
    pub hops: Arc<Vec<Hop>>,
}

impl Exchange {
    pub fn changes_state(&self) -> bool {
        !is_read_method(&self.method)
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
        // Chromium reports a body's end only once it is read, and workers have no probe to read it.
        let is_read = !self.loader.is_empty() || self.is_event_stream() || self.silence.elapsed() < UNREAD_AFTER;
        let has_body = self.status.is_some_and(|status| status != 204);
        self.is_fetch() && is_read && has_body && self.size.is_none() && self.error.is_none() && !self.abandoned
    }

    pub fn is_event_stream(&self) -> bool {
        self.media_type == "text/event-stream"
    }

    pub fn is_json(&self) -> bool {
        self.media_type.contains("json")
    }

    pub(in crate::browser) fn set_block(&mut self, block: Option<Block>) {
        self.blocked_by = block.as_ref().and_then(|block| block.option.clone());
        self.error = block.map(|block| block.reason).or(self.error.take());
        self.is_blocked = self.blocked_by.is_some();
    }

    pub fn final_url(&self) -> &str {
        self.redirected_to.as_deref().unwrap_or(&self.url)
    }

    /// Whether it has led to a scheme such as `tel:`, which the browser hands on or drops.
    pub fn is_for_another_program(&self) -> bool {
        const OWN: [&str; 8] = ["http", "https", "file", "data", "blob", "about", "chrome", "chrome-extension"];
        self.resource == Resource::Document
            && self.final_url().split_once(':').is_some_and(|(it, _)| !OWN.contains(&it))
    }

    /// As a caller sees it. A URL on `page`'s own origin is given from its path.
    pub fn summary(&self, page: &str) -> Request {
        self.summary_with(|url| clip(from_path(url, page).as_deref().unwrap_or(url), 300))
    }

    /// The same, with whole URLs.
    pub fn whole_summary(&self) -> Request {
        self.summary_with(str::to_owned)
    }

    fn summary_with(&self, short: impl Fn(&str) -> String) -> Request {
        let ending =
            if self.is_for_another_program() { "a link that only another program opens" } else { "being given up" };
        let given_up = (self.abandoned && self.status.is_none()).then(|| ending.to_owned());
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
    /// When the latest of those that were dropped for lack of room was sent.
    pub forgotten_until: Moment,
    pub credentials: Credentials,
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

    pub(in crate::browser) fn get_mut(&mut self, id: &str) -> Option<&mut Exchange> {
        self.by_time.get_mut(self.by_id.get(id)?)
    }

    /// Returns whether it was added. A `data:` or `blob:` URL is no network traffic. `on_dropped` is told when the
    /// exchange that made way for it was sent.
    pub(in crate::browser) fn insert(&mut self, exchange: Exchange, on_dropped: impl FnOnce(Moment)) -> bool {
        if exchange.url.starts_with("data:") || exchange.url.starts_with("blob:") {
            return false;
        }
        self.make_room(on_dropped);
        self.by_id.insert(exchange.id.clone(), exchange.sent_at);
        self.by_time.insert(exchange.sent_at, exchange);
        true
    }

    /// A write that failed or is still open decides a verdict, so anything else is dropped first.
    fn make_room(&mut self, on_dropped: impl FnOnce(Moment)) {
        if self.by_time.len() < EXCHANGES_KEPT {
            return;
        }
        let matters = |exchange: &Exchange| exchange.changes_state() && (exchange.is_open() || exchange.has_failed());
        let oldest = self.all().take(EXCHANGES_KEPT / 2).find(|exchange| !matters(exchange)).or(self.all().next());
        if let Some(gone) = oldest.map(|exchange| exchange.sent_at).and_then(|at| self.by_time.remove(&at)) {
            self.by_id.remove(&gone.id);
            on_dropped(gone.sent_at);
            self.forgotten_until = self.forgotten_until.max(gone.sent_at);
        }
    }

    /// The browser reports no end for the requests of a document that has been replaced.
    pub(in crate::browser) fn abandon_old(&mut self, frame: &str, new_loader: &str, at: Moment) {
        let open = self.by_time.values_mut().filter(|exchange| exchange.is_open() || exchange.is_streaming());
        for exchange in open.filter(|exchange| exchange.frame == frame && exchange.loader != new_loader) {
            (exchange.abandoned, exchange.answered_at) = (true, exchange.answered_at.or(Some(at)));
        }
    }
}
