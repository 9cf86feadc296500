//! Keeps track of the running steps of foreign input, and of the brackets that collect them.

mod brackets;
mod progress;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

pub(crate) use brackets::{Bracket, Terms};
pub use brackets::{Fault, FaultKind, WatchedStep};
use progress::Finish;
pub(super) use progress::{Phase, Progress};

use crate::browser::{Tab, TabId};
use crate::error::{Error, ErrorCode, Result};
use crate::observe::{LateFailure, take_late_failures};
use crate::page::snapshot::in_every_frame;

/// How long a step may hold up a navigation, the closing of its tab, or a call.
const FINISH_LIMIT: Duration = Duration::from_secs(5);
const BARRIER_LIMIT: Duration = Duration::from_secs(1);
const MOST_BRACKETS: usize = 100;

#[derive(Default)]
pub(crate) struct Watcher(Mutex<State>);

#[derive(Default)]
struct State {
    /// Each tab's latest step, until it is answered. That is after all its earlier ones.
    latest: HashMap<TabId, Arc<Progress>>,
    /// The innermost is last.
    brackets: Vec<Arc<Bracket>>,
    steps_begun: u64,
}

/// A step's place among the others.
pub(super) struct Registration {
    pub number: u64,
    pub progress: Arc<Progress>,
    /// The tab's step before it, if that has yet to be answered.
    pub previous: Option<Arc<Progress>>,
    /// Those that were open as it began, and the terms of the innermost.
    pub brackets: Vec<Arc<Bracket>>,
    pub terms: Terms,
}

impl Watcher {
    pub(super) fn register(&self, tab: &Tab) -> Registration {
        let (mut state, progress) = (self.0.lock(), Arc::<Progress>::default());
        state.steps_begun += 1;
        state.brackets.iter().for_each(|bracket| bracket.note_begun(tab));
        let (previous, brackets) = (state.latest.insert(tab.id, progress.clone()), state.brackets.clone());
        let terms = brackets.last().map(|bracket| bracket.terms.clone()).unwrap_or_default();
        Registration { number: state.steps_begun, progress, previous, brackets, terms }
    }

    fn latest(&self, tab: &Tab) -> Option<Arc<Progress>> {
        self.0.lock().latest.get(&tab.id).cloned()
    }

    pub(super) fn forget(&self, tab: TabId, progress: &Arc<Progress>) {
        self.0.lock().latest.retain(|id, latest| *id != tab || !Arc::ptr_eq(latest, progress));
    }

    /// Waits until every document of the tab is watching its latest step.
    #[cfg(feature = "attach")]
    pub(super) async fn until_armed(&self, tab: &Tab) {
        if let Some(step) = self.latest(tab) {
            step.reaches(Phase::Watching).await;
        }
    }

    /// Lets the tab's steps settle, for a few seconds at most, and waits for their answers.
    pub async fn finish(&self, tab: &Tab) {
        if let Some(step) = self.latest(tab) {
            step.finish(Finish { by: Instant::now() + FINISH_LIMIT, checks_expectations: false }).await;
        }
    }

    /// The same for every tab, also one that has closed.
    pub async fn finish_all(&self) {
        self.finish_by(Instant::now() + FINISH_LIMIT, None).await;
    }

    /// `last` is the tab whose step has to meet its bracket's expectations.
    async fn finish_by(&self, by: Instant, last: Option<TabId>) {
        let steps = self.0.lock().latest.clone();
        let finish = |(tab, step): (&TabId, &Arc<Progress>)| {
            let (step, finish) = (step.clone(), Finish { by, checks_expectations: Some(*tab) == last });
            async move { step.finish(finish).await }
        };
        join_all(steps.iter().map(finish)).await;
    }

    pub fn open(&self, terms: Terms) -> Result<()> {
        let brackets = &mut self.0.lock().brackets;
        if brackets.len() >= MOST_BRACKETS {
            return Err(Error::new(ErrorCode::LimitExceeded, format!("{MOST_BRACKETS} watches are open"))
                .with_hint("end each watch_start with a watch_end"));
        }
        brackets.push(Bracket::new(terms).into());
        Ok(())
    }

    /// What has failed in the tab since its latest step. The open brackets are told too.
    pub fn take_late_failures(&self, tab: &Tab) -> Vec<LateFailure> {
        let late = take_late_failures(tab, None);
        let faults: Vec<_> = late.iter().filter_map(Fault::of_late).collect();
        self.0.lock().brackets.iter().for_each(|bracket| bracket.add_faults(&faults));
        late
    }

    /// Closes the innermost bracket, once its steps are answered. `None` if none is open.
    pub async fn close(&self, tabs: &[Tab], by: Instant) -> Option<Arc<Bracket>> {
        hear_out(tabs).await;
        let bracket = self.0.lock().brackets.pop()?;
        self.finish_by(by, bracket.last_tab().map(|tab| tab.id)).await;
        Some(bracket)
    }
}

/// Waits for the notes of input that has been delivered. They may come after the browser's answer to that input, but
/// come before the answer to a later call.
pub(crate) async fn hear_out(tabs: &[Tab]) {
    let is_idle = |tab: &&Tab| tab.with(|tab| tab.leaving_frames().is_empty()).unwrap_or(false);
    let ask = |tab| timeout(BARRIER_LIMIT, in_every_frame(tab, async |document| document.has_real_focus().await));
    join_all(tabs.iter().filter(is_idle).map(ask)).await;
}
