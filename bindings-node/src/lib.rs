//! The engine, as JSON in and JSON out. `ts/native.ts` describes it.
//!
//! A refusal is an error with the status `Cancelled`, whose message is the outcome that the package throws.
#![allow(missing_docs, reason = "the macros add public items of their own")]

use std::sync::mpsc;
use std::time::Duration;

use napi::bindgen_prelude::Object;
use napi::{Env, Error, Result, Status};
use napi_derive::napi;
use surehand::embed::{self, CancellationToken, Embedded};

/// Closing has deadlines of its own. This one is for an exit that must not hang whatever happens.
const LONGEST_EXIT: Duration = Duration::from_secs(10);

fn refusal(outcome: String) -> Error {
    Error::new(Status::Cancelled, outcome)
}

#[napi]
pub struct Engine(Embedded);

#[napi]
impl Engine {
    #[napi(constructor, catch_unwind)]
    pub fn new(config: String) -> Result<Self> {
        Embedded::open(&config).map(Self).map_err(refusal)
    }

    #[napi(factory, catch_unwind)]
    pub fn browser(config: String) -> Result<Self> {
        Embedded::open_browser(&config).map(Self).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn session(&self, config: String) -> Result<Engine> {
        self.0.open_session(&config).map(Self).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn launch(&self) -> Job {
        self.0.launch().into()
    }

    #[napi(catch_unwind)]
    pub fn request(&self, name: String, fields: String) -> Job {
        self.0.request(name, fields).into()
    }

    #[napi(catch_unwind)]
    pub fn tools(&self, format: String) -> Result<String> {
        self.0.tools(&format).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn call(&self, name: String, fields: String) -> Job {
        self.0.call(name, fields).into()
    }

    #[napi(catch_unwind)]
    pub fn computer(&self, tool: String) -> Result<Computer> {
        self.0.computer(&tool).map(Computer).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn listen(&self) -> Result<Listener> {
        self.0.events().map(Listener).map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn take_approvals(&self) -> Result<()> {
        self.0.take_approvals().map_err(refusal)
    }

    #[napi(catch_unwind)]
    pub fn is_asking(&self, id: f64) -> bool {
        self.0.is_asking(id as u64)
    }

    #[napi(catch_unwind)]
    pub fn answer_approval(&self, id: f64, is_approved: bool, lasts: bool) {
        self.0.answer_approval(id as u64, is_approved, lasts);
    }

    #[napi(catch_unwind)]
    pub fn close(&self) -> Job {
        self.0.close().into()
    }

    #[napi(catch_unwind)]
    pub fn close_at_exit(&self) {
        let (closed, wait) = mpsc::channel();
        self.0.close().start(move |answer| drop(closed.send(answer)));
        let _ = wait.recv_timeout(LONGEST_EXIT);
    }

    #[napi(catch_unwind)]
    pub fn panic(&self) -> Job {
        self.0.panic().into()
    }
}

#[napi]
pub struct Computer(embed::Computer);

#[napi]
impl Computer {
    #[napi(catch_unwind)]
    pub fn tools(&self) -> Job {
        self.0.tools().into()
    }

    #[napi(catch_unwind)]
    pub fn answer(&self, fields: String) -> Job {
        self.0.answer(fields).into()
    }
}

#[napi]
pub struct Listener(embed::Listener);

#[napi]
impl Listener {
    #[napi(catch_unwind)]
    pub fn want(&self, kind: String) {
        self.0.want(&kind);
    }

    #[napi(catch_unwind)]
    pub fn take(&self) -> String {
        self.0.take()
    }

    #[napi(catch_unwind)]
    pub fn news(&self, since: f64) -> Job {
        self.0.news(since as u64).into()
    }
}

#[napi]
pub struct Job {
    unstarted: Option<embed::Job>,
    token: CancellationToken,
}

impl From<embed::Job> for Job {
    fn from(job: embed::Job) -> Self {
        Self { token: job.cancellation_token(), unstarted: Some(job) }
    }
}

#[napi]
impl Job {
    /// The promise keeps the process alive until it settles. It holds no thread of libuv's pool.
    #[napi(catch_unwind)]
    pub fn start<'env>(&mut self, env: &'env Env) -> Result<Object<'env>> {
        let job = self.unstarted.take().ok_or_else(|| Error::from_reason("the job has been started"))?;
        let (deferred, promise) = env.create_deferred()?;
        job.start(move |answer| deferred.resolve(move |_| answer.map_err(refusal)));
        Ok(promise)
    }

    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.token.cancel();
    }
}

#[napi(catch_unwind)]
pub fn compact(verify: String) -> Result<String> {
    embed::compact(&verify).map_err(refusal)
}

#[napi(catch_unwind)]
pub fn run_command(itself: Vec<String>, words: Vec<String>) -> u8 {
    surehand_cli::run(itself.into_iter().map(Into::into).collect(), words.into_iter().map(Into::into).collect())
}
