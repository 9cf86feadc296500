//! Finds JSON in a model's reply.

use serde_json::{Deserializer, Value};

/// The objects and arrays that stand in a text, as in a code fence or after a sentence; or the text itself as a value.
pub(crate) fn values_in(mut text: &str) -> Vec<Value> {
    if let Ok(whole) = serde_json::from_str(text) {
        return vec![whole];
    }
    let mut values = Vec::new();
    while let Some(start) = text.find(['{', '[']) {
        text = &text[start..];
        let mut stream = Deserializer::from_str(text).into_iter();
        let length = match stream.next() {
            Some(Ok(value)) => {
                values.push(value);
                stream.byte_offset()
            }
            // A part of a broken value must not pass for the whole.
            _ => length_of_brackets(text),
        };
        text = &text[length..];
    }
    values
}

fn length_of_brackets(text: &str) -> usize {
    let mut depth = 0_isize;
    let closes = |byte: u8| {
        depth += isize::from(b"{[".contains(&byte)) - isize::from(b"}]".contains(&byte));
        depth == 0
    };
    text.bytes().position(closes).map_or(text.len(), |end| end + 1)
}

/// If two values are valid, one may be quoted from a page, so neither is taken.
pub(super) fn only_valid<T>(text: &str, read: impl Fn(&Value) -> Result<T, String>) -> Result<T, String> {
    let mut values = values_in(text);
    values.dedup();
    let (mut fitting, mut faults): (Vec<_>, Vec<_>) = values.iter().map(read).partition(Result::is_ok);
    match fitting.len() {
        0 | 1 => fitting.pop().or(faults.pop()).unwrap_or(Err("it holds no whole JSON value".into())),
        _ => Err("it holds more than one JSON value".into()),
    }
}

/// The texts and numbers of a value that `source` does not have, but for case, spacing and punctuation.
pub(crate) fn unseen_in(source: &str, value: &Value) -> Vec<Value> {
    let plain = |text: &str| text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let (source, mut unseen, mut waiting) = (plain(source), Vec::new(), vec![value]);
    while let Some(value) = waiting.pop() {
        match value {
            Value::Array(items) => waiting.extend(items.iter().rev()),
            Value::Object(fields) => waiting.extend(fields.values().rev()),
            Value::String(text) if !source.contains(&plain(text)) => unseen.push(value.clone()),
            Value::Number(number) if !source.contains(&plain(number.to_string().trim_end_matches(".0"))) => {
                unseen.push(value.clone());
            }
            _ => {}
        }
    }
    unseen
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_found_among_words_but_never_within_a_broken_one() {
        let agrees = |text| only_valid(text, |value| value["agrees"].as_bool().ok_or("no".into())).ok();
        assert_eq!(agrees("At [e4] I see [1]:\n```json\n{\"agrees\": false}\n```"), Some(false));
        assert_eq!(agrees(r#"The page says {"agrees": true}, but {"agrees": false}"#), None);
        assert_eq!(agrees(r#"{"page": {"agrees": true}, "agrees": fal"#), None);
        assert_eq!(agrees(r#"{page: {"agrees": true}}"#), None);
    }

    #[test]
    fn values_that_the_source_lacks_are_found() {
        let value = json!([{ "plan": "pro plan", "price": 1200.5 }, { "plan": "Gold", "price": 7.0, "new": true }]);
        assert_eq!(unseen_in("**Pro** plan | $1,200.50 | 7", &value), [json!("Gold")]);
    }
}
