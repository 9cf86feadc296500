//! Elements that no target names: those that the agent comes upon, and the one at a point.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Element, Introduction, Locator};
use crate::browser::Document;
use crate::error::{Error, ErrorCode, Result};
use crate::input::Point;
use crate::model::Target;
use crate::snapshot::Refs;

impl Element {
    /// Calls a method of the agent that may answer with an element, and something about it.
    pub async fn offered<T: DeserializeOwned>(
        document: &Document,
        method: &str,
        argument: impl Serialize,
        refs: &Refs,
    ) -> Result<Option<(Self, T)>> {
        let offer: Option<(Introduction, T)> = document.ask(method, argument).await?;
        Ok(offer.map(|(element, about)| (element.element(document, refs), about)))
    }

    /// The same, for a method on this element.
    pub async fn offers<T: DeserializeOwned>(
        &self,
        method: &str,
        mut arguments: Value,
        refs: &Refs,
    ) -> Result<Option<(Self, T)>> {
        arguments["handle"] = self.handle.into();
        Self::offered(&self.document, method, arguments, refs).await
    }

    pub fn target(&self) -> Target {
        Target::by_ref(format!("e{}", self.number))
    }
}

impl Locator<'_> {
    /// The same node, under the identity that it has now. This is for one that the running action itself has changed.
    pub async fn anew(self, element: &Element) -> Result<Element> {
        element.related("introduce", json!({}), self.refs).await
    }

    /// What is at a point of the tab's viewport, through any frames, and where that is in its own frame.
    pub(super) async fn element_at(self, mut point: Point) -> Result<(Element, Point)> {
        let documents = self.tab.parsed_documents().await?;
        let mut document = documents.first().ok_or_else(nothing_there)?;
        let Point { x: width, y: height } = document.ask("viewportCorner", ()).await?;
        if !((0.0..width).contains(&point.x) && (0.0..height).contains(&point.y)) {
            let message =
                format!("the point {}, {} is outside the page, which shows {width} by {height}", point.x, point.y);
            return Err(Error::invalid(message).with_hint("a point counts from the viewport's corner"));
        }
        loop {
            let (element, ()) =
                Element::offered(document, "elementAt", point, self.refs).await?.ok_or_else(nothing_there)?;
            let inner: Vec<Point> = element.ask("intoFrame", json!({ "point": point })).await?;
            let Some(inner) = inner.first() else { return Ok((element, point)) };
            let frames = element.frames_inside().await?;
            document = documents.iter().find(|it| frames.first() == Some(&it.frame)).ok_or_else(nothing_there)?;
            point = *inner;
        }
    }
}

fn nothing_there() -> Error {
    Error::new(ErrorCode::NotFound, "nothing is at that point")
}
