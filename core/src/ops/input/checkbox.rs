//! Boxes, switches and radio buttons.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Error, ErrorCode, Result};
use crate::model::Target;
use crate::operation::operation;
use crate::page::locate::{Aim, Aimed, Element, Use};
use crate::runtime::{Act, Action};
use crate::verdict::{Intent, Postcondition};

/// Checks a checkbox, switch or radio button, unless it is already checked.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Check {
    /// What to check.
    pub target: Target,
}
operation!(Check, "check", Input, Edit -> (), Acts; SetsField, Repeatable, RunTool(&["target"]));

impl Action for Check {
    fn aim(&self) -> Option<Aim<'_>> {
        Some(Aim::new(&self.target, Use::Tick))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        set_ticked(act, true).await
    }
}

/// Unchecks a checkbox or switch, unless it is already unchecked.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Uncheck {
    /// What to uncheck.
    pub target: Target,
}
operation!(Uncheck, "uncheck", Input, Edit -> (), Acts; SetsField, Repeatable, RunTool(&["target"]));

impl Action for Uncheck {
    fn aim(&self) -> Option<Aim<'_>> {
        Some(Aim::new(&self.target, Use::Tick))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        set_ticked(act, false).await
    }
}

async fn set_ticked(act: &mut Act<'_>, wanted: bool) -> Result<Postcondition> {
    let Aimed { element: Element { mention, .. }, facts, .. } = act.aimed()?;
    let state = if wanted { "checked" } else { "unchecked" };
    if facts.checked == Some(wanted) {
        return Ok(Postcondition::Holds(format!("{mention} was already {state}")));
    }
    let cannot_uncheck =
        |why, hint| Err(Error::new(ErrorCode::NotEditable, format!("{mention} {why}")).with_hint(hint));
    if facts.checked.is_none() && !wanted {
        return cannot_uncheck("is partly checked, and a click would check it", "check it, and then uncheck it");
    }
    if facts.radio && !wanted {
        return cannot_uncheck("cannot be unchecked", "check another of its group");
    }
    act.click(act.aimed()?, Intent::State).await?;
    let asks_more = act.settle().await?.offers_choices();
    Ok(match act.read_back().await? {
        None => Postcondition::None,
        Some(now) if now.checked == Some(wanted.into()) => Postcondition::Holds(format!("{mention} is {state}")),
        Some(_) if asks_more => {
            Postcondition::Broken(format!("{mention} is not {state}, and the page has brought up new controls"))
        }
        Some(_) => Postcondition::Broken(format!("{mention} did not stay {state}")),
    })
}
