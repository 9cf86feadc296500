//! Checks the evidence of a `finish` call against the page, before the validator is asked. No model takes part.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::briefing::Briefing;
use super::executor::Executor;
use super::input_log::{is_same_page, normalized};
use crate::llm::Schema;
use crate::model::{Expectation, Outcome};
use crate::observers::RecordedStep;
use crate::operation::Operation;
use crate::ops::Click;
use crate::verdict::Change;

const MOST_FACTS: usize = 10;

/// The arguments of the `finish` tool.
#[derive(Deserialize)]
pub(super) struct Finish {
    evidence: Vec<Fact>,
    pub answer: Option<String>,
    #[serde(default)]
    value: Value,
}

/// The fields of `assert_that`, or only a text.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a piece of evidence is an object, such as {\"text\":\"Saved\"}")]
enum Fact {
    Text(String),
    Fields(Map<String, Value>),
}

/// Evidence that holds on the page.
#[derive(Default)]
pub(super) struct Proof {
    pub findings: Vec<String>,
    pub expectations: Vec<Expectation>,
    /// The steps that would check it again.
    pub checks: Vec<RecordedStep>,
    pub value: Option<Value>,
    /// The parts of `value` that no page has shown as they are written.
    pub unseen: Vec<Value>,
}

impl Proof {
    /// The run's steps, then the checks. A click expects the text that it made appear, so that a replay notices if
    /// that was there already.
    pub fn with_checks(&self, mut steps: Vec<RecordedStep>) -> Vec<RecordedStep> {
        for text in self.checks.iter().filter_map(|check| check.request["text"].as_str()) {
            let shows_text = |change: &Change| normalized(&change.content.words).contains(&normalized(text));
            let cause =
                steps.iter_mut().rfind(|step| step.shown.lines.iter().any(shows_text)).map(|it| &mut it.request);
            if let Some(click) = cause.filter(|it| it["op"] == Click::NAME && it["expect"].is_null()) {
                click["expect"] = json!({ "text": text });
            }
        }
        [steps, self.checks.clone()].concat()
    }
}

impl Finish {
    /// The proof, or why there is none.
    pub async fn prove(&self, briefing: &Briefing, run: &mut Executor<'_>) -> Result<Proof, String> {
        if !(1..=MOST_FACTS).contains(&self.evidence.len()) {
            return Err(format!("it needs 1 to {MOST_FACTS} pieces of evidence"));
        }
        let value = briefing.schema.as_ref().map(|schema| self.value_in(schema)).transpose()?;
        let (mut proof, mut has_new_fact) = (Proof { value, ..Proof::default() }, false);
        for fact in self.evidence.iter().map(Fact::fields) {
            let (Outcome { ok, verify, .. }, checks) = run.check(fact.clone()).await;
            if !ok {
                return Err(format!("its evidence does not hold: {}", verify.reason));
            }
            let url = verify.url.unwrap_or_default();
            let seen = normalized(&run.history.shown(|at| is_same_page(at, &url)));
            has_new_fact |= run.inputs.is_new(&fact, &url, &seen, &run.context).await;
            proof.findings.push(verify.reason);
            proof.expectations.extend(verify.expectations);
            proof.checks.extend(checks);
        }
        run.inputs.check_done(briefing.goal_kind.may_change_nothing, has_new_fact).map(|()| proof)
    }

    fn value_in(&self, schema: &Schema) -> Result<Value, String> {
        // Where a parameter has no type, models often write its JSON as a text.
        let unquoted = || schema.fit(&serde_json::from_str(self.value.as_str()?).ok()?).ok();
        schema.fit(&self.value).or_else(|fault| unquoted().ok_or(format!("its value does not fit the schema: {fault}")))
    }
}

impl Fact {
    /// Some models fill in every field, with empty strings.
    fn fields(&self) -> Value {
        let fields = match self {
            Self::Text(text) => return json!({ "text": text }),
            Self::Fields(fields) => fields,
        };
        let has_target = fields.get("target").is_some_and(|target| !target.is_null() && target != "");
        let counts = |(name, value): &(&String, &Value)| match name.as_str() {
            "text" | "gone" | "url" => *value != "",
            "target" | "value" | "checked" => has_target,
            _ => false,
        };
        fields.iter().filter(counts).map(|(name, value)| (name, value.clone())).collect()
    }
}
