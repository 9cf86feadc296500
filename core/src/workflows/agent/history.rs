//! What a model is told of the run so far, in bounded room, and whether the run is getting anywhere.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::model::{Verify, clip, pattern};

/// For the latest entries, which are shown whole.
const BUDGET: usize = 20_000;
const LONGEST_ENTRY: usize = 12_000;
const LONGEST_LINE: usize = 300;
const ENTRIES_SHOWN: usize = 60;
const FAILURES_WHEN_STUCK: usize = 3;
const ROUNDS_IN_A_CIRCLE: usize = 3;
const WIDEST_CIRCLES: usize = 16;

/// A page that is loaded again has other refs.
static REF: LazyLock<Regex> = pattern!(r"\be\d+\b");

struct Entry {
    asked: String,
    answer: String,
    url: Option<String>,
    /// Whether all but its verdict is of no use once the page has been left.
    is_of_its_page: bool,
}

#[derive(Default)]
pub(super) struct History {
    entries: Vec<Entry>,
    /// The entry that brought the present page.
    arrival: usize,
    /// What each step since the last plan came to.
    results: Vec<String>,
    failures_in_a_row: usize,
}

impl History {
    /// Something that the engine has to say.
    pub fn remark(&mut self, asked: &str, answer: &str) {
        let (asked, answer) = (clip(asked, 2 * LONGEST_LINE), clip(answer, LONGEST_ENTRY));
        self.entries.push(Entry { asked, answer, url: None, is_of_its_page: false });
    }

    pub fn add_step(&mut self, asked: &str, answer: &str, verify: &Verify, reads: bool) {
        if verify.navigated_from.is_some() {
            self.arrival = self.entries.len();
        }
        self.remark(asked, answer);
        if let Some(entry) = self.entries.last_mut() {
            (entry.url, entry.is_of_its_page) = (verify.url.clone(), !reads);
        }
        let read = answer.split_once('\n').filter(|_| reads).unwrap_or_default().1;
        let result = format!("{asked} {} {:?} {:?} {read}", verify.reason, verify.url, verify.changes);
        self.results.push(REF.replace_all(&result, "").into());
        self.failures_in_a_row = if verify.verdict.is_ok() { 0 } else { self.failures_in_a_row + 1 };
    }

    /// Why a new plan is needed, if one is. The count then begins anew.
    pub fn take_impasse(&mut self) -> Option<&'static str> {
        let latest = self.results.iter().rev().take(WIDEST_CIRCLES);
        let impasse = match latest.filter(|result| Some(*result) == self.results.last()).count() {
            ROUNDS_IN_A_CIRCLE.. => "the same step keeps coming to the same result",
            _ if self.failures_in_a_row >= FAILURES_WHEN_STUCK => "several steps in a row have not worked",
            _ => return None,
        };
        (self.results, self.failures_in_a_row) = (Vec::new(), 0);
        Some(impasse)
    }

    /// All that the steps have shown of some pages, however long ago. A verdict's line may quote the model, and is left out.
    pub fn shown(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        let entries = self.entries.iter().filter(|entry| entry.url.as_deref().is_some_and(&is_wanted));
        entries.filter_map(|entry| Some(entry.answer.split_once('\n')?.1)).collect::<Vec<_>>().join("\n")
    }

    /// Answers are indented, so that no page's words pass for a heading.
    pub fn told(&self) -> String {
        let (mut room, mut parts) = (BUDGET, Vec::new());
        for (nth, Entry { asked, answer, is_of_its_page, .. }) in
            self.entries.iter().enumerate().rev().take(ENTRIES_SHOWN)
        {
            let is_outdated = *is_of_its_page && nth < self.arrival;
            let is_whole = parts.is_empty() || (!is_outdated && answer.len() <= room);
            room = room.saturating_sub(if is_outdated { 0 } else { answer.len() });
            let first_line = || clip(answer.lines().next().unwrap_or_default(), LONGEST_LINE);
            let (asked, answer) =
                if is_whole { (asked.clone(), answer.clone()) } else { (clip(asked, LONGEST_LINE), first_line()) };
            parts.push(format!("{}. {asked}\n{}", nth + 1, indented(&answer)));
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
        let told = history.told();
        assert!(told.len() < 2 * BUDGET && told.contains("440 earlier") && told.contains("page 499"), "{}", told.len());
    }

    #[test]
    fn a_circle_is_found_whatever_the_refs_but_paging_is_none() {
        let impasses = |changes: fn(usize) -> String| {
            let mut history = History::default();
            let mut step = |nth| {
                let verify = Verify { changes: vec![changes(nth)], ..Verify::new(Verdict::Changed, "it changed") };
                history.add_step(&format!("click e{nth}"), "", &verify, false);
                history.take_impasse()
            };
            (0..6).filter_map(&mut step).count()
        };
        assert_eq!(impasses(|nth| format!("+ link \"Side {}\" [e{nth}]", nth % 2)), 1);
        assert_eq!(impasses(|nth| format!("+ heading \"Page {nth}\" [e{nth}]")), 0);
    }
}
