//! Writes each call to the session's trace, with a screenshot after each action.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::step::{is_step, step_of};
use crate::browser::Tab;
use crate::error::Result;
use crate::model::Outcome;
use crate::operation::{BoxFuture, Effect};
use crate::runtime::{Caller, Engine, FinishedCall, Observer, SecretStore};
use crate::store::Home;
use crate::trace::{Line, Screenshot, Writer};

/// After an action this slow, the next one waits for the screenshot.
const SLOW_ACTION: Duration = Duration::from_millis(150);
/// The least time between screenshots of quick actions, which would otherwise slow them.
const QUICK_SCREENSHOT_GAP: Duration = Duration::from_millis(200);
const SCREENSHOTS_AT_ONCE: u32 = 1000;

pub(crate) struct Tracer {
    /// The `trace` option, which overrides the caller's default.
    is_enabled: Option<bool>,
    home: Home,
    vault: Arc<SecretStore>,
    writer: Mutex<Option<Writer>>,
    has_ended: AtomicBool,
    steps: Arc<AtomicU64>,
    last_quick_shot: Arc<Mutex<Option<Instant>>>,
    permits: Arc<Semaphore>,
}

impl Observer for Tracer {
    fn on_answer(&self, call: &FinishedCall<'_>, outcome: &mut Outcome) {
        if self.stores_observations_of(call.caller) && is_step(call, outcome) {
            let fault = self.trace(call, outcome);
            outcome.verify.pending.extend(fault.filter(|_| !call.parent.is_step));
        }
    }

    fn stores_observations_of(&self, caller: &Caller) -> bool {
        (self.is_enabled.unwrap_or(caller.traces_by_default) || self.writer.lock().is_some())
            && !self.has_ended.load(Relaxed)
    }

    fn on_close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            self.has_ended.store(true, Relaxed);
            self.flush().await;
            let writer = self.writer.lock().take();
            if let Some(writer) = writer {
                writer.write(Line::End);
                writer.flush().await;
            }
        })
    }
}

impl Tracer {
    pub(super) fn new(engine: &Engine) -> Self {
        let (is_enabled, home, vault) = (engine.config.trace, engine.home.clone(), engine.vault.clone());
        let (writer, has_ended, steps, last_quick_shot) = Default::default();
        let permits = Semaphore::new(SCREENSHOTS_AT_ONCE as usize).into();
        Self { is_enabled, home, vault, writer, has_ended, steps, last_quick_shot, permits }
    }

    pub fn start(&self) -> Result<Writer> {
        match &mut *self.writer.lock() {
            Some(writer) => Ok(writer.clone()),
            none => Ok(none.insert(Writer::start(&self.home)?).clone()),
        }
    }

    /// Waits until all that has happened is on disk. Returns the trace's name, if there is one.
    pub async fn flush(&self) -> Option<String> {
        let writer = self.writer.lock().clone()?;
        drop(self.permits.acquire_many(SCREENSHOTS_AT_ONCE).await);
        writer.flush().await;
        Some(writer.name)
    }

    /// `outcome` has no secret left in it. Returns what is wrong with the trace, if anything is.
    fn trace(&self, call: &FinishedCall<'_>, outcome: &Outcome) -> Option<String> {
        let (FinishedCall { target, input, .. }, reads) = (call, call.op.effect == Effect::Read);
        let writer = match self.start() {
            Ok(writer) => writer,
            Err(error) => return Some(format!("there is no trace: {}", error.message)),
        };
        let number = self.steps.fetch_add(1, Relaxed) + 1;
        let mut step = step_of(call, outcome, number, &self.vault.secrets());
        step.observation = input.observation.as_ref().map(|seen| json!(seen));
        step.observation.iter_mut().for_each(|seen| self.vault.secrets().scrub_json(seen, false));
        writer.write(Line::Step(step.into()));
        if let Some(tab) =
            target.tab.clone().filter(|_| (!reads || !outcome.ok) && !input.has_steps && writer.fault().is_none())
        {
            let is_notable =
                outcome.verify.elapsed_ms >= SLOW_ACTION.as_millis() as u64 || outcome.verify.navigated_from.is_some();
            self.take_screenshot(tab, number, is_notable || !outcome.ok, writer.clone());
        }
        writer.fault().cloned()
    }

    /// The next action waits for the screenshot only if `is_notable`, or if there are secrets to mask.
    fn take_screenshot(&self, tab: Tab, step: u64, is_notable: bool, writer: Writer) {
        let Self { last_quick_shot, permits, .. } = self;
        let holds_tab = is_notable || !self.vault.secrets().is_empty();
        let turn = tab.with(|tab| tab.turn.clone()).ok().and_then(|turn| turn.try_lock_owned().ok());
        let (Some(turn), Ok(permit)) = (turn, Arc::clone(permits).try_acquire_owned()) else { return };
        let not_before =
            last_quick_shot.lock().filter(|_| !holds_tab).map_or_else(Instant::now, |last| last + QUICK_SCREENSHOT_GAP);
        let (vault, steps, turn) = (self.vault.clone(), self.steps.clone(), holds_tab.then_some(turn));
        let last_quick_shot = last_quick_shot.clone();
        tokio::spawn(async move {
            let _held = (turn, permit);
            let is_latest =
                || steps.load(Relaxed) == step && tab.with(|tab| tab.turn.try_lock().is_ok()).unwrap_or(false);
            if !holds_tab && not_before > Instant::now() {
                tokio::time::sleep_until(not_before).await;
                if !is_latest() {
                    return;
                }
            }
            *last_quick_shot.lock() = (!holds_tab).then(Instant::now);
            if let Ok(frame) = vault.screenshot_of(&tab).await {
                writer.add_picture(
                    Screenshot { step, size: frame.size, view: frame.view, is_late: !holds_tab && !is_latest() },
                    frame.jpeg,
                );
            }
        });
    }
}
