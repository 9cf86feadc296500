//! The ways in which a target is written as a string.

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
