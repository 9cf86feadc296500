//! What one call has to work with.

use std::future::Future;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::{Caller, Engine, Keeping};
use crate::browser::{Browser, Moment, Tab};
use crate::error::Result;
use crate::locate::{Durable, Element, Locator, Purpose};
use crate::model::{Event, Healed, Outcome, ProgressEvent, Risk, Target, Verdict, Verify, Wall};
use crate::observe::await_saves;
use crate::operation::{ActionOptions, CallOptions, Descent, Dispatch, Effect, Group, Operation, RunId};
use crate::pauses::Pauses;
use crate::policy;
use crate::trace::Outline;
use crate::verdict::Observation;

/// How long a missing, covered or disabled element is given, unless the caller set a deadline.
const PATIENCE: Duration = Duration::from_secs(2);

/// An operation that sends no input of its own.
pub(crate) trait Task: Operation {
    /// Whether a browser has to be running.
    const NEEDS_BROWSER: bool = true;
    const KEEPING: Keeping = match Self::GROUP {
        Group::Memory | Group::Models | Group::Procedures => Keeping::Trace,
        _ => Keeping::Step,
    };

    /// How many default deadlines it gets, if the caller sets none.
    fn deadlines(&self) -> u32 {
        1
    }

    /// Time that it needs on top of its deadline.
    fn extra_time(&self) -> Duration {
        Duration::ZERO
    }

    /// What is wrong with it, as far as that can be told ahead of its turn.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    fn run(self, context: &Context<'_>) -> impl Future<Output = Result<Outcome<Self::Output>>> + Send;
}

/// What a call has done so far. It outlives the call's future, so that one cut short is still answered truthfully.
#[derive(Default)]
pub(crate) struct Trail {
    /// Its operation, once the request has been found to name one.
    pub op: Option<&'static str>,
    pub tab: Option<Tab>,
    pub healed: Vec<Healed>,
    pub matched: Option<String>,
    pub sent_input: bool,
    /// Where the call's own action begins in the tab's journal.
    pub acted_since: Option<Moment>,
    /// What had to be done before the call could begin.
    pub recovery: Option<String>,
    /// What its steps were told of earlier trouble.
    pub late: Vec<String>,
    /// The first risk that it or a step has run.
    pub risk: Option<Risk>,
    /// The wall that stopped it.
    pub wall: Option<Wall>,
    /// What has been let through already, so that an action which is aimed again is not asked about again.
    pub cleared: Vec<String>,
    /// Whether it is made of steps, each of which writes to the audit log for itself.
    pub has_steps: bool,
    pub effect: Option<Effect>,
    pub keeping: Keeping,
    /// The element that it was aimed at, and where that was.
    pub subject: Option<String>,
    pub outline: Option<Outline>,
    /// As it came.
    pub request: Value,
    /// The targets that it has found, and how to find each again.
    pub targets: Vec<(Target, Durable)>,
    /// Whether its input went to a password field.
    pub is_at_secret: bool,
    /// What its verdict rests on.
    pub observation: Option<Observation>,
}

#[derive(Clone)]
pub(crate) struct Context<'a> {
    pub engine: &'a Arc<Engine>,
    pub caller: &'a Caller,
    pub dispatch: &'a dyn Dispatch,
    pub options: CallOptions,
    pub action: ActionOptions,
    pub op: &'static str,
    pub effect: Effect,
    /// The operation's own, to show to a person who is asked.
    pub parameters: Value,
    pub pauses: Pauses,
    pub is_detail: bool,
    /// Whether it is a job that waits for debounced saves at its end, or a step of one.
    pub defers_saves: bool,
    /// The risk that a procedure says it has.
    pub marked: Option<Risk>,
    pub run: Option<RunId>,
    /// The deadline, less the pauses.
    pub due: Instant,
    pub trail: &'a Mutex<Trail>,
}

