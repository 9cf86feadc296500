//! What a session tells those who listen.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::approval::ApprovalRequest;
use super::verify::{Dialog, Download, Request, Verify};
use crate::error::Error;

/// Something that happened in a session. Passwords are masked in it as they are in an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "event", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// A call has returned. Each step of a job is also reported as a call, before the job itself.
    Call(Box<CallEvent>),
    /// A tab's URL has changed.
    Navigation(TabEvent),
    /// A page has logged or thrown something.
    Console(ConsoleEvent),
    /// A request for a document or to an API has got a response, or has failed.
    Response(ResponseEvent),
    /// A native dialog has opened.
    Dialog(DialogEvent),
    /// A download has begun or ended.
    Download(DownloadEvent),
    /// A tab has opened.
    TabOpened(TabEvent),
    /// A tab has closed.
    TabClosed(TabEvent),
    /// A tab has crashed.
    Crash(TabEvent),
    /// A person is being asked to approve an action.
    Approval(Box<ApprovalRequest>),
    /// A long call, such as `monitor`, reports its progress.
    Progress(ProgressEvent),
    /// The listener fell more than 10,000 events behind, and old ones were dropped: console entries and responses first.
    Missed(MissedEvent),
}

impl Event {
    /// Its name on the wire, such as `tab_opened`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Call(_) => "call",
            Self::Navigation(_) => "navigation",
            Self::Console(_) => "console",
            Self::Response(_) => "response",
            Self::Dialog(_) => "dialog",
            Self::Download(_) => "download",
            Self::TabOpened(_) => "tab_opened",
            Self::TabClosed(_) => "tab_closed",
            Self::Crash(_) => "crash",
            Self::Approval(_) => "approval",
            Self::Progress(_) => "progress",
            Self::Missed(_) => "missed",
        }
    }
}

/// A call and its result, without its parameters or data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CallEvent {
    /// Its operation.
    pub op: String,
    /// The element that it acted on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// Whether it is a step that surehand only watched, and did not send.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub watched: bool,
    /// Whether its verdict is ok.
    pub ok: bool,
    /// Why it could not be carried out, or was cut short.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    /// What really happened.
    pub verify: Verify,
}

/// An event about a tab.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TabEvent {
    /// The tab, such as `t2`.
    pub tab: String,
    /// Its URL.
    pub url: String,
}

/// A new entry of a tab's console.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ConsoleEvent {
    /// The tab, such as `t2`.
    pub tab: String,
    /// Such as `log`, `warning` or `error`.
    pub level: String,
    /// What was logged.
    pub text: String,
}

/// A request that has got a response, or has failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ResponseEvent {
    /// The tab, such as `t2`.
    pub tab: String,
    /// The request, and how it ended.
    pub request: Request,
}

/// A native dialog that has opened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DialogEvent {
    /// The tab, such as `t2`.
    pub tab: String,
    /// The dialog.
    pub dialog: Dialog,
}

/// A download that has begun or ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DownloadEvent {
    /// The tab, such as `t2`.
    pub tab: String,
    /// The download.
    pub download: Download,
}

/// The progress of a call that is still running.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProgressEvent {
    /// Its operation.
    pub op: String,
    /// A description of its progress.
    pub message: String,
}

/// A gap in the events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MissedEvent {
    /// How many were dropped.
    pub count: u64,
}
