//! Which headers a caller may write.

use crate::browser::HeaderList;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Headers, quote};

const MOST_BYTES: usize = 64 << 10;

/// Refuses what would end a header early or begin another. No error quotes a value, which may be a secret.
pub(crate) fn checked(headers: &Headers) -> Result<HeaderList> {
    if headers.iter().map(|(name, value)| name.len() + value.len()).sum::<usize>() > MOST_BYTES {
        return Err(Error::new(ErrorCode::LimitExceeded, "the headers are longer than 64 KiB"));
    }
    let check = |(name, value): (&str, &str)| {
        let (start, rest) = name.split_at(name.find(|letter| !is_in_token(letter)).unwrap_or(name.len()));
        if start.is_empty() || !rest.is_empty() {
            return Err(Error::invalid(format!("a header's name is not valid after {}", quote(start)))
                .with_hint("a name has letters, digits and hyphens, and no colon or space"));
        }
        if value.contains(|letter: char| letter.is_control() && letter != '\t') {
            return Err(Error::invalid(format!("the header {name} has a control character"))
                .with_hint("a value is one line, with no line break at its end"));
        }
        Ok((name.to_owned(), value.trim().to_owned()))
    };
    headers.iter().map(check).collect()
}

/// Whether it may stand in the name of a header or a method.
pub(super) fn is_in_token(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(letter)
}

/// Whether only the browser may put it in a request.
pub(super) fn is_reserved(name: &str) -> bool {
    const RESERVED: &[&str] = &[
        "available-dictionary",
        "connection",
        "content-length",
        "cookie",
        "cookie2",
        "host",
        "keep-alive",
        "set-cookie",
        "te",
        "trailer",
        "transfer-encoding",
        "upgrade",
    ];
    let name = name.to_ascii_lowercase();
    RESERVED.contains(&name.as_str()) || name.starts_with("proxy-")
}

pub(super) fn carries_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let signs = ["auth", "credential", "csrf", "jwt", "key", "pass", "secret", "session", "signature", "token"];
    signs.iter().any(|sign| name.contains(sign))
}
