//! What the page and a session say to each other. `js/view/messages.js` has the same types.
//!
//! One socket carries all sessions. Each message is a session's id, a space, and JSON.

use std::collections::HashMap;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use crate::browser::{Modifier, MouseEvent};
use crate::error::ErrorCode;
use crate::model::{ApprovalRequest, Dialog, DialogAnswer, Verdict};
use crate::runtime::{Control, ViewportShot};
use crate::trace::{Outline, Step};
use crate::workflows::evidence::style_of;

const COMMANDS_QUEUED: usize = 1000;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Command {
    /// Asks for one picture, once the tab looks different. A slow viewer so gets fewer, and none queues up.
    Picture(PictureRequest),
    Explain {
        step: u64,
    },
    Answer {
        question: u64,
        answer: Answer,
    },
    Pause,
    Resume,
    Stop,
    TakeOver,
    HandBack,
    /// Refuses the calls that wait for a person to take over.
    Decline,
    Record {
        tab: String,
        name: String,
    },
    SaveRecording,
    Input {
        tab: String,
        input: Input,
    },
}

#[derive(Clone, Deserialize)]
pub(super) struct PictureRequest {
    pub tab: String,
    /// The first picture of a series is always sent, and is taken after it was asked for.
    pub series: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Answer {
    Deny,
    Once,
    Always,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Input {
    Mouse(MouseEvent),
    /// `key` is as a `KeyboardEvent` names it.
    Key {
        key: String,
        modifiers: Vec<Modifier>,
    },
    /// Pasted, or from an input method.
    Text {
        text: String,
    },
    Dialog {
        answer: DialogAnswer,
        text: Option<String>,
    },
    Goto {
        url: String,
    },
    Back,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Update {
    State(State),
    Steps {
        steps: Vec<StepCard>,
    },
    /// `None` if the tab is not drawn.
    Picture {
        series: u64,
        picture: Option<Box<ViewportShot>>,
    },
    Explanation {
        step: u64,
        text: String,
    },
    /// What came of a command.
    Notice {
        text: String,
        is_error: bool,
    },
    /// The viewer is in the session's own browser.
    Refused,
    /// The session's process has gone.
    Lost,
}

#[derive(Clone, PartialEq, Serialize)]
pub(super) struct State {
    pub name: String,
    pub has_ended: bool,
    pub control: Control,
    pub tabs: Vec<TabCard>,
    /// The tab that the agent used last.
    pub active_tab: Option<String>,
    pub questions: Vec<QuestionCard>,
    /// Why a call waits for a person to take over.
    pub help: Option<String>,
    pub recording: Option<String>,
}

#[derive(Clone, PartialEq, Serialize)]
pub(super) struct TabCard {
    pub id: String,
    pub url: String,
    pub title: String,
    pub dialog: Option<Dialog>,
}

#[derive(Clone, PartialEq, Serialize)]
pub(super) struct QuestionCard {
    #[serde(flatten)]
    pub request: ApprovalRequest,
    pub tab: Option<String>,
    pub outline: Option<Outline>,
}

#[derive(Serialize)]
pub(super) struct StepCard {
    number: u64,
    at: String,
    title: String,
    verdict: Verdict,
    ok: bool,
    /// The report's CSS class and sign for the verdict.
    style: (&'static str, &'static str),
    reason: String,
    tag: Option<String>,
    needs_person: bool,
    is_minor: bool,
    is_job: bool,
    elapsed_ms: u64,
    tab: Option<String>,
    outline: Option<Outline>,
    details: Vec<(&'static str, Vec<String>)>,
}

impl From<Step> for StepCard {
    fn from(step: Step) -> Self {
        let (title, tag, details, verdict) = (step.title(), step.tag(), step.details(), step.verify.verdict);
        let Step { number, at, reads, is_job, tab, outline, error, verify, .. } = step;
        Self {
            number,
            at,
            title,
            verdict,
            ok: verdict.is_ok(),
            style: style_of(verdict),
            needs_person: verify.wall.is_some() && error.is_some_and(|error| error.code == ErrorCode::NeedsHuman),
            reason: verify.reason,
            tag,
            is_minor: reads || is_job,
            is_job,
            elapsed_ms: verify.elapsed_ms,
            tab,
            outline,
            details,
        }
    }
}

/// Sends one session's updates to one viewer. It waits while that viewer is behind.
pub(super) struct Outbox {
    pub session: String,
    pub socket: mpsc::Sender<String>,
}

impl Outbox {
    pub async fn send(&self, update: Update) {
        if let Ok(json) = serde_json::to_string(&update) {
            let _ = self.socket.send(format!("{} {json}", self.session)).await;
        }
    }
}

/// Where one viewer's commands for each session go.
#[derive(Default)]
pub(super) struct Routes(Mutex<HashMap<String, mpsc::Sender<String>>>);

impl Routes {
    pub fn open(&self, session: &str) -> mpsc::Receiver<String> {
        let (sender, commands) = mpsc::channel(COMMANDS_QUEUED);
        self.0.lock().insert(session.into(), sender);
        commands
    }

    pub async fn deliver(&self, message: &str) -> Option<()> {
        let (session, json) = message.split_once(' ')?;
        let route = self.0.lock().get(session)?.clone();
        route.send(json.into()).await.ok()
    }
}
