//! The life of a call, from its request to its answer. Every call on every surface goes this way.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, TryFutureExt};
use serde_json::Value;
use tokio::time::Instant;

use super::act::Act;
use super::answer::{Answering, answer};
use super::attendance::{Control, changed_by_person};
use super::caller::Caller;
use super::context::Context;
use super::engine::Engine;
use super::hold_policy::ReleaseOnCancel;
use super::outcome::{judge, without_input};
use super::record::CallRecord;
use super::request::Request;
use super::runner::{AnyAction, AnyTask, Runnable, Runner, erase_data};
use crate::browser::{Stage, Tab};
use crate::error::{Error, ErrorCode, Result};
use crate::model::Outcome;
use crate::operation::{BoxFuture, Dispatch, Effect, Group, ParentCall, Tag};
use crate::page::locate::Retry;

/// A stuck page can keep a stage past its deadline. This much later the call ends regardless.
const HARD_DEADLINE_GRACE: Duration = Duration::from_millis(1500);
/// How many times the session's timeout a patient step gets.
const PATIENCE_FACTOR: u32 = 3;
/// How long a call waits for a person to hand back or resume.
const CONTROL_WAIT: Duration = Duration::from_secs(600);
/// A model's client often gives up on a tool after a minute.
const CONTROL_WAIT_OF_A_TOOL: Duration = Duration::from_secs(45);

/// The inputs of one call.
#[derive(Clone, Copy)]
pub(crate) struct Invocation<'a> {
    pub engine: &'a Arc<Engine>,
    pub caller: &'a Caller,
    pub dispatch: &'a dyn Dispatch,
    pub record: &'a CallRecord,
    pub parent: &'a ParentCall,
}

impl<'a> Invocation<'a> {
    /// Every request gets an answer, even one that is cancelled or panics.
    pub async fn run(
        self,
        request: Value,
        route: fn(Value) -> Result<(Runner, Request)>,
        cancelled: impl Future<Output = ()>,
    ) -> Outcome {
        let (started, mut op) = (Instant::now(), None);
        let work = async {
            self.engine.check_open()?;
            let (runner, request) = route(request.clone())?;
            op = Some(request.op);
            self.wait_for_control(&request).await?;
            let operation = runner.read(&request)?;
            self.engine.rules().check_effect(request.op.name, request.op.effect)?;
            operation.validate(request.op.name)?;
            let release = ReleaseOnCancel::new(self.engine, self.caller.owner);
            let result = match operation {
                Runnable::Task(task) => Box::pin(self.run_task(task, request)).await,
                Runnable::Action(action) => Box::pin(self.run_action(&*action, request)).await,
            };
            release.disarm();
            result
        };
        let ended = async {
            tokio::select! {
                biased;
                () = cancelled => Err(Error::cancelled()),
                error = self.engine.attendance.next_stop() => Err(error),
                result = work => result,
            }
        };
        // Unwinding is safe: these locks are not poisoned, and the record still says whether input was sent.
        let result = AssertUnwindSafe(ended).catch_unwind().await.unwrap_or_else(|_| Err(Error::internal()));
        let Self { engine, caller, parent, record, .. } = self;
        answer(Answering { engine, caller, parent, record, op, request: &request, started }, result).await
    }

    /// Holds a call back while a person has paused the session or taken it over.
    async fn wait_for_control(self, Request { op, options, parameters, .. }: &Request) -> Result<()> {
        let (attendance, is_step) = (&self.engine.attendance, self.parent.is_step);
        if self.caller.is_person || op.is_local() {
            return Ok(());
        }
        let usual = if self.caller.asks_by_default && !is_step { CONTROL_WAIT_OF_A_TOOL } else { CONTROL_WAIT };
        let limit = options.timeout_ms.filter(|_| !is_step).map_or(usual, Duration::from_millis);
        let was_used = attendance.control() != Control::Agent
            && self.parent.pauses.during(attendance.wait_for_control(limit)).await?;
        // A target is checked against the page. Input to the focus or to a point is not, and a person has moved both.
        let names_element = ["target", "fields"].iter().any(|name| !parameters[name].is_null());
        let is_blind = op.group == Group::Input && !names_element && !is_step && attendance.has_news(self.caller.owner);
        let is_harmless = op.effect == Effect::Read || op.is(Tag::NeedsNoPage);
        if (was_used || is_blind) && !is_harmless { Err(changed_by_person()) } else { self.engine.check_open() }
    }

    /// An operation that sends no input of its own does all its work itself.
    async fn run_task(self, operation: Box<dyn AnyTask>, request: Request) -> Result<Outcome> {
        let time = request.time_allowed(self.default_time() * operation.timeout_factor(), operation.extra_time())?;
        if !request.op.is(Tag::NeedsNoBrowser) {
            self.engine.browser().await?;
        }
        let context = self.context(request, time);
        context.authorize_marked().await?;
        within_deadline(&context, operation.run(&context)).await
    }

    async fn run_action(self, operation: &dyn AnyAction, request: Request) -> Result<Outcome> {
        let engine = self.engine;
        operation.check_policy(engine)?;
        let time = request.time_allowed(self.default_time(), engine.pacer.typing_time(request.op.effect))?;
        let earlier = engine.running_browser();
        let browser = engine.browsers.get(operation.recovers()).await?;
        // Both handles are dropped here, so that the call does not keep a dead browser alive.
        if earlier.is_some_and(move |earlier| operation.recovers() && !Arc::ptr_eq(&earlier, &browser)) {
            self.record.note_recovery(Some("the dead browser was replaced".into()));
        }
        let context = self.context(request, time);
        tokio::select! {
            biased;
            result = within_deadline(&context, Box::pin(carry_out(operation, &context).map_ok(erase_data))) => result,
            error = engine.attendance.interruption() => Err(error),
        }
    }

