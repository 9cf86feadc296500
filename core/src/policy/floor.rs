//! One policy on top of another, which it can tighten and never loosen.

use std::path::PathBuf;

use super::domains::Domain;
use crate::model::{ApprovalMode, Policy};

/// The stricter of the two for each option. An option that `floor` does not set is taken from `upper`.
pub(crate) fn tightened(floor: Policy, upper: Policy) -> Policy {
    // `upper` must not undo a rule of `floor` by adding exceptions, or by switching approvals off.
    let posts = floor.read_only_allow.or((floor.read_only == Some(true)).then(Vec::new));
    let names_risks = floor.ask_domains.is_some() || floor.risky_words.is_some();
    let mode = floor.approvals.or(names_risks.then_some(ApprovalMode::Flag));
    let covers = |wide: &String, narrow: &String| {
        Domain::parse(wide).zip(Domain::parse(narrow)).is_some_and(|(wide, narrow)| wide.covers(&narrow))
    };
    let holds = |wide: &PathBuf, narrow: &PathBuf| narrow.starts_with(wide);
    Policy {
        read_only: floor.read_only.max(upper.read_only),
        read_only_allow: both(posts, upper.read_only_allow, common(PartialEq::eq)),
        approvals: mode.max(upper.approvals),
        ask_domains: both(floor.ask_domains, upper.ask_domains, joined),
        risky_words: both(floor.risky_words, upper.risky_words, joined),
        allow_domains: both(floor.allow_domains, upper.allow_domains, common(covers)),
        deny_domains: both(floor.deny_domains, upper.deny_domains, joined),
        allow_schemes: both(floor.allow_schemes, upper.allow_schemes, common(PartialEq::eq)),
        allow_closing_keys: both(floor.allow_closing_keys, upper.allow_closing_keys, Ord::min),
        upload_folders: both(floor.upload_folders, upper.upload_folders, common(holds)),
        vault_only_passwords: floor.vault_only_passwords.max(upper.vault_only_passwords),
        actions_per_minute: both(floor.actions_per_minute, upper.actions_per_minute, Ord::min),
        tab_actions_per_minute: both(floor.tab_actions_per_minute, upper.tab_actions_per_minute, Ord::min),
        pace: floor.pace.max(upper.pace),
    }
}

/// Whether `new` allows something that `old` did not, on any surface.
pub(crate) fn loosens(old: Policy, new: Policy) -> bool {
    // An option that is no longer set can be chosen by each caller.
    let is_unwritten = (old.approvals > Some(ApprovalMode::Off) && new.approvals.is_none())
        || (old.allow_closing_keys == Some(false) && new.allow_closing_keys.is_none())
        || (old.allow_schemes.is_some() && new.allow_schemes.is_none())
        || (old.upload_folders.is_some() && new.upload_folders.is_none());
    // Where nothing is written, the strictest default of any surface counts.
    let in_full = |policy: Policy| Policy {
        read_only_allow: policy.read_only_allow.or(Some(Vec::new())),
        approvals: policy.approvals.or(Some(ApprovalMode::Ask)),
        allow_schemes: policy.allow_schemes.or(Some(Vec::new())),
        allow_closing_keys: policy.allow_closing_keys.or(Some(false)),
        upload_folders: policy.upload_folders.or(Some(Vec::new())),
        ..policy
    };
    // Merging a policy with itself sorts its lists.
    let new = tightened(in_full(new.clone()), in_full(new));
    is_unwritten || tightened(in_full(old), new.clone()) != new
}

/// Whether `held` already has every rule of `wanted`.
#[cfg(feature = "embed")]
pub(crate) fn satisfies(held: &Policy, wanted: &Policy) -> bool {
    let in_order = |policy: Policy| tightened(policy.clone(), policy);
    let held = &Policy {
        read_only: held.read_only.or(Some(false)),
        approvals: held.approvals.or(Some(ApprovalMode::default())),
        vault_only_passwords: held.vault_only_passwords.or(Some(false)),
        pace: held.pace.or(Some(crate::model::Pace::Fast)),
        ..held.clone()
    };
    in_order(tightened(wanted.clone(), held.clone())) == in_order(held.clone())
}

