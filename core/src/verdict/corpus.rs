//! Judges the recorded observations in `tests/verdicts`, whose truth is known from each app's own data.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::observation::Observation;
use crate::model::Verdict;

#[derive(Deserialize)]
struct Case {
    name: String,
    /// Whether the action did what it was for.
    worked: bool,
    /// The verdict that it must get.
    verdict: Verdict,
    observation: Observation,
}

fn cases() -> Vec<Case> {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/verdicts")).unwrap();
    let mut cases = Vec::new();
    for path in files.map(|file| file.unwrap().path()) {
        for (number, line) in (1..).zip(fs::read_to_string(&path).unwrap().lines()) {
            cases.push(serde_json::from_str(line).unwrap_or_else(|it| panic!("{}:{number}: {it}", path.display())));
        }
    }
    cases
}

#[test]
fn recorded_observations_get_true_verdicts() {
    let cases = cases();
    let judged: Vec<_> = cases.iter().map(|case| (case, case.observation.verify(None))).collect();
    for (case, verify) in &judged {
        assert_eq!(verify.verdict, case.verdict, "{}: {verify}, because of {:?}", case.name, verify.because);
    }
    let count = |kind: &str, worked: bool, is_of_kind: fn(Verdict) -> bool| {
        let found = judged.iter().filter(|(case, verify)| case.worked == worked && is_of_kind(verify.verdict));
        found.inspect(|(case, verify)| println!("{kind}: {}: {}", case.name, verify.reason)).count()
    };
    let successes = count("false success", false, Verdict::is_ok);
    let alarms = count("false alarm", true, |verdict| !verdict.is_ok() && verdict != Verdict::Unsettled);
    let abstentions = count("abstention", true, |verdict| verdict == Verdict::Unsettled);
    let good = cases.iter().filter(|case| case.worked).count();
    let lost = cases.len() - good;
    println!(
        "{successes} false successes in {lost} lost; {alarms} false alarms and {abstentions} abstentions in {good} good"
    );
    assert!(lost >= 100 && good >= 100, "the corpus has shrunk");
    assert!(successes == 0 && alarms * 100 <= good && abstentions * 100 <= good * 3);
}
