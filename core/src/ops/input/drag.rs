//! Dragging, by the pointer's events or as HTML5 does it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::sleep;

use super::click::Position;
use crate::browser::{Document, Drag as PointerDrag, MouseButton, Point, page_calls};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Target, Verdict};
use crate::observe::Input;
use crate::operation::operation;
use crate::page::locate::{Aim, Aimed, Element, Use, reveal, through_frames};
use crate::runtime::{Act, Action, InputClass, check_button_is_up};
use crate::verdict::{Intent, Postcondition};
use crate::widgets::dragging::{STEPS, THRESHOLD, claim_of_landing, drop_risk, enter_zone, rest_at, set_off};

const LONGEST_HOLD_MS: u64 = 5000;
const MOST_WAYPOINTS: usize = 100;
const STEPS_TO_WAYPOINT: u8 = 3;
/// For the page's timer to have run when the pointer sets off.
const HOLD_MARGIN_MS: u64 = 100;

page_calls! { Document:
    fn hold_hinted_ms() -> Option<u64>;
    fn unselect() -> ();
}
page_calls! { Element:
    fn is_clicked_at(point: Point) -> bool;
    fn drop_spot(offset: Option<Position>) -> DropSpot;
}

/// Drags an element onto another. In a list it takes the other's place.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Drag {
    /// What to drag.
    pub target: Target,
    /// Where to drop it.
    pub to: Target,
    /// Where in `target` to press the button.
    pub position: Option<Position>,
    /// Where to release the button, relative to `to`. It may be outside that element.
    pub to_position: Option<Position>,
    /// Points to pass through, relative to `target`. They may be outside that element.
    #[serde(default)]
    pub via: Vec<Position>,
    /// How long to keep the button down before moving, for a drag that starts with a long press. At most 5,000.
    pub hold_ms: Option<u64>,
}
operation!(Drag, "drag", Input, Input -> (), Acts; RunTool(&["target", "to"]));
options!(Drag { position: into Position, to_position: into Position, via: each Position, hold_ms: u64 });

impl Action for Drag {
    fn validate(&self) -> Result<()> {
        let limit = match () {
            () if self.via.len() > MOST_WAYPOINTS => format!("via takes at most {MOST_WAYPOINTS} points"),
            () if self.hold_ms > Some(LONGEST_HOLD_MS) => format!("hold_ms is at most {LONGEST_HOLD_MS}"),
            () => return Ok(()),
        };
        Err(Error::new(ErrorCode::LimitExceeded, limit))
    }

    fn aim(&self) -> Option<Aim<'_>> {
        Some(Aim { target: &self.target, usage: Use::Press, offset: self.position.map(Into::into) })
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        check_button_is_up(&act.tab)?;
        let (claim, hinted_ms) = self.drag_once(act, self.hold_ms.unwrap_or(0)).await?;
        // A press that set a timer may be a long one. Only a drag that did nothing at all is safe to repeat.
        let did_nothing = act.last_seen().is_some_and(|seen| seen.verdict_with(&claim) == Verdict::NoEffect);
        let Some(hold_ms) = hinted_ms.filter(|_| did_nothing && self.hold_ms.is_none()) else { return Ok(claim) };
        // A press on the text that the first try selected would drag that text.
        act.aimed()?.element.document.unselect().await?;
        Ok(self.drag_once(act, hold_ms + HOLD_MARGIN_MS).await?.0)
    }
}

/// Where to let go.
#[derive(Clone, Copy)]
struct Spot {
    in_frame: Point,
    in_tab: Point,
    /// The last leg of the move. A sortable list goes by the direction in which the pointer crosses an item's middle.
    overshoot: Point,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DropSpot {
    point: Point,
    overshoot: Point,
    is_in_view: bool,
}

struct Route {
    source: Aimed,
    destination: Aimed,
    waypoints: Vec<Point>,
    /// `None` if the destination has yet to be scrolled into view.
    end: Option<Spot>,
}

impl Drag {
    /// Also returns how long a hold the page seemed to wait for.
    async fn drag_once(&self, act: &mut Act<'_>, hold_ms: u64) -> Result<(Postcondition, Option<u64>)> {
        let route = self.plan(act).await?;
        let Route { source, destination, end, .. } = &route;
        act.begin(Input::Drag, Intent::Open).await?;
        let (tab, class) = (act.tab.clone(), class_of(act, &route, hold_ms).await?);
        let gesture = async {
            let mut drag = PointerDrag::press(&tab, source.point, MouseButton::Left).await?;
            let hinted_ms = source.element.document.hold_hinted_ms().await?;
            sleep(Duration::from_millis(hold_ms)).await;
            let dropped = self.carry(&mut drag, &route).await?;
            drag.release().await.map(|()| (dropped, hinted_ms))
        };
        let (dropped, hinted_ms) = act.deliver_as(&class, gesture).await?;
        let dropped = (source.element.document.id() == destination.element.document.id()).then_some(dropped);
        Ok((claim_of_landing(act.settle().await?, &source.element, dropped, end.is_some()).await, hinted_ms))
    }

