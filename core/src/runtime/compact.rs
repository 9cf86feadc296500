//! How each operation's data is told to a model.

use serde::Serialize;
use serde_json::json;

use crate::model::Image;

/// Data in few tokens. It follows the verify block, and does not repeat it.
pub(crate) trait Compact: Serialize + Sized {
    const IS_TOLD_BY_REASON: bool = false;

    fn compact(&self) -> String {
        if Self::IS_TOLD_BY_REASON { String::new() } else { json!(self).to_string() }
    }

    fn into_image(self) -> Option<Image> {
        None
    }
}

pub(crate) fn lines<T>(items: &[T], write: impl Fn(&T) -> String) -> String {
    items.iter().map(write).collect::<Vec<_>>().join("\n")
}

impl Compact for () {
    const IS_TOLD_BY_REASON: bool = true;
}
