//! A parameter that is one value or a list of them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
#[schemars(inline)]
pub(crate) enum Several<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> Several<T> {
    pub fn all(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

/// Lets a wrapper of `Several` be made from each of these types, and from an array or a vector of any of them.
macro_rules! several {
    ($name:ident of $item:ty: $($one:ty),*) => {
        $(impl From<$one> for $name {
            fn from(one: $one) -> Self {
                Self(Several::One(one.into()))
            }
        })*

        impl<T: Into<$item>> From<Vec<T>> for $name {
            fn from(many: Vec<T>) -> Self {
                Self(Several::Many(many.into_iter().map(Into::into).collect()))
            }
        }

        impl<T: Into<$item>, const N: usize> From<[T; N]> for $name {
            fn from(many: [T; N]) -> Self {
                Vec::from(many).into()
            }
        }
    };
}
pub(crate) use several;
