//! Runs the rules, and lets the finding of the highest rank decide.

use super::facts::Facts;
use super::observation::{Observation, Postcondition};
use super::rank::Rank;
use super::rules::{CUT_SHORT, LOSE_A_WRITE, REFUSAL, REFUSE_A_WRITE, RULES};
use super::traffic::Ending;
use crate::model::Verdict;

pub(super) struct Finding {
    pub rule: &'static str,
    pub rank: Rank,
    pub reason: String,
}

pub(super) struct Decision {
    pub verdict: Verdict,
    pub reason: String,
    pub because: Vec<String>,
}

/// Highest rank first, as the rules are.
pub(super) fn findings(facts: &Facts<'_>) -> Vec<Finding> {
    RULES.iter().filter_map(|(rule, rank, find)| Some(Finding { rule, rank: *rank, reason: find(facts)? })).collect()
}

/// The first finding decides. If that is bad news, what the page says of it is added.
pub(super) fn decide(findings: &[Finding]) -> Decision {
    let Some(first) = findings.first() else {
        return Decision { verdict: Verdict::Unsettled, reason: "no rule applies".into(), because: Vec::new() };
    };
    let refusal = findings[1..].iter().find(|finding| finding.rule == REFUSAL);
    let reason = refusal.map_or(first.reason.clone(), |said| format!("{}, and {}", first.reason, said.reason));
    let deciding = findings.iter().take_while(|finding| finding.rank == first.rank);
    Decision { verdict: first.rank.verdict(), reason, because: deciding.map(|it| it.rule.into()).collect() }
}

impl Observation {
    /// Whether a write of the action's failed, was refused, or has no answer that can be trusted.
    pub fn has_lost_write(&self) -> bool {
        let is_loss = |finding: &Finding| {
            LOSE_A_WRITE.contains(&finding.rule) || (REFUSE_A_WRITE.contains(&finding.rule) && self.sent())
        };
        let findings = findings(&Facts::of(self));
        let is_unanswered = self.writes().any(|it| it.ending == Ending::Open && it.decides_the_action());
        is_unanswered || findings.iter().take_while(|it| it.rule != CUT_SHORT).any(is_loss)
    }

    /// The verdict so far, if the operation were to end with this claim.
    pub fn verdict_with(&self, claim: &Postcondition) -> Verdict {
        let mut claimed = self.clone();
        claimed.action.claim = claim.clone();
        decide(&findings(&Facts::of(&claimed))).verdict
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::{Value, from_value, json};

    use super::*;
    use crate::error::{Error, ErrorCode};
    use crate::model::Expectation;
    use crate::verdict::{Channel, Gap, Http, Intent, Navigation};

    fn request(role: &str, ending: &str) -> Http {
        let facts = json!({
            "method": "POST", "url": "/a", "role": role, "author": "action", "ending": ending,
            "is_page_load": false, "is_expected": false,
        });
        from_value(facts).unwrap()
    }

    fn socket(state: &str, answered: bool) -> Channel {
        let facts = json!({
            "kind": "socket", "url": "/live", "state": state, "sent": 1, "received": 0, "answered": answered, "quiet": 0,
        });
        from_value(facts).unwrap()
    }

    fn change(cause: &str) -> Value {
        json!({ "kind": "added", "line": "Row", "part": "content", "place": "content", "cause": cause })
    }

    fn expectation(met: bool, already_true: bool) -> Expectation {
        Expectation { kind: "text".into(), wanted: "a".into(), met, already_true }
    }

    /// With nothing in it that has gone wrong.
    fn any_case(seed: u64) -> Observation {
        let mut rng = Rng::with_seed(seed);
        let mut seen = Observation::default();
        seen.action.intent = [Intent::Open, Intent::State, Intent::Navigation][rng.usize(..3)];
        seen.action.claim = [Postcondition::None, Postcondition::Holds("a".into()), Postcondition::Shows("a".into())]
            [rng.usize(..3)]
        .clone();
        (seen.action.arrived, seen.action.tried_submit) = (rng.bool(), rng.bool());
        seen.navigation =
            rng.bool().then(|| Navigation { url: "/b".into(), in_main_frame: true, ..Default::default() });
        seen.changes.extend(rng.bool().then(|| from_value(change("own")).unwrap()));
        seen.requests.extend(["write", "read"].into_iter().filter(|_| rng.bool()).map(|it| request(it, "accepted")));
        seen.expectations.extend(rng.bool().then(|| expectation(true, rng.bool())));
        seen
    }

    fn verdict(seen: &Observation) -> Verdict {
        seen.verdict_with(&seen.action.claim)
    }

    #[test]
    fn the_rules_stand_in_their_rank() {
        assert!(RULES.is_sorted_by_key(|(_, rank, _)| rank));
    }

    #[test]
    fn the_manual_lists_every_rule() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/verdicts.md")).unwrap();
        let missing = RULES.iter().map(|(rule, ..)| *rule).filter(|rule| !manual.contains(&format!("`{rule}`")));
        assert_eq!(missing.collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn no_good_news_outweighs_a_fault_or_a_gap() {
        let faults: [fn(&mut Observation); 12] = [
            |it| it.requests.push(request("write", "failed")),
            |it| it.requests.push(request("write", "refused")),
            |it| it.requests.push(request("write", "open")),
            |it| it.requests.push(request("write", "streaming")),
            |it| it.requests.push(request("write", "lost")),
            |it| it.gaps.push(Gap::BodyUnread("POST /a".into())),
            |it| it.gaps.push(Gap::MessagesUnread("/live".into())),
            |it| it.expectations.push(expectation(false, false)),
            |it| it.action.claim = Postcondition::Broken("lost".into()),
            |it| it.action.strayed = Some("another".into()),
            |it| it.work.loading = Some("/c".into()),
            |it| it.interruption = Some(Error::new(ErrorCode::Crashed, "gone")),
        ];
        for (seed, (nth, fault)) in (0..3000).zip(faults.iter().enumerate().cycle()) {
            let mut seen = any_case(seed);
            fault(&mut seen);
            assert!(!verdict(&seen).is_ok(), "seed {seed}, fault {nth}");
        }
    }

    #[test]
    fn it_is_ok_just_if_something_came_of_it_whatever_the_noise() {
        for seed in 0..1000 {
            let mut seen = any_case(seed);
            // A page may have been on its way before input that never arrived.
            let has_loaded = seen.is_new_page() && (seen.action.arrived || seen.action.intent == Intent::Navigation);
            let has_effect = (seen.has_result() && !seen.is_new_page()) || has_loaded || seen.wrote();
            let is_ok = verdict(&seen).is_ok();
            assert_eq!(
                is_ok,
                seen.is_proved() || has_effect || seen.action.claim != Postcondition::None,
                "seed {seed}"
            );
            seen.requests.push(request("aside", "failed"));
            seen.changes.push(from_value(change("unexplained")).unwrap());
            assert_eq!(verdict(&seen).is_ok(), is_ok, "seed {seed}");
        }
    }

    #[test]
    fn what_sent_something_never_had_no_effect() {
        let endings = ["open", "streaming", "accepted", "failed", "refused", "lost", "superseded"];
        for seed in 0..1000 {
            let (mut seen, mut rng) = (any_case(seed), Rng::with_seed(seed + 1));
            match rng.usize(..3) {
                0 => seen.channels.push(socket(["open", "closed", "dropped"][rng.usize(..3)], rng.bool())),
                role => seen.requests.push(request(["write", "report"][role - 1], endings[rng.usize(..7)])),
            }
            assert_ne!(verdict(&seen), Verdict::NoEffect, "seed {seed}");
        }
    }
}
