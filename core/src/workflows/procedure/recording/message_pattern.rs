//! Writes a message as a regular expression that its like in another run matches, and a refusal does not.
//!
//! The pattern is for the whole message, so "No rows imported" and "0 of 12 rows imported" cannot pass for "12 rows
//! imported", in any language.

use super::parameters::{Piece, Variables};
use crate::model::{LazyRegex, one_line, pattern};
use crate::redact::MASK;
use crate::workflows::procedure::escape::regex_text;

const MOST_WORDS: usize = 20;
const FEWEST_LETTERS: usize = 2;
const ANY_WORD: &str = r"\S+";
/// A secret may have spaces.
const ANY_TEXT: &str = ".+";
const POSITIVE: &str = r"0*[1-9]\S*";
const FILE_NAME: &str = r".+\.\w+";

static DATE_WORD: LazyRegex = pattern!(
    r"(?i)^\W*(jan|feb|mar|apr|(?-i:May|MAY)|jun|jul|aug|sept?|oct|nov|dec|january|february|march|april|june|july|august|",
    r"september|october|november|december|(mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|morning|afternoon|evening|[ap]\.?m)\W*$"
);
/// A code, and no word: six consonants in a row. Capitals are no sign of one, as a status is often written in them.
static RANDOM: LazyRegex = pattern!(r"(?i)[b-df-hj-np-tv-xz]{6}");
static COUNT: LazyRegex = pattern!(r"^\d+([,.]\d{3})*$");
static TIME_UNIT: LazyRegex = pattern!(r"(?i)^(m?s|(milli)?sec(ond)?s?|min(ute)?s?)\W*$");
static AGREES_WITH_COUNT: LazyRegex = pattern!(r"^(is|are|was|were|has|have)$");

/// Whether a word is a number, a date or a code.
pub(super) fn varies(word: &str) -> bool {
    word.contains(|it: char| it.is_numeric() || it == '…')
        || word.contains(MASK)
        || DATE_WORD.is_match(word)
        || RANDOM.is_match(word)
}

/// `None` if nothing of the message would be the same again.
pub(super) fn pattern_of(message: &str, variables: &mut Variables) -> Option<String> {
    let words: Vec<_> = message.split_whitespace().collect();
    let text = one_line(&words[..words.len().min(MOST_WORDS)].join(" "));
    let mut writer = Writer { is_cut: text.contains('…') || text.contains("..."), ..Writer::default() };
    for piece in variables.pieces(&text) {
        match piece {
            Piece::Text(text) => writer.text(text, variables),
            Piece::Input(binding) => {
                (writer.letters, writer.after_count) = (writer.letters + FEWEST_LETTERS, None);
                writer.written += &binding;
            }
            Piece::FileName => writer.written += FILE_NAME,
        }
    }
    let end = if words.len() > MOST_WORDS { "" } else { "$" };
    (writer.letters >= FEWEST_LETTERS).then(|| format!("^{}{end}", writer.written))
}

#[derive(Default)]
struct Writer {
    written: String,
    /// How many have been written as they are.
    letters: usize,
    /// Whether the message may show only the start of an input.
    is_cut: bool,
    /// How many words ago the last count was.
    after_count: Option<usize>,
}

impl Writer {
    fn text(&mut self, text: &str, variables: &Variables) {
        let words: Vec<_> = text.split(' ').collect();
        for (nth, word) in words.iter().enumerate() {
            let is_sign = |it: char| !it.is_alphanumeric() && it != '…';
            let core = if word.contains(MASK) { word } else { word.trim_matches(is_sign) };
            let (before, after) = if core.is_empty() { (*word, "") } else { word.split_once(core).unwrap_or_default() };
            let is_duration = words.get(nth + 1).is_some_and(|next| TIME_UNIT.is_match(next));
            let core = self.word(core, is_duration, variables);
            self.written += &[if nth > 0 { " " } else { "" }, &regex_text(before), &core, &regex_text(after)].concat();
        }
    }

