//! The parts of a drag: setting off, arriving, and what became of the element.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::browser::{Document, Drag, JournalEntry, Point, page_calls};
use crate::error::Result;
use crate::model::{Risk, RiskKind, Verdict};
use crate::page::locate::{Element, through_frames};
use crate::runtime::Act;
use crate::verdict::{Observation, Postcondition};

/// Far enough for the browser and for libraries to take it for a drag.
pub(crate) const THRESHOLD: f64 = 12.0;
pub(crate) const STEPS: u8 = 8;

page_calls! { Document:
    fn landing(dropped: Option<Point>) -> Landing;
    fn has_panned() -> bool;
    fn is_drag_native() -> bool;
}
page_calls! { Element:
    pub fn lift() -> ();
    pub fn note_destination(offset: Option<Point>) -> ();
    fn accepts_drop() -> bool;
    fn ways_in() -> Vec<Vec<Point>>;
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Landing {
    Arrived,
    Moved,
    /// To another place in its own list, which it was meant to leave.
    Reordered,
    /// Into another column or list than the one that was meant.
    Elsewhere,
    Stayed,
    /// It stayed, and the press selected it.
    Selected,
    Gone,
}

/// Makes the first small move, and goes on as an HTML5 drag if the page starts one. `source` has what was lifted.
pub(crate) async fn set_off(drag: &mut Drag, source: &Document, heading: Point) -> Result<()> {
    let (from, since) = (drag.at()?, source.tab.with(|tab| tab.journal.now())?);
    drag.move_to(from.towards(heading, (THRESHOLD / from.distance_to(heading)).min(1.0)), 2).await?;
    if !drag.is_native()? && source.is_drag_native().await? {
        let data = |it: &JournalEntry| if let JournalEntry::DragBegan(data) = it { Some(data.clone()) } else { None };
        drag.carry(source.tab.until(|tab| tab.journal.since(since).find_map(data)).await?).await?;
    }
    Ok(())
}

/// Moves twice more: a page may pick the drop target on one move, and show it only on the next frame.
pub(crate) async fn rest_at(drag: &mut Drag, document: &Document, point: Point) -> Result<()> {
    for _ in 0..2 {
        document.react_to_scroll().await?;
        drag.move_to(point, 1).await?;
    }
    Ok(())
}

/// Whether the zone takes an HTML5 drag that is over it. Some do only once it has come in from outside, so that is tried.
pub(crate) async fn enter_zone(drag: &mut Drag, zone: &Element) -> Result<bool> {
    if zone.accepts_drop().await? {
        return Ok(true);
    }
    let start = drag.at()?;
    for way in zone.ways_in().await? {
        let mut has_arrived = false;
        for point in way {
            let point = through_frames(&zone.document, point).await?;
            has_arrived = point.is_some();
            if let Some(point) = point {
                // The first move enters, and the second is over it.
                drag.move_to(point, 1).await?;
                drag.move_to(point, 1).await?;
            }
        }
        if has_arrived && zone.accepts_drop().await? {
            return Ok(true);
        }
    }
    drag.move_to(start, 1).await?;
    drag.move_to(start, 1).await.map(|()| false)
}

/// Call once the drop has settled. `dropped` is in the source's frame. With `may_pan`, a view that has moved is a result.
pub(crate) async fn claim_of_landing(
    seen: &Observation,
    source: &Element,
    dropped: Option<Point>,
    may_pan: bool,
) -> Postcondition {
    let Element { document, mention: name, .. } = source;
    let may_be_pan = may_pan && seen.verdict_with(&Postcondition::None) != Verdict::Changed;
    match document.landing(dropped).await.unwrap_or(Landing::Gone) {
        Landing::Arrived => Postcondition::Holds(format!("{name} is now where it was dropped")),
        Landing::Moved => Postcondition::Shows(format!("{name} moved, but not to where it was dropped")),
        Landing::Elsewhere => {
            Postcondition::Broken(format!("{name} went into another list than the one that was meant"))
        }
        Landing::Selected if !seen.sent() && seen.stores == 0 && seen.has_result() => {
            Postcondition::Broken(format!("{name} was only selected, and is still where it was"))
        }
        Landing::Reordered => {
            Postcondition::Broken(format!("{name} was not taken there, and has moved in its own list"))
        }
        Landing::Stayed if may_be_pan && document.has_panned().await.unwrap_or(false) => {
            Postcondition::Shows(format!("the view of {name} has moved"))
        }
        Landing::Stayed | Landing::Selected | Landing::Gone => Postcondition::None,
    }
}

/// A drop on "Trash" deletes. Other risky words are mostly just titles of cards and columns.
pub(crate) fn drop_risk(act: &Act<'_>, destination: &Element) -> Option<Risk> {
    let risk = act.context.engine.rules().risk_in(&destination.mention, "it is dropped on");
    risk.filter(|risk| matches!(risk.kind, RiskKind::Delete | RiskKind::Keyword))
}
