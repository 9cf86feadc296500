//! The real clipboard.

use crate::browser::{Document, Gesture, page_calls};
use crate::error::{Error, ErrorCode, Result};

page_calls!(Document: fn copy_to_clipboard(text: &str, html: Option<&str>) -> bool;);

/// It is an error if the clipboard did not take it: a paste would then give the page what was there before.
pub(crate) async fn copy(document: &Document, text: &str, html: Option<&str>) -> Result<()> {
    match document.copy_to_clipboard(text, html).by_user().await? {
        true => Ok(()),
        false => Err(Error::new(ErrorCode::Unsupported, "the clipboard cannot be written from this page")),
    }
}

pub(crate) fn paste_keys() -> Result<Gesture> {
    Gesture::keys("ControlOrMeta+v")
}
