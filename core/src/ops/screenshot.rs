//! A picture of the page.

use chromiumoxide_cdp::cdp::browser_protocol::page::{
    BringToFrontParams, CaptureScreenshotParams, GetLayoutMetricsParams, Viewport,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::context::observed;
use super::{Bounds, Context, Task};
use crate::call::options;
use crate::error::Result;
use crate::model::{Image, Outcome, from_base64};
use crate::operation::operation;

/// The side of the largest picture that Chromium draws whole.
const LONGEST_SIDE: f64 = 16_384.0;

/// Takes a picture of what is in view.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Screenshot {
    /// Whether to take in the whole page, up to 16,384 pixels a side.
    #[serde(default)]
    pub full_page: bool,
}
operation!(Screenshot, "screenshot", Reading, Read -> Image);
options!(Screenshot { full_page: bool });

impl Task for Screenshot {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Image>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Metrics {
            css_content_size: Bounds,
        }
        #[derive(Deserialize)]
        struct Captured {
            #[serde(deserialize_with = "from_base64")]
            data: Vec<u8>,
        }
        let tab = context.tab().await?;
        // A tab behind another is not drawn.
        tab.send(BringToFrontParams::default())?;
        let (mut params, mut reason) = (CaptureScreenshotParams::default(), "the picture shows what is in view");
        if self.full_page {
            let Bounds { width, height, .. } =
                tab.call::<Metrics>(GetLayoutMetricsParams::default()).await?.css_content_size;
            params.clip = Some(Viewport {
                x: 0.0,
                y: 0.0,
                width: width.min(LONGEST_SIDE),
                height: height.min(LONGEST_SIDE),
                scale: 1.0,
            });
            params.capture_beyond_viewport = Some(true);
            reason = if width.max(height) > LONGEST_SIDE {
                "the picture shows the page's first 16,384 pixels"
            } else {
                "the picture shows the whole page"
            };
        }
        let Captured { data } = tab.call(params).await?;
        observed(Image { mime_type: "image/png".into(), bytes: data }, reason)
    }
}
