//! A session's latest steps, kept so that a viewer who comes late or comes back misses none.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::model::Outcome;
use crate::observers::{is_step, step_of};
use crate::runtime::{FinishedCall, SecretStore};
use crate::trace::Step;
use crate::verdict::Observation;

const STEPS_KEPT: usize = 5000;
/// Observations are large. An older one stays only if its step was not ok.
const OBSERVATIONS_KEPT: usize = 200;

#[derive(Default)]
pub(super) struct Feed {
    is_on: AtomicBool,
    /// An observation is masked only as it is explained, which keeps that work off the action's path.
    entries: Mutex<VecDeque<(Step, Option<Box<Observation>>)>>,
    /// Signals each step, and each input of a person's.
    pub activity: watch::Sender<()>,
}

impl Feed {
    pub fn start(&self) {
        self.is_on.store(true, Relaxed);
    }

    pub fn add(&self, call: &FinishedCall<'_>, outcome: &Outcome, vault: &SecretStore) {
        if !self.is_on.load(Relaxed) || !is_step(call, outcome) {
            return;
        }
        let step = step_of(call, outcome, 0, &vault.secrets());
        let mut entries = self.entries.lock();
        let number = entries.back().map_or(1, |(last, _)| last.number + 1);
        entries.push_back((Step { number, ..step }, call.input.observation.clone().map(Box::new)));
        if let Some((old, observation)) = entries.iter_mut().nth_back(OBSERVATIONS_KEPT) {
            observation.take_if(|_| old.verify.verdict.is_ok());
        }
        if entries.len() > STEPS_KEPT {
            entries.pop_front();
        }
        self.activity.send_replace(());
    }

    pub fn after(&self, number: u64, most: usize) -> Vec<Step> {
        let entries = self.entries.lock();
        let first = entries.partition_point(|(step, _)| step.number <= number);
        entries.range(first..).take(most).map(|(step, _)| step.clone()).collect()
    }

    /// The tab of the latest step that had one.
    pub fn latest_tab(&self) -> Option<String> {
        self.entries.lock().iter().rev().find_map(|(step, _)| step.tab.clone())
    }

    /// What was seen, each finding, and their ranking.
    pub fn explain(&self, number: u64, vault: &SecretStore) -> String {
        let found = self.entries.lock().iter().find(|(step, _)| step.number == number).cloned();
        match found {
            Some((_, Some(seen))) => vault.secrets().scrubbed(*seen).map(|seen| seen.explain()),
            Some((Step { error: Some(error), .. }, None)) => Some(format!("It ended with {}: {error}", error.code)),
            Some((step, None)) if step.reads || step.is_job => Some("It sent no input of its own.".into()),
            _ => None,
        }
        .unwrap_or_else(|| "What was seen of this step is not kept.".into())
    }
}
