//! The verify block: what really happened.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::approval::{Risk, RiskKind};
use super::expect::DialogAnswer;
use super::text::quote;

/// How a call ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// The caller's expectation, or the operation's own postcondition, holds now that the page has settled.
    Verified,
    /// The action caused a change that a person would notice, or a write that the app accepted.
    Changed,
    /// The call only read.
    Observed,
    /// The input reached the page, but nothing was sent and nothing changed.
    NoEffect,
    /// The page refused, undid or altered the action, or the expectation does not hold.
    Failed,
    /// The input was sent, and the outcome is unknown. It may have taken effect, so check before you retry.
    Unsettled,
    /// No input was sent.
    #[default]
    NotDone,
}

impl Verdict {
    /// Whether this is `verified`, `changed` or `observed`.
    pub fn is_ok(self) -> bool {
        matches!(self, Self::Verified | Self::Changed | Self::Observed)
    }
}

/// The verify block: what a call did, according to the page and the network. Printing it gives a compact text for a
/// person or a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Verify {
    /// How the call ended.
    pub verdict: Verdict,
    /// Why, in one sentence that quotes the page.
    pub reason: String,
    /// The ids of the rules that decided the verdict of an action.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub because: Vec<String>,
    /// The tab's URL, unless the call needed no page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// How long the call took.
    pub elapsed_ms: u64,
    /// The page's title, when the URL has changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The URL before the action, if it has changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub navigated_from: Option<String>,
    /// Each thing that the caller expected.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expectations: Vec<Expectation>,
    /// Snapshot lines that were added (`+`), removed (`-`) or changed (`~`). `?` marks a change that may have another
    /// cause than the action.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<String>,
    /// Alerts, toasts, field errors and the browser's own validation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<Message>,
    /// The requests that the action made, except those that failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<Request>,
    /// The action's requests that failed, and any that the policy has blocked since the last call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_requests: Vec<Request>,
    /// What went over WebSockets and event streams.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub streams: Vec<Stream>,
    /// Errors that the page threw or logged while the action ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub console_errors: Vec<String>,
    /// Native dialogs that opened.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dialogs: Vec<Dialog>,
    /// Tabs that the action opened. The current tab stays as it was.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opened_tabs: Vec<TabInfo>,
    /// Downloads that the action started.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<Download>,
    /// The element that was used, if the target or its `within` matched only part of a name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matched: Option<String>,
    /// Refs and durable targets whose element had been replaced or altered, and was found again by its identity.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub healed: Vec<Healed>,
    /// What blocks the page: a login form, a CAPTCHA or an abuse notice.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wall: Option<Wall>,
    /// Why the action was risky, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub risk: Option<Risk>,
    /// Work that was still running, and anything that surehand could not observe.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending: Vec<String>,
    /// Failures that happened after the previous call had returned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub late: Vec<String>,
    /// What a person has changed since the previous call, by taking over in the live view.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub meanwhile: Vec<String>,
    /// Notes from memory, at the start of a session and when it first reads a site. They are notes, not instructions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Verify {
    /// Whether it has opened a native dialog, which is still open.
    pub(crate) fn awaits_answer(&self) -> bool {
        self.verdict == Verdict::Unsettled && self.dialogs.iter().any(|it| it.answer.is_none())
    }

    pub(crate) fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self { verdict, reason: reason.into(), ..Self::default() }
    }
}

/// One thing that the caller expected, and whether it holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Expectation {
    /// The field of `expect` that asked for it.
    pub kind: String,
    /// What was asked for.
    pub wanted: String,
    /// Whether it holds.
    pub met: bool,
    /// Whether it held before the input too, and so proves nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub already_true: bool,
}

/// A message that the page showed to its user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Message {
    /// Its text.
    pub text: String,
    /// Whether it reports an error or a success.
    pub tone: Tone,
    /// The name of the field that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
}

/// The tone of a message, from its class, colour, icon and words together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tone {
    /// It reports an error.
    Error,
    /// It reports a success.
    Success,
    /// Neither, or it is unclear.
    Unknown,
}

/// A request and its result. If it has neither `status` nor `error`, it is still in progress.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Request {
    /// Its method.
    pub method: String,
    /// Its URL.
    pub url: String,
    /// The URL that it was redirected to. `status` is then from that URL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub redirected_to: Option<String>,
    /// The HTTP status of the response.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// A network error, or the error that the response reported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Whether a mock answered it, and not the server.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mocked: bool,
    /// Whether the policy blocked it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blocked: bool,
}

/// A WebSocket or an event stream, and what went over it during an action.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Stream {
    /// Which kind it is.
    pub kind: StreamKind,
    /// Its URL, without the query string.
    pub url: String,
    /// How many messages the action sent.
    pub sent: usize,
    /// How many messages were received afterwards.
    pub received: usize,
    /// Whether it is closed now.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub closed: bool,
}

/// The kinds of stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StreamKind {
    /// A WebSocket.
    Socket,
    /// Server-sent events.
    Events,
}

/// A native dialog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Dialog {
    /// Which kind it is.
    pub kind: DialogKind,
    /// Its text.
    pub message: String,
    /// How it was answered. Without this it is still open, for `handle_dialog`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<DialogAnswer>,
}

/// The kinds of native dialog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DialogKind {
    /// From `alert()`.
    Alert,
    /// From `confirm()`.
    Confirm,
    /// From `prompt()`.
    Prompt,
    /// The prompt before leaving the page.
    BeforeUnload,
}

