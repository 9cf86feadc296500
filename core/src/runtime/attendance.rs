//! The person at the live view: whether one is there, who has control, and what they are being asked.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::{oneshot, watch};
use tokio::time::{sleep, timeout};

use super::camera::ViewportShot;
use crate::browser::{Owner, Tab, TabId};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{ApprovalRequest, Consent};
use crate::trace::Outline;

/// How long a running action may go on once a person has taken over. Their input waits for it.
const TIME_TO_FINISH: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Control {
    #[default]
    Agent,
    /// Calls wait.
    Paused,
    /// Calls wait, and the person's input goes to the page.
    Person,
    /// Calls are cancelled and refused.
    Stopped,
}

#[derive(Default)]
pub(crate) struct Presence {
    /// Whether the session is in a view, which a person could open.
    pub has_view: bool,
    pub has_ended: bool,
    pub viewers: usize,
    pub control: Control,
    /// How often a person has sent input to a page.
    pub inputs: u64,
    pub questions: Vec<Question>,
    pub help_requests: Vec<HelpRequest>,
}

/// Where an action that needs approval takes place.
#[derive(Clone, Default)]
pub(crate) struct Scene {
    pub tab: Option<TabId>,
    pub outline: Option<Outline>,
    /// For a page that cannot be asked for one now.
    pub picture: Option<ViewportShot>,
}

impl From<&Tab> for Scene {
    fn from(tab: &Tab) -> Self {
        Self { tab: Some(tab.id), ..Self::default() }
    }
}

pub(crate) struct Question {
    pub request: ApprovalRequest,
    pub scene: Scene,
    pub answer: oneshot::Sender<Consent>,
}

/// A call that waits for a person to take over.
pub(crate) struct HelpRequest {
    pub tab: TabId,
    pub reason: String,
    /// Takes whether they have done so and handed back, or else declined.
    pub answer: oneshot::Sender<bool>,
}

#[derive(Default)]
pub(crate) struct Attendance {
    pub presence: watch::Sender<Presence>,
    /// What a person has changed, for the next answer to each caller.
    news: Mutex<HashMap<Owner, Vec<String>>>,
}

impl Attendance {
    pub fn control(&self) -> Control {
        self.presence.borrow().control
    }

    pub fn has_view(&self) -> bool {
        self.presence.borrow().has_view
    }

    pub fn has_viewer(&self) -> bool {
        self.presence.borrow().viewers > 0
    }

    pub async fn until(&self, holds: impl FnMut(&Presence) -> bool) {
        drop(self.presence.subscribe().wait_for(holds).await);
    }

    /// Fails unless the agent has control.
    pub fn check_control(&self) -> Result<()> {
        let held = |problem| Error::new(ErrorCode::NeedsHuman, problem).with_hint("call again: it waits for them");
        match self.control() {
            Control::Agent => Ok(()),
            Control::Paused => Err(held("a person has paused the session")),
            Control::Person => Err(held("a person has taken over the browser")),
            Control::Stopped => Err(stopped()),
        }
    }

    /// Waits while the session is paused or taken over. Returns whether a person has sent input meanwhile.
    pub(super) async fn wait_for_control(&self, limit: Duration) -> Result<bool> {
        let inputs = self.presence.borrow().inputs;
        let _ = timeout(limit, self.until(|it| matches!(it.control, Control::Agent | Control::Stopped))).await;
        self.check_control().map(|()| self.presence.borrow().inputs != inputs)
    }

    /// Ends when a person next presses Stop.
    pub(super) async fn next_stop(&self) -> Error {
        self.until(|it| it.control != Control::Stopped).await;
        self.until(|it| it.control == Control::Stopped).await;
        stopped()
    }

    /// Ends when a running action has to make way for a person.
    pub(super) async fn interruption(&self) -> Error {
        loop {
            self.until(|it| it.control == Control::Person).await;
            sleep(TIME_TO_FINISH).await;
            if let Err(error) = self.check_control() {
                return error.with_hint("once they have handed back, check what became of this action");
            }
        }
    }

    /// Gives `None` if the person leaves without an answer. The question is withdrawn when the future is dropped.
    pub(super) async fn ask(self: Arc<Self>, request: ApprovalRequest, scene: Scene) -> Option<Consent> {
        let (answer, answered) = oneshot::channel();
        self.put(|it| it.questions.push(Question { request, scene, answer }), answered).await
    }

    /// Waits until a person has taken over and handed back. `false` if they decline.
    pub async fn ask_for_help(&self, tab: TabId, reason: String) -> bool {
        let (answer, answered) = oneshot::channel();
        self.put(|it| it.help_requests.push(HelpRequest { tab, reason, answer }), answered).await == Some(true)
    }

    async fn put<T>(&self, add: impl FnOnce(&mut Presence), answered: oneshot::Receiver<T>) -> Option<T> {
        self.presence.send_modify(add);
        let mut answered = scopeguard::guard(answered, |mut answered| {
            answered.close();
            self.presence.send_modify(|it| {
                it.questions.retain(|question| !question.answer.is_closed());
                it.help_requests.retain(|request| !request.answer.is_closed());
            });
        });
        (&mut *answered).await.ok()
    }

    /// Lets every call that waits for a person go on, to find that the session has closed.
    pub fn end(&self) {
        self.presence.send_modify(|it| *it = Presence { viewers: it.viewers, has_ended: true, ..Presence::default() });
    }

    pub fn tell(&self, owner: Owner, lines: impl IntoIterator<Item = String>) {
        self.news.lock().entry(owner).or_default().extend(lines);
    }

    pub(super) fn has_news(&self, owner: Owner) -> bool {
        self.news.lock().get(&owner).is_some_and(|lines| !lines.is_empty())
    }

    /// Fails if a person has used the page, and the caller has not yet been told.
    pub fn check_untouched(&self, owner: Owner) -> Result<()> {
        if self.has_news(owner) { Err(changed_by_person()) } else { Ok(()) }
    }

    pub(super) fn take_news(&self, owner: Owner) -> Vec<String> {
        self.news.lock().remove(&owner).unwrap_or_default()
    }
}

fn stopped() -> Error {
    Error::new(ErrorCode::Denied, "a person has stopped the session").with_hint("do not try another way: tell the user")
}

/// An action was chosen for the page as it was before.
pub(super) fn changed_by_person() -> Error {
    Error::new(ErrorCode::Stale, "a person has used the page since your last call")
        .with_hint("take a new snapshot, and call again if it is still right")
}
