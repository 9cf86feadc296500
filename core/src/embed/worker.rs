//! The thread that a session runs on.
//!
//! Each session has its own thread and runtime. Nothing is shared, so a session made after a `fork` simply works.

use std::mem::{forget, take};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::{process, thread};

use futures_util::FutureExt;
use tokio::runtime::{self, Handle};
use tokio::sync::{Notify, mpsc};
use tokio::task::{JoinSet, unconstrained};
use tracing::dispatcher;

use crate::error::{Error, ErrorCode, Result};
use crate::operation::BoxFuture;
use crate::session::Session;

type Task = BoxFuture<'static, ()>;

pub(super) struct Worker {
    process: u32,
    /// `None` only while it is being dropped.
    parts: Option<(Session, mpsc::UnboundedSender<Task>)>,
    /// Notify it once the session is closed.
    pub stop: Arc<Notify>,
    pub runtime: Handle,
}

impl Worker {
    pub fn start(session: Session) -> Result<Self> {
        let stop = Arc::<Notify>::default();
        let (queue, queued) = mpsc::unbounded_channel();
        let serving = serve(session.clone(), queued, Arc::clone(&stop));
        let logs = dispatcher::get_default(Clone::clone);
        let failed = |error| Error::new(ErrorCode::LaunchFailed, format!("could not start a thread: {error}"));
        let owned = runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let runtime = owned.handle().clone();
        let run = move || dispatcher::with_default(&logs, || owned.block_on(serving));
        thread::Builder::new().name("surehand".into()).spawn(run).map_err(failed)?;
        Ok(Self { process: process::id(), parts: Some((session, queue)), stop, runtime })
    }

    /// A forked child has the session's memory, but not its thread.
    fn is_inherited(&self) -> bool {
        self.process != process::id()
    }

    pub fn session(&self) -> Result<&Session> {
        self.parts.as_ref().filter(|_| !self.is_inherited()).map(|(session, _)| session).ok_or_else(|| {
            Error::new(ErrorCode::Closed, "the session belongs to the process that this one was forked from")
                .with_hint("make a new session here")
        })
    }

    pub fn run(&self, task: Task) {
        if let Some(Err(refused)) = self.parts.as_ref().map(|(_, queue)| queue.send(task)) {
            Self::run_here(refused.0);
        }
    }

    /// For a task with nothing to wait for, as every task of a closed session is.
    pub fn run_here(task: Task) {
        AssertUnwindSafe(unconstrained(task)).catch_unwind().now_or_never();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // In a forked child, dropping the session would kill the parent's browser.
        if self.is_inherited() {
            forget(take(&mut self.parts));
        }
    }
}

async fn serve(session: Session, mut queued: mpsc::UnboundedReceiver<Task>, stop: Arc<Notify>) {
    let mut running = JoinSet::new();
    loop {
        tokio::select! {
            task = queued.recv() => match task {
                Some(task) => drop(running.spawn(task)),
                None => break,
            },
            Some(_) = running.join_next() => {}
            () = stop.notified() => queued.close(),
        }
    }
    session.close().await;
    while running.join_next().await.is_some() {}
}
