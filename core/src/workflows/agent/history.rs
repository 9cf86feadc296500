//! The steps so far as a model is shown them, within a budget, and whether the run is stuck.

use crate::model::{LazyRegex, Verify, clip, pattern};

/// In bytes, for the latest entries, which are shown in full.
const BUDGET: usize = 20_000;
const LONGEST_ENTRY: usize = 12_000;
const LONGEST_LINE: usize = 300;
const ENTRIES_SHOWN: usize = 60;
const FAILURES_WHEN_STUCK: usize = 3;
const REPEATS_WHEN_STUCK: usize = 3;
const RESULTS_COMPARED: usize = 16;

/// Refs change when a page reloads, so results are compared without them.
static REF: LazyRegex = pattern!(r"\be\d+\b");

struct Entry {
    call: String,
    answer: String,
    url: Option<String>,
    /// Once the page has been left, only an action's verdict is still shown.
    is_action: bool,
}

#[derive(Default)]
pub(super) struct History {
    entries: Vec<Entry>,
    /// The entry that led to the current page.
    last_navigation: usize,
    /// The result of each step since the last plan.
    results: Vec<String>,
    failures_in_a_row: usize,
}

impl History {
    /// Adds a call that was not run, with the engine's answer to it.
    pub fn remark(&mut self, call: &str, answer: &str) {
        self.push(call, answer, None, false);
    }

    fn push(&mut self, call: &str, answer: &str, url: Option<String>, is_action: bool) {
        let (call, answer) = (clip(call, 2 * LONGEST_LINE), clip(answer, LONGEST_ENTRY));
        self.entries.push(Entry { call, answer, url, is_action });
    }

    pub fn add_step(&mut self, call: &str, answer: &str, verify: &Verify, reads: bool) {
        if verify.navigated_from.is_some() {
            self.last_navigation = self.entries.len();
        }
        self.push(call, answer, verify.url.clone(), !reads);
        let read = answer.split_once('\n').filter(|_| reads).unwrap_or_default().1;
        let result = format!("{call} {} {:?} {:?} {read}", verify.reason, verify.url, verify.changes);
        self.results.push(REF.replace_all(&result, "").into());
        self.failures_in_a_row = if verify.verdict.is_ok() { 0 } else { self.failures_in_a_row + 1 };
    }

    /// Why the run is stuck, if it is. Counting then starts again.
    pub fn take_stuck_reason(&mut self) -> Option<&'static str> {
        let latest = self.results.iter().rev().take(RESULTS_COMPARED);
        let reason = match latest.filter(|result| Some(*result) == self.results.last()).count() {
            REPEATS_WHEN_STUCK.. => "the same step keeps coming to the same result",
            _ if self.failures_in_a_row >= FAILURES_WHEN_STUCK => "several steps in a row have not worked",
            _ => return None,
        };
        (self.results, self.failures_in_a_row) = (Vec::new(), 0);
        Some(reason)
    }

    /// All that the steps have shown of the wanted URLs. An answer's first line, its verdict, may quote the model and
    /// is left out.
    pub fn shown(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        let entries = self.entries.iter().filter(|entry| entry.url.as_deref().is_some_and(&is_wanted));
        entries.filter_map(|entry| Some(entry.answer.split_once('\n')?.1)).collect::<Vec<_>>().join("\n")
    }

    /// Answers are indented, so that page text cannot pass for a heading of the prompt.
    pub fn render(&self) -> String {
        let (mut room, mut parts) = (BUDGET, Vec::new());
        for (nth, Entry { call, answer, is_action, .. }) in self.entries.iter().enumerate().rev().take(ENTRIES_SHOWN) {
            let is_outdated = *is_action && nth < self.last_navigation;
            let is_whole = parts.is_empty() || (!is_outdated && answer.len() <= room);
            room = room.saturating_sub(if is_outdated { 0 } else { answer.len() });
            let first_line = || clip(answer.lines().next().unwrap_or_default(), LONGEST_LINE);
            let (call, answer) =
                if is_whole { (call.clone(), answer.clone()) } else { (clip(call, LONGEST_LINE), first_line()) };
            parts.push(format!("{}. {call}\n{}", nth + 1, indented(&answer)));
        }
        let left_out = self.entries.len().saturating_sub(ENTRIES_SHOWN);
        parts.extend((left_out > 0).then(|| format!("({left_out} earlier entries are left out)")));
        parts.into_iter().rev().collect::<Vec<_>>().join("\n")
    }
}

pub(super) fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Verdict;

    #[test]
    fn what_is_told_stays_bounded() {
        let mut history = History::default();
        for nth in 0..500 {
            let page = format!("observed: page {nth}\n{}", "a line of the page\n".repeat(400));
            history.add_step("snapshot {}", &page, &Verify::new(Verdict::Observed, ""), true);
        }
        let text = history.render();
        assert!(text.len() < 2 * BUDGET && text.contains("440 earlier") && text.contains("page 499"), "{}", text.len());
    }

    #[test]
    fn a_circle_is_found_whatever_the_refs_but_paging_is_none() {
        let impasses = |changes: fn(usize) -> String| {
            let mut history = History::default();
            let mut step = |nth| {
                let verify = Verify { changes: vec![changes(nth)], ..Verify::new(Verdict::Changed, "it changed") };
                history.add_step(&format!("click e{nth}"), "", &verify, false);
                history.take_stuck_reason()
            };
            (0..6).filter_map(&mut step).count()
        };
        assert_eq!(impasses(|nth| format!("+ link \"Side {}\" [e{nth}]", nth % 2)), 1);
        assert_eq!(impasses(|nth| format!("+ heading \"Page {nth}\" [e{nth}]")), 0);
    }
}
