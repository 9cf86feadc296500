//! A call on its way, which may have a question for the client's user.

use std::collections::VecDeque;

use parking_lot::Mutex;
use rmcp::model::{ElicitRequestParams, ElicitResult, ElicitationAction};
use serde_json::{Value, json};
use surehand::embed::command::{asking, reporting, traced};
use surehand::{ApprovalRequest, Consent, Outcome, Session};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinHandle;

const MOST_WAITING: usize = 64;
const APPROVE: &str = "approve";
const ALWAYS: &str = "always";

/// Dropping it cancels the call.
pub(super) struct Running {
    pub request: Value,
    pub outcome: JoinHandle<Outcome>,
    /// The latest news of it.
    pub progress: watch::Receiver<Option<String>>,
    pub questions: mpsc::UnboundedReceiver<Question>,
    pub canceller: Option<oneshot::Sender<()>>,
}

impl Running {
    /// If the client cannot ask its user, the desktop does.
    pub fn start(session: &Session, request: Value, client_can_ask: bool) -> Self {
        let ((asker, questions), (canceller, cancelled)) = (mpsc::unbounded_channel(), oneshot::channel());
        let ask = move |request| {
            let (answer, answered) = oneshot::channel();
            let _ = asker.send(Question { request, answer });
            async { answered.await.unwrap_or_default() }
        };
        let (teller, progress) = watch::channel(None);
        let session = &reporting(&traced(session), move |news| drop(teller.send_replace(Some(news.to_owned()))));
        let (session, call) = (asking(session, client_can_ask.then_some(ask)), request.clone());
        let outcome = tokio::spawn(async move { session.request_until(call, async { _ = cancelled.await }).await });
        Self { request, outcome, progress, questions, canceller: Some(canceller) }
    }
}

/// Dropping it says no.
pub(super) struct Question {
    request: ApprovalRequest,
    pub answer: oneshot::Sender<Consent>,
}

impl Question {
    /// It has a box to tick, as some clients accept an empty form without showing it.
    pub fn form(&self) -> serde_json::Result<ElicitRequestParams> {
        let field = json!({ "type": "boolean", "title": "Approve this action", "default": false });
        let mut schema = json!({ "type": "object", "properties": { APPROVE: field }, "required": [APPROVE] });
        if self.request.can_last {
            let title = "And this control on this site from now on";
            schema["properties"][ALWAYS] = json!({ "type": "boolean", "title": title, "default": false });
        }
        serde_json::from_value(json!({ "mode": "form", "message": self.request.text, "requestedSchema": schema }))
    }

    pub fn settle(self, reply: Option<ElicitResult>) {
        let accepted = reply.filter(|reply| reply.action == ElicitationAction::Accept).and_then(|reply| reply.content);
        let consent = match accepted.filter(|content| content[APPROVE] == true) {
            Some(content) if content[ALWAYS] == true => Consent::Always,
            content => content.is_some().into(),
        };
        let _ = self.answer.send(consent);
    }
}

/// Calls whose question went out as their result. Each goes on, and is not made anew, when the client repeats it.
#[derive(Default)]
pub(super) struct Waiting(Mutex<VecDeque<(String, Running, Question)>>);

impl Waiting {
    pub fn add(&self, key: String, running: Running, question: Question) {
        let mut waiting = self.0.lock();
        if waiting.len() == MOST_WAITING {
            waiting.pop_front();
        }
        waiting.push_back((key, running, question));
    }

    /// An answer counts once, and only for the very call that asked.
    pub fn take(&self, key: &str, request: &Value) -> Option<(Running, Question)> {
        let mut waiting = self.0.lock();
        let place = waiting.iter().position(|(own, running, _)| own == key && running.request == *request)?;
        waiting.remove(place).map(|(_, running, question)| (running, question))
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}
