//! Dragging, by the pointer's events or as HTML5 does it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::click::Position;
use crate::browser::{Document, Drag as PointerDrag, JournalEntry, Moment, Point, Tab, page_calls};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{RiskKind, Target};
use crate::observe::Input;
use crate::operation::operation;
use crate::page::locate::{Aim, Aimed, Element, Use, reveal, through_frames};
use crate::runtime::{Act, Action, InputClass};
use crate::verdict::{Intent, Postcondition};

/// Far enough for the browser and for libraries to take it for a drag.
const THRESHOLD: f64 = 12.0;
const STEPS: u8 = 8;

page_calls! { Document:
    fn landing(dropped: Option<Point>) -> Landing;
    fn is_drag_native() -> bool;
}
page_calls! { Element:
    fn lift() -> ();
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
    /// Where in the target to take hold.
    pub position: Option<Position>,
    /// Where to let go, counted from `to`. It may lie outside that.
    pub to_position: Option<Position>,
}
operation!(Drag, "drag", Input, Input -> (), Acts; RunTool(&["target", "to"]));
options!(Drag { position: into Position, to_position: into Position });

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Landing {
    Arrived,
    Moved,
    /// In its own list, which it was meant to leave.
    Misplaced,
    Stayed,
    Gone,
}

impl Action for Drag {
    fn aim(&self) -> Option<Aim<'_>> {
        Some(Aim { target: &self.target, usage: Use::Press, offset: self.position.map(Into::into) })
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Postcondition> {
        let destination = act.aim(Aim::new(&self.to, Use::Hover)).await?;
        act.context.record.note_healed(destination.element.healed.clone());
        // Looking for the destination may have scrolled.
        let source = act.aim(self.aim().ok_or_else(Error::internal)?).await?;
        act.aimed = Some(source.clone());
        source.element.lift().await?;
        let planned = self.drop_spot(&destination).await?;
        if planned.is_none() && self.to_position.is_some() && spot_in(&destination.element, None).await?.is_some() {
            return Err(Error::invalid("to_position lies outside the page"));
        }

        act.begin(Input::Drag, Intent::Open).await?;
        let tab = act.tab.clone();
        let class = class_of(act, &source.element, &destination.element, planned).await?;
        let local_spot = act.deliver_as(&class, self.carry(&tab, &source, &destination, planned)).await?;
        act.settle().await?;

        let (document, name) = (&source.element.document, &source.element.mention);
        let dropped = (document.id() == destination.element.document.id()).then_some(local_spot);
        Ok(match document.landing(dropped).await.unwrap_or(Landing::Gone) {
            Landing::Arrived => Postcondition::Holds(format!("{name} is now where it was dropped")),
            Landing::Moved => Postcondition::Shows(format!("{name} moved, but not to where it was dropped")),
            Landing::Misplaced => {
                Postcondition::Broken(format!("{name} was not taken there, and has moved in its own list"))
            }
            Landing::Stayed | Landing::Gone => Postcondition::None,
        })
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

impl Drag {
    async fn drop_spot(&self, destination: &Aimed) -> Result<Option<Spot>> {
        match destination.given_point {
            Some(in_frame) if self.to_position.is_none() => {
                Ok(Some(Spot { in_frame, in_tab: destination.point, overshoot: Point::default() }))
            }
            _ => spot_in(&destination.element, self.to_position).await,
        }
    }

    /// Returns where it let go, in the destination's frame.
    async fn carry(&self, tab: &Tab, source: &Aimed, destination: &Aimed, planned: Option<Spot>) -> Result<Point> {
        let (from, since) = (source.point, tab.with(|tab| tab.journal.now())?);
        let mut drag = PointerDrag::press(tab, from).await?;
        let heading = planned.map_or(Point { y: from.y + THRESHOLD, ..from }, |spot| spot.in_tab);
        drag.move_to(from.towards(heading, (THRESHOLD / from.distance_to(heading)).min(1.0)), 2).await?;
        if source.element.document.is_drag_native().await? {
            drag.carry(drag_data(tab, since).await?).await?;
        }
        let Spot { in_frame, in_tab: to, overshoot } = match planned {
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
        // Move twice more: a page may pick the drop target on one move, and show it only on the next frame.
        for _ in 0..2 {
            destination.element.document.react_to_scroll().await?;
            drag.move_to(to, 1).await?;
        }
        drag.release().await?;
        Ok(in_frame)
    }
}

async fn class_of(act: &Act<'_>, source: &Element, destination: &Element, spot: Option<Spot>) -> Result<InputClass> {
    if let Some(spot) = spot.filter(|_| source.document.id() == destination.document.id())
        && source.is_clicked_at(spot.in_frame).await?
    {
        return Ok(InputClass::Pressing);
    }
    // A drop on "Trash" deletes. Other risky words are mostly just titles of cards and columns.
    let risk = act.context.engine.rules().risk_in(&destination.mention, "it is dropped on");
    Ok(InputClass::known(risk.filter(|risk| matches!(risk.kind, RiskKind::Delete | RiskKind::Keyword))))
}

/// `None` if the pointer cannot get there as the page is scrolled now.
async fn spot_in(element: &Element, position: Option<Position>) -> Result<Option<Spot>> {
    let DropSpot { point, overshoot, is_in_view } = element.drop_spot(position).await?;
    let in_tab = through_frames(&element.document, point).await?.filter(|_| is_in_view);
    Ok(in_tab.map(|in_tab| Spot { in_frame: point, in_tab, overshoot }))
}

async fn drag_data(tab: &Tab, since: Moment) -> Result<Value> {
    let data = |it: &JournalEntry| if let JournalEntry::DragBegan(data) = it { Some(data.clone()) } else { None };
    tab.until(|tab| tab.journal.since(since).find_map(data)).await
}
