//! The pointer.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Act, Action};
use crate::error::Result;
use crate::input::Gesture;
use crate::locate::Use;
use crate::model::Target;
use crate::operation::operation;
use crate::verify::{Claim, Input, Intent};

/// Clicks an element, once it is visible, enabled, at rest, and what the pointer would really hit.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Click {
    /// What to click.
    pub target: Target,
}
operation!(Click, "click", Input, Input -> (), Acts);

impl Action for Click {
    fn target(&self) -> Option<(&Target, Use)> {
        Some((&self.target, Use::Press))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Claim> {
        act.begin(Input::Press, Intent::Open).await?;
        act.send(Gesture::Click(act.aimed()?.point)).await?;
        Ok(Claim::None)
    }
}

/// Moves the pointer over an element, and leaves it there.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Hover {
    /// What to point at.
    pub target: Target,
}
operation!(Hover, "hover", Input, Browse -> (), Acts);

impl Action for Hover {
    fn target(&self) -> Option<(&Target, Use)> {
        Some((&self.target, Use::Hover))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Claim> {
        act.begin(Input::Hover, Intent::Open).await?;
        act.send(Gesture::Move(act.aimed()?.point)).await?;
        Ok(Claim::None)
    }
}
