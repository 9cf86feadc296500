//! A finished call as a step, which the trace and the live view show.

use serde_json::{Map, Value};

use crate::browser::Chord;
use crate::error::Error;
use crate::model::{Outcome, Target, clip};
use crate::operation::{Effect, Tag};
use crate::redact::{MASK, Secrets};
use crate::runtime::FinishedCall;
use crate::trace::Step;

const LONGEST_FIELD: usize = 500;
/// The request fields that a step keeps. Any other could hold a password that is not masked yet.
const FIELDS_KEPT: &str = "url option name answer direction expect service method path script table template";
const TYPED_FIELDS: [&str; 2] = ["text", "keys"];

pub(crate) fn is_step(call: &FinishedCall<'_>, outcome: &Outcome) -> bool {
    let is_internal_read = call.op.effect == Effect::Read && call.parent.is_internal && outcome.ok;
    !call.op.is(Tag::Untraced) && !is_internal_read
}

/// Without its observation. `outcome` has no secret left in it.
pub(crate) fn step_of(call: &FinishedCall<'_>, outcome: &Outcome, number: u64, secrets: &Secrets) -> Step {
    let (FinishedCall { op, request, target, input, .. }, reads) = (call, call.op.effect == Effect::Read);
    let given = || Some(serde_json::from_value::<Target>(request.get("target")?.clone()).ok()?.to_string());
    let mut step = Step {
        number,
        at: crate::store::now_millis(),
        op: op.name.into(),
        reads,
        is_job: input.has_steps,
        subject: target.subject.clone().or_else(given).map(|subject| secrets.masked(subject)),
        fields: fields_to_keep(call, reads, secrets),
        tab: target.tab.as_ref().map(|tab| tab.id.to_string()),
        outline: target.outline.clone(),
        error: outcome.error.clone(),
        verify: outcome.verify.clone(),
        observation: None,
    };
    // `keys` that do not parse may be a password, and the error would quote it.
    if request["keys"].as_str().is_some_and(|keys| Chord::parse_all(keys).is_err()) {
        step.verify.reason = "its keys were not understood".into();
        step.error = step.error.map(|error| Error::new(error.code, &step.verify.reason));
    }
    step
}

/// Text that was not sent may have been meant for a password field.
fn fields_to_keep(call: &FinishedCall<'_>, reads: bool, secrets: &Secrets) -> Map<String, Value> {
    let shows_typing = reads || (call.input.is_sent && !call.target.is_secret && !call.input.has_steps);
    let is_one_chord = |keys: &str| keys.chars().count() > 1 && Chord::parse_all(keys).is_ok_and(|all| all.len() == 1);
    let kept = |(name, value): (&String, &Value)| {
        let is_typed = TYPED_FIELDS.contains(&&**name);
        let is_open = if name == "keys" { value.as_str().is_some_and(is_one_chord) } else { shows_typing };
        let mut value = if is_typed && !is_open { MASK.into() } else { value.clone() };
        (is_typed || FIELDS_KEPT.split(' ').any(|field| field == name)).then(|| {
            secrets.scrub_json(&mut value, is_typed);
            (name.clone(), value.as_str().map_or(value.clone(), |text| clip(text, LONGEST_FIELD).into()))
        })
    };
    call.request.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()).filter_map(kept).collect()
}
