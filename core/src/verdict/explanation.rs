//! An observation in words: what was seen, each finding, and which of them decide.

use serde::Serialize;
use serde_json::json;

use super::decide::{decide, findings};
use super::facts::Facts;
use super::observation::Observation;
use super::rank::Rank;
use super::rules::describe_expectation;
use crate::model::quote;

/// As it is written in the JSON.
fn word(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().replace('_', " ")
}

impl Observation {
    pub fn explain(&self) -> String {
        let facts = Facts::of(self);
        let findings = findings(&facts);
        let decision = decide(&findings);
        let deciding = findings.first().map(|finding| finding.rank);
        // The lowest ranks only explain a missing result, so they are left out unless they decide.
        let relevant = findings.iter().filter(|it| it.rank < Rank::Inconclusive || Some(it.rank) == deciding);
        let ranked = relevant.map(|it| {
            let mark = if Some(it.rank) == deciding { '*' } else { ' ' };
            format!("{mark} {:<8}{}: {}", word(it.rank), it.rule, it.reason)
        });
        let indented = |lines: Vec<String>| lines.iter().map(|line| format!("  {line}\n")).collect::<String>();
        format!(
            "Seen:\n{}Findings, in their rank (* decides):\n{}Verdict: {}",
            indented(describe_seen(&facts)),
            indented(ranked.collect()),
            decision.verdict,
        )
    }
}

fn describe_seen(Facts { seen, messages }: &Facts<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    let mut add = |label: &str, text: String| lines.push(format!("{label}: {text}"));
    let submit = if seen.action.tried_submit || seen.action.submission.is_some() { ", as a submit" } else { "" };
    add("input", format!("{} on {}{submit}", word(seen.action.manner), seen.action.subject));
    seen.navigation.iter().for_each(|to| add("navigation", to.url.clone()));
    for it in &seen.requests {
        add("request", format!("{} ({}, {})", it.summary, word(it.role), word(it.ending)));
    }
    for it in &seen.channels {
        add("stream", format!("{} ({})", it.summary(), if it.answered { "answered" } else { "no answer" }));
    }
    for said in messages {
        let notice = said.notice;
        let cues = [word(notice.age), word(notice.kind), word(notice.colour), notice.marks.join(" ")];
        let cues: Vec<_> = cues.into_iter().filter(|cue| !cue.is_empty()).collect();
        add("message", format!("{} ({}: {})", said.message(), cues.join(", "), word(said.sentiment)));
    }
    for it in &seen.changes {
        add("change", format!("{} {} ({}, {})", word(it.kind), it.line, word(it.cause), word(it.part)));
    }
    seen.side_effects.iter().for_each(|effect| add("effect", effect.to_string()));
    seen.script_errors.iter().for_each(|error| add("script error", quote(error)));
    seen.dialogs.iter().for_each(|dialog| add("dialog", dialog.to_string()));
    seen.page.busy.iter().for_each(|busy| add("busy", format!("{} ({})", busy.sign, word(busy.certainty))));
    seen.expectations.iter().for_each(|expectation| add("expected", describe_expectation(expectation)));
    seen.gaps.iter().for_each(|gap| add("gap", gap.to_string()));
    add("watched", format!("{} ms", seen.timing.elapsed));
    lines
}
