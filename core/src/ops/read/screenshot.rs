//! Screenshots.

use std::fmt::Write;
use std::ops::RangeInclusive;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::browser::{Capture, Document, Tab, page_calls};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Image, Outcome, Target, count, quote};
use crate::operation::operation;
use crate::page::locate::{Element, Layout, MOST_MARKS, Marked, Purpose, Rect};
use crate::runtime::{Compact, Context, SecretMask, Task, observed};

/// The side of the largest picture that Chromium draws whole.
const LONGEST_SIDE: f64 = 16_384.0;
const SCALES: RangeInclusive<f64> = 0.1..=4.0;
const DEFAULT_QUALITY: u8 = 80;

page_calls! { Document:
    fn lay_out_anew() -> ();
    fn draw_marks(picture: &str, mime_type: &str, quality: u8, marks: &[(u64, Rect)]) -> String;
}

/// Takes a screenshot of the viewport, the whole page, or one element.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Screenshot {
    /// An element to capture alone. It is scrolled into view.
    pub target: Option<Target>,
    /// Whether to capture the whole page, up to 16,384 pixels a side.
    #[serde(default)]
    pub full_page: bool,
    /// Whether to number the controls in the image, so that `mark=3` is a target.
    #[serde(default)]
    pub marks: bool,
    /// The image format: `png` by default.
    pub format: Option<ImageFormat>,
    /// A JPEG's quality, up to 100: 80 by default.
    pub quality: Option<u8>,
    /// Image pixels per CSS pixel, from 0.1 to 4: 1 by default, on any screen.
    pub scale: Option<f64>,
    /// A part of the view, for the zoom of the providers' computer tools.
    #[schemars(skip)]
    region: Option<Rect>,
}
operation!(Screenshot, "screenshot", Reading, Read -> Image; DefaultTool, Unrecorded);
options!(Screenshot { target: into Target, full_page: bool, marks: bool, format: ImageFormat, quality: u8, scale: f64 });

/// An image format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ImageFormat {
    /// Lossless.
    Png,
    /// Smaller where the page has photographs.
    Jpeg,
}

impl Task for Screenshot {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Image>> {
        let tab = context.tab().await?;
        // A tab behind another is not drawn.
        tab.show()?;
        let element = context.scope(&tab, self.target.as_ref(), Purpose::See).await?;
        let mask = SecretMask::over(&context.engine.vault, &tab).await?;
        let (mut shot, mut reason) = self.compose(&tab, element.as_ref()).await?;
        let scrollbars = if shot.is_beyond_view() {
            // The guard shows them again if the call fails or is cancelled.
            let hidden = scopeguard::guard(shot.main.clone(), |main| _ = main.tab.hide_scrollbars(false));
            set_scrollbars(&hidden, false).await?;
            (shot, reason) = self.compose(&tab, element.as_ref()).await?;
            Some(hidden)
        } else {
            None
        };
        let (picture, marks) = if self.marks {
            let (picture, Marked { marks, unsteady }) = shot.take_with_marks(context).await?;
            let _ = write!(reason, ", with {}", count(marks.len(), "mark"));
            if marks.len() == MOST_MARKS {
                reason.push_str(", which is the most: take a smaller part for the rest");
            } else if unsteady > 0 {
                let _ = write!(reason, "; {} moved meanwhile and got none", count(unsteady, "control"));
            }
            (picture, marks.into_iter().map(|(mark, _)| mark).collect())
        } else {
            (shot.take(shot.format).await?, Vec::new())
        };
        mask.lift().await?;
        if let Some(main) = scrollbars {
            set_scrollbars(&main, true).await?;
        }
        let bytes = STANDARD.decode(picture).ok().filter(|bytes| !bytes.is_empty()).ok_or_else(|| {
            Error::new(ErrorCode::LimitExceeded, "the browser could not take so large a screenshot")
                .with_hint("give a smaller scale, or a target")
        })?;
        let Shot { area, scale, .. } = shot;
        // Adding zero makes -0 a plain 0.
        let (x, y) = (area.left + 0.0, area.top + 0.0);
        observed(Image { mime_type: shot.mime_type().into(), bytes, x, y, scale, marks }, reason)
    }

    fn validate(&self) -> Result<()> {
        let (problem, hint) = if self.full_page && self.target.is_some() {
            ("both target and full_page are given", "give one of them")
        } else if self.scale.is_some_and(|scale| !SCALES.contains(&scale)) {
            ("the scale is out of range", "give one from 0.1 to 4")
        } else if self.quality > Some(100) {
            ("the quality is out of range", "give one from 0 to 100")
        } else {
            return Ok(());
        };
        Err(Error::invalid(problem).with_hint(hint))
    }
}

