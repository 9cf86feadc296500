//! What one call has to work with.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::OptionFuture;
use serde_json::Value;
use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, sleep, timeout_at};

use super::caller::Caller;
use super::engine::Engine;
use super::launcher::check_guarding;
use super::record::CallRecord;
use crate::browser::{Browser, Tab};
use crate::call::Call;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{ApprovalMode, Event, Outcome, ProgressEvent, Risk, Target, Verdict, Verify};
use crate::operation::{ActionOptions, CallOptions, Dispatch, Effect, Operation, OperationInfo, ParentCall};
use crate::page::locate::{Element, Locator, Purpose, Retry, is_at_rest};
use crate::policy;
use crate::redact::Secrets;

/// How long a missing, covered or disabled element is given, unless the caller set a deadline.
const RETRY_LIMIT: Duration = Duration::from_secs(2);
const PATIENT_INTERVAL: Duration = Duration::from_millis(200);
/// How long a page must have been still before a patient step gives up.
const PATIENT_QUIET: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Context<'a> {
    pub engine: &'a Arc<Engine>,
    pub caller: &'a Caller,
    pub dispatch: &'a dyn Dispatch,
    pub record: &'a CallRecord,
    pub op: OperationInfo,
    pub options: CallOptions,
    pub action: ActionOptions,
    /// The operation's parameters, to show in an approval request.
    pub parameters: Value,
    /// Inherited from the call that this one is a step of, and passed on to its own steps.
    pub parent: ParentCall,
    /// The deadline before pauses are added. Use `deadline()`.
    pub due: Instant,
}

