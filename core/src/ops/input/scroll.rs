//! The wheel.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::browser::{Document, Gesture, Handle, Point, page_calls};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Selector, Target};
use crate::observe::Input;
use crate::operation::operation;
use crate::page::locate::{Element, Purpose, through_frames};
use crate::runtime::{Act, Action};
use crate::verdict::{Intent, Postcondition};

/// Part of the last screen stays in view, so that no line is skipped.
const SCREENFUL: f64 = 0.85;
const TIME_FOR_A_TURN: Duration = Duration::from_millis(500);

page_calls! { Document:
    fn plan_scroll(handle: Option<Handle>, direction: Direction) -> ScrollPlan;
    fn scroll_position(direction: Direction, from: i64) -> ScrollProgress;
    fn scroll_progress(direction: Direction) -> ScrollProgress;
}

/// Scrolls the page or a part of it. With a target and no direction, brings the target into view.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Scroll {
    /// Which way: down by default, if there is no target.
    pub direction: Option<Direction>,
    /// How far, in CSS pixels: most of a screen by default.
    pub pixels: Option<u32>,
    /// An element in the area to scroll, or the one to bring into view.
    pub target: Option<Target>,
    /// Scroll until this text or element appears, in an infinite or virtual list.
    pub until: Option<Target>,
}
operation!(Scroll, "scroll", Input, Browse -> (), Acts; DefaultTool, RunTool(&["direction", "target", "until"]));
options!(Scroll { direction: Direction, pixels: u32, target: into Target, until: into Target });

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

#[derive(Deserialize, JsonSchema)]
struct ScrollPlan {
    point: Point,
    screenful: f64,
    from: ScrollProgress,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
struct ScrollProgress {
    at: i64,
    end: i64,
}

impl Action for Scroll {
    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        if let Some(point) = self.given_point()? {
            let (element, _) = act.context.locator(&act.tab).element_at(point).await?;
            let plan = element.document.plan_scroll(Some(element.handle), self.direction.unwrap_or(Direction::Down));
            // Over a frame that does not scroll, the wheel turns the page around it.
            if plan.await?.from.end > 0 {
                return self.turn_wheel(act, &element.document, Some(element.handle)).await;
            }
        }
        match act.context.scope(&act.tab, self.target.as_ref(), Purpose::See).await? {
            Some(element) if self.direction.is_none() && self.pixels.is_none() && self.until.is_none() => {
                bring_into_view(act, &element).await
            }
            Some(element) => self.turn_wheel(act, &element.document, Some(element.handle)).await,
            None => self.turn_wheel(act, &act.tab.parsed_documents().await?[0], None).await,
        }
    }
}

impl Scroll {
    /// Where to turn the wheel, if the target is a point. A map zooms at that very spot.
    fn given_point(&self) -> Result<Option<Point>> {
        let Some(target) = self.target.as_ref().filter(|_| self.direction.is_some()) else { return Ok(None) };
        Ok(if let Selector::Point { x, y } = target.query()?.selector { Some(Point { x, y }) } else { None })
    }

    async fn turn_wheel(
        &self,
        act: &mut Act<'_>,
        document: &Document,
        handle: Option<Handle>,
    ) -> Result<Postcondition> {
        let direction = self.direction.unwrap_or(Direction::Down);
        let plan: ScrollPlan = document.plan_scroll(handle, direction).await?;
        let at = self.given_point()?.or(through_frames(document, plan.point).await?).ok_or_else(|| {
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
        let wheel = Wheel { document, direction, at, right, down };
        if let Some(sought) = &self.until {
            return wheel.turn_until(act, sought, plan.from).await;
        }
        let to = wheel.turn(act, &plan.from).await?;
        // A page may make something else of the wheel, such as a zoom.
        Ok(match (to.at - plan.from.at).abs() {
            0 => Postcondition::None,
            moved => Postcondition::Holds(format!("scrolled {moved} px, to {} of {}", to.at.abs(), to.end)),
        })
    }
}

struct Wheel<'a> {
    document: &'a Document,
    direction: Direction,
    at: Point,
    right: f64,
    down: f64,
}

impl Wheel<'_> {
    async fn turn(&self, act: &mut Act<'_>, from: &ScrollProgress) -> Result<ScrollProgress> {
        act.begin(Input::Wheel, Intent::State).await?;
        act.send(Gesture::Wheel { at: self.at, right: self.right, down: self.down }).await?;
        self.document.scroll_position(self.direction, from.at).await
    }

    async fn turn_until(
        &self,
        act: &mut Act<'_>,
        sought: &Target,
        mut progress: ScrollProgress,
    ) -> Result<Postcondition> {
        // Any of several will do to show that the place has been reached.
        let query = sought.query()?;
        let is_one = query.nth.is_some() || matches!(query.selector, Selector::Ref(_));
        let first = if is_one { sought.clone() } else { sought.clone().nth(0) };
        let mut has_moved = true;
        loop {
            match act.context.locator(&act.tab).find(&first, Purpose::See).await {
                Ok(element) => return bring_into_view(act, &element).await,
                Err(error) if error.code != ErrorCode::NotFound => return Err(error),
                Err(_) if !has_moved => {
                    return Ok(Postcondition::Broken(format!("{sought} did not show before the end")));
                }
                Err(_) if act.watch.is_some() && act.context.remaining() < TIME_FOR_A_TURN => {
                    let ScrollProgress { at, end } = progress;
                    return Ok(Postcondition::Broken(format!(
                        "{sought} had not shown by the deadline, at {at} px of {end}"
                    )));
                }
                Err(_) => {}
            }
            let before = progress;
            self.turn(act, &before).await?;
            if act.settle_and_check_failed().await? {
                return Ok(Postcondition::None);
            }
            // The scroll may have loaded more content.
            progress = self.document.scroll_progress(self.direction).await?;
            has_moved = progress != before;
        }
    }
}

async fn bring_into_view(act: &mut Act<'_>, element: &Element) -> Result<Postcondition> {
    let is_in_view = async || match element.spot_in_view().await? {
        Some(point) => through_frames(&element.document, point).await.map(|point| point.is_some()),
        None => Ok(false),
    };
    if is_in_view().await? {
        let already = if act.watch.is_none() { " already" } else { "" };
        return Ok(Postcondition::Holds(format!("{} [e{}] is{already} in view", element.mention, element.number)));
    }
    act.begin(Input::Wheel, Intent::State).await?;
    act.deliver(crate::page::locate::reveal(element)).await?;
    act.settle().await?;
    Ok(match is_in_view().await? {
        true => Postcondition::Holds(format!("{} [e{}] is in view", element.mention, element.number)),
        false => Postcondition::Broken(format!("{} did not come into view", element.mention)),
    })
}
