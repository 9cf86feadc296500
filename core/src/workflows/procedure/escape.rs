//! Escapes a bound value for its place, so that it is never read as part of a URL's structure, CSS, HTML, a path or a
//! regular expression.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::model::{one_line, origin_of};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Escape {
    Plain,
    /// The start of a URL, which must be http or https.
    Address,
    UrlPart,
    Css,
    Html,
    FileName,
    Regex,
}

/// A regular expression for just this text, in a syntax that JavaScript and Python read alike.
pub(super) fn regex_text(text: &str) -> String {
    text.chars().flat_map(|it| r"\.+*?()|[]{}^$".contains(it).then_some('\\').into_iter().chain([it])).collect()
}

impl Escape {
    /// The error says what the value would have to be.
    pub fn apply(self, text: &str) -> Result<String, &'static str> {
        let is_dot_segment = matches!(text, "" | "." | "..");
        match self {
            Self::Plain => Ok(text.into()),
            Self::Address => origin_of(text).map(|_| text.into()).ok_or("an http or https URL"),
            // A browser resolves `.` and `..` even if they are percent-encoded.
            Self::UrlPart if is_dot_segment && !text.is_empty() => Err("a part of a URL"),
            Self::UrlPart => Ok(utf8_percent_encode(text, RESERVED).to_string()),
            Self::Css => {
                let escape =
                    |it: char| if it.is_ascii_alphabetic() { it.into() } else { format!("\\{:06x} ", it as u32) };
                Ok(text.chars().map(escape).collect())
            }
            Self::Html => Ok(html_escape::encode_quoted_attribute(text).into()),
            Self::FileName if is_dot_segment || text.contains(['/', '\\', ':']) => Err("a plain name of a file"),
            Self::FileName => Ok(text.into()),
            Self::Regex => Ok(regex_text(&one_line(text))),
        }
    }
}