impl Context<'_> {
    pub fn deadline(&self) -> Instant {
        self.due + self.parent.pauses.so_far()
    }

    /// `None` if the deadline comes first.
    pub async fn before_deadline<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.within(Duration::ZERO, work).await
    }

    /// The same, but allows `grace` past the deadline.
    pub(super) async fn within<T>(&self, grace: Duration, work: impl Future<Output = T>) -> Option<T> {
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
        self.engine.browser().await
    }

    /// The tab that the call is for.
    pub async fn tab(&self) -> Result<Tab> {
        let tab = self.browser().await?.tab(self.caller.owner, self.options.tab.as_deref())?;
        self.record.set_tab(Some(tab.clone()));
        tab.catch_up().await?;
        match self.op.effect == Effect::Edit && tab.with(|tab| tab.is_read_only)? {
            true => Err(policy::read_only(format!("{} edits, and the tab {} is read-only", self.op.name, tab.id))),
            false => Ok(tab),
        }
    }

    pub fn locator<'a>(&'a self, tab: &'a Tab) -> Locator<'a> {
        Locator { tab, refs: &self.engine.pages.refs }
    }

    /// Until when a missing, covered or disabled element is tried again.
    pub fn retry_until(&self) -> Instant {
        let deadline = self.deadline();
        if self.options.timeout_ms.is_some() { deadline } else { deadline.min(Instant::now() + RETRY_LIMIT) }
    }

    /// A caller who has set a deadline may be waiting for something from outside the page, such as a person.
    pub fn retry(&self) -> Retry {
        Retry { until: self.retry_until(), ends_at_rest: self.options.timeout_ms.is_none() && !self.parent.is_patient }
    }

    /// Whether a patient step should try its target again, as the page may still be starting. If so, it pauses first.
    pub(super) async fn may_yet_come(&self, tab: &Tab, error: &Error) -> bool {
        // The usual time is kept back for the action itself.
        let has_time = self.parent.is_patient && self.remaining() > self.engine.timeout();
        let may_retry = has_time && error.code.is_about_target() && !self.record.has_sent_input();
        if !may_retry || is_at_rest(tab, PATIENT_QUIET, self.deadline()).await {
            return false;
        }
        sleep(PATIENT_INTERVAL).await;
        true
    }

    pub fn remaining(&self) -> Duration {
        self.deadline().saturating_duration_since(Instant::now())
    }

    pub async fn find(&self, tab: &Tab, target: &Target, purpose: Purpose) -> Result<Element> {
        let retry = self.retry();
        let element = loop {
            match self.locator(tab).wait_for(target, purpose, retry).await {
                Err(error) if self.may_yet_come(tab, &error).await => {}
                found => break found?,
            }
        };
        self.record.note_healed(element.healed.clone());
        if !self.parent.is_internal && self.op.is_recordable() && !target.lasts() {
            self.record.note_found(target, self.locator(tab).durable(&element).await);
        }
        Ok(element)
    }

    /// Runs another operation as an internal step, which recordings leave out.
    pub async fn step(&self, request: impl Into<Value>) -> Outcome {
        self.step_as(request.into(), true, None).await
    }

    /// The same, for its data. It fails unless the step is ok.
    pub async fn read<O: Operation>(&self, call: Call<O>) -> Result<O::Output> {
        let Outcome { ok, data, error, verify } = self.step(call).await;
        if !ok {
            return Err(error.unwrap_or_else(|| Error::new(ErrorCode::NotFound, verify.reason)));
        }
        serde_json::from_value(data).map_err(|_| Error::internal())
    }

    pub async fn step_as(&self, request: Value, is_internal: bool, risk: Option<Risk>) -> Outcome {
        let parent = ParentCall {
            is_step: true,
            is_internal: is_internal || self.parent.is_internal,
            risk,
            ..self.parent.clone()
        };
        let had_sent = self.record.has_sent_input();
        // If this call is cut short meanwhile, the step may well have sent its input.
        self.record.note_input_sent();
        let outcome = self.dispatch.dispatch(request, parent).await;
        if !had_sent && outcome.verify.verdict == Verdict::NotDone {
            self.record.retract_input();
        }
        self.record.note_step(&outcome.verify);
        outcome
    }

    /// A copy whose steps do not wait for debounced saves. The call waits once, at its end.
    pub fn deferring_saves(&self) -> Self {
        Self { parent: ParentCall { defers_saves: true, ..self.parent.clone() }, ..self.clone() }
    }

    /// Waits for the autosaves of earlier edits in the tab. Returns the verify block if one failed.
    pub async fn await_saves(&self, tab: &Tab, is_leaving: bool) -> Option<Verify> {
        let seen = self.parent.pauses.during(self.engine.pages.await_saves(tab, is_leaving)).await?;
        let verify = Some(seen.verify(tab.url())).filter(|it| !it.verdict.is_ok() && seen.interruption.is_none())?;
        self.record.note_observation(seen);
        Some(Verify { reason: format!("as an earlier edit was saved, {}", verify.reason), ..verify })
    }

    /// Tells how a long call is getting on.
    pub fn report_progress(&self, message: String) {
        let progress = ProgressEvent { op: self.op.name.into(), message: self.engine.secrets().masked(message) };
        self.caller.on_progress.iter().for_each(|tell| tell(&progress.message));
        self.engine.events.publish(|| Event::Progress(progress));
    }

    /// What no file that this caller saves may hold.
    pub fn with_secrets<T>(&self, work: impl FnOnce(&Secrets) -> T) -> T {
        let secrets = self.engine.secrets();
        if self.caller.is_person { work(&secrets.for_person()) } else { work(&secrets) }
    }

    pub fn approvals(&self) -> ApprovalMode {
        match self.engine.running_browser().is_some_and(|browser| browser.requires_approval()) {
            true => ApprovalMode::Ask,
            false => self.engine.approvals.mode(self.caller.asks_by_default || self.parent.run.is_some()),
        }
    }

    /// Locks the tab for one action, and then waits for the rate limit and the pace.
    pub async fn take_turn(&self, tab: &Tab) -> Result<OwnedMutexGuard<()>> {
        let busy = |_| {
            Error::new(ErrorCode::Timeout, "another action kept the tab busy until the deadline")
                .with_hint("wait for that action to end, or raise timeout_ms")
        };
        let turn = timeout_at(self.deadline(), tab.with(|tab| tab.turn.clone())?.lock_owned()).await.map_err(busy)?;
        self.engine.pacer.admit(Some(tab), &self.parent.pauses).await?;
        // A person may have taken over since the call began.
        self.engine.attendance.check_control().map(|()| turn)
    }

    pub async fn open_tab(&self, is_read_only: bool) -> Result<Tab> {
        let browser = self.engine.browsers.get(true).await?;
        if is_read_only {
            check_guarding(browser.mode())?;
            self.engine.guard.has_read_only_tabs.store(true, Ordering::Relaxed);
            browser.sync_interception().await?;
        }
        browser.open_tab(self.caller.owner, is_read_only).await
    }

    /// The element that a read is narrowed to, if it is.
    pub async fn scope(&self, tab: &Tab, target: Option<&Target>, purpose: Purpose) -> Result<Option<Element>> {
        OptionFuture::from(target.map(|target| self.find(tab, target, purpose))).await.transpose()
    }

    /// Maps a cursor from the previous identical read onto the current items.
    pub fn follow_cursor(&self, cursor: usize, items: Vec<u32>, reach: usize) -> Result<usize> {
        let mut parameters = self.parameters.as_object().cloned().unwrap_or_default();
        parameters.retain(|name, value| !["cursor", "max_chars"].contains(&&**name) && !value.is_null());
        let call = format!("{:?} {} {parameters:?}", self.record.tab().map(|tab| tab.id), self.op.name);
        self.engine.pages.cursors.follow(call, cursor, items, reach)
    }
}
