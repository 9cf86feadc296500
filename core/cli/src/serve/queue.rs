//! The goals: waiting, running, and lately ended.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use surehand::embed::command::{check, token, unattended, with_progress};
use surehand::{Config, Error, ErrorCode, Outcome, Session};
use tokio::sync::{Notify, Semaphore, watch};

const ENDED_KEPT: usize = 200;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum State {
    Queued,
    Running,
    Ended,
}

#[derive(Clone, Serialize)]
pub(super) struct Status {
    pub id: String,
    pub state: State,
    pub progress: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
}

pub(super) struct Goal {
    pub status: watch::Sender<Status>,
    cancel: Notify,
}

pub(super) struct Queue {
    config: Config,
    /// It is fair, so goals begin in the order in which they came.
    workers: Semaphore,
    capacity: usize,
    goals: Mutex<VecDeque<Arc<Goal>>>,
}

impl Goal {
    fn state(&self) -> State {
        self.status.borrow().state
    }

    fn end(&self, outcome: Outcome) {
        self.status.send_modify(|status| (status.state, status.outcome) = (State::Ended, Some(outcome)));
    }

    /// It returns once the goal has ended, in whatever way.
    pub async fn cancel(&self) {
        self.cancel.notify_one();
        let _ = self.status.subscribe().wait_for(|status| status.state == State::Ended).await;
    }
}

impl Queue {
    pub fn new(config: Config, workers: usize, waiting: usize) -> Self {
        Self { config, workers: Semaphore::new(workers), capacity: workers + waiting, goals: Mutex::default() }
    }

    pub fn add(self: &Arc<Self>, request: Value) -> Result<Status, Error> {
        check(request.clone())?;
        let mut goals = self.goals.lock();
        let has_ended = |goal: &Arc<Goal>| goal.state() == State::Ended;
        let ended = goals.iter().filter(|goal| has_ended(goal)).count();
        if goals.len() - ended >= self.capacity {
            return Err(
                Error::new(ErrorCode::RateLimited, "the queue is full").with_hint("wait until a goal has ended")
            );
        }
        if let Some(oldest) = goals.iter().position(has_ended).filter(|_| ended >= ENDED_KEPT) {
            goals.remove(oldest);
        }
        let status = Status { id: token()?, state: State::Queued, progress: Vec::new(), outcome: None };
        let goal = Arc::new(Goal { status: watch::Sender::new(status.clone()), cancel: Notify::new() });
        goals.push_back(Arc::clone(&goal));
        tokio::spawn(Arc::clone(self).wait_and_run(goal, request));
        Ok(status)
    }

    async fn wait_and_run(self: Arc<Self>, goal: Arc<Goal>, request: Value) {
        let outcome = tokio::select! {
            biased;
            () = goal.cancel.notified() => Outcome::not_done(Error::new(ErrorCode::Cancelled, "the goal was cancelled")),
            _turn = self.workers.acquire() => return self.run(&goal, request).await,
        };
        goal.end(outcome);
    }

    async fn run(&self, goal: &Goal, request: Value) {
        goal.status.send_modify(|status| status.state = State::Running);
        let status = goal.status.clone();
        let report = move |message: &str| status.send_modify(|status| status.progress.push(message.into()));
        let session = with_progress(&unattended(&Session::new(self.config.clone())), report);
        let outcome = session.request_until(request, goal.cancel.notified()).await;
        session.close().await;
        goal.end(outcome);
    }

    pub fn find(&self, id: &str) -> Option<Arc<Goal>> {
        self.goals.lock().iter().find(|goal| goal.status.borrow().id == id).cloned()
    }

    pub fn overview(&self) -> Value {
        let brief = |goal: &Arc<Goal>| {
            let status = goal.status.borrow();
            json!({ "id": status.id, "state": status.state })
        };
        json!({ "capacity": self.capacity, "goals": self.goals.lock().iter().map(brief).collect::<Vec<_>>() })
    }

    /// Those that wait go first, so that none of them begins.
    pub async fn close(&self) {
        let goals = self.goals.lock().clone();
        for goal in goals.iter().rev() {
            goal.cancel().await;
        }
    }
}
