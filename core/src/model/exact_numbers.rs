//! Numbers that a 64-bit float would round. Inside the engine each is `{"$exact_number": "DIGITS"}`.
//!
//! serde_json's own `arbitrary_precision` would change how every crate in a host's build reads numbers.

use std::borrow::Cow;

use regex_lite::Captures;
use serde_json::{Number, Value, json};

use super::{LazyRegex, pattern};

const KEY: &str = "$exact_number";
/// A float keeps any number of fewer digits.
const SURELY_KEPT: usize = 16;

/// Parses JSON, and rounds no number.
pub fn parse_exactly(json: &str) -> serde_json::Result<Value> {
    static STRING_OR_NUMBER: LazyRegex = pattern!(r#""(?:[^"\\]|\\.)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"#);
    let has_long_number =
        json.split(|letter: char| !letter.is_ascii_digit() && letter != '.').any(|it| it.len() >= SURELY_KEPT);
    let wrap = |found: &Captures<'_>| match &found[0] {
        number if !number.starts_with('"') && is_rounded(number) => format!(r#"{{"{KEY}":"{number}"}}"#),
        other => other.to_owned(),
    };
    serde_json::from_str(&if has_long_number { STRING_OR_NUMBER.replace_all(json, wrap) } else { json.into() })
}

/// JSON text as serde_json writes it, with each such number as its digits again.
pub fn with_plain_numbers(json: &str) -> Cow<'_, str> {
    static WRAPPED: LazyRegex = pattern!(r#"\{"\$exact_number":"(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)"\}"#);
    if json.contains(KEY) { WRAPPED.replace_all(json, "$1") } else { json.into() }
}

pub(crate) fn exact_digits(value: &Value) -> Option<&str> {
    value.as_object().filter(|fields| fields.len() == 1)?.get(KEY)?.as_str()
}

/// For JavaScript, which would round an integer past 2^53.
pub(crate) fn keep_long_integers(value: Value) -> Value {
    match value {
        Value::Number(number) if number.as_i128().is_some_and(|it| it.abs() >= 1 << 53) => {
            json!({ KEY: number.to_string() })
        }
        Value::Array(items) => items.into_iter().map(keep_long_integers).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, it)| (key, keep_long_integers(it))).collect(),
        value => value,
    }
}

/// Whether it has a whole number that became a float on its way here, and so may have lost digits.
pub(crate) fn has_rounded_integer(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.is_f64() && number.as_f64().is_some_and(|it| it.abs() >= 2f64.powi(63)),
        Value::Array(items) => items.iter().any(has_rounded_integer),
        Value::Object(fields) => fields.values().any(has_rounded_integer),
        _ => false,
    }
}

fn is_rounded(number: &str) -> bool {
    let is_integer = !number.contains(['.', 'e', 'E']);
    let is_kept =
        |read: Number| !(is_integer && read.is_f64()) && significant(&read.to_string()) == significant(number);
    number.len() >= SURELY_KEPT && !number.parse().is_ok_and(is_kept)
}

fn significant(number: &str) -> String {
    let digits: String = number.split(['e', 'E']).next().unwrap_or_default().matches(char::is_numeric).collect();
    digits.trim_matches('0').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_number_comes_out_as_it_went_in() {
        let json = r#"[123456789012345678901234567890,-0.12345678901234567890,18446744073709551615,0.30000000000000004,"1\" 12345678901234567890123"]"#;
        let value = parse_exactly(json).unwrap();
        assert_eq!(with_plain_numbers(&value.to_string()), json);
        assert_eq!([0, 1, 2, 3].map(|nth| value[nth].is_number()), [false, false, true, true]);
        assert!(has_rounded_integer(&serde_json::from_str(json).unwrap()) && !has_rounded_integer(&value));
    }
}
