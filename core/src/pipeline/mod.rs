//! The one way that every call goes: validate, locate, policy, act once, settle, verify, redact, audit.

mod acting;
mod answering;
pub(crate) mod check;
mod request;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
pub(crate) use request::Request;
#[cfg(feature = "embed")]
pub(crate) use request::read_fields;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::browser::Stage;
use crate::error::{Error, ErrorCode, Result};
use crate::model::Outcome;
use crate::operation::{BoxFuture, Descent, Dispatch, Effect};
use crate::ops::{Action, Caller, Context, Engine, Task, Trail};

/// Each stage ends by the deadline if the page lets it. This much later the call ends whatever the page does.
const LAST_RESORT: Duration = Duration::from_millis(1500);

/// One call on its way through.
#[derive(Clone, Copy)]
pub(crate) struct Passage<'a> {
    pub engine: &'a Arc<Engine>,
    pub caller: &'a Caller,
    pub dispatch: &'a dyn Dispatch,
    pub trail: &'a Mutex<Trail>,
    pub descent: &'a Descent,
}

/// Runs one kind of operation.
pub(crate) type Runner = for<'a> fn(Passage<'a>, Request) -> BoxFuture<'a, Result<Outcome>>;

/// Runs an operation that sends no input of its own.
pub(crate) fn task<O: Task>(passage: Passage<'_>, request: Request) -> BoxFuture<'_, Result<Outcome>> {
    Box::pin(async move {
        passage.trail.lock().keeping = O::KEEPING;
        let operation: O = request.parameters()?;
        passage.engine.check_effect(O::NAME, O::EFFECT)?;
        operation.validate()?;
        let time = request.time_allowed(passage.engine.timeout() * operation.deadlines(), operation.extra_time())?;
        if O::NEEDS_BROWSER {
            passage.engine.browser(false).await?;
        }
        let context = passage.context(request, O::EFFECT, time);
        context.ask_about_late_writes().await;
        context.clear_marked().await?;
        within_deadline(&context, Box::pin(operation.run(&context))).await.map(into_json)
    })
}

/// Runs an operation that sends input.
pub(crate) fn action<O: Action>(passage: Passage<'_>, request: Request) -> BoxFuture<'_, Result<Outcome>> {
    Box::pin(async move {
        let operation: O = request.parameters()?;
        passage.engine.check_effect(O::NAME, O::EFFECT)?;
        operation.validate()?;
        operation.check_policy(passage.engine)?;
        let time = request.time_allowed(passage.engine.timeout(), passage.engine.typing_time(O::EFFECT))?;
        let earlier = passage.engine.started();
        let browser = passage.engine.browser(O::RECOVERS).await?;
        let had_died = O::RECOVERS && earlier.is_some_and(|earlier| !Arc::ptr_eq(&earlier, &browser));
        drop(browser);
        passage.trail.lock().recovery = had_died.then(|| "the dead browser was replaced".into());
        let context = passage.context(request, O::EFFECT, time);
        context.ask_about_late_writes().await;
        within_deadline(&context, Box::pin(acting::act(&operation, &context))).await.map(into_json)
    })
}

impl<'a> Passage<'a> {
    /// The deadline counts from here: starting the browser has a limit of its own.
    fn context(
        self,
        Request { op, options, action, parameters }: Request,
        effect: Effect,
        time: Duration,
    ) -> Context<'a> {
        let Self { engine, caller, dispatch, trail, descent } = self;
        let Descent { pauses, is_detail, defers_saves, risk, run, .. } = descent.clone();
        trail.lock().effect = Some(effect);
        let due = Instant::now() + time - pauses.so_far();
        Context {
            engine,
            caller,
            dispatch,
            options,
            action,
            op,
            effect,
            parameters,
            pauses,
            is_detail,
            defers_saves,
            marked: risk,
            run,
            due,
            trail,
        }
    }
}

/// The work is boxed, as a debug build would copy it onto the stack at each level of a job within a job.
async fn within_deadline<T>(context: &Context<'_>, work: BoxFuture<'_, Result<T>>) -> Result<T> {
    if let Some(result) = context.within(LAST_RESORT, work).await {
        return result;
    }
    let tab = context.trail.lock().tab.clone();
    let is_loading = tab.is_some_and(|tab| tab.with(|tab| tab.main_frame().stage == Stage::Fetching).unwrap_or(false));
    let (problem, hint) = match is_loading {
        true => ("the tab is still waiting for a page", "wait longer, or goto another"),
        false => ("the page did not answer in time", "goto replaces a stuck tab"),
    };
    Err(Error::new(ErrorCode::Timeout, problem).with_hint(hint))
}

fn into_json<T: Serialize>(Outcome { ok, data, error, verify }: Outcome<T>) -> Outcome<Value> {
    Outcome { ok, data: json!(data), error, verify }
}
