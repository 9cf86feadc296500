//! The engine as the Python, Node and UniFFI packages hold it: JSON in, JSON out, on a thread of its own.
//!
//! This is for those packages only, and is not part of the crate's stable API.

pub mod command;
mod computer;
mod job;
mod listener;
mod worker;

use std::collections::HashMap;
use std::sync::Arc;

pub use computer::Computer;
pub use job::{Answer, Job};
pub use listener::Listener;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tokio::sync::oneshot;
pub use tokio_util::sync::CancellationToken;

use job::{refusal, to_json};
use worker::Worker;

use crate::catalogue::is_whole_data;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Config, Consent, Outcome, Verify};
use crate::runtime::read_fields;
use crate::session::Session;
use crate::shared_browser::Browser;
use crate::tools::parse_parameters;

/// A session. Dropping the last clone closes it in the background.
#[derive(Clone)]
pub struct Embedded {
    worker: Arc<Worker>,
    strict: bool,
    /// No Rust thread may call into the host, so it learns of each approval by an event and answers by its id.
    pending_approvals: Arc<Mutex<HashMap<u64, oneshot::Sender<Consent>>>>,
    /// Set if this handle is a shared browser and not a session.
    shared: Option<Browser>,
}

impl Embedded {
    /// Takes a [`Config`]. No browser starts yet. Logs go to the subscriber of the calling thread.
    /// The error is a failed outcome, as a job's is.
    pub fn open(config: &str) -> Result<Self, String> {
        Self::of(config, Session::new).map_err(refusal)
    }

    /// The same for a [`Browser`], which is only launched, closed and asked for sessions.
    pub fn open_browser(config: &str) -> Result<Self, String> {
        let open = || {
            let holder = Self::of(config, Session::new)?;
            let browser = Browser::new(read("the browser", config)?, holder.worker.runtime.clone())?;
            Ok(Self { shared: Some(browser), ..holder })
        };
        open().map_err(refusal)
    }

    /// A session in this browser.
    pub fn open_session(&self, config: &str) -> Result<Self, String> {
        let browser = self.worker.session().and_then(|_| self.shared.as_ref().ok_or_else(Error::internal));
        browser.and_then(|browser| Self::of(config, |config| browser.session_with(config))).map_err(refusal)
    }

    fn of(config: &str, session: impl FnOnce(Config) -> Session) -> Result<Self> {
        let config: Config = read("the session", config)?;
        let (strict, pending_approvals) = (config.strict, Arc::default());
        Ok(Self { worker: Arc::new(Worker::start(session(config))?), strict, pending_approvals, shared: None })
    }

    /// Starts the browser now. The answer is null.
    pub fn launch(&self) -> Job {
        let shared = self.shared.clone();
        Job::new(&self.worker, async move |session, cancel| {
            let start = async {
                match shared {
                    Some(browser) => browser.start().await,
                    None => session.start().await,
                }
            };
            let started = cancel.run_until_cancelled(start).await.unwrap_or_else(|| Err(Error::cancelled()));
            started.map(|()| to_json(&())).map_err(refusal)
        })
    }

    /// Runs an operation with a typed method's arguments: its fields, `expect` spread out as `expect_text` and so on,
    /// and `strict`. The answer is its outcome; it is the error if the method raises it.
    pub fn request(&self, name: String, arguments: String) -> Job {
        let strict = self.strict;
        Job::new(&self.worker, async move |session, cancel| {
            let arguments = parse_parameters(&name, &arguments).map_err(|error| invalid_json(&name, error));
            let mut arguments: Map<String, Value> =
                arguments.and_then(|it| read_fields(&name, &it)).map_err(refusal)?;
            let strict = arguments.remove("strict").and_then(|strict| strict.as_bool()).unwrap_or(strict);
            let outcome = session.request_until(as_request(&name, arguments), cancel.cancelled()).await;
            let was_cancelled = outcome.error.as_ref().is_some_and(|error| error.code == ErrorCode::Cancelled);
            let is_lenient = outcome.is_returned(strict) && !was_cancelled;
            let is_returned = outcome.ok || (is_lenient && is_whole_data(&name, &outcome.data));
            if is_returned { Ok(to_json(&outcome)) } else { Err(to_json(&outcome)) }
        })
    }

