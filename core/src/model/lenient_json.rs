//! JSON as a browser writes it.

use serde::de::DeserializeOwned;

/// Parses JSON whose strings may hold lone UTF-16 surrogates, as any page can arrange. They become U+FFFD.
pub(crate) fn parse_lenient<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&mend_surrogates(json)))
}

fn mend_surrogates(json: &str) -> String {
    let unit_at = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (kept, length) = match (unit_at(rest), rest.get(6..).and_then(unit_at)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (&rest[..12], 12),
            (Some(0xD800..=0xDFFF), _) => ("\u{FFFD}", 6),
            _ if rest.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        mended.push_str(kept);
        rest = &rest[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use super::parse_lenient;

    #[test]
    fn lone_surrogates_are_replaced_and_all_else_is_kept() {
        let text: String = parse_lenient(r#""a\ud800b\udfff \ud83d\ude00 \\ud800 \u00e9\n\ud800""#).unwrap();
        assert_eq!(text, "a\u{FFFD}b\u{FFFD} 😀 \\ud800 é\n\u{FFFD}");
    }
}