    async fn plan(&self, act: &mut Act<'_>) -> Result<Route> {
        let destination = act.aim(Aim::new(&self.to, Use::Hover)).await?;
        act.context.record.note_healed(destination.element.healed.clone());
        // Looking for the destination may have scrolled.
        let source = act.aim(self.aim().ok_or_else(Error::internal)?).await?;
        act.aimed = Some(source.clone());
        source.element.lift().await?;
        destination.element.note_destination(self.to_position.map(Into::into)).await?;
        let end = self.drop_spot(&destination).await?;
        if end.is_none() && self.to_position.is_some() && spot_in(&destination.element, None).await?.is_some() {
            return Err(Error::invalid("to_position lies outside the page"));
        }
        let mut waypoints = Vec::new();
        for position in &self.via {
            let spot = spot_in(&source.element, Some(*position)).await?;
            waypoints.push(spot.ok_or_else(|| Error::invalid("a point of via lies outside the page"))?.in_tab);
        }
        Ok(Route { source, destination, waypoints, end })
    }

    async fn drop_spot(&self, destination: &Aimed) -> Result<Option<Spot>> {
        match destination.given_point {
            Some(in_frame) if self.to_position.is_none() => {
                Ok(Some(Spot { in_frame, in_tab: destination.point, overshoot: Point::default() }))
            }
            _ => spot_in(&destination.element, self.to_position).await,
        }
    }

    /// Returns where it ends, in the destination's frame.
    async fn carry(&self, drag: &mut PointerDrag, route: &Route) -> Result<Point> {
        let Route { source, destination, waypoints, end } = route;
        let first = waypoints.first().copied().or(end.map(|spot| spot.in_tab));
        let heading = first.unwrap_or(Point { y: source.point.y + THRESHOLD, ..source.point });
        set_off(drag, &source.element.document, heading).await?;
        for waypoint in waypoints {
            drag.move_to(*waypoint, STEPS_TO_WAYPOINT).await?;
        }
        let Spot { in_frame, in_tab: to, overshoot } = match *end {
            Some(spot) => spot,
            None => {
                reveal(&destination.element).await?;
                self.drop_spot(destination).await?.ok_or_else(|| {
                    let message =
                        format!("{} did not come into view, so the drag was taken back", destination.element.mention);
                    Error::new(ErrorCode::NotVisible, message)
                })?
            }
        };
        drag.move_to(Point { x: to.x - overshoot.x, y: to.y - overshoot.y }, STEPS).await?;
        if overshoot.x != 0.0 || overshoot.y != 0.0 {
            drag.move_to(to, 2).await?;
        }
        rest_at(drag, &destination.element.document, to).await?;
        let is_spot_free = self.to_position.is_none() && destination.given_point.is_none();
        if is_spot_free && drag.is_native()? {
            // The page may have drawn the destination anew, and the drop is then made where the pointer is.
            let entered = enter_zone(drag, &destination.element).await;
            entered.or_else(|error| if error.code == ErrorCode::Stale { Ok(false) } else { Err(error) })?;
        }
        Ok(in_frame)
    }
}

async fn class_of(act: &Act<'_>, Route { source, destination, end, .. }: &Route, hold_ms: u64) -> Result<InputClass> {
    let risk = drop_risk(act, &destination.element);
    // A control may act on a long press.
    if hold_ms > 0 && risk.is_none() {
        return Ok(InputClass::Pressing);
    }
    if let Some(spot) = end.filter(|_| source.element.document.id() == destination.element.document.id())
        && source.element.is_clicked_at(spot.in_frame).await?
    {
        return Ok(InputClass::Pressing);
    }
    Ok(InputClass::known(risk))
}

/// `None` if the pointer cannot get there as the page is scrolled now.
async fn spot_in(element: &Element, position: Option<Position>) -> Result<Option<Spot>> {
    let DropSpot { point, overshoot, is_in_view } = element.drop_spot(position).await?;
    let in_tab = through_frames(&element.document, point).await?.filter(|_| is_in_view);
    Ok(in_tab.map(|in_tab| Spot { in_frame: point, in_tab, overshoot }))
}
