//! Quick screenshots of the viewport, for traces and videos.

use std::time::Duration;

use tokio::time::timeout;

use super::secret_mask::SecretMask;
use super::secret_store::SecretStore;
use crate::browser::{Capture, Document, Tab, page_calls};
use crate::error::{Error, ErrorCode, Result};

const QUALITY: u8 = 45;
/// A tab behind another, or one that is stuck, is not drawn.
const LIMIT: Duration = Duration::from_millis(1500);

page_calls!(Document: fn view() -> ([f64; 2], [f64; 2]););

pub(crate) struct ViewportShot {
    /// In base64.
    pub jpeg: String,
    pub size: [f64; 2],
    pub view: String,
}

/// Identifies a document and its scroll position, so that an element's box is drawn only on a matching screenshot.
pub(crate) fn view_of(main: &Document, [x, y]: [f64; 2]) -> String {
    format!("{} {x:.0} {y:.0}", main.id())
}

impl SecretStore {
    /// If any secret is known, the caller must hold the tab's turn: an action could reveal one that is not masked yet.
    pub async fn screenshot_of(&self, tab: &Tab) -> Result<ViewportShot> {
        let undrawn = || Error::new(ErrorCode::Timeout, "the tab was not drawn");
        let capture = async || timeout(LIMIT, self.capture(tab)).await.map_err(|_| undrawn())?;
        let frame = capture().await?;
        // Looking for tokens after the screenshot delays the next action least, and finds all that the screenshot
        // shows.
        if self.learn_tokens(tab, None).await { capture().await } else { Ok(frame) }
    }

    async fn capture(&self, tab: &Tab) -> Result<ViewportShot> {
        let main = tab.documents()?.into_iter().next().ok_or_else(Error::internal)?;
        let had_secrets = !self.secrets().is_empty();
        let mask = if had_secrets { Some(SecretMask::over(self, tab).await?) } else { None };
        // A clip would resize the page for a moment, under the next action's pointer.
        let capture = Capture { jpeg_quality: Some(QUALITY), is_quick: true, ..Capture::default() };
        let ((size, scroll), data) = tokio::try_join!(main.view(), tab.screenshot(capture))?;
        match mask {
            Some(mask) => mask.lift().await?,
            None if !self.secrets().is_empty() => return Err(Error::new(ErrorCode::Denied, "a secret came meanwhile")),
            None => {}
        }
        Ok(ViewportShot { jpeg: data, size, view: view_of(&main, scroll) })
    }
}
