//! How each operation's data is written for a language model.

use serde::Serialize;
use serde_json::json;

use crate::model::Image;

/// Data in few tokens. It follows the verify block, and does not repeat it.
pub(crate) trait Compact: Serialize + Sized {
    fn compact(&self) -> String {
        json!(self).to_string()
    }

    fn into_image(self) -> Option<Image> {
        None
    }
}

pub(crate) fn lines<T>(items: &[T], write: impl Fn(&T) -> String) -> String {
    items.iter().map(write).collect::<Vec<_>>().join("\n")
}

/// Implements [`Compact`] with one expression. Give an empty text if the verdict's reason says it all.
macro_rules! compact_as {
    ($type:ty, $write:expr) => {
        impl $crate::runtime::Compact for $type {
            fn compact(&self) -> String {
                let write: fn(&Self) -> String = $write;
                write(self)
            }
        }
    };
}
pub(crate) use compact_as;

compact_as!((), |()| String::new());
