//! Giving an element the keyboard's focus.

use crate::browser::{Document, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::page::locate::Element;
use crate::runtime::Act;

page_calls!(Document: fn return_to_field() -> (););
page_calls!(Element: fn focus() -> bool;);

pub(crate) async fn focus(element: &Element) -> Result<()> {
    if element.focus().await? { Ok(()) } else { Err(takes_no_focus(element)) }
}

pub(crate) fn takes_no_focus(element: &Element) -> Error {
    Error::new(ErrorCode::NotEditable, format!("{} does not take the focus", element.mention))
        .with_hint("click it first, or name the field itself")
}

/// `fill` leaves its field, so keys with no target return to it if nothing else has the focus.
pub(crate) async fn return_to_field(act: &Act<'_>) -> Result<()> {
    for document in act.tab.documents()? {
        document.return_to_field().send();
    }
    Ok(())
}
