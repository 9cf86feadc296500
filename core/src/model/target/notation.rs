//! The ways in which a target is written as a string.

use super::Fields;

pub(super) fn ref_number(text: &str) -> Option<u64> {
    let digits = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text).strip_prefix('e')?;
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
}

pub(super) fn read(text: &str) -> Fields {
    let none = Fields::default();
    if ref_number(text).is_some() {
        Fields { reference: Some(text.into()), ..none }
    } else if let Some(css) = text.strip_prefix("css=") {
        Fields { css: Some(css.into()), ..none }
    } else if let Some(words) = text.strip_prefix("text=") {
        Fields { text: Some(words.into()), ..none }
    } else if let Some(key) = text.strip_prefix("key=") {
        Fields { key: Some(key.into()), ..none }
    } else if let Some(mark) = text.strip_prefix("mark=").and_then(|number| number.trim().parse().ok()) {
        Fields { mark: Some(mark), ..none }
    } else {
        let formal = read_point(text).or_else(|| read_object(text)).or_else(|| read_notation(text));
        formal.unwrap_or(Fields { text: Some(text.into()), ..none })
    }
}

/// `point=120,40`.
fn read_point(text: &str) -> Option<Fields> {
    let (x, y) = text.strip_prefix("point=")?.split_once(',')?;
    let pixels = |number: &str| number.trim().parse().ok().filter(|pixels: &f64| pixels.is_finite());
    Some(Fields { x: Some(pixels(x)?), y: Some(pixels(y)?), ..Fields::default() })
}

/// An object target as text: the one form that every language, and a model's tool call, can pass on unchanged.
fn read_object(text: &str) -> Option<Fields> {
    text.starts_with('{').then(|| serde_json::from_str(text).ok())?.filter(|fields| *fields != Fields::default())
}

/// `button "Save"`, or `button "Save" [e6]` as it was copied from a snapshot.
fn read_notation(text: &str) -> Option<Fields> {
    let (role, rest) = text.split_once(' ').filter(|(role, _)| role.bytes().all(|byte| byte.is_ascii_lowercase()))?;
    let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
    let name = strings.next()?.ok()?;
    match rest[strings.byte_offset()..].trim() {
        "" => Some(Fields { role: Some(role.into()), name: Some(name), ..Fields::default() }),
        tail => ref_number(tail).map(|_| Fields { reference: Some(tail.into()), ..Fields::default() }),
    }
}
