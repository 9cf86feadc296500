//! The controls that show in a part of the tab, to be numbered on a picture of it.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::Deserialize;

use super::Locator;
use super::geometry::{FrameTransform, Rect};
use crate::browser::{Document, FrameId, Handle, page_calls};
use crate::error::Result;
use crate::model::Mark;
use crate::page::snapshot::{Identities, RefAssigner, Refs, Walked, in_every_frame, introduce_frames, survey};

pub(crate) const MOST_MARKS: usize = 300;

page_calls!(Document: fn find_marks(area: Option<Rect>, most: usize) -> Walked<FrameControls>;);

#[derive(Deserialize, JsonSchema)]
struct MarkedControl {
    handle: Handle,
    role: String,
    name: String,
    bounds: Rect,
}

#[derive(Deserialize, JsonSchema)]
struct FrameControls {
    controls: Vec<MarkedControl>,
    /// Its child frames that show.
    frames: Vec<FrameId>,
    identities: Identities,
}

/// The controls that showed at one moment, with their boxes in the tab's viewport.
pub(crate) struct VisibleControls(Vec<(Document, FrameControls)>);

pub(crate) struct Marked {
    pub marks: Vec<(Mark, Rect)>,
    /// How many controls have no mark because they moved.
    pub unsteady: usize,
}

impl Locator<'_> {
    pub async fn visible_controls(self, area: Rect) -> Result<VisibleControls> {
        let look = async |document: Document| {
            introduce_frames(&document).await?;
            let mut found = survey(document.find_marks(document.parent.is_none().then_some(area), MOST_MARKS)).await?;
            let transform = FrameTransform::from(&document).await?;
            let in_tab = |control: MarkedControl| {
                let bounds = transform.as_ref()?.shown(control.bounds)?.overlap(area)?;
                Some(MarkedControl { bounds, ..control })
            };
            found.controls = found.controls.into_iter().filter_map(in_tab).collect();
            Ok(found)
        };
        let mut unreached = in_every_frame(self.tab, look).await?;
        // From the main frame down, so that a frame which is covered takes those inside it along.
        let (mut reached, mut shown) = (Vec::new(), HashSet::new());
        while let Some(index) = unreached.iter().position(|(it, _)| it.parent.is_none() || shown.contains(&it.frame)) {
            let (document, found) = unreached.remove(index);
            shown.extend(found.frames.clone());
            reached.push((document, found));
        }
        Ok(VisibleControls(reached))
    }
}

impl VisibleControls {
    /// Numbers the controls that were in the same place `earlier`. Any other's mark might land on its neighbour.
    pub fn mark_unmoved(&self, earlier: &Self, refs: &Refs) -> Marked {
        let places: HashMap<_, _> =
            earlier.controls().map(|(document, _, it)| ((document.id(), it.handle), it.bounds)).collect();
        let (unmoved, moved): (Vec<_>, Vec<_>) = self.controls().partition(|(document, _, control)| {
            let place = places.get(&(document.id(), control.handle));
            place.is_some_and(|place| place.holds(control.bounds) && control.bounds.holds(*place))
        });
        let marks = unmoved.into_iter().take(MOST_MARKS).map(|(document, identities, control)| {
            let MarkedControl { handle, role, name, bounds } = control;
            let mark = RefAssigner { refs, document, identities }.number(*handle);
            refs.mark(mark);
            (Mark { mark, reference: format!("e{mark}"), role: role.clone(), name: name.clone() }, *bounds)
        });
        Marked { marks: marks.collect(), unsteady: moved.len() }
    }

    fn controls(&self) -> impl Iterator<Item = (&Document, &Identities, &MarkedControl)> {
        self.0
            .iter()
            .flat_map(|(document, found)| found.controls.iter().map(move |it| (document, &found.identities, it)))
    }
}
