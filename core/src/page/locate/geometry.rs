//! Where things are in the tab's viewport, through every parent frame.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::aim::reveal;
use super::{Element, parent_of};
use crate::browser::{Document, Point, page_calls};
use crate::error::{Error, ErrorCode, Result};

page_calls! { Document:
    pub fn viewport() -> Layout;
    fn frame_window(frame: &str) -> Option<FrameWindow>;
    #[cfg_attr(not(feature = "os-input"), allow(dead_code))]
    pub fn has_real_focus() -> bool;
    /// The view's top left corner in CSS pixels, and how many of the pointer's units make one.
    #[cfg_attr(not(feature = "os-input"), allow(dead_code))]
    pub fn corner_on_screen() -> (Point, f64);
    #[cfg_attr(not(feature = "os-input"), allow(dead_code))]
    pub fn listen_for(event: &str, count: u8) -> ();
    #[cfg_attr(not(feature = "os-input"), allow(dead_code))]
    pub fn until_heard() -> ();
}
page_calls!(Element: fn boxes() -> Option<[Rect; 2]>;);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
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
#[derive(Clone, Copy, Deserialize, JsonSchema)]
pub(crate) struct Layout {
    pub view: Rect,
    pub page: Rect,
    /// The screen's pixels in a CSS pixel, before `zoom`.
    pub density: f64,
    /// A phone shrinks a page that was not made for it.
    pub zoom: f64,
}

/// A frame's viewport in its parent's.
#[derive(Deserialize, JsonSchema)]
struct FrameWindow {
    x: f64,
    y: f64,
    scale: f64,
    shown: Rect,
}

/// Maps a document's viewport to the tab's.
pub(super) struct FrameTransform(Vec<FrameWindow>);

impl FrameTransform {
    /// `None` if a frame on the way is not drawn.
    pub async fn from(document: &Document) -> Result<Option<Self>> {
        let (mut windows, mut child) = (Vec::new(), document.clone());
        while let Some(parent) = parent_of(&child)? {
            parent.introduce_frame(&child.frame).await?;
            let Some(window) = parent.frame_window(&child.frame).await? else { return Ok(None) };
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
        let through = |rect: Rect, window: &FrameWindow| {
            rect.scaled(window.scale).moved(window.x, window.y).overlap(window.shown)
        };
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
        let (Some([whole, shown]), Some(transform)) =
            (self.boxes().await?, FrameTransform::from(&self.document).await?)
        else {
            return Err(self.not_visible());
        };
        let shown = shown.overlap(whole).and_then(|shown| transform.shown(shown));
        Ok(shown.map(|shown| Placement { whole: transform.whole(whole), shown }))
    }

    pub fn not_visible(&self) -> Error {
        Error::new(ErrorCode::NotVisible, format!("{} is not visible", self.mention))
            .with_hint("open the menu, tab or section that holds it")
    }
}
