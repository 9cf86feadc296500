//! Whether a source says what a claim quotes.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::model::pattern;

static DIGIT_GROUP: LazyLock<Regex> = pattern!(r"(\d)[ \u{a0}\u{202f}](\d{3})\b");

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

/// Without what differs between two typings of the same words: letter case, spaces, and the shapes of quotes and dashes.
fn plain(text: &str) -> String {
    let letter = |letter| match letter {
        '‘' | '’' => '\'',
        '“' | '”' | '„' => '"',
        '‐' | '‑' | '–' | '−' => '-',
        '|' | '—' => ' ',
        other => other,
    };
    DIGIT_GROUP
        .replace_all(text, "$1,$2")
        .to_lowercase()
        .chars()
        .map(letter)
        .collect::<String>()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

/// As whole words and numbers: "$10" is not in "$100" or "$10.50", nor "available" in "unavailable".
pub(super) fn says(source: &str, words: &str) -> bool {
    let (source, words) = (plain(source), plain(words));
    let words = words.trim_end_matches(['.', ',']);
    let joins = |before: &str, after: &str| {
        let [digit, letter]: [fn(char) -> bool; 2] =
            [|it| it.is_ascii_digit(), |it| it.is_alphanumeric() && it < '\u{e00}'];
        let are_linked = |kind: fn(char) -> bool, links: [char; 2]| {
            (before.ends_with(kind) && after.strip_prefix(links).is_some_and(|rest| rest.starts_with(kind)))
                || (after.starts_with(kind) && before.strip_suffix(links).is_some_and(|rest| rest.ends_with(kind)))
        };
        let is_signed = before.ends_with('-') && after.trim_start_matches(['$', '€', '£']).starts_with(digit);
        let is_scaled = before.ends_with(digit) && after.starts_with(['千', '万', '萬', '億', '亿', '만', '억', '^']);
        is_signed
            || is_scaled
            || are_linked(digit, ['.', ','])
            || are_linked(letter, ['-', '\''])
            || (before.ends_with(letter) && after.starts_with(letter))
    };
    let is_whole = |(at, _): (usize, &str)| {
        let (before, after) = (&source[..at], &source[at + words.len()..]);
        !joins(before, words) && !joins(words, after) && !leaves_sign_out(before, words, after)
    };
    !words.is_empty() && source.match_indices(words).any(is_whole)
}

/// Accounts write a loss as `($250.00)`, `25.00-` or `25.00 DR`.
fn leaves_sign_out(before: &str, words: &str, after: &str) -> bool {
    static SUM: LazyLock<Regex> = pattern!(r"^[$€£¥₹]?[\d,.]*\d[.,]\d\d$|^[$€£¥₹][\d,.]+$");
    static TRAILING_SIGN: LazyLock<Regex> = pattern!(r"^(-( |$)| ?[dc]r\b)");
    let is_bracketed = before.trim_end_matches(['$', '€', '£', '¥', '₹']).ends_with('(') && after.starts_with(')');
    (is_bracketed && SUM.is_match(words))
        || (words.ends_with(|it: char| it.is_ascii_digit()) && TRAILING_SIGN.is_match(after))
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
        for (source, words) in
            [("Net ($250.00)", "$250.00"), ("25.00- due", "25.00"), ("$25 DR", "$25"), ("3万円", "3")]
        {
            assert!(!says(source, words) && says(source, source), "{source}");
        }
    }
}
