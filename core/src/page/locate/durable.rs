//! How an element can be found on another day.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Element, Locator};
use crate::browser::{Point, page_calls};
use crate::error::{Error, Result};
use crate::memory::Site;
use crate::model::{Query, Selector, Target, quote};

page_calls!(Element: fn durable() -> Durable;);

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Durable {
    /// Its role, name and surroundings, if a snapshot lists it.
    pub target: Option<Target>,
    /// Its test id, id or text.
    pub selector: Option<Target>,
    /// The texts of its row that no twin has.
    pub cells: Vec<Cell>,
    pub has_twins: bool,
    /// Where in a picture a point that was given lies.
    pub position: Option<Point>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Cell {
    pub text: String,
    /// What `near` takes before the text, to mean only that column.
    pub place: String,
}

impl Locator<'_> {
    /// Its `target` is `None` if the element has left the page.
    pub async fn durable(self, element: &Element) -> Durable {
        self.in_its_frame(element, element.durable().await.unwrap_or_default()).await
    }

    /// Scopes the targets to the element's frame, as another frame may have an identical element.
    pub(super) async fn in_its_frame(self, element: &Element, mut durable: Durable) -> Durable {
        if element.document.parent.is_some() {
            let frame = match self.container_of(element, false).await {
                Ok(Some(owner)) => Box::pin(self.durable(&owner)).await,
                _ => Durable::default(),
            };
            let frame = frame.target.or(frame.selector);
            for target in [&mut durable.target, &mut durable.selector] {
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
