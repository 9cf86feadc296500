//! Numbers as pages write them: with any grouping of digits, a sign, and a scale such as `k` or `万`.

use regex_lite::Captures;

use crate::model::{LazyRegex, pattern, quote};

static NUMBER: LazyRegex =
    pattern!(r"([-−–(]\s?[^\w\s]?)?(\d+(?:[.,]\d+|[ '’\u{a0}\u{202f}]\d{3}\b)*|\.\d+)([kKM]\b|[千万萬億亿천만억]+)?");

static DECIMAL_COMMA: LazyRegex = pattern!(r"\d,\d\d?\b");
/// `m` may be metres or millions, and `b` bytes or billions.
static UNSURE_SCALE: LazyRegex = pattern!(
    r"\d([mBbT]|bn|\s[kKMB]|\s?(?i:thousand|[mbt]r?illions?|mio|mrd|tsd|lakhs?|crores?))\b|\d ?[百兆조]|\d [千万萬億亿천만억]"
);
/// The sign of `DR` and `CR` depends on the account, and a triangle is a minus in Japan and a rise elsewhere.
static UNSURE_SIGN: LazyRegex = pattern!(r"\d\s?(?i:dr|cr)\b|\b(?i:dr|cr)\.?\s?\W?\d|[▲△]");
static CENTS: LazyRegex = pattern!(r"\d[.,]\d\d\b");
const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];
const MINUS: [char; 3] = ['-', '−', '–'];

/// The one number in a text, or why it has none that is certain. `earlier` is the element's first text, which may show
/// what a comma means.
pub(super) fn number_in(text: &str, earlier: &str) -> Result<f64, String> {
    let mut all = NUMBER.captures_iter(text);
    let (Some(found), None) = (all.next(), all.next()) else {
        return Err(format!("{} does not show one number", quote(text)));
    };
    if UNSURE_SCALE.is_match(text) {
        return Err(format!("in {}, the number's scale is not sure", quote(text)));
    }
    let digits: String = found[2].chars().filter(|it| it.is_ascii_digit() || ".,".contains(*it)).collect();
    let may_be_thousands = |before: &str, after: &str| {
        after.len() == 3 && (1..=3).contains(&before.len()) && !before.starts_with('0') && !before.contains(['.', ','])
    };
    let (whole, fraction) =
        match digits.rfind(['.', ',']).map(|at| (&digits[..at], &digits[at..=at], &digits[at + 1..])) {
            None => (&*digits, ""),
            Some((before, mark, _)) if before.contains(mark) => (&*digits, ""),
            Some((before, _, after)) if !may_be_thousands(before, after) => (before, after),
            Some((before, ",", after)) if DECIMAL_COMMA.is_match(earlier) => (before, after),
            Some((_, ",", _)) => (&*digits, ""),
            Some(_) => return Err(format!("in {}, the point may part thousands or decimals", quote(text))),
        };
    let number: f64 =
        format!("0{}.{fraction}0", whole.replace(['.', ','], "")).parse().map_err(|_| "it is no number")?;
    let scale: f64 = found.get(3).into_iter().flat_map(|units| units.as_str().chars()).filter_map(scale_of).product();
    let sign = sign_of(text, &found).ok_or_else(|| format!("in {}, the number's sign is not sure", quote(text)))?;
    Ok(number * scale * sign)
}

fn scale_of(unit: char) -> Option<f64> {
    match unit {
        'k' | 'K' | '千' | '천' => Some(1e3),
        '万' | '萬' | '만' => Some(1e4),
        'M' => Some(1e6),
        '億' | '亿' | '억' => Some(1e8),
        _ => None,
    }
}

/// Accounts put a loss in brackets, or the minus after it. Brackets within a sentence may as well hold an aside.
fn sign_of(text: &str, found: &Captures<'_>) -> Option<f64> {
    let whole = found.get(0)?;
    let (before, after) = (&text[..whole.start()], &text[whole.end()..]);
    let lead = found.get(1).map_or("", |lead| lead.as_str());
    let leads = lead.starts_with(MINUS) && !lead.ends_with(' ') && !before.ends_with(char::is_alphanumeric);
    let trails = after.strip_prefix(MINUS).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
    let is_sum = text.contains(CURRENCIES) || CENTS.is_match(text);
    let is_bracketed_sum = is_sum && (before.contains('(') || lead.starts_with('(')) && after.contains(')');
    let stands_alone = !before.contains(char::is_alphabetic) && !after.contains(char::is_alphabetic);
    match () {
        () if UNSURE_SIGN.is_match(text) => None,
        () if leads || trails => Some(-1.0),
        () if is_bracketed_sum => stands_alone.then_some(-1.0),
        () => Some(1.0),
    }
}

/// Whether quoting `words` from between `before` and `after` leaves out a number's sign or scale. Accounts write a loss
/// as `($250.00)`, `25.00-` or `25.00 DR`.
pub(crate) fn cuts_number(before: &str, words: &str, after: &str) -> bool {
    static SUM: LazyRegex = pattern!(r"^[$€£¥₹]?[\d,.]*\d[.,]\d\d$|^[$€£¥₹][\d,.]+$");
    static TRAILING_SIGN: LazyRegex = pattern!(r"^(-( |$)| ?[dc]r\b)");
    let is_digit = |letter: char| letter.is_ascii_digit();
    let is_scale = |letter: char| letter == '^' || scale_of(letter).is_some();
    let cuts = |left: &str, right: &str| {
        (left.ends_with(MINUS) && right.trim_start_matches(CURRENCIES).starts_with(is_digit))
            || (left.ends_with(is_digit) && right.starts_with(is_scale))
    };
    let is_bracketed = before.trim_end_matches(CURRENCIES).ends_with('(') && after.starts_with(')');
    cuts(before, words)
        || cuts(words, after)
        || (is_bracketed && SUM.is_match(words))
        || (words.ends_with(is_digit) && TRAILING_SIGN.is_match(after))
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
            ("($250.00)", -250.0),
            ("$(1,250.00)", -1250.0),
            ("25.00-", -25.0),
            ("CHF 25.-", 25.0),
            ("3-star", 3.0),
            ("3万円", 30_000.0),
            ("2千万", 20_000_000.0),
        ] {
            assert_eq!(number_in(text, ""), Ok(number), "{text}");
        }
        assert_eq!(number_in("1,659 €", "1,65 €"), Ok(1.659));
        for text in [
            "none",
            "3 of 12",
            "1.234",
            "10:15",
            "$1.2B",
            "3 million",
            "$25.00 DR",
            "Total ($250.00)",
            "▲300",
            "2 lakh",
            "10^6",
        ] {
            assert!(number_in(text, "").is_err(), "{text}");
        }
    }
}
