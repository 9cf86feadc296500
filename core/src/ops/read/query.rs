//! Elements by CSS selector.

use std::collections::BTreeMap;
use std::fmt::Write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::browser::{Document, Handle, page_calls};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, Target, clip, count, quote};
use crate::operation::operation;
use crate::page::locate::{Purpose, SearchScope, bad_selector};
use crate::page::snapshot::{Identities, RefAssigner, Walked};
use crate::runtime::{Compact, Context, Task, lines, observed};

const DEFAULT_LIMIT: usize = 30;
const HIGHEST_LIMIT: usize = 1000;
const MOST_ATTRIBUTES: usize = 50;
const LONGEST_TEXT: usize = 300;
const LONGEST_ATTRIBUTE: usize = 2000;

page_calls! { Document:
    fn select_all(within: Option<Handle>, css: &str, listed: usize, attributes: &[String]) -> Walked<Option<FrameSelection>>;
}

/// Lists the elements that match a CSS selector, in every frame and shadow root, hidden ones too.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Query {
    /// The selector, as for `querySelectorAll`.
    pub selector: String,
    /// The attributes to return for each element.
    #[serde(default)]
    pub attributes: Vec<String>,
    /// An element to look inside.
    pub within: Option<Target>,
    /// The most elements to return: 30 by default, and at most 1,000. With 0, they are only counted.
    pub limit: Option<usize>,
}
operation!(Query, "query", Reading, Read -> Matches);
options!(Query { within: into Target, limit: usize, attributes: each String });

/// The elements that match a selector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Matches {
    /// The first `limit` of them, starting with those in the main frame.
    pub elements: Vec<MatchedElement>,
    /// How many there are.
    pub count: usize,
}

/// An element that matches a selector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MatchedElement {
    /// Its ref.
    #[serde(rename = "ref")]
    pub reference: String,
    /// Its tag.
    pub tag: String,
    /// The first 300 characters of its visible text, or of its text content if it is hidden.
    pub text: String,
    /// Whether a person could not see it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// The requested attributes that it has, with their raw values.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub attributes: BTreeMap<String, String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FrameSelection {
    is_valid: bool,
    count: usize,
    elements: Vec<SelectedElement>,
    identities: Identities,
}

#[derive(Deserialize, JsonSchema)]
struct SelectedElement {
    handle: Handle,
    tag: String,
    text: String,
    hidden: bool,
    attributes: Vec<(String, String)>,
}

impl Task for Query {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Matches>> {
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT);
        if limit > HIGHEST_LIMIT || self.attributes.len() > MOST_ATTRIBUTES {
            let error =
                Error::new(ErrorCode::LimitExceeded, "query gives 1,000 elements and 50 attributes at the most");
            return Err(error.with_hint("narrow the selector, or use extract or html"));
        }
        let tab = context.tab().await?;
        context.locator(&tab).check_selector(&self.selector).await?;
        let scope = context.scope(&tab, self.within.as_ref(), Purpose::Inspect).await?;
        let names: Vec<_> = self.attributes.iter().map(|name| name.to_lowercase()).collect();
        let select = |document: &Document, within| document.select_all(within, &self.selector, limit, &names);
        let reach = scope.as_ref().map_or(SearchScope::Tab, SearchScope::Inside);
        let answers = context.locator(&tab).survey(reach, select).await?;
        if let Some(scope) = &scope
            && !answers.iter().any(|(document, found)| document.id() == scope.document.id() && found.is_some())
        {
            return Err(scope.gone());
        }

        let secrets = context.engine.secrets();
        let masked = |text, is_value| if is_value { secrets.masked_value(text) } else { secrets.masked(text) };
        let mut selection = Matches { elements: Vec::new(), count: 0 };
        for (document, found) in answers.into_iter().filter_map(|(document, found)| Some((document, found?))) {
            if !found.is_valid {
                return Err(bad_selector(&self.selector));
            }
            let assigner =
                RefAssigner { refs: &context.engine.pages.refs, document: &document, identities: &found.identities };
            let attribute = |(name, value): (String, String)| {
                let value = masked(value, name == "value");
                (name, clip(&value, LONGEST_ATTRIBUTE))
            };
            let select = |SelectedElement { handle, tag, text, hidden, attributes }| MatchedElement {
                reference: format!("e{}", assigner.number(handle)),
                text: clip(&masked(text, tag == "input"), LONGEST_TEXT),
                tag,
                hidden,
                attributes: attributes.into_iter().map(attribute).collect(),
            };
            let room = limit - selection.elements.len();
            selection.elements.extend(found.elements.into_iter().take(room).map(select));
            selection.count += found.count;
        }
        let mut reason = format!("{} matches {}", quote(&self.selector), count(selection.count, "element"));
        if limit > 0 && selection.count > limit {
            let _ = write!(reason, "; {} left out: raise limit, or narrow the selector", selection.count - limit);
        }
        observed(selection, reason)
    }
}

impl Compact for Matches {
    fn compact(&self) -> String {
        lines(&self.elements, |MatchedElement { reference, tag, text, hidden, attributes }| {
            let text = if text.is_empty() { String::new() } else { format!(" {}", json!(text)) };
            let attributes = attributes.iter().map(|(name, value)| format!(" {name}={}", json!(value)));
            let attributes: String = attributes.collect();
            format!("<{tag}>{text} [{reference}]{attributes}{}", if *hidden { " hidden" } else { "" })
        })
    }
}
