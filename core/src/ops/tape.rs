//! A caller's latest steps, of which a procedure can be made.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde_json::Value;

use super::{Caller, Engine, Trail};
use crate::locate::Durable;
use crate::model::{Outcome, Target, Verdict, Verify};
use crate::operation::RunId;

/// What is kept with no recording begun.
const LATEST_KEPT: usize = 100;
const LONGEST_RECORDING: usize = 1000;

/// What is kept of a call.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Keeping {
    /// A step on the tape, and a line in the trace.
    #[default]
    Step,
    /// Only the line. It helps a caller to find its way, works on what is stored, or is made of steps of its own.
    Trace,
    /// Nothing, as it is about the trace itself.
    Nothing,
}

/// A call that was ok, or has opened a native question.
#[derive(Clone)]
pub(crate) struct Landed {
    pub request: Value,
    pub targets: Vec<(Target, Durable)>,
    pub is_at_secret: bool,
    pub tab: Option<String>,
    pub verify: Verify,
}

#[derive(Default)]
pub(crate) struct Tape {
    pub steps: VecDeque<Landed>,
    /// The name of the recording that has begun. The steps are then all its own.
    pub recording: Option<String>,
    /// Whether the recording has had more steps than are kept.
    pub has_overrun: bool,
}

/// The steps of each run that is going on.
#[derive(Default)]
pub(super) struct Reels(Mutex<HashMap<RunId, Vec<Landed>>>);

/// One run's own steps, whatever else its caller does meanwhile.
pub(crate) struct Reel<'a> {
    reels: &'a Reels,
    pub run: RunId,
}

impl<'a> Reel<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        Self { reels: &engine.reels, run: RunId(RUNS.fetch_add(1, Ordering::Relaxed)) }
    }

    /// The steps since it was last asked.
    pub fn take(&self) -> Vec<Landed> {
        self.reels.0.lock().remove(&self.run).unwrap_or_default()
    }
}

impl Drop for Reel<'_> {
    fn drop(&mut self) {
        self.take();
    }
}

impl Engine {
    /// Takes note of a call of the caller's own, for recordings and for the site's memory.
    pub(crate) fn note_call(&self, caller: &Caller, run: Option<RunId>, trail: &Trail, outcome: &Outcome) {
        let Outcome { ok, verify, .. } = outcome;
        let has_asked = verify.verdict == Verdict::Unsettled && verify.dialogs.iter().any(|it| it.answer.is_none());
        if !(*ok || has_asked) || trail.keeping != Keeping::Step {
            return;
        }
        self.keep_targets(trail, verify);
        let step = Landed {
            request: trail.request.clone(),
            targets: trail.targets.clone(),
            is_at_secret: trail.is_at_secret,
            tab: trail.tab.as_ref().map(|tab| tab.id.to_string()),
            verify: verify.clone(),
        };
        if let Some(run) = run {
            self.reels.0.lock().entry(run).or_default().push(step.clone());
        }
        let mut tapes = self.tapes.lock();
        let tape = tapes.entry(caller.owner).or_default();
        tape.steps.push_back(step);
        if tape.steps.len() > if tape.recording.is_some() { LONGEST_RECORDING } else { LATEST_KEPT } {
            tape.steps.pop_front();
            tape.has_overrun = tape.recording.is_some();
        }
    }
}
