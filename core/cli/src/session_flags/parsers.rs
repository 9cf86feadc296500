//! Parsers for the values of flags.

use serde::de::DeserializeOwned;
use surehand::Geolocation;
use surehand::embed::command::plain_problem;

/// A variant of an enum, by its name on the wire.
pub(super) fn word<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(text.to_lowercase().into()).map_err(|error| plain_problem(&error.to_string()))
}

pub(super) fn size(text: &str) -> Result<(u32, u32), &'static str> {
    pair(text, &['x', 'X', '×', ',']).ok_or("write it as 1280x720")
}

pub(super) fn position(text: &str) -> Result<Geolocation, &'static str> {
    pair(text, &[',']).map(|(north, east)| Geolocation::new(north, east)).ok_or("write it as 48.86,2.35")
}

fn pair<T: std::str::FromStr>(text: &str, separators: &[char]) -> Option<(T, T)> {
    let (first, second) = text.split_once(separators)?;
    first.trim().parse().ok().zip(second.trim().parse().ok())
}
