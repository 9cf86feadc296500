//! What can keep input from an element, and how a caller is told of it.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Element, Use};
use crate::error::{Error, ErrorCode};

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "hindrance", rename_all = "lowercase")]
pub(super) enum Obstruction {
    Gone,
    Hidden,
    /// `passing` if the page shows that it is busy, so that this may end by itself.
    Disabled {
        passing: bool,
    },
    ReadOnly,
    Unsuited,
    Outside,
    Busy,
    Moving,
    Covered {
        by: String,
        #[serde(default)]
        passing: bool,
    },
}

impl Obstruction {
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Busy | Self::Moving | Self::Disabled { passing: true } | Self::Covered { passing: true, .. }
        )
    }

    pub fn error(&self, element: &Element, usage: Use) -> Error {
        use ErrorCode::{Covered, Disabled, InvalidRequest, NotEditable, Timeout};
        let (code, state, hint) = match (self, usage) {
            (Self::Gone, _) => return element.gone(),
            (Self::Hidden, _) => return element.not_visible(),
            (Self::Disabled { .. }, _) => (Disabled, "is disabled", "do what the page asks for first"),
            (Self::ReadOnly, _) => (NotEditable, "is read-only", "look for a control that changes it"),
            (Self::Unsuited, Use::Tick) => (NotEditable, "cannot be ticked", "use click"),
            (Self::Unsuited, Use::Choose) => (NotEditable, "does not look like a list", "click it, then its option"),
            (Self::Unsuited, _) => (NotEditable, "takes no text", "name a text field, or use select, check or click"),
            (Self::Outside, _) => (InvalidRequest, "does not reach to that position", "describe gives its size"),
            (Self::Busy, _) => (Timeout, "is in a part of the page that stays busy", "give a longer timeout_ms"),
            (Self::Moving, _) => (Timeout, "does not stop moving", "give a longer timeout_ms"),
            (Self::Covered { by, .. }, _) => {
                (Covered, &*format!("is covered by {by}"), "close or answer what covers it")
            }
        };
        Error::new(code, format!("{} {state}", element.mention)).with_hint(hint)
    }
}
