//! One piece of work for a session's thread, which always gets exactly one answer.

use std::future::{Future, ready};
use std::sync::Arc;

use tokio::sync::Notify;

use super::worker::Worker;
use super::written;
use crate::error::{Error, Result};
use crate::model::{Outcome, Verdict};
use crate::operation::BoxFuture;

/// JSON either way: the value, or the outcome that says why there is none.
pub type Answer = Result<String, String>;

pub(super) fn refusal(error: Error) -> String {
    written(&Outcome::not_done(error))
}

/// Work that has not started.
#[must_use = "a job does nothing until it is started"]
pub struct Job {
    /// `None` if the answer is known already.
    worker: Option<Arc<Worker>>,
    work: BoxFuture<'static, Answer>,
    canceller: Canceller,
}

/// Stops a job, whose answer then says whether any input had been sent. Dropping it does nothing.
#[derive(Clone, Default)]
pub struct Canceller(Arc<Notify>);

impl Canceller {
    /// It is harmless to cancel twice, or after the answer.
    pub fn cancel(&self) {
        self.0.notify_one();
    }
}

pub(super) struct Cancelled(Arc<Notify>);

impl Cancelled {
    pub async fn wait(self) {
        self.0.notified().await;
    }
}

impl Job {
    pub(super) fn new<F>(worker: Arc<Worker>, work: impl FnOnce(Cancelled) -> F) -> Self
    where
        F: Future<Output = Answer> + Send + 'static,
    {
        let canceller = Canceller::default();
        Self { worker: Some(worker), work: Box::pin(work(Cancelled(Arc::clone(&canceller.0)))), canceller }
    }

    pub(super) fn answered(answer: Answer) -> Self {
        Self { worker: None, work: Box::pin(ready(answer)), canceller: Canceller::default() }
    }

    /// What stops it, before or after it has started.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// Jobs begin in the order in which they are started. `done` must not block. It is called once: on the session's
    /// thread, or before this returns if the session is closed.
    pub fn start(self, done: impl FnOnce(Answer) + Send + 'static) {
        let Self { worker, work, .. } = self;
        let mut debt = Debt(Some(done));
        let task = Box::pin(async move { debt.pay(work.await) });
        match worker {
            Some(worker) => worker.run(task),
            None => Worker::run_here(task),
        }
    }
}

/// Answers a job that panicked, as its task is dropped.
struct Debt<F: FnOnce(Answer)>(Option<F>);

impl<F: FnOnce(Answer)> Debt<F> {
    fn pay(&mut self, answer: Answer) {
        if let Some(done) = self.0.take() {
            done(answer);
        }
    }
}

impl<F: FnOnce(Answer)> Drop for Debt<F> {
    fn drop(&mut self) {
        if self.0.is_some() {
            self.pay(Err(written(&Outcome::cut_short(Verdict::Unsettled, Error::internal()))));
        }
    }
}
