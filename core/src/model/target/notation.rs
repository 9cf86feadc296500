//! The ways in which a target is written as a string.

use crate::model::text::clip;
use crate::model::{LazyRegex, pattern};

pub(super) fn ref_number(text: &str) -> Option<u64> {
    let digits = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text).strip_prefix('e')?;
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
}

/// `point=120,40`.
pub(super) fn point(text: &str) -> Option<(f64, f64)> {
    let (x, y) = text.strip_prefix("point=")?.split_once(',')?;
    let pixels = |number: &str| number.trim().parse().ok().filter(|pixels: &f64| pixels.is_finite());
    pixels(x).zip(pixels(y))
}

/// The role, the name and the rest of a line that was copied from a snapshot, such as `button "Save" [e6]`.
pub(super) fn snapshot_line(text: &str) -> Option<(&str, String, &str)> {
    let (role, rest) = text.split_once(' ').filter(|(role, _)| role.bytes().all(|byte| byte.is_ascii_lowercase()))?;
    let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
    let name = strings.next()?.ok()?;
    Some((role, name, rest[strings.byte_offset()..].trim()))
}

/// Such a string is searched for as text, since a page may well show `#save` or `@e3`. The hint is for when none does.
pub(super) fn hint_for_foreign_syntax(text: &str) -> Option<String> {
    static REF: LazyRegex = pattern!(r"^\[?(?:@|(?:aria-)?ref ?[=:] ?|uid=)(?:f\d+)?(e\d+)\]?$");
    static PLAYWRIGHT: LazyRegex =
        pattern!(r"^(page\.)?(get_?by|getBy|locator\()|^(internal:)?role=|:has-text\(|:text\(| >> ");
    static CSS: LazyRegex = pattern!(r"^[a-z\d]*([#.][A-Za-z_][\w-]*|\[[\w-]+[\]=*^$~|]|:nth-)|^[a-z\d]+ > [a-z]");
    static FILE_OR_HOST: LazyRegex = pattern!(r"^\w+\.\w{2,4}$");
    static CUE: LazyRegex = pattern!(r" \((bold|highlighted|struck|more on hover|icon\b)[^()]*\)$");
    let written = clip(text, 100);
    Some(match REF.captures(text) {
        Some(found) => format!("write a ref as {}", &found[1]),
        None if text.trim_start_matches(['(', '.']).starts_with("//") || text.starts_with("/html") => {
            format!("for XPath, write xpath={written}")
        }
        None if PLAYWRIGHT.is_match(text) => {
            r#"write a role and a name as button "Save", or give just the text"#.into()
        }
        None if CSS.is_match(text) && !FILE_OR_HOST.is_match(text) => format!("for a selector, write css={written}"),
        None if CUE.is_match(text) => "leave out the cue in round brackets: it is no part of the text".into(),
        None => return None,
    })
}