fn both<T>(one: Option<T>, other: Option<T>, combine: impl FnOnce(T, T) -> T) -> Option<T> {
    match (one, other) {
        (Some(one), Some(other)) => Some(combine(one, other)),
        (one, other) => one.or(other),
    }
}

fn joined<T: Ord>(mut one: Vec<T>, other: Vec<T>) -> Vec<T> {
    one.extend(other);
    one.sort();
    one.dedup();
    one
}

/// What both lists allow, where an entry may cover narrower ones.
fn common<T: Ord + Clone>(covers: impl Fn(&T, &T) -> bool) -> impl FnOnce(Vec<T>, Vec<T>) -> Vec<T> {
    move |one, other| {
        let within = |list: &[T], wide: &[T]| {
            list.iter().filter(|it| wide.iter().any(|wide| covers(wide, it))).cloned().collect()
        };
        joined(within(&one, &other), within(&other, &one))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn policy(json: &Value) -> Policy {
        serde_json::from_value(json.clone()).unwrap()
    }

    /// A tighter and a looser value of every key.
    fn pairs() -> Value {
        json!({
            "read_only": [true, false],
            "read_only_allow": [["/a"], ["/a", "/b"]],
            "approvals": ["ask", "off"],
            "ask_domains": [["a.test", "b.test"], ["a.test"]],
            "risky_words": [["merge"], []],
            "allow_domains": [["app.a.test"], ["a.test", "b.test"]],
            "deny_domains": [["a.test", "b.test"], ["b.test"]],
            "allow_schemes": [[], ["file"]],
            "allow_closing_keys": [false, true],
            "upload_folders": [["/a/b"], ["/a", "/c"]],
            "vault_only_passwords": [true, false],
            "actions_per_minute": [5, 50],
            "tab_actions_per_minute": [5, 50],
            "pace": ["human", "slow"],
        })
    }

    #[test]
    fn the_tighter_value_of_every_key_holds_in_either_order() {
        let (pairs, schema) = (pairs(), schemars::schema_for!(Policy));
        for key in schema.as_value()["properties"].as_object().unwrap().keys() {
            let [tight, loose] = [0, 1].map(|nth| policy(&json!({ key: pairs[key][nth] })));
            assert_ne!(tight, loose, "{key}");
            assert_eq!(json!(tightened(tight.clone(), loose.clone()))[key], pairs[key][0], "{key}");
            assert_eq!(json!(tightened(loose.clone(), tight.clone()))[key], pairs[key][0], "{key}");
            assert!(loosens(tight.clone(), loose.clone()) && !loosens(loose, tight), "{key}");
        }
    }

    #[test]
    fn a_written_rule_is_not_emptied_by_another_key() {
        let floor = policy(&json!({ "read_only": true, "ask_domains": ["a.test"] }));
        let held = tightened(floor, policy(&json!({ "read_only_allow": ["/*"], "approvals": "off" })));
        assert_eq!((held.read_only_allow, held.approvals), (Some(Vec::new()), Some(ApprovalMode::Flag)));
    }

    #[test]
    fn taking_a_rule_out_loosens() {
        for (key, values) in pairs().as_object().unwrap().iter().filter(|(key, _)| *key != "read_only_allow") {
            assert!(loosens(policy(&json!({ key: values[0] })), Policy::default()), "{key}");
        }
    }

    #[test]
    fn going_below_a_default_loosens() {
        for looser in
            [json!({ "approvals": "off" }), json!({ "approvals": "flag" }), json!({ "allow_schemes": ["file"] })]
        {
            assert!(loosens(Policy::default(), policy(&looser)), "{looser}");
        }
        assert!(!loosens(Policy::default(), policy(&json!({ "read_only": true, "deny_domains": ["b.x", "a.x"] }))));
    }
}
