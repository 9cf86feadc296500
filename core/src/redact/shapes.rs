//! Recognizes card numbers, IBANs and keys that no password field has held.

use super::names::SECRET_NAME;
use crate::model::{LazyRegex, pattern, spaced};

const SHORTEST_TOKEN: usize = 20;
/// What may stand between the groups of a long number.
pub(super) const SEPARATORS: [char; 5] = [' ', '+', '-', '\u{a0}', '\u{202f}'];

/// `name` is that of its field or its parameter.
pub(crate) fn looks_secret(name: &str, value: &str) -> bool {
    let is_of_token = |letter: char| letter.is_ascii_alphanumeric() || "_=+".contains(letter);
    let is_token = value.len() >= SHORTEST_TOKEN && value.chars().all(is_of_token) && value.contains(char::is_numeric);
    SECRET_NAME.is_match(name) || (is_token && value.contains(char::is_alphabetic)) || is_card_number(value)
}

/// Whether a value is a card's number, a group of it or its code, by its shape and the name of its field together.
pub(crate) fn is_of_card(name: &str, value: &str) -> bool {
    static NUMBER: LazyRegex = pattern!(r"card|karte|carte|tarjeta|cartão| (cc ?n(o|um|umber)|pan) ");
    static SHORT: LazyRegex = pattern!(r" (cv[vc]2?|csc|security code|card ?(code|number\d?)) ");
    let is_short = (3..=4).contains(&value.len()) && value.bytes().all(|it| it.is_ascii_digit());
    (is_short && SHORT.is_match(&spaced(name))) || (is_card_number(value) && NUMBER.is_match(&spaced(name)))
}

/// By its shape and its check digits, after ISO 13616.
pub(crate) fn is_iban(value: &str) -> bool {
    static SHAPE: LazyRegex = pattern!(r"(?i)^[a-z]{2}\d\d[a-z\d]{11,30}$");
    let plain = value.replace(SEPARATORS, "");
    let rest = |rest: u32, digit: u32| (rest * if digit < 10 { 10 } else { 100 } + digit) % 97;
    SHAPE.is_match(&plain)
        && plain[4..].chars().chain(plain[..4].chars()).filter_map(|it| it.to_digit(36)).fold(0, rest) == 1
}

/// By its length and Luhn's check.
pub(super) fn is_card_number(value: &str) -> bool {
    let digits: Option<Vec<_>> =
        value.chars().filter(|it| !SEPARATORS.contains(it)).map(|it| it.to_digit(10)).collect();
    let weighed = |(nth, digit): (usize, &u32)| if nth % 2 == 1 { digit * 2 % 10 + digit / 5 } else { *digit };
    digits.is_some_and(|all| {
        (14..=19).contains(&all.len()) && all.iter().rev().enumerate().map(weighed).sum::<u32>() % 10 == 0
    })
}

#[cfg(test)]
mod tests {
    use super::looks_secret;

    #[test]
    fn a_secret_is_told_by_its_name_or_its_shape() {
        for (name, value) in [
            ("CVC", "123"),
            ("access_token", "a"),
            ("Number", "4242 4242 4242 4242"),
            ("Key", "sk_live_51H8aZk2eZvKYlo2C"),
        ] {
            assert!(looks_secret(name, value), "{name}");
        }
        for (name, value) in [
            ("Shipping", "Post"),
            ("Author", "Ada"),
            ("Order", "4242424242424241"),
            ("Mail", "ada.lovelace.1815@example.com"),
        ] {
            assert!(!looks_secret(name, value), "{name}");
        }
    }
}
