//! The wheel.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Act, Action};
use crate::browser::{Document, Handle};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::input::{Gesture, Point};
use crate::locate::{Element, Purpose, through_frames};
use crate::model::Target;
use crate::operation::operation;
use crate::verify::{Claim, Input, Intent};

/// Part of the last screen stays in view, so that no line is skipped.
const SCREENFUL: f64 = 0.85;

/// Scrolls the page or a part of it. With a target and no direction, brings the target into view.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Scroll {
    /// Which way; down if neither this nor a target is given.
    pub direction: Option<Direction>,
    /// How far, in CSS pixels; most of a screen if not given.
    pub pixels: Option<u32>,
    /// An element in the part to scroll, or the element to bring into view.
    pub target: Option<Target>,
}
operation!(Scroll, "scroll", Input, Browse -> (), Acts);
options!(Scroll { direction: Direction, pixels: u32, target: into Target });

/// A way to scroll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Direction {
    /// Towards the top.
    Up,
    /// Towards the bottom.
    Down,
    /// Towards the left edge.
    Left,
    /// Towards the right edge.
    Right,
}

#[derive(Deserialize)]
struct Plan {
    point: Point,
    screenful: f64,
    from: Position,
}

#[derive(Deserialize)]
struct Position {
    at: i64,
    end: i64,
}

impl Action for Scroll {
    async fn perform(&self, act: &mut Act<'_>) -> Result<Claim> {
        let element = match &self.target {
            Some(target) => Some(act.context.find(&act.tab, target, Purpose::See).await?),
            None => None,
        };
        match element {
            Some(element) if self.direction.is_none() && self.pixels.is_none() => bring_into_view(act, &element).await,
            Some(element) => self.turn_wheel(act, &element.document, Some(element.handle)).await,
            None => self.turn_wheel(act, &act.tab.parsed_documents().await?[0], None).await,
        }
    }
}

impl Scroll {
    async fn turn_wheel(&self, act: &mut Act<'_>, document: &Document, handle: Option<Handle>) -> Result<Claim> {
        let direction = self.direction.unwrap_or(Direction::Down);
        let plan: Plan = document.ask("planScroll", json!({ "handle": handle, "direction": direction })).await?;
        let at = through_frames(document, plan.point).await?.ok_or_else(|| {
            Error::new(ErrorCode::NotVisible, "the part to scroll is not in view")
                .with_hint("scroll to it first, with no direction")
        })?;
        let distance = self.pixels.map_or(plan.screenful * SCREENFUL, f64::from);
        let (right, down) = match direction {
            Direction::Up => (0.0, -distance),
            Direction::Down => (0.0, distance),
            Direction::Left => (-distance, 0.0),
            Direction::Right => (distance, 0.0),
        };
        act.begin(Input::None, Intent::State).await?;
        act.send(Gesture::Wheel { at, right, down }).await?;
        let to: Position =
            document.ask("scrollPosition", json!({ "direction": direction, "from": plan.from.at })).await?;
        // A page may make something else of the wheel, such as a zoom.
        Ok(match (to.at - plan.from.at).abs() {
            0 => Claim::None,
            moved => Claim::Holds(format!("scrolled {moved} px, to {} of {}", to.at.abs(), to.end)),
        })
    }
}

async fn bring_into_view(act: &mut Act<'_>, element: &Element) -> Result<Claim> {
    let is_in_view = async || match element.ask::<Vec<Point>>("spotInView", json!({})).await?.first() {
        Some(point) => through_frames(&element.document, *point).await.map(|point| point.is_some()),
        None => Ok(false),
    };
    if is_in_view().await? {
        return Ok(Claim::Holds(format!("{} was already in view", element.mention)));
    }
    act.begin(Input::None, Intent::State).await?;
    act.deliver(crate::locate::reveal(element)).await?;
    act.settle().await?;
    Ok(match is_in_view().await? {
        true => Claim::Holds(format!("{} is in view", element.mention)),
        false => Claim::Broken(format!("{} did not come into view", element.mention)),
    })
}
