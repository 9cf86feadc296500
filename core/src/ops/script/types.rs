//! The operation `script`, and its answer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Image, clip, exact_numbers::with_plain_numbers};
use crate::operation::operation;
use crate::runtime::{Compact, Step};

const VALUE_CHARS_FOR_A_MODEL: usize = 16_000;
/// A step that was ok needs only to be recognized.
const GOOD_REASON_CHARS: usize = 120;
const STEPS_AT_EACH_END: usize = 30;

/// Runs JavaScript outside the page, for loops and for steps that depend on what was read.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Script {
    /// An async function's body. `session` has the operations in camel case:
    /// `await session.fill("Name", "Ada", {submit: true})` returns `{data, verify}`, or throws unless ok. Use `return`
    /// or `log()`.
    pub code: String,
}
operation!(Script, "script", Input, Input -> Scripted; DefaultTool, NeedsNoBrowser, Unrecorded, NeverAStep);

/// What a script did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Scripted {
    /// What it returned, as JSON.
    pub value: Value,
    /// Its calls in order, without their data.
    pub steps: Vec<Step>,
    /// The numbers of the steps that were not ok, but after which the script continued. The first step is 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub caught: Vec<usize>,
    /// What it logged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<String>,
    /// The last screenshot that it took.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<Image>,
}

impl Compact for Scripted {
    fn compact(&self) -> String {
        let log = (!self.log.is_empty()).then(|| format!("log:\n{}", self.log.join("\n")));
        self.step_lines().into_iter().chain(log).chain(self.value_as_text()).collect::<Vec<_>>().join("\n")
    }

    fn into_image(self) -> Option<Image> {
        self.screenshot
    }
}

impl Scripted {
    /// In the middle of a long script, each run of good steps is one line.
    fn step_lines(&self) -> Vec<String> {
        let middle = STEPS_AT_EACH_END + 1..=self.steps.len().saturating_sub(STEPS_AT_EACH_END);
        let is_routine = |(nth, step): &(usize, &Step)| middle.contains(nth) && step.verdict.is_ok();
        let numbered: Vec<_> = (1..).zip(&self.steps).collect();
        let line = |run: &[(usize, &Step)]| match run {
            [(first, _), .., (last, _)] => format!("{first} to {last}. all ok"),
            _ => run.iter().map(|(nth, step)| self.step_line(*nth, step)).collect(),
        };
        numbered.chunk_by(|one, next| is_routine(one) && is_routine(next)).map(line).collect()
    }

    fn step_line(&self, nth: usize, Step { op, verdict, reason, .. }: &Step) -> String {
        let reason = if verdict.is_ok() { clip(reason, GOOD_REASON_CHARS) } else { reason.clone() };
        format!("{nth}. {op} {verdict}{}: {reason}", if self.caught.contains(&nth) { ", caught" } else { "" })
    }

    fn value_as_text(&self) -> Option<String> {
        let whole = match &self.value {
            Value::Null => return None,
            Value::String(text) => text.clone(),
            value => with_plain_numbers(&value.to_string()).into(),
        };
        let kept = clip(&whole, VALUE_CHARS_FOR_A_MODEL);
        let note = if kept == whole { "" } else { "\n… the rest is left out: have the script return a part" };
        Some(format!("returned:\n{kept}{note}"))
    }
}
