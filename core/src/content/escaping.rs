//! Keeps a page's text from being read as Markdown, or as surehand's own words.

use serde_json::Value;

use crate::model::Verdict;

const LONGEST_VERDICT: usize = 16;

/// Text as it can stand anywhere in a line of Markdown.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (at, letter) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + letter.len_utf8()..]);
        let is_markup = match letter {
            '\\' | '`' | '*' | '[' | ']' | '~' => true,
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            '<' => !after.starts_with(' '),
            '&' => after.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '#').starts_with(';'),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([letter]));
    }
    escaped
}

/// Escapes what is markup only at the start of a line. Inline markup begins with none of these signs.
pub(crate) fn escape_start(line: &str) -> String {
    let (number, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    let is_markup = match number {
        "" if rest.starts_with(['-', '+']) => !rest[1..].starts_with(char::is_alphanumeric),
        "" => rest.starts_with(['#', '>', '=', '|', ':']),
        _ => rest.strip_prefix(['.', ')']).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')),
    };
    if is_markup { format!("{number}\\{rest}") } else { line.to_owned() }
}

/// Escapes what could pass for a verdict, a ref or a cursor note. The line renders the same in Markdown and HTML.
pub(crate) fn defuse(line: &str) -> String {
    let mut parts = line.split("[e");
    let mut defused = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|it: char| it.is_ascii_digit());
        defused.extend([if rest.len() < part.len() && rest.starts_with(']') { "[&#101;" } else { "[e" }, part]);
    }
    if defused.split_once(':').is_some_and(|(start, _)| is_verdict(start)) {
        defused = defused.replacen(':', "&#58;", 1);
    }
    defused.replace("(cursor=", "(cursor&#61;")
}

fn is_verdict(start: &str) -> bool {
    let word = start.trim_matches(|it: char| !it.is_alphanumeric() && it != '<');
    word.len() <= LONGEST_VERDICT && serde_json::from_value::<Verdict>(Value::from(word)).is_ok()
}

/// Nothing can be escaped in code, so code like this is written as text.
pub(crate) fn imitates_surehand(code: &str) -> bool {
    code.lines().any(|line| defuse(line) != line)
}

/// A run of backticks that is longer than any in the code.
pub(crate) fn backticks_around(code: &str, least: usize) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// An address as the destination of a link.
pub(crate) fn escape_url(url: &str) -> String {
    let signs = [("(", "%28"), (")", "%29"), (" ", "%20"), ("\\", "%5C"), ("<", "%3C"), ("`", "%60")];
    signs.into_iter().fold(url.to_owned(), |url, (sign, code)| url.replace(sign, code))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in ["snake_case", "AT&T", "1 < 2", "3.5 kg", "-4 °C", "Note: see below", "é_ü"] {
            assert_eq!(defuse(&escape_start(&escape(text))), text);
        }
    }

    #[test]
    fn markup_is_escaped() {
        for (text, written) in [
            ("# a", r"\# a"),
            ("12. a", r"12\. a"),
            ("---", r"\---"),
            ("_a_ *b*", r"\_a\_ \*b\*"),
            ("[a](b) <i> &lt;", r"\[a\](b) \<i> \&lt;"),
        ] {
            assert_eq!(escape_start(&escape(text)), written);
        }
    }
}
