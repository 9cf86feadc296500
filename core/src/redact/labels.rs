//! Tokens that look like any id, and that only the words before them on the page give away.

use super::tokens::is_random;
use crate::model::{LazyRegex, pattern, spaced};

const LENGTHS: std::ops::RangeInclusive<usize> = 20..=400;

/// The words in a text that could be tokens. URLs are left to `tokens`.
pub(super) fn suspects_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_ascii_graphic() || "\"'`<>()[]{},;".contains(letter));
    let words = words.filter(|word| word.len() >= *LENGTHS.start() && !word.starts_with('/') && !word.contains("://"));
    let values = words.filter_map(|word| word.trim_end_matches(['.', '=']).rsplit(['=', ':']).next());
    values.filter(|value| LENGTHS.contains(&value.len()) && !value.contains('@') && is_random(value.as_bytes()))
}

/// Whether what comes after these words is a credential: they end in its name, or tell the user to keep it.
pub(super) fn announces_credential(before: &str) -> bool {
    static NAME: LazyRegex = pattern!(
        r"(token|jeton|secret|password|passwort|passphrase|トークン|令牌|密钥| apikey|",
        r" (api|access|secret|private|license|licence|stream|signing|client|app|application|recovery|setup) (key|schlüssel)|",
        r" (your|new) key)"
    );
    static FILLER: LazyRegex = pattern!(r"^( (is|value|copy|show|reveal|hide|below|created|generated|here))* $");
    static ADVICE: LazyRegex = pattern!(
        r" (copy (it|this|your|the)|(shown?|see|displayed|view)( \w+)? again|only( \w+){0,2} once|keep (it|this)|store (it|this)) "
    );
    static OTHER_NAME: LazyRegex = pattern!(r" (id|uuid|sha\d*|hash|commit|fingerprint|checksum|public key) $");
    let words = spaced(before);
    let after_name = NAME.find_iter(&words).last().map(|name| &words[name.end()..]);
    after_name.is_some_and(|rest| FILLER.is_match(rest) || (ADVICE.is_match(&words) && !OTHER_NAME.is_match(&words)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_told_by_the_words_before_it() {
        for words in
            ["API key:", "Your new token is", "csrf-token", "New token made. Copy it now, it will not be shown again."]
        {
            assert!(announces_credential(words), "{words}");
        }
        for words in ["Commit", "Fix the token refresh", "Token ID", "Public key", "Copy your secret now. Client ID"] {
            assert!(!announces_credential(words), "{words}");
        }
    }

    #[test]
    fn only_random_words_outside_addresses_are_suspects() {
        let text = "KEY=9f86d081884c7d659a2feaa0 at /a/0f86d081884c7d659a2feaa0, ten-tips-for-a-good-start-in-2031";
        assert_eq!(Vec::from_iter(suspects_in(text)), ["9f86d081884c7d659a2feaa0"]);
    }
}
