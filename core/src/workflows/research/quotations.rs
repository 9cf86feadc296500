//! Whether a source says what a claim quotes.

use crate::model::{LazyRegex, one_line, pattern};
use crate::workflows::evidence::cuts_number;

static DIGIT_GROUP: LazyRegex = pattern!(r"(\d)[ \u{a0}\u{202f}](\d{3})\b");

const QUOTES: [(char, &str); 5] = [('"', "\""), ('“', "”"), ('„', "“”"), ('«', "»"), ('「', "」")];

/// The parts of a claim that stand in quotation marks.
pub(super) fn quotations(mut claim: &str) -> Vec<&str> {
    let mut found = Vec::new();
    loop {
        // After a digit, it is the sign for inches.
        let opens = |(at, letter): (usize, char)| {
            let (_, closing) = QUOTES.iter().find(|(opening, _)| *opening == letter)?;
            (!claim[..at].ends_with(|before: char| before.is_ascii_digit()))
                .then_some((at + letter.len_utf8(), *closing))
        };
        let Some((start, closing)) = claim.char_indices().find_map(opens) else { return found };
        let Some((quoted, rest)) = claim[start..].split_once(|letter| closing.contains(letter)) else { return found };
        found.extend(Some(quoted).filter(|quoted| !quoted.trim().is_empty()));
        claim = rest;
    }
}

/// What its source must say: its quotations, or all of it if it has none.
pub(super) fn parts_to_find(claim: &str) -> Vec<&str> {
    Some(quotations(claim)).filter(|quoted| !quoted.is_empty()).unwrap_or(vec![claim])
}

/// Ignores letter case, spacing, and the shapes of quotes and dashes.
fn normalized(text: &str) -> String {
    let letter = |letter| match letter {
        '‘' | '’' => '\'',
        '“' | '”' | '„' => '"',
        '‐' | '‑' | '–' | '−' => '-',
        '|' | '—' => ' ',
        other => other,
    };
    one_line(&String::from_iter(DIGIT_GROUP.replace_all(text, "$1,$2").to_lowercase().chars().map(letter)))
}

/// Whether the source has the words, as whole words and numbers: "$10" is not in "$100" or "$10.50", nor "available" in
/// "unavailable".
pub(super) fn says(source: &str, words: &str) -> bool {
    let (source, words) = (normalized(source), normalized(words));
    let words = words.trim_end_matches(['.', ',']);
    let joins = |before: &str, after: &str| {
        let [digit, letter]: [fn(char) -> bool; 2] =
            [|it| it.is_ascii_digit(), |it| it.is_alphanumeric() && it < '\u{e00}'];
        let are_linked = |kind: fn(char) -> bool, links: [char; 2]| {
            (before.ends_with(kind) && after.strip_prefix(links).is_some_and(|rest| rest.starts_with(kind)))
                || (after.starts_with(kind) && before.strip_suffix(links).is_some_and(|rest| rest.ends_with(kind)))
        };
        are_linked(digit, ['.', ','])
            || are_linked(letter, ['-', '\''])
            || (before.ends_with(letter) && after.starts_with(letter))
    };
    let is_whole = |(at, _): (usize, &str)| {
        let (before, after) = (&source[..at], &source[at + words.len()..]);
        !joins(before, words) && !joins(words, after) && !cuts_number(before, words, after)
    };
    !words.is_empty() && source.match_indices(words).any(is_whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quotation_is_found_whole_or_not_at_all() {
        assert_eq!(quotations(r#"A 27" screen is “in stock” and "free", 「無料」"#), ["in stock", "free", "無料"]);
        let source = "Pro | $10.50 a month\nIt’s unavailable. 月額は無料です -5% of 70 000, non-refundable. You can't";
        for words in ["pro $10.50", "a month it's", "無料", "unavailable."] {
            assert!(says(source, words), "{words}");
        }
        for words in ["$10", "50 a month", "available", "", "5%", "of 70", "refundable", "You can"] {
            assert!(!says(source, words), "{words}");
        }
        for (source, words) in [
            ("Net ($250.00)", "$250.00"),
            ("25.00- due", "25.00"),
            ("$25 DR", "$25"),
            ("3万円", "3"),
            ("3천원", "3"),
            ("-¥5", "¥5"),
        ] {
            assert!(!says(source, words) && says(source, source), "{source}");
        }
    }
}
