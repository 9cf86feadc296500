//! The number that a text shows, however its language groups the digits.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::model::{pattern, quote};

static NUMBER: LazyLock<Regex> =
    pattern!(r"([-−–(]\s?[^\w\s]?)?(\d+(?:[.,]\d+|[ '’\u{a0}\u{202f}]\d{3}\b)*|\.\d+)([kKM]\b)?");

static DECIMAL_COMMA: LazyLock<Regex> = pattern!(r"\d,\d\d?\b");
/// Metres or millions, bytes or billions.
static UNSURE_SCALE: LazyLock<Regex> = pattern!(r"\d([mBbT]|bn|\s[kKMB]|\s?(?i:thousand|[mb]illions?|mio|mrd))\b");

/// Or why it has none that can be relied on. `earlier` is what stood in its place, which may tell what a comma means.
pub(super) fn number_in(text: &str, earlier: &str) -> Result<f64, String> {
    let mut all = NUMBER.captures_iter(text);
    let (Some(found), None) = (all.next(), all.next()) else {
        return Err(format!("{} does not show one number", quote(text)));
    };
    if UNSURE_SCALE.is_match(text) {
        return Err(format!("in {}, the number's scale is not sure", quote(text)));
    }
    let digits: String = found[2].chars().filter(|it| it.is_ascii_digit() || ".,".contains(*it)).collect();
    let (whole, fraction) =
        match digits.rfind(['.', ',']).map(|at| (&digits[..at], &digits[at..=at], &digits[at + 1..])) {
            None => (&*digits, ""),
            Some((before, mark, _)) if before.contains(mark) => (&*digits, ""),
            Some((before, mark, after))
                if after.len() == 3
                    && (1..=3).contains(&before.len())
                    && !before.starts_with('0')
                    && !before.contains(['.', ',']) =>
            {
                match mark {
                    "," if DECIMAL_COMMA.is_match(earlier) => (before, after),
                    "," => (&*digits, ""),
                    _ => return Err(format!("in {}, the point may part thousands or decimals", quote(text))),
                }
            }
            Some((before, _, after)) => (before, after),
        };
    let number: f64 =
        format!("0{}.{fraction}0", whole.replace(['.', ','], "")).parse().map_err(|_| "it is no number")?;
    let lead = found.get(1).map(|lead| (lead.as_str(), &text[..lead.start()]));
    let is_negative = lead.is_some_and(|(lead, before)| {
        !lead.starts_with('(') && !lead.ends_with(' ') && !before.ends_with(char::is_alphanumeric)
    });
    let scale = found.get(3).map_or(1.0, |unit| if unit.as_str() == "M" { 1e6 } else { 1e3 });
    Ok(number * scale * if is_negative { -1.0 } else { 1.0 })
}

#[cfg(test)]
mod tests {
    use super::number_in;

    #[test]
    fn a_number_is_read_in_any_grouping_or_else_refused() {
        for (text, number) in [
            ("$1,234.50", 1234.5),
            ("1.234,5 €", 1234.5),
            ("1\u{202f}234,5", 1234.5),
            ("1.234.567", 1_234_567.0),
            ("1,234 open", 1234.0),
            ("0.125", 0.125),
            ("−3,5 °C", -3.5),
            ("-$5", -5.0),
            ("–7", -7.0),
            ("Stock - 7", 7.0),
            ("Open (12)", 12.0),
            ("1.5k stars", 1500.0),
        ] {
            assert_eq!(number_in(text, ""), Ok(number), "{text}");
        }
        assert_eq!(number_in("1,659 €", "1,65 €"), Ok(1.659));
        for text in ["none", "3 of 12", "1.234", "10:15", "$1.2B", "3 million"] {
            assert!(number_in(text, "").is_err(), "{text}");
        }
    }
}
