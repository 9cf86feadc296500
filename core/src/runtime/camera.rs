//! Quick screenshots of the viewport, for traces, videos and the live view.

use std::time::Duration;

use serde::Serialize;
use tokio::time::timeout;

use super::secret_mask::{Masking, SecretMask};
use super::secret_store::SecretStore;
use crate::browser::{Capture, Document, Tab, page_calls};
use crate::error::{Error, ErrorCode, Result};

const QUALITY: u8 = 45;
const LIVE_QUALITY: u8 = 70;
/// A tab behind another, or one that is stuck, is not drawn.
const LIMIT: Duration = Duration::from_millis(1500);

page_calls!(Document: fn view() -> ([f64; 2], [f64; 2]););

#[derive(Clone, PartialEq, Serialize)]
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
        let capture = async || timeout(LIMIT, self.capture(tab)).await.map_err(|_| undrawn())?;
        let frame = capture().await?;
        // Looking for tokens after the screenshot delays the next action least, and finds all that the screenshot
        // shows.
        if self.learn_tokens(tab, None).await { capture().await } else { Ok(frame) }
    }

    async fn capture(&self, tab: &Tab) -> Result<ViewportShot> {
        let had_secrets = !self.secrets().is_empty();
        let mask = if had_secrets { Some(SecretMask::over(self, tab).await?) } else { None };
        let shot = shoot(tab, QUALITY).await?;
        match mask {
            Some(mask) => mask.lift().await?,
            None if !self.secrets().is_empty() => return Err(Error::new(ErrorCode::Denied, "a secret came meanwhile")),
            None => {}
        }
        Ok(shot)
    }

    /// For the live view. A page that shows no secret is left alone, so that no action has to wait. `None` if it shows
    /// one while an action runs, as a mask could move that action's target. `is_held` says that the action is waiting.
    pub async fn live_picture(&self, tab: &Tab, is_held: bool) -> Result<Option<ViewportShot>> {
        let shows_no_secret = async || SecretMask::draw(self, tab, Masking::Trial).await.map(|it| it.is_empty());
        let document = || Ok::<_, Error>(tab.documents()?.first().map(|main| main.id().to_owned()));
        let capture = async {
            let before = document()?;
            if shows_no_secret().await? {
                let shot = shoot(tab, LIVE_QUALITY).await?;
                return Ok((shows_no_secret().await? && document()? == before).then_some(shot));
            }
            let turn = tab.with(|tab| tab.turn.clone())?.try_lock_owned();
            if turn.is_err() && !is_held {
                return Ok(None);
            }
            let mask = SecretMask::draw(self, tab, Masking::ForPerson).await?;
            let shot = shoot(tab, LIVE_QUALITY).await?;
            mask.lift().await?;
            Ok((document()? == before).then_some(shot))
        };
        timeout(LIMIT, capture).await.map_err(|_| undrawn())?
    }
}

async fn shoot(tab: &Tab, quality: u8) -> Result<ViewportShot> {
    let main = tab.documents()?.into_iter().next().ok_or_else(Error::internal)?;
    // A clip would resize the page for a moment, under the next action's pointer.
    let capture = Capture { jpeg_quality: Some(quality), is_quick: true, ..Capture::default() };
    let ((size, scroll), jpeg) = tokio::try_join!(main.view(), tab.screenshot(capture))?;
    Ok(ViewportShot { jpeg, size, view: view_of(&main, scroll) })
}

fn undrawn() -> Error {
    Error::new(ErrorCode::Timeout, "the tab was not drawn")
}
