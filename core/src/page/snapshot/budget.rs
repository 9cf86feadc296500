//! Chooses which lines fit in a snapshot's budget, and says how to get the rest.

use super::{Line, Place};

/// Room for one line that tells of a gap.
const GAP_COST: usize = 48;
const FOOTER: &str = "(Over max_chars. For the rest: give a cursor, read within one element, or use find.)";

pub(crate) struct Budget {
    /// 0 for no limit.
    pub max_chars: usize,
    /// The line to read on from. Without it, what matters most comes first.
    pub cursor: Option<usize>,
}

impl Budget {
    /// Whether it goes by the places of the lines.
    pub fn needs_places(&self) -> bool {
        self.max_chars > 0 && self.cursor.is_none()
    }

    /// The text of the lines that fit, in the page's order, and the first that was left out.
    pub fn fit(&self, lines: &[Line], mut write: impl FnMut(&Line) -> String) -> (String, Option<usize>) {
        let start = self.cursor.unwrap_or(0).min(lines.len());
        let kept = self.choose(lines, start);
        let mut written = Vec::new();
        let mut at = start;
        for run in kept[start..].chunk_by(|a, b| a == b) {
            if run[0] {
                written.extend(lines[at..at + run.len()].iter().map(|line| "  ".repeat(line.depth) + &write(line)));
            } else {
                written.push(format!("… {} lines left out (cursor={at})", run.len()));
            }
            at += run.len();
        }
        let first_gap = (start..lines.len()).find(|&index| !kept[index]);
        written.extend(first_gap.map(|_| FOOTER.to_owned()));
        (written.join("\n"), first_gap)
    }

    fn choose(&self, lines: &[Line], start: usize) -> Vec<bool> {
        if self.max_chars == 0 || lines[start..].iter().map(Line::cost).sum::<usize>() <= self.max_chars {
            return vec![true; lines.len()];
        }
        let mut kept = vec![false; lines.len()];
        let mut room = self.max_chars.saturating_sub(FOOTER.len() + GAP_COST);
        let mut take = |order: &mut dyn Iterator<Item = usize>| {
            for index in order {
                let joins = (index == start || kept[index - 1]) || kept.get(index + 1) == Some(&true);
                let price = if kept[index] { 0 } else { lines[index].cost() + if joins { 0 } else { GAP_COST } };
                let Some(left) = room.checked_sub(price) else { break };
                (room, kept[index]) = (left, true);
            }
        };
        if self.cursor.is_some() {
            take(&mut (start..lines.len()));
            // A reader that follows the cursor must always get further.
            kept[start] = true;
            return kept;
        }
        take(&mut (0..lines.len()).filter(|&index| lines[index].urgent));
        let is_in_view = |&index: &usize| !lines[index].urgent && lines[index].place == Place::InView;
        let in_view: Vec<_> = (0..lines.len()).filter(is_in_view).collect();
        take(&mut in_view.iter().copied());
        let middle = in_view.get(in_view.len() / 2).copied().unwrap_or(0);
        take(&mut (middle..lines.len()));
        take(&mut (0..middle).rev());
        kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last line is a message, and five in the middle are in view.
    fn page() -> Vec<Line> {
        let line = |index| Line {
            text: format!("line {index} of the page"),
            urgent: index == 199,
            place: if (90..95).contains(&index) { Place::InView } else { Place::Below },
            ..Line::default()
        };
        (0..200).map(line).collect()
    }

    fn fit(lines: &[Line], max_chars: usize, cursor: Option<usize>) -> String {
        Budget { max_chars, cursor }.fit(lines, |line| line.text.clone()).0
    }

    #[test]
    fn dialogs_and_the_view_come_first_and_the_budget_holds() {
        let lines = page();
        for max_chars in (400..4000).step_by(37) {
            let text = fit(&lines, max_chars, None);
            assert!(text.chars().count() <= max_chars, "{max_chars}: {text}");
            assert!(["line 199 ", "line 90 ", "line 94 ", "left out"].iter().all(|part| text.contains(part)), "{text}");
        }
    }

    #[test]
    fn following_the_cursor_reads_every_line_once() {
        let (lines, mut seen, mut cursor) = (page(), Vec::new(), Some(0));
        while cursor.is_some() {
            let (text, next) = Budget { max_chars: 500, cursor }.fit(&lines, |line| line.text.clone());
            seen.extend(text.lines().filter(|line| line.starts_with("line")).map(str::to_owned));
            cursor = text.split_once("cursor=").and_then(|(_, rest)| rest.split(')').next()?.parse().ok());
            assert_eq!(next, cursor);
        }
        assert_eq!(seen, lines.iter().map(|line| line.text.clone()).collect::<Vec<_>>());
    }

    #[test]
    fn on_any_page_each_line_is_shown_or_counted_within_the_budget() {
        for seed in 0..500 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (length, max_chars) = (rng.usize(..150), rng.usize(200..3000));
            let line = |index| Line {
                text: format!("#{index} {}", "é".repeat(rng.usize(..120))),
                depth: rng.usize(..6),
                urgent: rng.u8(..20) == 0,
                place: [Place::Above, Place::InView, Place::Behind, Place::Below][rng.usize(..4)],
                ..Line::default()
            };
            let text = fit(&Vec::from_iter((0..length).map(line)), max_chars, None);
            let accounted = text.lines().filter(|line| *line != FOOTER).fold(0, |next, line| {
                match line.trim_start().strip_prefix("… ") {
                    Some(gap) => next + gap.split(' ').next().unwrap().parse::<usize>().unwrap(),
                    None => next + usize::from(line.trim_start().starts_with(&format!("#{next} "))),
                }
            });
            assert!(text.chars().count() <= max_chars && accounted == length, "seed {seed}: {text}");
        }
    }
}
