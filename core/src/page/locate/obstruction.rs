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
    /// `passing` if the page shows that it is at work, and so this may end by itself.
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
    pub fn is_passing(&self) -> bool {
        matches!(
            self,
            Self::Busy | Self::Moving | Self::Disabled { passing: true } | Self::Covered { passing: true, .. }
        )
    }

    pub fn error(&self, element: &Element, usage: Use) -> Error {
        let (code, state, hint) = match (self, usage) {
            (Self::Gone, _) => return element.gone(),
            (Self::Hidden, _) => {
                (ErrorCode::NotVisible, "is not visible".into(), "open the menu, tab or section that holds it")
            }
            (Self::Disabled { .. }, _) => {
                (ErrorCode::Disabled, "is disabled".into(), "do what the page asks for first")
            }
            (Self::ReadOnly, _) => {
                (ErrorCode::NotEditable, "is read-only".into(), "look for a control that changes it")
            }
            (Self::Unsuited, Use::Tick) => (ErrorCode::NotEditable, "cannot be ticked".into(), "use click"),
            (Self::Unsuited, Use::Choose) => {
                (ErrorCode::NotEditable, "does not look like a list".into(), "click it, then its option")
            }
            (Self::Outside, _) => {
                (ErrorCode::InvalidRequest, "does not reach to that position".into(), "describe gives its size")
            }
            (Self::Unsuited, _) => {
                (ErrorCode::NotEditable, "takes no text".into(), "name a text field, or use select, check or click")
            }
            (Self::Busy, _) => {
                (ErrorCode::Timeout, "is in a part of the page that stays busy".into(), "give a longer timeout_ms")
            }
            (Self::Moving, _) => (ErrorCode::Timeout, "does not stop moving".into(), "give a longer timeout_ms"),
            (Self::Covered { by, .. }, _) => {
                (ErrorCode::Covered, format!("is covered by {by}"), "close or answer what covers it")
            }
        };
        Error::new(code, format!("{} {state}", element.mention)).with_hint(hint)
    }
}