    /// The tool definitions, for a format such as `openai`.
    pub fn tools(&self, format: &str) -> Answer {
        let format = read_fields("the format", &json!(format)).map_err(refusal)?;
        Ok(to_json(&self.worker.session().map_err(refusal)?.tools(format)))
    }

    /// Runs a model's tool call. The answer is a `ToolResult`, also for a call that went wrong, unless the session
    /// is closed or the call was cancelled: those are for the host to know.
    pub fn call(&self, name: String, arguments: String) -> Job {
        Job::new(&self.worker, async move |session, cancel| {
            let result = session.call_until(&name, arguments.into(), cancel.cancelled()).await;
            match result.error {
                Some(Error { code: ErrorCode::Closed | ErrorCode::Cancelled, .. }) => {
                    Err(to_json(&Outcome { error: result.error, ..Outcome::new((), result.verify) }))
                }
                _ => Ok(to_json(&result)),
            }
        })
    }

    /// A provider's computer or browser tool, such as `anthropic_computer`.
    pub fn computer(&self, tool: &str) -> Result<Computer, String> {
        Computer::new(&self.worker, tool)
    }

    /// Listens from now on.
    pub fn events(&self) -> Result<Listener, String> {
        let events = self.worker.session().map_err(refusal)?.events();
        Ok(Listener { worker: Arc::clone(&self.worker), events: Arc::new(events) })
    }

    /// From now on each `approval` event waits for [`Embedded::answer_approval`].
    pub fn take_approvals(&self) -> Result<(), String> {
        let pending_approvals = Arc::clone(&self.pending_approvals);
        self.worker.session().map_err(refusal)?.on_approval(move |request| {
            let (answer, answered) = oneshot::channel();
            let mut pending_approvals = pending_approvals.lock();
            pending_approvals.retain(|_, answer| !answer.is_closed());
            pending_approvals.insert(request.id, answer);
            async { answered.await.unwrap_or_default() }
        });
        Ok(())
    }

    /// False once the approval has timed out or its call is cancelled, or if the operator's approver program is asked.
    pub fn is_asking(&self, id: u64) -> bool {
        self.worker.session().is_ok()
            && self.pending_approvals.lock().get(&id).is_some_and(|answer| !answer.is_closed())
    }

    /// With `lasts`, the approval is remembered. An answer that nothing waits for is dropped.
    pub fn answer_approval(&self, id: u64, is_approved: bool, lasts: bool) {
        if let Some(answer) = self.worker.session().ok().and_then(|_| self.pending_approvals.lock().remove(&id)) {
            let _ = answer.send(if is_approved && lasts { Consent::Always } else { is_approved.into() });
        }
    }

    /// Ends the browser, and then the thread. The answer is null. It may be done again, and in a forked child it does
    /// nothing.
    pub fn close(&self) -> Job {
        if self.worker.session().is_err() {
            return Job::answered(Ok(to_json(&())));
        }
        let (stop, shared) = (Arc::clone(&self.worker.stop), self.shared.clone());
        Job::new(&self.worker, async move |session, _| {
            if let Some(browser) = shared {
                browser.close().await;
            }
            session.close().await;
            stop.notify_one();
            Ok(to_json(&()))
        })
    }

    /// A job that panics, for each package to test that its host survives one.
    pub fn panic(&self) -> Job {
        Job::new(&self.worker, async |_, _| panic!("a panic was asked for"))
    }
}

/// The compact text of a verify block.
pub fn compact(verify: &str) -> Answer {
    read::<Verify>("the verify block", verify).map(|verify| to_json(&verify.to_string())).map_err(refusal)
}

fn as_request(name: &str, arguments: Map<String, Value>) -> Value {
    let mut request = json!({ "op": name });
    for (key, value) in arguments.into_iter().filter(|(key, value)| key != "expect" && !value.is_null()) {
        match key.strip_prefix("expect_") {
            Some(kind) => request["expect"][kind] = value,
            None => request[key] = value,
        }
    }
    request
}

fn read<T: DeserializeOwned + schemars::JsonSchema>(what: &str, json: &str) -> Result<T> {
    read_fields(what, &serde_json::from_str(json).map_err(|error| invalid_json(what, error))?)
}

fn invalid_json(what: &str, error: serde_json::Error) -> Error {
    Error::invalid(format!("{what} cannot be read: {error}"))
}
