//! Suggests names for one that is not known.

use crate::error::Error;
use crate::model::{clip, quote};

const NAMES_SUGGESTED: usize = 4;

/// The error for a name that is none of those known, with the nearest of them.
pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let wanted = clip(name, 100).to_lowercase();
    let nearness = |known: &str| {
        let known = known.to_lowercase();
        f64::from(u8::from(known.contains(&wanted))) + strsim::normalized_damerau_levenshtein(&known, &wanted)
    };
    let mut near: Vec<_> = known.map(|known| (nearness(known), known)).collect();
    near.sort_by(|one, other| other.0.total_cmp(&one.0));
    let near: Vec<_> = near.into_iter().take(NAMES_SUGGESTED).map(|(_, known)| quote(known)).collect();
    Error::invalid(format!("there is no {kind} {}", quote(name)))
        .with_hint(format!("the nearest are {}", near.join(", ")))
}
