//! The two ways to get a job's answer: wait for it, or have it posted.

use std::io::{PipeReader, PipeWriter, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use pyo3::create_exception;
use pyo3::exceptions::{PyException, PyRuntimeError};
use pyo3::prelude::*;
use surehand::embed::{self, Answer, CancellationToken};

/// How long Ctrl-C may go unnoticed. An answer ends the wait at once.
const SIGNAL_CHECK: Duration = Duration::from_millis(50);

create_exception!(surehand._native, Refusal, PyException, "Carries the outcome that the package raises.");

pub fn raised(outcome: String) -> PyErr {
    Refusal::new_err(outcome)
}

#[pyclass(frozen, module = "surehand._native")]
pub struct Job {
    unstarted: Mutex<Option<embed::Job>>,
    token: CancellationToken,
    answer: Arc<OnceLock<Answer>>,
}

impl From<embed::Job> for Job {
    fn from(job: embed::Job) -> Self {
        Self { token: job.cancellation_token(), unstarted: Mutex::new(Some(job)), answer: Arc::default() }
    }
}

#[pymethods]
impl Job {
    fn wait(&self, python: Python<'_>) -> PyResult<()> {
        let mailbox = Mailbox::new();
        self.post_to(&mailbox, 0);
        while self.answer.get().is_none() {
            let _ = python.detach(|| mailbox.tickets.lock().recv_timeout(SIGNAL_CHECK));
            python.check_signals().inspect_err(|_| self.cancel())?;
        }
        Ok(())
    }

    fn post_to(&self, mailbox: &Mailbox, ticket: u64) {
        let (answer, slot, bell) = (Arc::clone(&self.answer), mailbox.slot.clone(), mailbox.bell.get().cloned());
        let Some(job) = self.unstarted.lock().take() else { return };
        job.start(move |given| {
            let _ = answer.set(given);
            let _ = slot.send(ticket);
            if let Some((_, writer)) = bell.as_deref() {
                let _ = { writer }.write_all(&[0]);
            }
        });
    }

    fn cancel(&self) {
        self.token.cancel();
    }

    fn answer(&self) -> PyResult<&str> {
        let answer = self.answer.get().ok_or_else(|| PyRuntimeError::new_err("the job has no answer yet"))?;
        answer.as_deref().map_err(|outcome| raised(outcome.clone()))
    }
}

#[pyclass(frozen, module = "surehand._native")]
pub struct Mailbox {
    slot: Sender<u64>,
    tickets: Mutex<Receiver<u64>>,
    /// A job holds both ends, so that it never writes to a closed pipe.
    bell: OnceLock<Arc<(PipeReader, PipeWriter)>>,
}

#[pymethods]
impl Mailbox {
    #[new]
    fn new() -> Self {
        let (slot, tickets) = mpsc::channel();
        Self { slot, tickets: Mutex::new(tickets), bell: OnceLock::new() }
    }

    #[cfg(unix)]
    fn bell(&self) -> PyResult<i32> {
        let pipe = std::io::pipe()?;
        Ok(std::os::fd::AsRawFd::as_raw_fd(&self.bell.get_or_init(|| Arc::new(pipe)).0))
    }

    fn take(&self, python: Python<'_>) -> PyResult<u64> {
        python.detach(|| self.tickets.lock().recv()).map_err(|error| PyRuntimeError::new_err(error.to_string()))
    }
}
