//! One piece of work for a session's thread, which always gets exactly one answer.

use std::future::ready;
use std::sync::Arc;

use scopeguard::ScopeGuard;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::worker::Worker;
use crate::error::{Error, Result};
use crate::model::exact_numbers::with_plain_numbers;
use crate::model::{Outcome, Verdict};
use crate::operation::BoxFuture;
use crate::session::Session;

/// JSON either way: the value, or the outcome that says why there is none.
pub type Answer = Result<String, String>;

/// Every type here has string keys only, so writing it cannot fail.
pub(super) fn to_json(value: &impl Serialize) -> String {
    with_plain_numbers(&serde_json::to_string(value).unwrap_or_default()).into()
}

pub(super) fn refusal(error: Error) -> String {
    to_json(&Outcome::not_done(error))
}

/// Work that has not started.
#[must_use = "a job does nothing until it is started"]
pub struct Job {
    /// `None` if the answer is known already.
    worker: Option<Arc<Worker>>,
    work: BoxFuture<'static, Answer>,
    cancel: CancellationToken,
}

impl Job {
    pub(super) fn new<F>(worker: &Arc<Worker>, work: impl FnOnce(Session, CancellationToken) -> F) -> Self
    where
        F: Future<Output = Answer> + Send + 'static,
    {
        let cancel = CancellationToken::new();
        match worker.session().map(|session| work(session.clone(), cancel.clone())) {
            Ok(work) => Self { worker: Some(Arc::clone(worker)), work: Box::pin(work), cancel },
            Err(error) => Self::answered(Err(refusal(error))),
        }
    }

    pub(super) fn answered(answer: Answer) -> Self {
        Self { worker: None, work: Box::pin(ready(answer)), cancel: CancellationToken::new() }
    }

    /// It stops the job, before or after its start. The answer then says whether any input had been sent.
    pub fn cancellation_token(&self) -> CancellationToken {
        self.cancel.clone()
    }

    /// Jobs begin in the order in which they are started. `done` must not block. It is called once: on the session's
    /// thread, or before this returns if the session is closed.
    pub fn start(self, done: impl FnOnce(Answer) + Send + 'static) {
        let Self { worker, work, .. } = self;
        // A job that panics is answered as its task is dropped.
        let panicked = || Err(to_json(&Outcome::cut_short(Verdict::Unsettled, Error::internal())));
        let done = scopeguard::guard(done, move |done| done(panicked()));
        let task = Box::pin(async move {
            let answer = work.await;
            ScopeGuard::into_inner(done)(answer);
        });
        match worker {
            Some(worker) => worker.run(task),
            None => Worker::run_here(task),
        }
    }
}
