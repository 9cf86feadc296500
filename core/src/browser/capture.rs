//! Screenshots and PDFs.

use serde::Deserialize;

use super::tab::Tab;
use crate::driver::cdp::domains::{emulation, page};
use crate::error::Result;

/// By default, a PNG of the viewport.
#[derive(Default)]
pub(crate) struct Capture {
    pub jpeg_quality: Option<u8>,
    pub is_quick: bool,
    /// `x`, `y`, width and height in the page, and a scale.
    pub clip: Option<([f64; 4], f64)>,
    pub is_beyond_view: bool,
}

/// Lengths are in inches.
pub(crate) struct PrintLayout {
    pub paper: [f64; 2],
    /// Whether a CSS `@page` size wins over `paper`.
    pub prefers_own_size: bool,
    pub landscape: bool,
    pub margin: f64,
    pub scale: Option<f64>,
    pub background: bool,
    pub pages: Option<String>,
}

#[derive(Deserialize)]
struct InBase64 {
    data: String,
}

impl Tab {
    /// In base64.
    pub async fn screenshot(
        &self,
        Capture { jpeg_quality, is_quick, clip, is_beyond_view }: Capture,
    ) -> Result<String> {
        let params = page::CaptureScreenshot {
            format: jpeg_quality.map(|_| page::ImageFormat::Jpeg),
            quality: jpeg_quality.map(Into::into),
            optimize_for_speed: is_quick.then_some(true),
            clip: clip.map(|([x, y, width, height], scale)| page::Viewport { x, y, width, height, scale }),
            capture_beyond_viewport: clip.map(|_| is_beyond_view),
        };
        Ok(self.call::<InBase64>(params).await?.data)
    }

    /// In base64.
    pub async fn print(&self, layout: PrintLayout) -> Result<String> {
        let margin = Some(layout.margin);
        let params = page::PrintToPdf {
            paper_width: layout.paper[0],
            paper_height: layout.paper[1],
            prefer_css_page_size: Some(layout.prefers_own_size),
            landscape: Some(layout.landscape),
            margin_top: margin,
            margin_bottom: margin,
            margin_left: margin,
            margin_right: margin,
            scale: layout.scale,
            print_background: Some(layout.background),
            page_ranges: layout.pages,
        };
        Ok(self.call::<InBase64>(params).await?.data)
    }

    /// The command is queued at once, and need not be awaited.
    pub fn hide_scrollbars(&self, is_hidden: bool) -> Result<impl Future<Output = Result<()>> + use<'_>> {
        self.send(emulation::SetScrollbarsHidden::new(is_hidden)).map(|reply| self.unless_blocked(reply.done()))
    }
}
