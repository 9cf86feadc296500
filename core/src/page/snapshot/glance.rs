//! A page at a glance: where it is, what it says, what is in view, and a line on the rest.

use super::refs::Refs;
use super::{Line, LineKind, Page, Place};
use crate::model::clip;

const LONGEST_ADDRESS: usize = 200;
const HEADINGS_NAMED: usize = 4;
const LONGEST_HEADING: usize = 40;
/// Controls come first, but leave one part in this many to the text that says what they are for.
const TEXT_SHARE: usize = 4;

impl Page {
    /// The text, within `max_chars` but for its first and last lines, and whether any line is not shown.
    pub fn glance(&self, max_chars: usize, refs: &Refs) -> (String, bool) {
        let kept = choose(&self.lines, if max_chars == 0 { usize::MAX } else { max_chars });
        let (shown, rest): (Vec<_>, Vec<_>) = self.lines.iter().zip(kept).partition(|&(_, is_kept)| is_kept);
        let rest: Vec<_> = rest.into_iter().map(|(line, _)| line).collect();

        let address = self.sources.first().map_or("", |(main, _)| &main.url);
        // A `data:` URL can contain spaces, and so could inject text.
        let address = clip(address, LONGEST_ADDRESS).replace(char::is_whitespace, "%20").replace("[e", "%5Be");
        let mut lines = vec![format!("page {} {address}", self.quoted_title)];
        lines.extend(shown.iter().map(|(line, _)| "  ".repeat(line.depth) + &self.write(line, refs)));
        lines.extend((!rest.is_empty()).then(|| account_for(&rest)));
        (lines.join("\n"), !rest.is_empty())
    }
}

fn choose(lines: &[Line], max_chars: usize) -> Vec<bool> {
    let (mut kept, mut spent) = (vec![false; lines.len()], 0);
    let mut take = |limit: usize, is_wanted: &dyn Fn(&Line) -> bool| {
        for (line, is_kept) in lines.iter().zip(&mut kept).filter(|(line, is_kept)| !**is_kept && is_wanted(line)) {
            if spent + line.cost() <= limit {
                (spent, *is_kept) = (spent + line.cost(), true);
            }
        }
    };
    let in_view = |kind| move |line: &Line| line.place == Place::InView && line.kind == kind;
    let for_controls = max_chars - max_chars / TEXT_SHARE;
    // A long dialog must not lose its buttons to its text.
    take(for_controls, &|line| line.urgent && line.kind == LineKind::Control);
    take(max_chars, &|line| line.urgent);
    for kind in [LineKind::Control, LineKind::Heading, LineKind::Link] {
        take(for_controls, &in_view(kind));
    }
    for kind in [LineKind::Text, LineKind::Control, LineKind::Heading, LineKind::Link] {
        take(max_chars, &in_view(kind));
    }
    kept
}

/// `… 130 lines not shown: 10 above, 120 below, with "Prices", "Contact"`
fn account_for(rest: &[&Line]) -> String {
    let places = [
        (Place::Above, "above"),
        (Place::InView, "in view"),
        (Place::Behind, "behind the dialog"),
        (Place::Below, "below"),
    ];
    let counts = places.map(|(place, words)| (rest.iter().filter(|line| line.place == place).count(), words));
    let counts: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}")).collect();
    let ahead = rest.iter().filter(|line| line.place == Place::Below && line.kind == LineKind::Heading);
    let names = ahead.filter_map(|line| line.heading.as_deref());
    let headings: Vec<_> = names.filter(|name| name.chars().count() <= LONGEST_HEADING).take(HEADINGS_NAMED).collect();
    let with = if headings.is_empty() { String::new() } else { format!(", with {}", headings.join(", ")) };
    format!("… {} line{} not shown: {}{with}", rest.len(), if rest.len() == 1 { "" } else { "s" }, counts.join(", "))
}
