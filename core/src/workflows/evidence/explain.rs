//! Why a step of a trace got its verdict.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::trace_ops::open;
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{OptionalJson, Outcome, Verify};
use crate::operation::operation;
use crate::runtime::{Context, Task, compact_as, observed};
use crate::trace::{Step, Trace};
use crate::verdict::Observation;

const UNOBSERVED: &str =
    "The trace has no observation of it: it watched no input of its own, or is from an earlier release.";

/// Explains why a step of a trace got its verdict: what was observed, which rules applied, and how they ranked.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Explain {
    /// The step's number in the report: by default the last step that sent input.
    pub step: Option<u64>,
    /// The trace: by default the session's own, or else the latest.
    pub trace: Option<String>,
}
operation!(Explain, "explain", Evidence, Read -> Explanation; NeedsNoBrowser, Untraced);
options!(Explain { step: u64, trace: into String });

/// Why a step got its verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Explanation {
    /// The trace's name.
    pub trace: String,
    /// The step's number.
    pub step: u64,
    /// The explanation, as text for a person.
    pub text: String,
    /// All that was seen, with secrets masked, to attach to a bug report. Its fields may change with any release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "OptionalJson")]
    pub observation: Option<Value>,
}

compact_as!(Explanation, |it| it.text.clone());

impl Task for Explain {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Explanation>> {
        let trace = open(self.trace, context).await?;
        let step = choose(&trace, self.step)?;
        let seen = step.observation.as_ref().and_then(|seen| Observation::deserialize(seen).ok());
        let why = seen.map_or(UNOBSERVED.into(), |seen| seen.explain());
        let Verify { verdict, reason, .. } = &step.verify;
        let text = format!("Step {}: {}\nIt was answered as {verdict}: {reason}\n{why}", step.number, step.title());
        let reason = format!("step {} of the trace {}", step.number, trace.name);
        let observation = step.observation.clone();
        observed(Explanation { step: step.number, trace: trace.name.clone(), text, observation }, reason)
    }
}

fn choose(trace: &Trace, number: Option<u64>) -> Result<&Step> {
    let found = match number {
        Some(number) => trace.steps.iter().find(|step| step.number == number),
        None => trace.steps.iter().rfind(|step| step.observation.is_some() || !(step.reads || step.is_job)),
    };
    found.ok_or_else(|| {
        let wanted = number.map_or("step that sent input".into(), |number| format!("step {number}"));
        Error::new(ErrorCode::NotFound, format!("the trace {} has no {wanted}", trace.name))
            .with_hint("report lists its steps, and trace_list the other traces")
    })
}
