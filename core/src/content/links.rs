//! A page's links.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::outline::Node;
use super::paging::Group;
use crate::model::clip;

const LONGEST_LINK_TEXT: usize = 300;

/// A link.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Link {
    /// Its text, or else its accessible name.
    pub text: String,
    /// Its absolute URL.
    pub url: String,
}

/// A link whose words cannot be seen is left out. One that never had any has a label instead.
pub(crate) fn links_in(root: &Node) -> Vec<Link> {
    let link = |node: &Node| {
        let url = node.destination()?.to_owned();
        let text = Some(node.text()).filter(|text| !text.is_empty()).unwrap_or(node.label.clone());
        let shows =
            !text.is_empty() || node.descendants().skip(1).any(|inner| inner.url.is_some() || inner.tag == "svg");
        shows.then(|| Link { text: clip(&text, LONGEST_LINK_TEXT), url })
    };
    let mut seen = HashSet::new();
    root.descendants().filter_map(link).filter(|link| seen.insert(link.clone())).collect()
}

impl Group for Vec<Link> {
    type Item = Link;

    fn items(&mut self) -> &mut Self {
        self
    }

    fn overhead(&self) -> usize {
        0
    }

    fn cost(link: &Link) -> usize {
        link.text.chars().count() + link.url.len() + "\"\" \n".len()
    }
}
