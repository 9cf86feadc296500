//! Elements that no target names: those that the injected script comes upon, and the one at a point.

use serde::de::DeserializeOwned;

use super::{Element, FoundElement, Locator};
use crate::browser::{Document, PageCall, Point, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::model::Target;
use crate::page::snapshot::Refs;

page_calls! { Document:
    fn viewport_corner() -> Point;
    fn element_at(point: Point) -> Offer<()>;
    fn has_open_list() -> bool;
}
page_calls! { Element:
    fn introduce() -> FoundElement;
    fn point_in_frame(point: Point) -> Option<Point>;
}

pub(crate) type Offer<T> = Option<(FoundElement, T)>;

impl Element {
    /// Of a call that may answer with an element, and something about it.
    pub async fn offered<T: DeserializeOwned>(call: PageCall<Offer<T>>, refs: &Refs) -> Result<Option<(Self, T)>> {
        Ok(call.run().await?.map(|(element, about)| (element.element(&call.document, refs), about)))
    }

    pub fn target(&self) -> Target {
        Target::by_ref(format!("e{}", self.number))
    }
}

impl Locator<'_> {
    /// Issues a new ref for a node that the running action has renamed.
    pub async fn refreshed(self, element: &Element) -> Result<Element> {
        Ok(element.introduce().await?.element(&element.document, self.refs))
    }

    /// What is at a point of the tab's viewport, through any frames, and where that is in its own frame.
    pub async fn element_at(self, mut point: Point) -> Result<(Element, Point)> {
        let documents = self.tab.parsed_documents().await?;
        let mut document = documents.first().ok_or_else(nothing_there)?;
        let Point { x: width, y: height } = document.viewport_corner().await?;
        if !((0.0..width).contains(&point.x) && (0.0..height).contains(&point.y)) {
            let message =
                format!("the point {}, {} is outside the page, which shows {width} by {height}", point.x, point.y);
            return Err(Error::invalid(message).with_hint("a point counts from the viewport's corner"));
        }
        loop {
            // A screenshot shows the options, but input at such a point goes to the page beneath them.
            if document.has_open_list().await? {
                return Err(Error::new(ErrorCode::Covered, "a native list is open, and its options have no points")
                    .with_hint("choose with select, or press Escape"));
            }
            let (element, ()) =
                Element::offered(document.element_at(point), self.refs).await?.ok_or_else(nothing_there)?;
            let Some(inner) = element.point_in_frame(point).await? else { return Ok((element, point)) };
            let frames = element.frames_inside().await?;
            document = documents.iter().find(|it| frames.first() == Some(&it.frame)).ok_or_else(nothing_there)?;
            point = inner;
        }
    }
}

fn nothing_there() -> Error {
    Error::new(ErrorCode::NotFound, "nothing is at that point")
        .with_hint("give CSS pixels inside the viewport; screenshot shows it")
}
