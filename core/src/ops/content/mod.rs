//! A page as content and data.

mod escaping;
mod extract;
mod html;
mod inline;
mod main_content;
mod markdown;
mod outline;
mod paging;
mod pdf;
mod propose_locator;
mod query;
mod records;
mod relevance;
mod shaping;
mod tables;

pub use extract::{Content, Extract, ExtractFormat, Link};
pub use html::{Html, Markup};
pub use pdf::{Paper, Pdf, PdfFile};
pub use propose_locator::{ProposeLocator, ProposedLocator};
pub use query::{MatchedElement, Matches, Query};
pub use tables::Table;

use super::Context;
use crate::browser::Tab;
use crate::error::Result;
pub use crate::locate::LocatorBasis;
use crate::locate::{Element, Purpose};
use crate::model::Target;

impl Context<'_> {
    /// The element that a read is narrowed to, if it is.
    pub(super) async fn scope(&self, tab: &Tab, target: Option<&Target>, purpose: Purpose) -> Result<Option<Element>> {
        match target {
            Some(target) => self.find(tab, target, purpose).await.map(Some),
            None => Ok(None),
        }
    }
}