    fn word(&mut self, word: &str, is_duration: bool, variables: &Variables) -> String {
        if word.is_empty() {
            return String::new();
        }
        if word.contains(MASK) {
            return ANY_TEXT.into();
        }
        if COUNT.is_match(word) && !is_duration {
            self.after_count = Some(0);
            return match word {
                "0" if variables.has_word(word) => ANY_WORD.into(),
                "0" => word.into(),
                _ => POSITIVE.into(),
            };
        }
        self.after_count = self.after_count.map(|words| words + 1);
        let is_number_word = self.after_count.is_some() && AGREES_WITH_COUNT.is_match(word);
        // Such a script has no spaces, so a sentence is one word.
        if varies(word) && word.contains(|it: char| it >= '\u{e00}' && it.is_alphabetic()) {
            return self.unspaced(word);
        }
        // A word that an input merely shares stays as it is: it may be the very word that means success.
        if let Some(binding) = variables.binding_ignoring_case(word) {
            return binding;
        }
        if varies(word) || is_number_word || variables.has_slug(word) || (self.is_cut && variables.has_word(word)) {
            return ANY_WORD.into();
        }
        self.letters += word.chars().count();
        match self.after_count {
            Some(1) => format!(r"{}\S*", regex_text(singular_stem(word))),
            _ => regex_text(word),
        }
    }

    fn unspaced(&mut self, text: &str) -> String {
        let letters: Vec<_> = text.chars().collect();
        let runs = letters.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()).map(String::from_iter);
        self.letters += letters.iter().filter(|it| it.is_alphabetic()).count();
        let write =
            |run: String| if run != "0" && COUNT.is_match(&run) { r"0*[1-9]\d*".into() } else { regex_text(&run) };
        runs.map(write).collect()
    }
}

/// What "entry" and "entries" share.
fn singular_stem(word: &str) -> &str {
    let stem = ["ies", "es", "s", "y", "e"].into_iter().find_map(|ending| word.strip_suffix(ending));
    stem.filter(|stem| stem.len() > 2).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use regex_lite::Regex;

    use super::*;

    fn matches(recorded: &str, replayed: &str) -> bool {
        let mut variables = Variables::chosen([("name".into(), "Red Fox".into())].into());
        let pattern = pattern_of(recorded, &mut variables).unwrap().replace("{{name}}", "Eve");
        Regex::new(&pattern).unwrap().is_match(replayed)
    }

    #[test]
    fn numbers_dates_and_codes_may_differ() {
        for (recorded, replayed) in [
            ("12 rows imported", "1,250 rows imported"),
            ("1 entry was saved.", "3 entries were saved."),
            ("Order 1042 for Red Fox placed on Dec 27, 2031 at 10:15", "Order 7 for Eve placed on Jan 2, 2032 at 9:00"),
            ("Kunde 17 wurde gespeichert, Code HCBBGF", "Kunde 018 wurde gespeichert, Code XK2"),
            ("Published as red-fox (in 1 ms)", "Published as eve (in 0 ms)"),
            ("12件を登録しました", "3件を登録しました"),
            ("SAVED", "SAVED"),
            ("Your password is (hidden).", "Your password is correct horse."),
        ] {
            assert!(matches(recorded, replayed), "{replayed}");
        }
    }

    #[test]
    fn a_zero_or_a_negation_is_no_match() {
        for (recorded, replayed) in [
            ("12 rows imported", "0 rows imported"),
            ("12 rows imported", "No rows imported"),
            ("12 rows imported", "0 of 12 rows imported"),
            ("12 rows imported", "12 rows not imported"),
            ("Imported: 12, skipped: 0", "Imported: 12, skipped: 3"),
            ("Gespeichert", "Nicht Gespeichert"),
            ("Saved Red Fox", "Saved Evelyn"),
            ("12件を登録しました", "0件を登録しました"),
            ("SAVED", "FAILED"),
            ("Transfer status: ACCEPTED", "Transfer status: RETURNED"),
            ("The light is red", "The light is out"),
        ] {
            assert!(!matches(recorded, replayed), "{replayed}");
        }
        assert_eq!(pattern_of("12:00:01", &mut Variables::chosen([].into())), None);
    }
}
