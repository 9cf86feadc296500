//! The engine as the Python, Node and UniFFI packages hold it: JSON in, JSON out, on a thread of its own.
//!
//! This is for those packages only, and is not part of the crate's stable API.

mod approvals;
pub mod command;
mod job;
mod listener;
mod worker;

use std::future::Future;
use std::sync::Arc;

pub use job::{Answer, Canceller, Job};
pub use listener::Listener;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use approvals::Questions;
use job::Cancelled;
use worker::Worker;

use crate::catalogue::is_whole_data;
use crate::error::{Error, ErrorCode, Result};
use crate::model::exact_numbers::with_plain_numbers;
use crate::model::{Config, Outcome, Verify};
use crate::runtime::read_fields;
use crate::session::Session;
use crate::shared_browser::Browser;
use crate::tools::parse_parameters;

/// A session. Dropping the last clone closes it in the background.
#[derive(Clone)]
pub struct Embedded {
    worker: Arc<Worker>,
    strict: bool,
    questions: Questions,
    /// If it stands for a browser that sessions share, and is no session itself.
    shared: Option<Browser>,
}

impl Embedded {
    /// Takes a [`Config`]. No browser starts yet. Logs go to the subscriber of the calling thread.
    /// The error is a failed outcome, as a job's is.
    pub fn open(config: &str) -> Result<Self, String> {
        Self::of(config, Session::new).map_err(job::refusal)
    }

    /// The same for a [`Browser`], which is only launched, closed and asked for sessions.
    pub fn open_browser(config: &str) -> Result<Self, String> {
        let open = || {
            let holder = Self::of(config, Session::new)?;
            let browser = Browser::new(read("the browser", config)?, holder.worker.runtime.clone())?;
            Ok(Self { shared: Some(browser), ..holder })
        };
        open().map_err(job::refusal)
    }

    /// A session in this browser.
    pub fn open_session(&self, config: &str) -> Result<Self, String> {
        let browser = self.worker.session().and_then(|_| self.shared.as_ref().ok_or_else(Error::internal));
        browser.and_then(|browser| Self::of(config, |config| browser.session_with(config))).map_err(job::refusal)
    }

    fn of(config: &str, session: impl FnOnce(Config) -> Session) -> Result<Self> {
        let config: Config = read("the session", config)?;
        let (strict, questions) = (config.strict, Questions::default());
        Ok(Self { worker: Arc::new(Worker::start(session(config))?), strict, questions, shared: None })
    }

    /// Starts the browser now. The answer is null.
    pub fn launch(&self) -> Job {
        let shared = self.shared.clone();
        self.job(async move |session, cancelled| {
            let start = async {
                match shared {
                    Some(browser) => browser.start().await,
                    None => session.start().await,
                }
            };
            tokio::select! {
                started = start => started.map(|()| written(&())).map_err(job::refusal),
                () = cancelled.wait() => Err(job::refusal(Error::cancelled())),
            }
        })
    }

    /// Runs an operation with a typed method's arguments: its fields, `expect` spread out as `expect_text` and so on,
    /// and `strict`. The answer is its outcome; it is the error if the method raises it.
    pub fn request(&self, name: String, arguments: String) -> Job {
        let strict = self.strict;
        self.job(async move |session, cancelled| {
            let arguments = parse_parameters(&name, &arguments).map_err(|error| unreadable(&name, error));
            let mut arguments: Map<String, Value> =
                arguments.and_then(|it| read_fields(&name, &it)).map_err(job::refusal)?;
            let strict = arguments.remove("strict").and_then(|strict| strict.as_bool()).unwrap_or(strict);
            let outcome = session.request_until(as_request(&name, arguments), cancelled.wait()).await;
            let was_cancelled = outcome.error.as_ref().is_some_and(|error| error.code == ErrorCode::Cancelled);
            let is_lenient = outcome.is_returned(strict) && !was_cancelled;
            let is_returned = outcome.ok || (is_lenient && is_whole_data(&name, &outcome.data));
            if is_returned { Ok(written(&outcome)) } else { Err(written(&outcome)) }
        })
    }

    /// The tool definitions, for a format such as `openai`.
    pub fn tools(&self, format: &str) -> Answer {
        let format = read_fields("the format", &json!(format)).map_err(job::refusal)?;
        Ok(written(&self.worker.session().map_err(job::refusal)?.tools(format)))
    }

    /// Runs a model's tool call. The answer is a `ToolResult`, also for a call that went wrong, unless the session
    /// is closed or the call was cancelled: those are for the host to know.
    pub fn call(&self, name: String, arguments: String) -> Job {
        self.job(async move |session, cancelled| {
            let result = session.call_until(&name, arguments.into(), cancelled.wait()).await;
            match result.error {
                Some(Error { code: ErrorCode::Closed | ErrorCode::Cancelled, .. }) => {
                    Err(written(&Outcome { error: result.error, ..Outcome::new((), result.verify) }))
                }
                _ => Ok(written(&result)),
            }
        })
    }

    /// Listens from now on.
    pub fn events(&self) -> Result<Listener, String> {
        let events = self.worker.session().map_err(job::refusal)?.events();
        Ok(Listener { embedded: self.clone(), events: Arc::new(events) })
    }

    /// Ends the browser, and then the thread. The answer is null. It may be done again, and in a forked child it does
    /// nothing.
    pub fn close(&self) -> Job {
        if self.worker.session().is_err() {
            return Job::answered(Ok(written(&())));
        }
        let (stop, shared) = (self.worker.stopper(), self.shared.clone());
        self.job(async move |session, _| {
            if let Some(browser) = shared {
                browser.close().await;
            }
            session.close().await;
            stop.notify_one();
            Ok(written(&()))
        })
    }

    /// A job that panics, for each package to test that its host survives one.
    pub fn panic(&self) -> Job {
        self.job(async |_, _| panic!("a panic was asked for"))
    }

    fn job<F>(&self, work: impl FnOnce(Session, Cancelled) -> F) -> Job
    where
        F: Future<Output = Answer> + Send + 'static,
    {
        match self.worker.session() {
            Ok(session) => Job::new(Arc::clone(&self.worker), |cancelled| work(session.clone(), cancelled)),
            Err(error) => Job::answered(Err(job::refusal(error))),
        }
    }
}

/// The compact text of a verify block.
pub fn compact(verify: &str) -> Answer {
    read::<Verify>("the verify block", verify).map(|verify| written(&verify.to_string())).map_err(job::refusal)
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
    read_fields(what, &serde_json::from_str(json).map_err(|error| unreadable(what, error))?)
}

fn unreadable(what: &str, error: serde_json::Error) -> Error {
    Error::invalid(format!("{what} cannot be read: {error}"))
}

/// Every type here has string keys only, so writing it cannot fail.
fn written(value: &impl Serialize) -> String {
    with_plain_numbers(&serde_json::to_string(value).unwrap_or_default()).into()
}
