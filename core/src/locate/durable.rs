//! How an element can be found on another day.

use serde::Deserialize;
use serde_json::json;

use super::{Element, Locator};
use crate::error::{Error, ErrorCode, Result};
use crate::input::Point;
use crate::memory::Site;
use crate::model::{Query, Selector, Target, quote};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Durable {
    /// Its role, name and surroundings, if a snapshot lists it.
    pub target: Option<Target>,
    /// Its test id, id or text.
    pub selector: Option<Target>,
    /// The texts of its row that no twin has.
    pub anchors: Vec<String>,
    pub has_twins: bool,
    /// Where in a picture a point that was given lies.
    pub position: Option<Point>,
}

impl Element {
    pub async fn durable(&self) -> Result<Durable> {
        self.ask("durable", json!({})).await
    }
}

impl Locator<'_> {
    /// Reads a target, or the one that its key stands for.
    pub(super) fn query(self, target: &Target) -> Result<Query> {
        let query = target.query()?;
        let Selector::Key(key) = &query.selector else { return Ok(query) };
        let site = self.tab.url().as_deref().and_then(Site::of);
        let kept = site.map(|site| self.refs.memory.target(&site, key)).transpose()?.flatten();
        let unknown = || {
            Error::new(ErrorCode::InvalidRequest, format!("this site has no target under the key {}", quote(key)))
                .with_hint("recall lists the keys, and remember adds one")
        };
        kept.filter(|kept| !kept.has_key()).ok_or_else(unknown)?.query()
    }
}
