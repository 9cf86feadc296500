//! A picture of the page.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    BringToFrontParams, CaptureScreenshotParams, GetLayoutMetricsParams, Viewport,
};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::context::observed;
use super::{Bounds, Context, Task};
use crate::call::options;
use crate::error::Result;
use crate::model::Outcome;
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

/// A picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Image {
    /// Its format: `image/png`.
    pub mime_type: String,
    /// Its file. In JSON this is base64.
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    #[schemars(with = "String", extend("contentEncoding" = "base64"))]
    pub bytes: Vec<u8>,
}

fn to_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    STANDARD.decode(String::deserialize(deserializer)?).map_err(de::Error::custom)
}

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
