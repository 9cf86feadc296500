//! A running tool call, and the approvals that it asks the client's user for.

use std::collections::VecDeque;

use parking_lot::Mutex;
use rmcp::model::{ElicitRequestParams, ElicitResult, ElicitationAction};
use serde_json::{Value, json};
use surehand::embed::command::{with_approvals, with_progress, with_trace};
use surehand::{ApprovalRequest, Consent, Outcome, Session};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinHandle;

const MAX_SUSPENDED: usize = 64;
const APPROVE: &str = "approve";
const ALWAYS: &str = "always";

/// Dropping it cancels the call.
pub(super) struct RunningCall {
    pub request: Value,
    pub outcome: JoinHandle<Outcome>,
    /// Its latest progress message.
    pub progress: watch::Receiver<Option<String>>,
    pub questions: mpsc::UnboundedReceiver<ApprovalPrompt>,
    pub canceller: Option<oneshot::Sender<()>>,
}

impl RunningCall {
    /// If the client cannot ask its user, a desktop dialog does.
    pub fn start(session: &Session, request: Value, client_can_ask: bool) -> Self {
        let ((asker, questions), (canceller, cancelled)) = (mpsc::unbounded_channel(), oneshot::channel());
        let ask = move |request| {
            let (answer, answered) = oneshot::channel();
            let _ = asker.send(ApprovalPrompt { request, answer });
            async { answered.await.unwrap_or_default() }
        };
        let (sender, progress) = watch::channel(None);
        let session =
            &with_progress(&with_trace(session), move |message| drop(sender.send_replace(Some(message.to_owned()))));
        let (session, call) = (with_approvals(session, client_can_ask.then_some(ask)), request.clone());
        let outcome = tokio::spawn(async move { session.request_until(call, async { _ = cancelled.await }).await });
        Self { request, outcome, progress, questions, canceller: Some(canceller) }
    }
}

/// Dropping it denies the action.
pub(super) struct ApprovalPrompt {
    request: ApprovalRequest,
    pub answer: oneshot::Sender<Consent>,
}

impl ApprovalPrompt {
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

    pub fn resolve(self, reply: Option<ElicitResult>) {
        let accepted = reply.filter(|reply| reply.action == ElicitationAction::Accept).and_then(|reply| reply.content);
        let consent = match accepted.filter(|content| content[APPROVE] == true) {
            Some(content) if content[ALWAYS] == true => Consent::Always,
            content => content.is_some().into(),
        };
        let _ = self.answer.send(consent);
    }
}

/// Calls that returned to ask for approval. Each resumes, and is not run again, when the client repeats it.
#[derive(Default)]
pub(super) struct SuspendedCalls(Mutex<VecDeque<(String, RunningCall, ApprovalPrompt)>>);

impl SuspendedCalls {
    pub fn add(&self, key: String, running: RunningCall, question: ApprovalPrompt) {
        let mut suspended = self.0.lock();
        if suspended.len() == MAX_SUSPENDED {
            suspended.pop_front();
        }
        suspended.push_back((key, running, question));
    }

    /// An answer counts once, and only for the very call that asked.
    pub fn take(&self, key: &str, request: &Value) -> Option<(RunningCall, ApprovalPrompt)> {
        let mut suspended = self.0.lock();
        let place = suspended.iter().position(|(own, running, _)| own == key && running.request == *request)?;
        suspended.remove(place).map(|(_, running, question)| (running, question))
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}
