//! A caller's latest steps, of which a procedure can be made.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde_json::Value;

use crate::browser::{Demonstration, Durable, Owner};
use crate::model::{Outcome, Target, Verdict, Verify};
use crate::operation::{BoxFuture, RunId};
use crate::runtime::{FinishedCall, Observer};
use crate::verdict::{Change, ChangeKind, LineContent, News, Observation};

/// How many steps are kept while no recording runs.
const LATEST_KEPT: usize = 100;
const LONGEST_RECORDING: usize = 1000;

/// A call that was ok or has opened a native question, or any step of foreign input. A recording also has the calls
/// whose end was unknown, to say that it leaves them out.
#[derive(Clone, Default)]
pub(crate) struct RecordedStep {
    pub request: Value,
    pub targets: Vec<(Target, Durable)>,
    pub is_at_secret: bool,
    pub tab: Option<String>,
    pub verify: Verify,
    pub shown: Shown,
    pub foreign: Option<ForeignFacts>,
}

#[derive(Clone, Default)]
pub(crate) struct ForeignFacts {
    pub subject: Option<String>,
    pub demonstration: Option<Demonstration>,
    /// The URL that a person had opened before the step.
    pub opened_url: Option<String>,
}

/// What came of a step.
#[derive(Clone, Default)]
pub(crate) struct Shown {
    /// The lines that it added or altered, and those that it removed, as far as its verify block lists them.
    pub lines: Vec<Change>,
    pub removed: Vec<Change>,
    /// All that came meanwhile, whatever caused it.
    pub arrivals: Vec<LineContent>,
    /// Whether it led to another document, as against another URL.
    pub is_new_page: bool,
    /// Whether there were more than the block has room for.
    pub is_partial: bool,
    /// Whether a table row came, went or changed.
    pub has_rows: bool,
    /// The same of a secret field that holds something.
    pub has_secret: bool,
    pub news: Vec<News>,
    pub field_results: Vec<String>,
    pub emptied_fields: Vec<String>,
    /// Whether it wrote to the app, by any transport or by a form that loads a page.
    pub has_sent: bool,
    pub has_only_moved: bool,
    pub was_viewing: bool,
    pub opened_chooser: bool,
}

impl Shown {
    fn of(seen: &Observation, verify: &Verify) -> Self {
        let (listed, omitted) = seen.listed_changes(verify.verdict);
        let own = listed.iter().filter(|(sign, _)| *sign != '?').map(|&(_, change)| change.clone());
        let (removed, lines) = own.partition(|change| change.kind == ChangeKind::Removed);
        Self {
            lines,
            removed,
            arrivals: seen
                .changes
                .iter()
                .filter(|it| it.kind != ChangeKind::Removed)
                .map(|it| it.content.clone())
                .collect(),
            is_new_page: seen.is_new_page(),
            is_partial: omitted.added > 0,
            has_rows: listed.iter().any(|(_, change)| change.content.is_row),
            has_secret: listed.iter().any(|(_, change)| change.content.has_secret),
            news: seen.news(),
            field_results: seen.field_results().map(Into::into).collect(),
            emptied_fields: seen.emptied_fields(),
            has_sent: seen.sent()
                || verify.requests.iter().any(|it| it.method != "GET")
                || (seen.submitted() && seen.is_new_page()),
            has_only_moved: seen.has_only_moved(),
            was_viewing: seen.was_viewing(),
            opened_chooser: seen.opened_chooser,
        }
    }
}

#[derive(Default)]
pub(crate) struct StepLog {
    pub steps: VecDeque<RecordedStep>,
    /// The name of the recording that has begun. The steps are then all its own.
    pub recording: Option<String>,
    /// Whether the recording has had more steps than are kept.
    pub has_overrun: bool,
    /// Of the latest action, recorded or not. A job such as `login` answers with the changes of its last action.
    pub last_shown: Shown,
}

#[derive(Default)]
pub(crate) struct Recorder {
    logs: Mutex<HashMap<Owner, StepLog>>,
    /// The steps of each run that is going on.
    runs: Mutex<HashMap<RunId, Vec<RecordedStep>>>,
}

impl Recorder {
    pub fn with_log<T>(&self, owner: Owner, work: impl FnOnce(&mut StepLog) -> T) -> T {
        work(self.logs.lock().entry(owner).or_default())
    }

    pub fn begin_run(&self) -> RunLog<'_> {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        RunLog { recorder: self, run: RunId(RUNS.fetch_add(1, Ordering::Relaxed)) }
    }

    fn record(&self, call: &FinishedCall<'_>, verify: &Verify) {
        let is_shown = call.input.observation.is_some() || !verify.changes.is_empty();
        let last_shown = || self.with_log(call.caller.owner, |log| log.last_shown.clone());
        let step = RecordedStep {
            request: call.request.clone(),
            targets: call.target.found.clone(),
            is_at_secret: call.target.is_secret,
            tab: call.target.tab.as_ref().map(|tab| tab.id.to_string()),
            verify: verify.clone(),
            shown: is_shown.then(last_shown).unwrap_or_default(),
            foreign: call.input.is_foreign.then(|| ForeignFacts {
                subject: call.target.subject.clone(),
                demonstration: call.input.demonstration.clone(),
                opened_url: call.input.opened_url.clone(),
            }),
        };
        if let Some(run) = call.parent.run {
            self.runs.lock().entry(run).or_default().push(step.clone());
        }
        self.with_log(call.caller.owner, |log| {
            log.steps.push_back(step);
            if log.steps.len() > if log.recording.is_some() { LONGEST_RECORDING } else { LATEST_KEPT } {
                log.steps.pop_front();
                log.has_overrun = log.recording.is_some();
            }
        });
    }
}

impl Observer for Recorder {
    fn before_answer<'a>(&'a self, call: &'a FinishedCall<'a>, outcome: &'a mut Outcome) -> BoxFuture<'a, ()> {
        let Outcome { ok, verify, .. } = outcome;
        let is_recording =
            || call.parent.run.is_none() && self.with_log(call.caller.owner, |log| log.recording.is_some());
        let is_kept = *ok || verify.awaits_answer() || (verify.verdict == Verdict::Unsettled && is_recording());
        if let Some(seen) = &call.input.observation {
            self.with_log(call.caller.owner, |log| log.last_shown = Shown::of(seen, verify));
        }
        if call.input.is_foreign || (call.is_recordable() && is_kept) {
            self.record(call, verify);
        }
        Box::pin(async {})
    }

    #[cfg(feature = "embed")]
    fn on_caller_left(&self, owner: Owner) {
        self.logs.lock().remove(&owner);
    }
}

/// One run's own steps, whatever else its caller does meanwhile.
pub(crate) struct RunLog<'a> {
    recorder: &'a Recorder,
    pub run: RunId,
}

impl RunLog<'_> {
    /// The steps since it was last asked.
    pub fn take(&self) -> Vec<RecordedStep> {
        self.recorder.runs.lock().remove(&self.run).unwrap_or_default()
    }
}

impl Drop for RunLog<'_> {
    fn drop(&mut self) {
        self.take();
    }
}
