//! A target that outlasts the session.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::Result;
use crate::model::{Outcome, Target};
use crate::operation::operation;
use crate::page::locate::{LocatorBasis, Purpose};
use crate::runtime::{Context, Task, compact_as, observed};

/// Returns the most stable target that matches only this element. Use it in saved scripts, where a ref would expire.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProposeLocator {
    /// The element.
    pub target: Target,
}
operation!(ProposeLocator, "propose_locator", Reading, Read -> ProposedLocator; Unrecorded);

/// A target that has been tested, and matches only its element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProposedLocator {
    /// The target, as a string that you can pass to any operation.
    pub target: String,
    /// What it is based on.
    pub basis: LocatorBasis,
}

impl Task for ProposeLocator {
    /// Each target that is tried reads the page.
    const TIMEOUT_FACTOR: u32 = 3;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<ProposedLocator>> {
        let tab = context.tab().await?;
        let element = context.find(&tab, &self.target, Purpose::Inspect).await?;
        let clue = context.locator(&tab).propose(&element).await?;
        let caveat = if clue.basis == LocatorBasis::Position { ", but only by its position" } else { "" };
        observed(
            ProposedLocator { target: json!(clue.target).to_string(), basis: clue.basis },
            format!("this target finds {} and no other{caveat}", element.mention),
        )
    }
}

compact_as!(ProposedLocator, |it| it.target.clone());
