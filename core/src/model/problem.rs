//! Says why a value could not be read, in JSON's words and not in Rust's. serde's errors are only text.

const WHOLE_NUMBER: &str = "a whole number";

/// Rewrites a message of serde or of the YAML parser, so that it names no Rust type.
///
/// A value of the wrong type is left out, as it may be a PIN that was written as a number.
pub fn plain_problem(problem: &str) -> String {
    let parts = |start: &str| problem.strip_prefix(start).and_then(|rest| rest.rsplit_once(", expected "));
    if let Some((found, expected)) = parts("invalid type: ") {
        return format!("expected {}, not {}", wanted(expected), given(found));
    }
    if let Some((_, expected)) = parts("invalid value: ").or_else(|| parts("invalid length ")) {
        return format!("expected {}", range_of(expected).unwrap_or_else(|| wanted(expected)));
    }
    if let Some(rest) = problem.strip_prefix("unknown variant ") {
        return format!("unknown value {rest}");
    }
    let expected = match problem {
        "expected sequence start" => "a list",
        "expected mapping start" => "an object, written as `key: value`",
        "expected string scalar" | "cannot deserialize tagged scalar into string" => "a string",
        _ if problem.starts_with("cannot deserialize null into string") => "a string, not an empty value",
        _ => match problem.strip_prefix("invalid ").and_then(number) {
            Some(kind) => kind,
            None => return problem.to_owned(),
        },
    };
    format!("expected {expected}")
}

/// [`plain_problem`] for an error of the JSON parser, which may end with a line and a column.
pub(crate) fn plain_json_problem(error: &serde_json::Error) -> String {
    let (problem, place) = (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
    match problem.strip_suffix(place.as_str()) {
        Some(words) => format!("{}{place}", plain_problem(words)),
        None => plain_problem(&problem),
    }
}

fn number(rust_type: &str) -> Option<&'static str> {
    match rust_type {
        "u8" | "u16" | "u32" | "u64" | "usize" | "i8" | "i16" | "i32" | "i64" | "isize" => Some(WHOLE_NUMBER),
        "f32" | "f64" | "floating point" => Some("a number"),
        _ => None,
    }
}

fn range_of(rust_type: &str) -> Option<&'static str> {
    match rust_type {
        "u8" => Some("a whole number from 0 to 255"),
        "u16" => Some("a whole number from 0 to 65,535"),
        "u32" => Some("a whole number from 0 to 4,294,967,295"),
        "u64" | "usize" => Some("a whole number, 0 or more"),
        _ => None,
    }
}

fn wanted(expected: &str) -> &str {
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| expected.starts_with(*start));
    match expected {
        "a sequence" => "a list",
        "a map" => "an object",
        "path string" => "a path",
        "string or map" | "variant identifier" => "a string",
        _ if starts_with_any(&["struct ", "internally tagged enum "]) => "an object",
        _ if starts_with_any(&["enum "]) => "a string",
        _ => number(expected).unwrap_or(expected),
    }
}

fn given(found: &str) -> &'static str {
    match found.split([' ', '`', '"']).next().unwrap_or(found) {
        "string" | "character" => "a string",
        "integer" => "a number",
        "floating" => "a decimal number",
        "boolean" => "a boolean",
        "sequence" => "a list",
        "map" => "an object",
        "null" | "unit" => "null",
        _ => "this value",
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn no_message_names_a_rust_type() {
        for (problem, plain) in [
            ("invalid type: integer `4711`, expected a string", "expected a string, not a number"),
            ("invalid type: string \"a, expected b\", expected usize", "expected a whole number, not a string"),
            ("invalid type: unit value, expected struct Proxy", "expected an object, not null"),
            ("invalid type: integer `3`, expected enum Pace", "expected a string, not a number"),
            ("invalid value: integer `-1`, expected u64", "expected a whole number, 0 or more"),
            ("invalid length 1, expected struct Position with 2 elements", "expected an object"),
            ("invalid u64", "expected a whole number"),
            ("expected sequence start", "expected a list"),
            ("cannot deserialize null into string; use Option<String>", "expected a string, not an empty value"),
            ("missing field `target`", "missing field `target`"),
        ] {
            assert_eq!(plain_problem(problem), plain);
        }
    }

    #[test]
    fn a_json_error_keeps_its_place_and_names_no_rust_type() {
        let in_text = plain_json_problem(&serde_json::from_str::<u64>("true").unwrap_err());
        assert!(in_text.starts_with("expected a whole number, not a boolean at line 1 column "), "{in_text}");
        let in_value = plain_json_problem(&serde_json::from_value::<u64>(json!(true)).unwrap_err());
        assert_eq!(in_value, "expected a whole number, not a boolean");
    }

    #[test]
    fn a_bad_request_says_what_was_expected_and_what_to_do() {
        let click = |name: &str, value: Value| json!({ "op": "click", "target": "Save", name: value });
        for (request, words) in [
            (click("count", json!("2")), "in `count`: expected a whole number, not a string"),
            (click("count", json!(300)), "in `count`: expected a whole number from 0 to 255"),
            (click("count", json!(9)), "surehand click --help"),
            (click("button", json!("top")), "unknown value `top`, expected one of `left`"),
            (click("button", json!(3)), "expected a string, not a number"),
            (click("modifiers", json!("Shift")), "expected a list, not a string"),
            (click("position", json!(true)), "expected an object, not a boolean"),
            (click("target", json!({ "text": "a", "nth": "x" })), "expected a whole number, not a string"),
            (click("expect", json!("Saved")), "in `expect`: expected an object, not a string"),
            (click("timeout_ms", json!(1.5)), "expected a whole number, not a decimal number"),
            (json!({ "op": "screenshot", "scale": [] }), "expected a number, not a list"),
            (json!({ "op": "select", "target": "a", "option": 3 }), "expected a string, or a list of strings"),
        ] {
            let error = crate::catalogue::check(request).map(drop).unwrap_err();
            assert!(error.to_string().contains(words) && error.hint.is_some(), "{error}");
        }
    }
}
