//! What a script's steps have come to, and the verdict on the whole that follows from it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::errors::Stop;
use crate::error::{Error, ErrorCode};
use crate::model::{Outcome, Verdict, Verify, count};

#[derive(Default)]
pub(super) struct History {
    steps: usize,
    /// How many of them have sent input, or may have.
    inputs: usize,
    /// By step number, each with its line in the script.
    failures: BTreeMap<usize, (Option<usize>, Outcome)>,
    /// The step at which a person said no, or is needed.
    refused_at: Option<usize>,
    last_step: Verify,
    /// The last that was ok.
    last_action: Option<Verify>,
    /// The text of a snapshot of the whole page, if no action has come after it.
    pub last_snapshot: Option<String>,
}

impl History {
    /// Returns the step's number.
    pub fn add(&mut self, outcome: Outcome, is_read: bool, line: Option<usize>) -> usize {
        let Outcome { ok, error, verify, .. } = &outcome;
        self.steps += 1;
        self.last_step = verify.clone();
        if !is_read {
            self.inputs += usize::from(verify.verdict != Verdict::NotDone);
            self.last_snapshot = None;
            self.last_action = ok.then(|| verify.clone()).or(self.last_action.take());
        }
        let code = error.as_ref().map(|error| error.code);
        if code == Some(ErrorCode::NeedsHuman) || (code == Some(ErrorCode::Denied) && verify.risk.is_some()) {
            self.refused_at = Some(self.steps);
        }
        self.failures.extend((!outcome.ok).then_some((self.steps, (line, outcome))));
        self.steps
    }

    pub fn failed_steps(&self) -> Vec<usize> {
        self.failures.keys().copied().collect()
    }

    /// No `catch` may try another way round a person, or keep their no from the caller.
    pub fn check_no_refusal(&self) -> Result<(), Stop> {
        self.refused_at.map_or(Ok(()), |number| Err(Stop::Step(number)))
    }

    /// The script's outcome, with no data, and the steps whose failures it has caught.
    pub fn conclude(mut self, ended: Result<&Value, Stop>) -> (Outcome, Vec<usize>) {
        let mut outcome = match ended.and_then(|value| self.check_no_refusal().map(|()| value)) {
            Ok(value) => Outcome::new(Value::Null, self.success(value)),
            Err(Stop::Step(number)) => self.take_failure(number),
            Err(Stop::Late(doubt)) => Outcome::new(Value::Null, self.at_last_changes(doubt.verdict, doubt.reason)),
            Err(Stop::Error(error)) => {
                let verdict = if self.inputs > 0 { Verdict::Failed } else { Verdict::NotDone };
                let verify = self.at_last_changes(verdict, error.message.clone());
                Outcome { error: Some(error), ..Outcome::new(Value::Null, verify) }
            }
        };
        let is_open = |step: &Verify| step.verdict == Verdict::Unsettled && !step.awaits_answer();
        let doubts = self.failures.iter().filter(|(_, (_, step))| is_open(&step.verify));
        outcome.verify.pending.extend(doubts.map(|(number, _)| format!("step {number} may have taken effect")));
        (outcome, self.failed_steps())
    }

    fn at_last_changes(&self, verdict: Verdict, reason: String) -> Verify {
        let Verify { changes, messages, .. } = self.last_action.clone().unwrap_or_default();
        Verify { changes, messages, url: self.last_url(), ..Verify::new(verdict, reason) }
    }

    fn last_url(&self) -> Option<String> {
        self.last_step.url.clone().or_else(|| self.last_action.as_ref()?.url.clone())
    }

    fn success(&self, value: &Value) -> Verify {
        let ran = format!("the script ran {}", count(self.steps, "step"));
        let (verdict, reason) = match (&self.last_action, self.failures.len()) {
            (Some(action), 0) => (action.verdict, ran),
            (None, 0) if self.last_step.verdict == Verdict::Verified => (Verdict::Verified, ran),
            (None, 0) => (Verdict::Observed, ran),
            _ if self.last_step.awaits_answer() => (Verdict::Unsettled, format!("{ran}, and left a dialog open")),
            (action, caught) => {
                let kinds = self.failures.values().map(|(_, step)| step.verify.verdict.to_string());
                let kinds = Vec::from_iter(kinds.collect::<BTreeSet<_>>()).join(", ");
                let verdict = if action.is_some() { Verdict::Changed } else { Verdict::Observed };
                (verdict, format!("{ran}, and caught {} ({kinds})", count(caught, "failure")))
            }
        };
        let mut verify =
            Verify { verdict, reason, url: self.last_url(), ..self.last_action.clone().unwrap_or_default() };
        // The page itself says all that its last changes would.
        if value.as_str().zip(self.last_snapshot.as_ref()).is_some_and(|(text, page)| text.contains(page)) {
            verify.changes.clear();
        }
        verify
    }

    fn take_failure(&mut self, number: usize) -> Outcome {
        let Some((line, mut outcome)) = self.failures.remove(&number) else {
            return Outcome::not_done(Error::internal());
        };
        let (verify, line) = (&mut outcome.verify, line.map(|line| format!(" (line {line})")).unwrap_or_default());
        verify.reason = format!("at step {number}{line}, {}", verify.reason);
        // These two say that the call is safe to repeat, which it is not once another step has sent input.
        let own_input = usize::from(verify.verdict == Verdict::NoEffect);
        if self.inputs > own_input && matches!(verify.verdict, Verdict::NotDone | Verdict::NoEffect) {
            verify.verdict = Verdict::Failed;
        }
        if verify.changes.is_empty() {
            verify.changes = self.last_action.take().unwrap_or_default().changes;
        }
        outcome
    }
}
