//! How an element can be found on another day.

use super::{Element, Locator};
use crate::browser::{Document, Durable, page_calls};
use crate::error::{Error, Result};
use crate::memory::Site;
use crate::model::{Query, Selector, Target, quote};

page_calls!(Element: fn durable() -> Durable;);

impl Locator<'_> {
    /// Its `target` is `None` if the element has left the page.
    pub async fn durable(self, element: &Element) -> Durable {
        self.in_its_frame(&element.document, element.durable().await.unwrap_or_default()).await
    }

    /// Scopes the targets to the element's frame, as another frame may have an identical element.
    pub async fn in_its_frame(self, document: &Document, mut durable: Durable) -> Durable {
        if document.parent.is_some() {
            let frame = match self.frame_of(document).await {
                Ok(Some(owner)) => Box::pin(self.durable(&owner)).await,
                _ => Durable::default(),
            };
            let frame = frame.lenient.or(frame.target).or(frame.selector);
            for target in [&mut durable.target, &mut durable.lenient, &mut durable.by_order, &mut durable.selector] {
                *target = target.take().zip(frame.clone()).map(|(target, frame)| target.within(frame));
            }
        }
        durable
    }

    /// Reads a target, or the one that its key stands for.
    pub(super) fn query(self, target: &Target) -> Result<Query> {
        let query = target.query()?;
        let Selector::Key(key) = &query.selector else { return Ok(query) };
        let site = self.tab.url().as_deref().and_then(Site::of);
        let kept = site.map(|site| self.refs.memory.target(&site, key)).transpose()?.flatten();
        let unknown = || {
            Error::invalid(format!("this site has no target under the key {}", quote(key)))
                .with_hint("recall lists the keys, and remember adds one")
        };
        kept.filter(|kept| !kept.has_key()).ok_or_else(unknown)?.query()
    }
}
