//! The cheapest useful view of a page.

use schemars::JsonSchema;
use serde::Deserialize;

use super::snapshot::{PageText, page_read};
use crate::call::options;
use crate::error::Result;
use crate::model::Outcome;
use crate::operation::operation;
use crate::page::snapshot::{Page, Request, View};
use crate::runtime::{Context, Task};

const DEFAULT_MAX_CHARS: usize = 2000;

/// Returns a short snapshot: the title, URL, dialogs, messages and viewport, and one line that sums up the rest.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Observe {
    /// Size limit: 2,000 by default, 0 for the whole viewport. Controls have priority over text.
    pub max_chars: Option<usize>,
}
operation!(Observe, "observe", Reading, Read -> PageText; Unrecorded, ShowsPage);
options!(Observe { max_chars: usize });

impl Task for Observe {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<PageText>> {
        let request = Request { view: View::Glance, within: None, placed: true, is_baseline: true };
        let page = Page::read(&context.tab().await?, request).await?;
        let (text, truncated) = page.glance(self.max_chars.unwrap_or(DEFAULT_MAX_CHARS), &context.engine.pages.refs);
        page_read(page, PageText { text, truncated, next_cursor: None }, "this is what is in view".into())
    }
}
