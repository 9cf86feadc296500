//! What a claim of success must get past before any validator hears it. No model has a say here.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::deeds::{is_same_page, plain};
use super::walk::Walk;
use crate::llm::Schema;
use crate::model::{Expectation, Outcome};
use crate::observers::RecordedStep;

const MOST_FACTS: usize = 10;

#[derive(Deserialize)]
pub(super) struct Claim {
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

/// A claim that the page bears out.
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
    /// The run's steps and then the checks. A step expects the evidence that it brought, so that a replay notices if
    /// that was there already.
    pub fn after(&self, mut steps: Vec<RecordedStep>) -> Vec<RecordedStep> {
        for text in self.checks.iter().filter_map(|check| check.request["text"].as_str()) {
            let brings = |line: &String| line.starts_with(['+', '~']) && plain(line).contains(&plain(text));
            let bringer = steps.iter_mut().rev().find(|step| step.verify.changes.iter().any(brings));
            if let Some(step) = bringer.filter(|step| step.request["op"] == "click" && step.request["expect"].is_null())
            {
                step.request["expect"] = json!({ "text": text });
            }
        }
        [steps, self.checks.clone()].concat()
    }
}

impl Claim {
    /// The proof, or why there is none.
    pub async fn prove(
        &self,
        may_change_nothing: bool,
        schema: Option<&Schema>,
        walk: &mut Walk<'_>,
    ) -> Result<Proof, String> {
        if !(1..=MOST_FACTS).contains(&self.evidence.len()) {
            return Err(format!("it needs 1 to {MOST_FACTS} pieces of evidence"));
        }
        let mut proof = Proof { value: schema.map(|schema| self.value_in(schema)).transpose()?, ..Proof::default() };
        let mut has_news = walk.deeds.has_downloaded;
        for fact in self.evidence.iter().map(Fact::fields) {
            let (Outcome { ok, verify, .. }, checks) = walk.check(fact.clone()).await;
            if !ok {
                return Err(format!("its evidence does not hold: {}", verify.reason));
            }
            let url = verify.url.unwrap_or_default();
            let seen = plain(&walk.history.shown(|at| is_same_page(at, &url)));
            has_news |= walk.deeds.is_news(&fact, &url, &seen, &walk.context).await;
            proof.findings.push(verify.reason);
            proof.expectations.extend(verify.expectations);
            proof.checks.extend(checks);
        }
        match walk.deeds.refusal() {
            Some(refusal) => Err(refusal),
            None if may_change_nothing => Ok(proof),
            None if walk.deeds.is_idle() => Err("no step has changed anything yet".into()),
            None if !has_news => Err("none of its evidence is new since the first input, so it shows nothing".into()),
            None => Ok(proof),
        }
    }

    fn value_in(&self, schema: &Schema) -> Result<Value, String> {
        // Where a parameter has no type, models often write its JSON as a text.
        let unquoted = || schema.fit(&serde_json::from_str(self.value.as_str()?).ok()?).ok();
        schema.fit(&self.value).or_else(|fault| unquoted().ok_or(format!("its value does not fit the schema: {fault}")))
    }
}

impl Fact {
    /// Some models fill in every field, with nothing.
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