    fn default_time(self) -> Duration {
        self.engine.timeout() * if self.parent.is_patient { PATIENCE_FACTOR } else { 1 }
    }

    /// The deadline counts from here, since starting the browser has a limit of its own.
    fn context(self, Request { op, options, action, parameters }: Request, time: Duration) -> Context<'a> {
        let Self { engine, caller, dispatch, record, parent } = self;
        let (due, parent) = (Instant::now() + time - parent.pauses.so_far(), parent.clone());
        Context { engine, caller, dispatch, record, op, options, action, parameters, parent, due }
    }
}

/// The work is boxed because a debug build would copy it onto the stack at each level of nested calls.
async fn within_deadline(context: &Context<'_>, work: BoxFuture<'_, Result<Outcome>>) -> Result<Outcome> {
    if let Some(result) = context.asking_about_late_writes(context.within(HARD_DEADLINE_GRACE, work)).await {
        return result;
    }
    let is_fetching = |tab: Tab| tab.with(|tab| tab.main_frame().stage == Stage::Fetching).unwrap_or(false);
    let (problem, hint) = match context.record.tab().is_some_and(is_fetching) {
        true => ("the tab is still waiting for a page", "wait longer, or goto another"),
        false => ("the page did not answer in time", "goto replaces a stuck tab"),
    };
    Err(Error::new(ErrorCode::Timeout, problem).with_hint(hint))
}

/// Locks the tab, and retries the action until its input has reached the page.
async fn carry_out(operation: &dyn AnyAction, context: &Context<'_>) -> Result<Outcome<()>> {
    if operation.recovers() {
        open_tab_if_none(context).await?;
    }
    let tab = context.tab().await?;
    if operation.queues() {
        context.parent.pauses.during(context.engine.watcher.finish(&tab)).await;
    }
    let _turn = if operation.queues() { Some(context.take_turn(&tab).await?) } else { None };
    if operation.recovers() {
        context.record.note_recovery(tab.recover().await?);
    }
    if operation.queues() {
        tab.check().await?;
        // Drops the watch of an earlier action that a dialog interrupted.
        context.engine.pages.take_suspended(&tab);
    }
    // Any action but another edit could navigate away, so pending autosaves must finish first.
    if operation.queues()
        && context.op.effect != Effect::Edit
        && let Some(unsaved) = context.await_saves(&tab, context.op.group == Group::Navigation).await
    {
        if context.parent.defers_saves {
            return Ok(Outcome::new((), unsaved));
        }
        context.record.note_late([unsaved.reason]);
    }
    context.prepare_to_hold_writes().await?;
    let (first, paused) = (context.retry(), context.parent.pauses.so_far());
    // A person may be asked during an attempt, and their time does not count.
    let limit = || first.until + (context.parent.pauses.so_far() - paused);
    loop {
        match attempt(operation, context, &tab, Retry { until: limit(), ..first }).await {
            Ok(Attempt::Made(outcome)) => return Ok(*outcome),
            Ok(Attempt::Withheld(_)) if Instant::now() < limit() => {}
            Ok(Attempt::Withheld(error)) | Err(error) if context.may_yet_come(&tab, &error).await => {}
            Ok(Attempt::Withheld(error)) | Err(error) => return Err(error),
        }
    }
}

async fn open_tab_if_none(context: &Context<'_>) -> Result<()> {
    let browser = context.browser().await?;
    if context.options.tab.is_none() && browser.tab(context.caller.owner, None).is_err() {
        browser.open_tab(context.caller.owner, false).await?;
    }
    Ok(())
}

enum Attempt {
    Made(Box<Outcome<()>>),
    /// No input reached the page, so the action can be retried.
    Withheld(Error),
}

/// Aims, sends the input once, waits for the page to settle, and judges what was seen.
async fn attempt(operation: &dyn AnyAction, context: &Context<'_>, tab: &Tab, retry: Retry) -> Result<Attempt> {
    let mut act = Act::new(context, tab.clone());
    if let Some(aim) = operation.aim() {
        act.aim_at_subject(aim, retry).await?;
    }
    // Through `Act::watch_and_send`, which arms the watch, checks the policy and sends the gesture.
    let performed = operation.perform(&mut act).await;
    context.record.note_secret_target(act.aimed.as_ref().is_some_and(|aimed| aimed.facts.secret));
    if !context.record.has_sent_input() {
        return match act.refusal.take().map_or(performed, Err) {
            Err(error) if act.may_aim_again_after(&error) => Ok(Attempt::Withheld(error)),
            performed => Ok(Attempt::Made(without_input(performed?, context, tab).await?.into())),
        };
    }
    let performed = performed.or_else(|error| if act.was_stopped() { Ok(act.refuse(error)) } else { Err(error) });
    let seen = act.conclude(&performed.clone().unwrap_or_default()).await?;
    if let Some(onto) = seen.action.strayed.as_ref().filter(|_| !seen.action.arrived && act.deliveries == 1) {
        context.record.retract_input();
        let error = Error::new(ErrorCode::Covered, format!("a click on {} would land on {onto}", seen.action.subject));
        return Ok(Attempt::Withheld(error.with_hint("take a new snapshot")));
    }
    Ok(Attempt::Made(judge(act, seen, performed.err()).into()))
}