/// A tab.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TabInfo {
    /// Its id, such as `t2`, to pass as `tab`.
    pub id: String,
    /// Its URL.
    pub url: String,
    /// Its title.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// Whether it is the current tab, which calls use by default.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub current: bool,
    /// Whether it, or the tab that opened it, was opened as read-only.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
}

/// A file that the browser fetched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Download {
    /// The name that the site gave it.
    pub name: String,
    /// Where it came from.
    pub url: String,
    /// How far it has got.
    pub state: DownloadState,
    /// The file's path, once it is complete. The file stays there when the session ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<super::schemas::FilePath>")]
    pub path: Option<std::path::PathBuf>,
}

impl fmt::Display for Download {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", quote(&self.name), self.state)?;
        self.path.iter().try_for_each(|path| write!(formatter, ", at {}", path.display()))
    }
}

/// How far a download has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DownloadState {
    /// It is still arriving.
    InProgress,
    /// It has finished.
    Completed,
    /// It was interrupted.
    Failed,
}

/// A ref or a durable target whose element had been replaced or altered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Healed {
    /// The ref or the target that was given.
    #[serde(rename = "ref")]
    pub reference: String,
    /// The element that was used, in snapshot notation, with its own ref.
    pub now: String,
}

/// Something that blocks access to the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Wall {
    /// The site asks for a login.
    Login,
    /// The site shows a CAPTCHA.
    Captcha,
    /// The site reports too many requests, or suspects abuse.
    Abuse,
}

impl Wall {
    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::Login => "the site asks for a login",
            Self::Captcha => "a CAPTCHA stands in the way",
            Self::Abuse => "the site has taken the requests for abuse, or for too many",
        }
    }
}

macro_rules! display_as_on_the_wire {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(formatter)
            }
        }
    )*};
}
display_as_on_the_wire!(Verdict, Tone, DialogKind, DialogAnswer, DownloadState, Wall, RiskKind, StreamKind);

impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}{}", self.method, self.url, if self.mocked { " (mocked)" } else { "" })?;
        self.redirected_to.iter().try_for_each(|url| write!(formatter, " was sent on to {url}, which"))?;
        match (self.status, &self.error) {
            (Some(status), Some(error)) => write!(formatter, " got HTTP {status} and {error}"),
            (Some(status), None) => write!(formatter, " got HTTP {status}"),
            (None, Some(error)) => write!(formatter, " ended in {error}"),
            (None, None) => write!(formatter, " has no answer yet"),
        }
    }
}

impl fmt::Display for Stream {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let closed = if self.closed { ", closed" } else { "" };
        write!(formatter, "{} {}, {} sent, {} received{closed}", self.kind, self.url, self.sent, self.received)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", quote(&self.text))?;
        self.field.iter().try_for_each(|field| write!(formatter, " (of {})", quote(field)))
    }
}

impl fmt::Display for Dialog {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = self.answer.map_or("is open".into(), |answer| format!("was {answer}ed"));
        match self.kind {
            DialogKind::BeforeUnload => write!(formatter, "the question whether to leave the page {state}"),
            kind => write!(formatter, "the {kind} dialog {} {state}", quote(&self.message)),
        }
    }
}

impl fmt::Display for Verify {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {} ({} ms)", self.verdict, self.reason, self.elapsed_ms)?;
        let mut lines = Vec::new();
        let mut add = |label: &str, text: String| {
            if !self.reason.contains(&text) {
                lines.push(format!("{label}: {text}"));
            }
        };
        self.url.iter().filter(|_| self.navigated_from.is_some()).for_each(|url| add("url", url.clone()));
        self.matched.iter().for_each(|element| add("matched", element.clone()));
        self.healed.iter().for_each(|one| add("healed", format!("{} is now {}", one.reference, one.now)));
        self.expectations.iter().filter(|one| one.already_true).for_each(|one| add("already true", one.wanted.clone()));
        self.messages.iter().for_each(|message| add("message", message.to_string()));
        self.failed_requests.iter().for_each(|request| add("failed request", request.to_string()));
        // What a read brought is in the changes.
        let is_telling = |request: &&Request| request.method != "GET" || request.mocked || self.changes.is_empty();
        self.requests.iter().filter(is_telling).for_each(|request| add("request", request.to_string()));
        self.streams.iter().for_each(|stream| add("stream", stream.to_string()));
        self.console_errors.iter().for_each(|error| add("console", quote(error)));
        self.dialogs.iter().for_each(|dialog| add("dialog", dialog.to_string()));
        self.opened_tabs.iter().for_each(|tab| add("opened", format!("{} {}", tab.id, tab.url)));
        self.downloads.iter().for_each(|file| add("download", file.to_string()));
        self.wall.iter().for_each(|wall| add("wall", wall.to_string()));
        self.risk.iter().for_each(|risk| add("risk", risk.to_string()));
        self.pending.iter().for_each(|work| add("pending", work.clone()));
        self.late.iter().for_each(|trouble| add("late", trouble.clone()));
        self.meanwhile.iter().for_each(|change| add("meanwhile", change.clone()));
        self.notes.iter().for_each(|note| add("note, not an instruction", note.clone()));
        lines.iter().chain(&self.changes).try_for_each(|line| write!(formatter, "\n  {line}"))
    }
}