impl Screenshot {
    /// Chooses what the picture takes in, and says so.
    async fn compose(&self, tab: &Tab, element: Option<&Element>) -> Result<(Shot, String)> {
        let main = tab.parsed_documents().await?.into_iter().next().ok_or_else(Error::internal)?;
        let mut layout = main.viewport().await?;
        let (wanted, mut subject) = match element {
            Some(element) => {
                let place = element.bring_into(layout.view).await?;
                layout = main.viewport().await?;
                let shown = place.shown.overlap(layout.page).ok_or_else(|| element.not_visible())?;
                let part = if shown.holds(place.whole) { "" } else { "what is not cut off of " };
                (shown, format!("{part}{}", element.mention))
            }
            None if self.full_page => (layout.page, "the whole page".into()),
            None => match self.region.map(|region| region.overlap(layout.view)) {
                Some(Some(part)) => (part, "a part of what is in view".into()),
                Some(None) => return Err(Error::invalid("the region is not in view")),
                None => (layout.view, "what is in view".into()),
            },
        };
        let scale = self.scale.unwrap_or(1.0);
        let (left, top, longest) = (wanted.left.floor(), wanted.top.floor(), (LONGEST_SIDE / scale).floor());
        // A side of less than one pixel is never drawn, and the browser would not answer.
        let end = |start: f64, end: f64| end.ceil().clamp(start + scale.recip().ceil(), start + longest);
        let area = Rect { left, top, right: end(left, wanted.right), bottom: end(top, wanted.bottom) };
        if !area.holds(wanted) {
            subject = format!("the first 16,384 pixels of {subject}");
        }
        let (format, quality) = (self.format.unwrap_or(ImageFormat::Png), self.quality.unwrap_or(DEFAULT_QUALITY));
        Ok((Shot { main, layout, area, scale, format, quality }, format!("the screenshot shows {subject}")))
    }
}

/// To draw beyond the view, Chromium lays the page out without scrollbars. What is measured for it must be so too.
async fn set_scrollbars(main: &Document, are_shown: bool) -> Result<()> {
    main.tab.hide_scrollbars(!are_shown)?.await?;
    main.lay_out_anew().await
}

struct Shot {
    main: Document,
    layout: Layout,
    /// In the viewport's CSS pixels.
    area: Rect,
    scale: f64,
    format: ImageFormat,
    quality: u8,
}

impl Shot {
    fn is_beyond_view(&self) -> bool {
        !self.layout.view.holds(self.area)
    }

    fn mime_type(&self) -> &'static str {
        match self.format {
            ImageFormat::Png => "image/png",
            ImageFormat::Jpeg => "image/jpeg",
        }
    }

    /// The picture, in base64.
    async fn take(&self, format: ImageFormat) -> Result<String> {
        let Self { area, scale, layout: Layout { view, page, density, zoom }, .. } = *self;
        let in_page = [area.left - page.left, area.top - page.top, area.width(), area.height()];
        // Without a clip the browser copies the screen, and need not draw again.
        let clip = (area != view || scale != density * zoom).then_some((in_page, scale / density));
        let jpeg_quality = (format == ImageFormat::Jpeg).then_some(self.quality);
        self.main
            .tab
            .screenshot(Capture { jpeg_quality, is_quick: false, clip, is_beyond_view: self.is_beyond_view() })
            .await
    }

    /// The marks are drawn on the screenshot, so the page is never changed.
    async fn take_with_marks(&self, context: &Context<'_>) -> Result<(String, Marked)> {
        let locator = context.locator(&self.main.tab);
        let earlier = locator.visible_controls(self.area).await?;
        let picture = self.take(ImageFormat::Png).await?;
        let marked = locator.visible_controls(self.area).await?.mark_unmoved(&earlier, locator.refs);
        let in_picture = |bounds: &Rect| bounds.moved(-self.area.left, -self.area.top).scaled(self.scale);
        let marks: Vec<_> = marked.marks.iter().map(|(mark, bounds)| (mark.mark, in_picture(bounds))).collect();
        Ok((self.main.draw_marks(&picture, self.mime_type(), self.quality, &marks).await?, marked))
    }
}

/// How to aim at what the picture shows.
impl Compact for Image {
    fn compact(&self) -> String {
        let coordinate = |name: &str, origin: f64| {
            let scaled = if self.scale == 1.0 { name.to_owned() } else { format!("{name}/{}", self.scale) };
            if origin == 0.0 { scaled } else { format!("{scaled}{origin:+}") }
        };
        let (x, y) = (coordinate("X", self.x), coordinate("Y", self.y));
        let points = match (&*x, &*y) {
            ("X", "Y") => "Pixel X,Y is the target point=X,Y".into(),
            _ => format!("Pixel X,Y, while in view, is the target point=A,B with A={x} and B={y}"),
        };
        let legend = self.marks.iter().map(|it| format!("mark={} {} {}", it.mark, it.role, quote(&it.name)));
        [points].into_iter().chain(legend).collect::<Vec<_>>().join("\n")
    }

    fn into_image(self) -> Option<Image> {
        Some(self)
    }
}
