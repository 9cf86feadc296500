//! Whether a message is good or bad news. Its class, words, colour and icon are separate cues, and never added up.

use regex_lite::Regex;
use serde::Serialize;

use super::lexicon::LEXICON;
use super::page::{Colour, Notice, NoticeKind};
use crate::model::{LazyRegex, Tone, pattern, spaced};

/// Longer text with no mark of a message is prose, whatever words it has.
const LONGEST_BARE_MESSAGE: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Sentiment {
    /// Its words or its class name an error outright.
    Bad,
    /// It is red, which also marks dangers and deletions.
    LooksBad,
    Warning,
    /// One cue says that it is good, and another that it is bad.
    Mixed,
    Good,
    Neutral,
}

impl Sentiment {
    pub fn tone(self) -> Tone {
        match self {
            Self::Bad | Self::LooksBad => Tone::Error,
            Self::Good => Tone::Success,
            Self::Warning | Self::Mixed | Self::Neutral => Tone::Unknown,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Words {
    Failure,
    Success,
    Removal,
    Unknown,
}

/// `subject` is the control that was used: "Invitation declined" is no refusal after a click on "Decline".
pub(super) fn read(notice: &Notice, subject: &str) -> Sentiment {
    let Notice { text, kind, marks, colour, .. } = notice;
    if *kind == NoticeKind::Field {
        return Sentiment::Bad;
    }
    let letters = text.chars().filter(|letter| letter.is_alphabetic()).count();
    if letters == 0 {
        return Sentiment::Neutral;
    }
    let (classes, is_plain) = (&LEXICON.classes, *kind == NoticeKind::Plain);
    let has_class = |class: &[String]| marks.iter().any(|mark| class.contains(mark));
    let warns = has_class(&classes.warning) || text.contains('⚠') || (*colour == Some(Colour::Amber) && !is_plain);
    let is_red = *colour == Some(Colour::Red) && !has_class(&classes.warning);
    let looks_bad = is_red || has_class(&classes.danger) || text.contains(['✗', '✘', '❌', '⛔', '🚫']);
    let looks_good = *colour == Some(Colour::Green) || text.contains(['✓', '✔', '✅']);
    let words = read_words(text, subject, is_plain && !is_red);
    let is_named_bad = has_class(&classes.error) || words == Words::Failure;
    let is_named_good = has_class(&classes.success) || words == Words::Success;
    let is_label = is_plain && letters < 8 && text.is_ascii();
    match () {
        () if is_named_bad && (is_named_good || looks_good || words == Words::Removal) => Sentiment::Mixed,
        () if is_named_bad => Sentiment::Bad,
        () if words == Words::Removal && !warns => Sentiment::Good,
        () if looks_bad && (is_named_good || looks_good) => Sentiment::Mixed,
        () if looks_bad && !is_label => Sentiment::LooksBad,
        // "Saved, but a field is empty" is neither a refusal nor plain good news.
        () if warns && (is_named_good || words == Words::Removal) => Sentiment::Neutral,
        () if warns => Sentiment::Warning,
        () if is_named_good || looks_good => Sentiment::Good,
        () => Sentiment::Neutral,
    }
}

pub(crate) fn is_bad_news(notice: &Notice) -> bool {
    read(notice, "").tone() == Tone::Error
}

/// The tone of unstyled text, such as an API's response.
pub(super) fn tone_of_words(text: &str) -> Tone {
    match read_words(text, "", true) {
        Words::Failure => Tone::Error,
        Words::Success | Words::Removal => Tone::Success,
        Words::Unknown => Tone::Unknown,
    }
}

/// Prose is full of "is not" and "must be", so in text that nothing marks as a message those say nothing.
fn read_words(text: &str, subject: &str, is_bare: bool) -> Words {
    static QUOTATION: LazyRegex = pattern!(r#"“[^”]*”|"[^"]*"|‘[^’]*’|«[^»]*»|\B'[^']*'\B"#);
    let is_question = text.trim_end().ends_with('?') && !text.contains(['.', ':', '!']);
    if is_question || (is_bare && text.chars().count() > LONGEST_BARE_MESSAGE) {
        return Words::Unknown;
    }
    let text = text.to_lowercase();
    let text = LEXICON.harmless.replace_all(&text, " ");
    let complains = |text: &str| {
        LEXICON.failure.find_iter(text).any(|word| !echoes(word.as_str(), subject))
            || (!is_bare && LEXICON.offhand.is_match(text))
    };
    // Good news may quote a title that sounds bad.
    let unquoted = QUOTATION.replace_all(&text, " ");
    let affirms = |words: &Regex| {
        let mut sentences = unquoted.split(['.', '!', '。']).map(str::trim);
        sentences.any(|sentence| words.is_match(sentence) && !LEXICON.negation.is_match(sentence))
    };
    match () {
        () if complains(&unquoted) => Words::Failure,
        () if affirms(&LEXICON.removal) => Words::Removal,
        () if affirms(&LEXICON.success) => Words::Success,
        () if unquoted != text && complains(&text) => Words::Failure,
        () => Words::Unknown,
    }
}

/// Whether a word is the past tense of one in the control's name.
fn echoes(word: &str, subject: &str) -> bool {
    let Some(stem) = word.strip_suffix("ed") else { return false };
    let verbs = [stem.into(), format!("{stem}e"), format!("{}y", stem.trim_end_matches('i'))];
    spaced(subject).split(' ').any(|word| verbs.iter().any(|verb| verb == word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(text: &str, marks: &str, colour: Option<Colour>) -> Tone {
        let marks = marks.split_whitespace().map(str::to_owned).collect();
        read(&Notice { text: text.into(), marks, colour, ..Notice::default() }, r#"button "Decline""#).tone()
    }

    #[test]
    fn bad_news_is_told_by_any_one_cue() {
        assert_eq!(tone("Your changes could not be saved", "", None), Tone::Error);
        assert_eq!(tone("Tämä ei käy", "", Some(Colour::Red)), Tone::Error);
        assert_eq!(tone("Tämä ei käy", "toast error", None), Tone::Error);
        assert_eq!(tone("保存に失敗しました", "", None), Tone::Error);
        for text in ["Nothing was saved", "No changes were saved", "Your message was never sent"] {
            assert_eq!(tone(text, "", None), Tone::Error, "{text}");
        }
        for text in ["Please select a size", "That name is taken.", "Quota exceeded", "The server said “invalid”"] {
            assert_eq!(tone(text, "", None), Tone::Error, "{text}");
        }
        for text in ["Passwords do not match", "You don't have permission to do that"] {
            let plain = Notice { text: text.into(), kind: NoticeKind::Plain, ..Notice::default() };
            assert_eq!(read(&plain, ""), Sentiment::Bad, "{text}");
        }
        assert_eq!(tone("3 sent, 2 failed", "", None), Tone::Error);
    }

    #[test]
    fn good_news_that_looks_like_bad_is_not_bad() {
        assert_eq!(tone("The file was deleted", "alert danger", Some(Colour::Red)), Tone::Success);
        assert_eq!(tone("Saved with no errors", "", None), Tone::Success);
        assert_eq!(tone("The user “error” was added", "success", Some(Colour::Green)), Tone::Success);
        for text in ["Settings saved. No files were deleted.", "Card added. Your CVC is never saved."] {
            assert_eq!(tone(text, "", None), Tone::Success, "{text}");
        }
        for text in ["Created issue “Cannot log in: invalid password”", "Rule 'Email is required' saved"] {
            assert_eq!(tone(text, "", None), Tone::Success, "{text}");
        }
        assert_eq!(tone("3 failed jobs queued for retry", "", None), Tone::Unknown);
        assert_eq!(tone("Error report sent", "", None), Tone::Unknown);
        assert_eq!(tone("Invitation declined", "", None), Tone::Unknown);
        assert_eq!(tone("This cannot be undone.", "", None), Tone::Unknown);
        assert_eq!(tone("Invoice 2041 is ready", "", None), Tone::Unknown);
    }

    #[test]
    fn cues_that_conflict_do_not_cancel_out() {
        let news = |text: &str, mark: &str, colour| {
            read(&Notice { text: text.into(), marks: vec![mark.into()], colour, ..Notice::default() }, "Add student")
        };
        assert_eq!(news("Your card was declined.", "checkout", None), Sentiment::Bad);
        assert_eq!(news("Access denied.", "", None), Sentiment::Bad);
        assert_eq!(news("3 sent, 2 failed", "success", None), Sentiment::Mixed);
        assert_eq!(news("Saved", "error", None), Sentiment::Mixed);
        assert_eq!(news("Saved", "", Some(Colour::Red)), Sentiment::Mixed);
        assert_eq!(news("Discounts over 30% need a manager", "", Some(Colour::Amber)), Sentiment::Warning);
    }

    #[test]
    fn a_good_word_in_a_denial_or_a_demand_is_no_good_news() {
        for text in ["Nicht gespeichert", "Complete step 2 first", "Drafts can only be saved by editors", "未保存成功"]
        {
            assert_ne!(tone(text, "", None), Tone::Success, "{text}");
        }
    }
}
