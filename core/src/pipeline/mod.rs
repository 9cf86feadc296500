//! The one way that every call goes: validate, locate, act once, settle, verify, redact.

mod acting;
pub(crate) mod check;
mod request;

use std::future::Future;
use std::time::Duration;

use parking_lot::Mutex;
pub(crate) use request::Request;
#[cfg(feature = "embed")]
pub(crate) use request::read_fields;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use crate::browser::Stage;
use crate::call::millis;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{CallEvent, Event, Outcome, Verdict};
use crate::operation::{BoxFuture, Dispatch};
use crate::ops::{Action, Context, Engine, Task, Trail};
use crate::verify::take_late;

/// Each stage ends by the deadline if the page lets it. This much later the call ends whatever the page does.
const LAST_RESORT: Duration = Duration::from_millis(1500);

/// One call on its way through.
#[derive(Clone, Copy)]
pub(crate) struct Passage<'a> {
    pub engine: &'a Engine,
    pub dispatch: &'a dyn Dispatch,
    pub trail: &'a Mutex<Trail>,
}

/// Runs one kind of operation.
pub(crate) type Runner = for<'a> fn(Passage<'a>, Request) -> BoxFuture<'a, Result<Outcome>>;

/// Runs an operation that sends no input of its own.
pub(crate) fn task<O: Task>(passage: Passage<'_>, request: Request) -> BoxFuture<'_, Result<Outcome>> {
    Box::pin(async move {
        let operation: O = request.parameters()?;
        let time =
            request.time_allowed(passage.engine.config.timeout * operation.deadlines(), operation.extra_time())?;
        if O::NEEDS_BROWSER {
            passage.engine.browser(false).await?;
        }
        let context = passage.context(request, time);
        within_deadline(&context, operation.run(&context)).await.map(into_json)
    })
}

/// Runs an operation that sends input.
pub(crate) fn action<O: Action>(passage: Passage<'_>, request: Request) -> BoxFuture<'_, Result<Outcome>> {
    Box::pin(async move {
        let operation: O = request.parameters()?;
        operation.validate()?;
        let time = request.time_allowed(passage.engine.config.timeout, Duration::ZERO)?;
        let had_died = O::RECOVERS && passage.engine.started().is_some_and(|browser| browser.has_ended());
        passage.engine.browser(O::RECOVERS).await?;
        passage.trail.lock().recovery = had_died.then(|| "the dead browser was replaced".into());
        let context = passage.context(request, time);
        within_deadline(&context, acting::act(&operation, &context)).await.map(into_json)
    })
}

impl<'a> Passage<'a> {
    /// The deadline counts from here: starting the browser has a limit of its own.
    fn context(self, Request { options, action, .. }: Request, time: Duration) -> Context<'a> {
        let Self { engine, dispatch, trail } = self;
        Context { engine, dispatch, options, action, deadline: Instant::now() + time, trail }
    }

    /// The one exit. Whatever became of the call, its answer is completed and redacted here.
    pub fn answer(self, result: Result<Outcome>, started: Instant) -> Outcome {
        let trail = std::mem::take(&mut *self.trail.lock());
        let mut outcome = result.unwrap_or_else(|error| {
            let error =
                if error.code == ErrorCode::Crashed { self.engine.check_open().err().unwrap_or(error) } else { error };
            Outcome::cut_short(if trail.sent_input { Verdict::Unsettled } else { Verdict::NotDone }, error)
        });
        let verify = &mut outcome.verify;
        if let Some(recovery) = trail.recovery {
            verify.reason = format!("{recovery}, and {}", verify.reason);
        }
        (verify.healed, verify.late) = (trail.healed, trail.late);
        verify.matched = trail.matched.or(verify.matched.take());
        if let Some(tab) = &trail.tab {
            verify.url = tab.url().or(verify.url.take()).map(|url| crate::model::clip(&url, 2000));
            verify.late.extend(take_late(tab, trail.acted_since));
        }
        verify.elapsed_ms = millis(started.elapsed());
        let outcome = self.engine.secrets().scrub_outcome(outcome);
        if let Some(op) = trail.op {
            let Outcome { ok, error, verify, .. } = &outcome;
            tracing::debug!(verdict = %verify.verdict, elapsed_ms = verify.elapsed_ms, "{op} was answered");
            let call = || CallEvent { op: op.into(), ok: *ok, error: error.clone(), verify: verify.clone() };
            self.engine.herald.announce(|| Event::Call(call().into()));
        }
        outcome
    }
}

async fn within_deadline<T>(context: &Context<'_>, work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout_at(context.deadline + LAST_RESORT, work).await.unwrap_or_else(|_| {
        let tab = context.trail.lock().tab.clone();
        let is_loading =
            tab.is_some_and(|tab| tab.with(|tab| tab.main_frame().stage == Stage::Fetching).unwrap_or(false));
        Err(match is_loading {
            true => Error::new(ErrorCode::Timeout, "the tab is still waiting for a page")
                .with_hint("wait longer, or goto another"),
            false => {
                Error::new(ErrorCode::Timeout, "the page did not answer in time").with_hint("goto replaces a stuck tab")
            }
        })
    })
}

fn into_json<T: Serialize>(Outcome { ok, data, error, verify }: Outcome<T>) -> Outcome<Value> {
    Outcome { ok, data: json!(data), error, verify }
}