impl Context<'_> {
    pub fn deadline(&self) -> Instant {
        self.due + self.pauses.so_far()
    }

    /// `None` if the deadline comes first.
    pub async fn before_deadline<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.within(Duration::ZERO, work).await
    }

    /// The same, with some grace.
    pub async fn within<T>(&self, grace: Duration, work: impl Future<Output = T>) -> Option<T> {
        let mut work = pin!(work);
        // A pause moves the deadline.
        while Instant::now() < self.deadline() + grace {
            if let Ok(done) = timeout_at(self.deadline() + grace, &mut work).await {
                return Some(done);
            }
        }
        None
    }

    pub async fn browser(&self) -> Result<Arc<Browser>> {
        self.engine.browser(false).await
    }

    /// The tab that the call is for.
    pub async fn tab(&self) -> Result<Tab> {
        let tab = self.browser().await?.tab(self.caller.owner, self.options.tab.as_deref())?;
        self.trail.lock().tab = Some(tab.clone());
        tab.catch_up().await?;
        match self.effect == Effect::Edit && tab.with(|tab| tab.is_read_only)? {
            true => Err(policy::read_only(format!("{} edits, and the tab {} is read-only", self.op, tab.id))),
            false => Ok(tab),
        }
    }

    pub fn locator<'a>(&'a self, tab: &'a Tab) -> Locator<'a> {
        Locator { tab, refs: &self.engine.refs }
    }

    pub fn patience(&self) -> Instant {
        if self.options.timeout_ms.is_some() { self.deadline() } else { self.deadline().min(Instant::now() + PATIENCE) }
    }

    pub fn remaining(&self) -> Duration {
        self.deadline().saturating_duration_since(Instant::now())
    }

    pub async fn find(&self, tab: &Tab, target: &Target, purpose: Purpose) -> Result<Element> {
        let element = self.locator(tab).wait_for(target, purpose, self.patience()).await?;
        self.note_healing(&element);
        let is_recorded = !self.is_detail && self.trail.lock().keeping == Keeping::Step;
        if is_recorded && !target.lasts() {
            self.note_target(target, self.locator(tab).durable(&element).await);
        }
        Ok(element)
    }

    /// Runs another operation as a detail of this one.
    pub async fn step(&self, request: Value) -> Outcome {
        self.step_as(request, true, None).await
    }

    pub async fn step_as(&self, request: Value, is_detail: bool, risk: Option<Risk>) -> Outcome {
        let is_detail = is_detail || self.is_detail;
        let descent = Descent {
            pauses: self.pauses.clone(),
            is_step: true,
            is_detail,
            defers_saves: self.defers_saves,
            risk,
            run: self.run,
        };
        // If this call is cut short meanwhile, the step may well have sent its input.
        let had_sent = std::mem::replace(&mut self.trail.lock().sent_input, true);
        let outcome = self.dispatch.dispatch(request, descent).await;
        let mut trail = self.trail.lock();
        trail.sent_input = had_sent || outcome.verify.verdict != Verdict::NotDone;
        let news: Vec<_> = outcome.verify.healed.iter().filter(|one| !trail.healed.contains(one)).cloned().collect();
        trail.healed.extend(news);
        trail.late.extend(outcome.verify.late.iter().cloned());
        (trail.risk, trail.has_steps) = (trail.risk.take().or(outcome.verify.risk.clone()), true);
        outcome
    }

    /// Waits for the saves that earlier edits in the tab have left due. Returns what is wrong, if one did not go well.
    pub async fn await_saves(&self, tab: &Tab, is_leaving: bool) -> Option<Verify> {
        let seen = self.pauses.during(await_saves(tab, &self.engine.refs, &self.engine.sites, is_leaving)).await?;
        let verify = Some(seen.verify(tab.url())).filter(|it| !it.verdict.is_ok() && seen.interruption.is_none())?;
        self.trail.lock().observation = Some(seen);
        Some(Verify { reason: format!("as an earlier edit was saved, {}", verify.reason), ..verify })
    }

    /// Tells how a long call is getting on.
    pub fn report_progress(&self, message: String) {
        let progress = ProgressEvent { op: self.op.into(), message: self.engine.secrets().masked(message) };
        self.caller.on_progress.iter().for_each(|tell| tell(&progress.message));
        self.engine.herald.announce(|| Event::Progress(progress));
    }

    pub fn note_target(&self, target: &Target, durable: Durable) {
        let targets = &mut self.trail.lock().targets;
        targets.retain(|(noted, _)| noted != target);
        targets.push((target.clone(), durable));
    }

    pub fn note_healing(&self, element: &Element) {
        let healed = &mut self.trail.lock().healed;
        healed.extend(element.healed.clone().filter(|one| !healed.contains(one)));
    }
}

pub(crate) fn observed<T>(data: T, reason: impl Into<String>) -> Result<Outcome<T>> {
    Ok(Outcome::new(data, Verify::new(Verdict::Observed, reason)))
}

pub(crate) fn verified<T>(data: T, reason: impl Into<String>) -> Result<Outcome<T>> {
    Ok(Outcome::new(data, Verify::new(Verdict::Verified, reason)))
}

/// `1 tab`, `2 tabs`.
pub(crate) fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}
