//! What went between the page and its servers: requests, sockets and event streams.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::objection::Objection;
use crate::model::{Request, Stream, StreamKind};

/// A request, and how it ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Http {
    #[serde(flatten)]
    pub summary: Request,
    pub role: Role,
    pub author: Author,
    pub ending: Ending,
    /// A refusal, or a possible one, in the body of its response.
    pub objection: Option<Objection>,
    /// A plain GET of a document, of which the navigation already tells.
    pub is_page_load: bool,
    /// Whether the caller expected this request, with the very status that it got.
    pub is_expected: bool,
    /// The option of the policy that kept it from leaving.
    #[serde(skip)]
    pub blocked_by: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    /// A write to the app.
    Write,
    /// A write that may as well be statistics. Its failure counts, and its success proves nothing.
    Report,
    /// A read of the app's.
    Read,
    /// A third party's call, a beacon, or part of a new page's own start-up.
    Aside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Author {
    Action,
    /// It only saves again what the edit before has saved.
    Autosave,
    /// It left while the action ran, by a route on which its cause cannot be traced.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ending {
    Open,
    /// The status has come, and the body is still arriving.
    Streaming,
    Accepted,
    /// It never left, or has an error's status.
    Failed,
    /// HTTP says yes, and the body says no.
    Refused,
    /// The same, but the page then sent a write elsewhere, which was accepted. It may have been only a check.
    Overruled,
    /// It left and the app's answer did not come, so nobody knows whether it landed.
    Lost,
    /// A later try, or a navigation, has made it irrelevant.
    Superseded,
}

impl Http {
    /// Whether the action succeeds or fails with it.
    pub(super) fn decides_the_action(&self) -> bool {
        matches!(self.role, Role::Write | Role::Report) && self.author != Author::Unknown
    }

    pub fn fails_the_action(&self) -> bool {
        match self.ending {
            Ending::Failed | Ending::Refused if self.decides_the_action() => true,
            Ending::Refused => self.role == Role::Read,
            // A blocked navigation shows no error page, so no other rule would report it.
            _ => self.is_page_load && self.summary.blocked,
        }
    }

    pub(super) fn is_unfinished(&self) -> bool {
        matches!(self.ending, Ending::Open | Ending::Streaming)
    }

    /// HTTP 202 says that the job is in a queue, and nothing of its end.
    pub(super) fn is_only_acknowledged(&self) -> bool {
        self.summary.status == Some(202)
    }
}

/// A WebSocket or an event stream, and what went over it since the input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Channel {
    pub kind: StreamKind,
    /// Without its query, which often holds a token.
    pub url: String,
    pub state: ChannelState,
    pub sent: usize,
    pub received: usize,
    /// Whether anything but a heartbeat has come since the action sent a message.
    pub answered: bool,
    /// Whether the page has changed since the first answer. If not, that answer was only an acknowledgement.
    #[serde(default)]
    pub is_drawn: bool,
    /// Whether an action like this one has been answered on it before. `None` if there has been none.
    pub usually_answers: Option<bool>,
    /// Milliseconds since the action last sent a message, or got one.
    pub quiet: u64,
    /// A refusal in one of the messages that came.
    pub refusal: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ChannelState {
    Open,
    /// By the page.
    Closed,
    /// By the server or the network, and nothing has taken its place.
    Dropped,
}

impl Channel {
    pub fn is_owed_an_answer(&self) -> bool {
        self.sent > 0 && !self.answered
    }

    pub(super) fn summary(&self) -> Stream {
        let Self { kind, url, sent, received, state, .. } = self;
        Stream { kind: *kind, url: url.clone(), sent: *sent, received: *received, closed: *state != ChannelState::Open }
    }
}
