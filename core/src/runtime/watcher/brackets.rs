//! A bracket collects the steps between `watch_start` and `watch_end`.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::browser::{Tab, TabId};
use crate::model::{DialogAnswer, Expect, Verify};
use crate::observe::{LateFailure, LateKind};

/// Past this, the oldest steps that were ok are dropped first.
const STEPS_KEPT: usize = 1000;
const FAULTS_KEPT: usize = 100;

/// A click, key or navigation that surehand did not send.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WatchedStep {
    /// The operation that would have done the same, such as `click`.
    pub op: String,
    /// The element that it went to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// Whether its verdict is ok.
    pub ok: bool,
    /// What really happened.
    pub verify: Verify,
}

impl WatchedStep {
    /// Such as `click button "Save"`.
    pub(crate) fn name(&self) -> String {
        self.subject.as_ref().map_or_else(|| self.op.clone(), |subject| format!("{} {subject}", self.op))
    }
}

/// Something that should fail a test, whatever the test has asserted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fault {
    /// What went wrong.
    pub kind: FaultKind,
    /// The step, and its verify block.
    pub text: String,
}

impl Fault {
    pub(crate) fn of_late(failure: &LateFailure) -> Option<Self> {
        let kind = match failure.kind {
            LateKind::Write => FaultKind::LostWrite,
            LateKind::Script => FaultKind::ScriptError,
            LateKind::Other => return None,
        };
        Some(Self { kind, text: format!("after its step had ended, {}", failure.text) })
    }
}

/// A kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FaultKind {
    /// A write failed, was refused, or got no response.
    LostWrite,
    /// The page's own script threw.
    ScriptError,
}

/// What the caller asks of the steps.
#[derive(Clone, Default)]
pub(crate) struct Terms {
    pub expect: Expect,
    /// For each tab, which expectations held as the bracket opened.
    pub met_before: HashMap<TabId, Vec<bool>>,
    pub dialog: Option<DialogAnswer>,
    pub timeout: Option<Duration>,
}

pub(crate) struct Bracket {
    pub terms: Terms,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    /// In the order in which they began, which in different tabs is not that of their answers.
    steps: BTreeMap<u64, WatchedStep>,
    faults: Vec<Fault>,
    last_tab: Option<Tab>,
}

impl Bracket {
    pub(super) fn new(terms: Terms) -> Self {
        Self { terms, contents: Mutex::default() }
    }

    pub(super) fn note_begun(&self, tab: &Tab) {
        self.contents.lock().last_tab = Some(tab.clone());
    }

    pub fn add(&self, number: u64, step: WatchedStep) {
        let steps = &mut self.contents.lock().steps;
        if steps.len() >= STEPS_KEPT {
            let oldest = steps.iter().find(|(_, step)| step.ok).or(steps.first_key_value());
            oldest.map(|(number, _)| *number).map(|number| steps.remove(&number));
        }
        steps.insert(number, step);
    }

    pub fn add_faults(&self, more: &[Fault]) {
        let faults = &mut self.contents.lock().faults;
        faults.extend(more.iter().take(FAULTS_KEPT - faults.len()).cloned());
    }

    /// Where the latest step began.
    pub fn last_tab(&self) -> Option<Tab> {
        self.contents.lock().last_tab.clone()
    }

    pub fn take(&self) -> (Vec<WatchedStep>, Vec<Fault>) {
        let Contents { steps, faults, .. } = std::mem::take(&mut *self.contents.lock());
        (steps.into_values().collect(), faults)
    }
}
