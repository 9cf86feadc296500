//! What a claim of success must get past before any validator hears it. No model has a say here.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::walk::Walk;
use crate::llm::Schema;
use crate::model::{Expectation, Tone, Verdict, Verify, url_matches};
use crate::operation::Effect;
use crate::ops::{Context, Landed};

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
    pub checks: Vec<Landed>,
    pub value: Option<Value>,
}

/// What the run's input has come to.
#[derive(Default)]
pub(super) struct Deeds {
    /// The address and the words of the page, before the first input.
    before: Option<(String, String)>,
    has_acted: bool,
    refusal: Option<Refusal>,
    /// The last input, if its end is unknown; and whether the page has been read since.
    unsettled: Option<(Value, bool)>,
}

struct Refusal {
    reason: String,
    /// Filling a field anew does not put right a form that was refused.
    needs_sending: bool,
}

fn is_input(effect: Effect) -> bool {
    matches!(effect, Effect::Input | Effect::Edit)
}

impl Deeds {
    pub async fn prepare_for(&mut self, op: &str, effect: Effect, context: &Context<'_>) {
        // A procedure goes to pages of its own, and checks each step against them.
        if op == "replay" {
            self.before.get_or_insert_default();
        }
        if is_input(effect) && self.before.is_none() {
            let page = context.step(json!({ "op": "snapshot", "max_chars": 0 })).await;
            self.before =
                Some((page.verify.url.unwrap_or_default(), plain(page.data["text"].as_str().unwrap_or_default())));
        }
    }

    /// A step that is not ok may only have been expected to look otherwise.
    pub fn may_have_worked(verify: &Verify) -> bool {
        let is_misjudged = verify.expectations.iter().any(|expectation| !expectation.met)
            && verify.failed_requests.iter().all(|request| request.method == "GET")
            && verify.messages.iter().all(|message| message.tone != Tone::Error);
        let has_asked = verify.dialogs.iter().any(|dialog| dialog.answer.is_none());
        (verify.verdict == Verdict::Unsettled && !has_asked) || (verify.verdict == Verdict::Failed && is_misjudged)
    }

    pub fn note(&mut self, request: &Value, effect: Effect, verify: &Verify) {
        if let Some(trouble) = verify.late.last().filter(|_| self.has_acted) {
            self.refusal = Some(Refusal { reason: trouble.clone(), needs_sending: true });
        }
        if !is_input(effect) || matches!(verify.verdict, Verdict::NotDone | Verdict::NoEffect) {
            self.unsettled.iter_mut().for_each(|(_, is_read)| *is_read |= effect == Effect::Read);
            return;
        }
        let sends = effect == Effect::Input
            || request["op"] == "login"
            || !matches!(request["submit"], Value::Null | Value::Bool(false))
            || verify.requests.iter().chain(&verify.failed_requests).any(|request| request.method != "GET");
        if verify.verdict == Verdict::Failed && !Self::may_have_worked(verify) {
            let needs_sending = sends || self.refusal.as_ref().is_some_and(|earlier| earlier.needs_sending);
            self.refusal = Some(Refusal { reason: verify.reason.clone(), needs_sending });
        } else if verify.verdict != Verdict::Failed {
            self.refusal.take_if(|refusal| sends || !refusal.needs_sending);
        }
        self.unsettled = (verify.verdict == Verdict::Unsettled).then(|| (request.clone(), false));
        self.has_acted = true;
    }

    pub fn is_unsettled(&self) -> bool {
        self.unsettled.is_some()
    }

    pub fn is_blind_repeat(&self, request: &Value) -> bool {
        let is_same =
            |last: &Value| ["op", "target", "keys", "submit"].iter().all(|field| last[field] == request[field]);
        self.unsettled.as_ref().is_some_and(|(last, is_read)| !is_read && is_same(last))
    }

    /// Why the run cannot have changed what it was meant to, whatever the page shows.
    fn objection(&self) -> Option<String> {
        let idle = || (!self.has_acted).then(|| "no step has changed anything yet".into());
        let refused =
            |refusal: &Refusal| format!("a step was refused, and nothing has put that right: {}", refusal.reason);
        self.refusal.as_ref().map(refused).or_else(idle)
    }

    /// Whether a fact tells the page from what it was. `seen` is all that the run has been shown.
    fn is_news(&self, fact: &Value, seen: &str) -> bool {
        let Some((url, words)) = &self.before else { return false };
        let given = |field: &str| fact[field].as_str().map(plain);
        given("text").is_some_and(|text| !words.contains(&text))
            || given("gone").is_some_and(|text| words.contains(&text) || seen.contains(&text))
            || fact["url"].as_str().is_some_and(|pattern| !url_matches(pattern, url))
            || !fact["target"].is_null()
    }
}

/// A snapshot escapes quotes, and the engine compares texts in any case and spacing.
fn plain(text: &str) -> String {
    text.to_lowercase().replace(|letter: char| letter.is_whitespace() || letter == '\\', "")
}

impl Claim {
    /// The proof, or why there is none.
    pub async fn prove(&self, reads_only: bool, schema: Option<&Schema>, walk: &mut Walk<'_>) -> Result<Proof, String> {
        if !(1..=MOST_FACTS).contains(&self.evidence.len()) {
            return Err(format!("it needs 1 to {MOST_FACTS} pieces of evidence"));
        }
        let mut proof = Proof { value: schema.map(|schema| self.value_in(schema)).transpose()?, ..Proof::default() };
        let (seen, mut has_news) = (plain(&walk.history.pages()), false);
        for fact in self.evidence.iter().map(Fact::fields) {
            let (outcome, checks) = walk.check(fact.clone()).await;
            if !outcome.ok {
                return Err(format!("its evidence does not hold: {}", outcome.verify.reason));
            }
            has_news |= walk.deeds.is_news(&fact, &seen);
            proof.findings.push(outcome.verify.reason);
            proof.expectations.extend(outcome.verify.expectations);
            proof.checks.extend(checks);
        }
        let stale =
            || (!has_news).then(|| "all of its evidence was so before the first input, and so shows nothing".into());
        walk.deeds.objection().or_else(stale).filter(|_| !reads_only).map_or(Ok(proof), Err)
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
