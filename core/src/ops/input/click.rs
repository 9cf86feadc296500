//! Clicking and pointing.

pub use crate::browser::{Modifier, MouseButton};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::browser::{Clicks, Gesture, Point, page_calls};
use crate::call::options;
use crate::error::{Error, Result};
use crate::model::Target;
use crate::observe::Input;
use crate::operation::operation;
use crate::page::locate::{Aim, Element, Use};
use crate::runtime::{Act, Action, InputClass};
use crate::verdict::{Intent, Postcondition};

page_calls! { Element:
    fn click_by_script() -> ();
    fn steady_under_pointer() -> ();
}

/// A point of an element, in CSS pixels from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Position {
    /// To the right.
    pub x: f64,
    /// Down.
    pub y: f64,
}

impl From<(f64, f64)> for Position {
    fn from((x, y): (f64, f64)) -> Self {
        Self { x, y }
    }
}

impl From<Position> for Point {
    fn from(Position { x, y }: Position) -> Self {
        Self { x, y }
    }
}

/// Clicks an element, once it is visible, enabled, stable and not covered.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Click {
    /// What to click.
    pub target: Target,
    /// The button: left by default.
    pub button: Option<MouseButton>,
    /// 2 for a double click, 3 for a triple one.
    pub count: Option<u8>,
    /// Keys to hold during the click.
    #[serde(default)]
    pub modifiers: Vec<Modifier>,
    /// Where in the element, as on a canvas.
    pub position: Option<Position>,
    /// Whether to dispatch the click by script, even if the element is hidden or covered. A last resort.
    #[serde(default)]
    pub by_script: bool,
}
operation!(Click, "click", Input, Input -> (), Acts; DefaultTool, RunTool(&["target", "count", "expect", "dialog"]));
options!(Click { button: MouseButton, count: u8, position: into Position, by_script: bool, modifiers: into Vec<Modifier> });

impl Action for Click {
    fn validate(&self) -> Result<()> {
        let invalid = |message| Err(Error::invalid(message));
        let is_plain = self.button.unwrap_or_default() == MouseButton::Left && self.modifiers.is_empty();
        match self.count.unwrap_or(1) {
            0 | 4.. => invalid("a click's count is 1, 2 or 3"),
            count if self.by_script && (count > 1 || !is_plain || self.position.is_some()) => {
                invalid("a click by script takes no button, count, modifiers or position")
            }
            _ => Ok(()),
        }
    }

    fn aim(&self) -> Option<Aim<'_>> {
        let usage = if self.by_script { Use::Script } else { Use::Press };
        Some(Aim { target: &self.target, usage, offset: self.position.map(Into::into) })
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let aimed = act.aimed()?;
        if self.by_script {
            act.begin(Input::None, Intent::Open).await?;
            act.deliver_as(&InputClass::Pressing, aimed.element.click_by_script()).await?;
        } else {
            let (button, count) = (self.button.unwrap_or_default(), self.count.unwrap_or(1));
            if aimed.facts.is_styled_picture {
                act.send(Gesture::Move(aimed.point)).await?;
                aimed.element.steady_under_pointer().await?;
            }
            let clicks = Clicks { at: aimed.point, button, count, modifiers: self.modifiers.clone() };
            act.watch_and_send(Gesture::Click(clicks), Input::Press, Intent::Open).await?;
        }
        Ok(Postcondition::None)
    }
}

/// Moves the pointer over an element, and leaves it there.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Hover {
    /// What to hover over.
    pub target: Target,
    /// Where in the element, as on a chart.
    pub position: Option<Position>,
}
operation!(Hover, "hover", Input, Browse -> (), Acts; DefaultTool, Repeatable, RunTool(&["target"]));
options!(Hover { position: into Position });

impl Action for Hover {
    fn aim(&self) -> Option<Aim<'_>> {
        Some(Aim { target: &self.target, usage: Use::Hover, offset: self.position.map(Into::into) })
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        act.begin(Input::Hover, Intent::Open).await?;
        act.send(Gesture::Move(act.aimed()?.point)).await?;
        Ok(Postcondition::None)
    }
}
