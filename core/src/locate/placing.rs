//! Where things are in the tab's viewport, through every parent frame.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Element, parent_of, reveal};
use crate::browser::Document;
use crate::error::{Error, ErrorCode, Result};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    /// What the two share, if that is a pixel at least.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let shared = Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        };
        (shared.width() >= 1.0 && shared.height() >= 1.0).then_some(shared)
    }

    /// Whether it holds the other, give or take rounding.
    pub fn holds(self, other: Self) -> bool {
        let overhangs =
            [self.left - other.left, self.top - other.top, other.right - self.right, other.bottom - self.bottom];
        overhangs.into_iter().all(|overhang| overhang < 1.0)
    }

    pub fn scaled(self, by: f64) -> Self {
        Self { left: self.left * by, top: self.top * by, right: self.right * by, bottom: self.bottom * by }
    }

    pub fn moved(self, x: f64, y: f64) -> Self {
        Self { left: self.left + x, top: self.top + y, right: self.right + x, bottom: self.bottom + y }
    }
}

/// A tab's viewport, and its page as it is now scrolled.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Layout {
    pub view: Rect,
    pub page: Rect,
    /// The screen's pixels in a CSS pixel, before `zoom`.
    pub density: f64,
    /// A phone shrinks a page that was not made for it.
    pub zoom: f64,
}

impl Layout {
    pub async fn of(main: &Document) -> Result<Self> {
        main.ask("viewport", ()).await
    }
}

/// A frame's viewport in its parent's.
#[derive(Deserialize)]
struct Window {
    x: f64,
    y: f64,
    scale: f64,
    shown: Rect,
}

/// The way from a document's viewport to the tab's.
pub(super) struct Ascent(Vec<Window>);

impl Ascent {
    /// `None` if a frame on the way is not drawn.
    pub async fn from(document: &Document) -> Result<Option<Self>> {
        let (mut windows, mut child) = (Vec::new(), document.clone());
        while let Some(parent) = parent_of(&child)? {
            parent.introduce(&child.frame).await?;
            let Some(window) = parent.ask("frameWindow", &child.frame).await? else { return Ok(None) };
            windows.push(window);
            child = parent;
        }
        Ok(child.parent.is_none().then_some(Self(windows)))
    }

    fn whole(&self, rect: Rect) -> Rect {
        self.0.iter().fold(rect, |rect, window| rect.scaled(window.scale).moved(window.x, window.y))
    }

    /// The part that no frame cuts off.
    pub fn shown(&self, rect: Rect) -> Option<Rect> {
        let through =
            |rect: Rect, window: &Window| rect.scaled(window.scale).moved(window.x, window.y).overlap(window.shown);
        self.0.iter().try_fold(rect, through)
    }
}

/// An element's box in the tab's viewport.
pub(crate) struct Placement {
    pub whole: Rect,
    /// What the frames and scrolling boxes around it leave of it.
    pub shown: Rect,
}

impl Element {
    /// Where it is, after scrolling to it if some of it was out of `view`.
    pub async fn bring_into(&self, view: Rect) -> Result<Placement> {
        if let Some(place) = self.place().await?.filter(|it| it.shown.holds(it.whole) && view.holds(it.whole)) {
            return Ok(place);
        }
        reveal(self).await?;
        self.place().await?.ok_or_else(|| self.not_visible())
    }

    async fn place(&self) -> Result<Option<Placement>> {
        let boxes: Vec<Rect> = self.ask("place", json!({})).await?;
        let (&[whole, shown], Some(ascent)) = (&boxes[..], Ascent::from(&self.document).await?) else {
            return Err(self.not_visible());
        };
        let shown = shown.overlap(whole).and_then(|shown| ascent.shown(shown));
        Ok(shown.map(|shown| Placement { whole: ascent.whole(whole), shown }))
    }

    pub fn not_visible(&self) -> Error {
        Error::new(ErrorCode::NotVisible, format!("{} is not visible", self.mention))
            .with_hint("open the menu, tab or section that holds it")
    }
}
