//! The session, and its events.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;
use surehand::embed::{Embedded, Job, Listener};
use tokio::sync::oneshot;

use crate::failure::{typed, written};
use crate::generated::errors::SurehandError;
use crate::generated::types::{Config, Event, ToolFormat, ToolResult};

/// A browser with a throwaway profile. Cancelling a call's coroutine cancels the call.
#[derive(uniffi::Object)]
pub struct Session(Embedded);

#[uniffi::export]
impl Session {
    /// Makes a session. Its browser starts when it is first needed.
    #[uniffi::constructor(default(config))]
    pub fn new(config: Config) -> Result<Self, SurehandError> {
        Embedded::open(&written(&config)).map(Self).map_err(SurehandError::of)
    }

    /// Starts the browser now.
    pub async fn start(&self) -> Result<(), SurehandError> {
        answer(self.0.launch()).await
    }

    /// The operations as tool definitions, in a JSON array.
    pub fn tools(&self, format: ToolFormat) -> Result<String, SurehandError> {
        self.0.tools(serde_json::json!(format).as_str().unwrap_or_default()).map_err(SurehandError::of)
    }

    /// Runs a model's tool call, whose arguments are a JSON text. What the model got wrong is told in the result.
    pub async fn call(&self, name: String, arguments: String) -> Result<ToolResult, SurehandError> {
        answer(self.0.call(name, arguments)).await
    }

    /// Listens to what happens from now on.
    pub fn events(&self) -> Result<Arc<Events>, SurehandError> {
        self.0.events().map(|listener| Arc::new(Events(listener))).map_err(SurehandError::of)
    }

    /// From now on each `Approval` event waits for `answerApproval`, and no dialog is shown on the desktop.
    pub fn take_approvals(&self) -> Result<(), SurehandError> {
        self.0.take_approvals().map_err(SurehandError::of)
    }

    /// Gives a person's answer to the request with that id. Never let a model answer.
    pub fn answer_approval(&self, id: i64, is_approved: bool) {
        self.0.answer_approval(id.cast_unsigned(), is_approved, false);
    }

    /// The same for a yes that holds for this control on this site from now on.
    pub fn approve_always(&self, id: i64) {
        self.0.answer_approval(id.cast_unsigned(), true, true);
    }

    /// Ends the browser, and waits until its profile is removed. Later calls fail with `Closed`.
    pub async fn shutdown(&self) -> Result<(), SurehandError> {
        answer(self.0.close()).await
    }
}

impl Session {
    pub(crate) async fn request<T: DeserializeOwned>(
        &self,
        name: &str,
        arguments: impl IntoIterator<Item = (&str, Value)>,
    ) -> Result<T, SurehandError> {
        answer(self.0.request(name.into(), Value::from_iter(arguments).to_string())).await
    }
}

/// A session's events.
#[derive(uniffi::Object)]
pub struct Events(Listener);

#[uniffi::export]
impl Events {
    /// Waits for the next event. There is none once the session has ended.
    pub async fn next(&self) -> Result<Option<Event>, SurehandError> {
        answer(self.0.next()).await
    }
}

/// The job runs on the session's own thread, so any executor can poll this.
async fn answer<T: DeserializeOwned>(job: Job) -> Result<T, SurehandError> {
    let (sender, answered) = oneshot::channel();
    let _cancel_on_drop = job.cancellation_token().drop_guard();
    job.start(move |answer| drop(sender.send(answer)));
    typed(answered.await.expect("a job is always answered"))
}
