//! Finds a field's value that was corrected before anything came of it.

use super::step::Step;
use crate::model::Verdict;
use crate::operation::Tag;
use crate::ops::{Fill, WaitFor};

/// For each step, whether it is such a value.
pub(super) fn corrected_among(steps: &[Step]) -> Vec<bool> {
    let is_corrected = |nth: usize| {
        let (step, later) = (&steps[nth], &steps[nth + 1..]);
        let Some(at) = later.iter().position(|it| it.op.is(Tag::SetsField) && it.is_on_field_of(step)) else {
            return false;
        };
        step.is_setting() && !has_taken_effect(step, steps) && later[..at].iter().all(leaves_fields_unused)
    };
    (0..steps.len()).map(is_corrected).collect()
}

/// A checkbox may save itself, and a field may make a chip of its text.
fn has_taken_effect(step: &Step, all: &[Step]) -> bool {
    let is_taken = step.is::<Fill>() && step.verify.verdict == Verdict::Changed && !step.is_demonstrated;
    is_taken || step.own_write(all).is_some()
}

fn leaves_fields_unused(step: &Step) -> bool {
    step.is_setting() || step.is::<WaitFor>() || step.shown.was_viewing
}
