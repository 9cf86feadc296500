//! Reading a page.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::context::{count, observed};
use super::{Context, Task};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::locate::Purpose;
use crate::model::{Outcome, Target, quote};
use crate::operation::operation;
use crate::snapshot::{Budget, Notation, Page};

const DEFAULT_MAX_CHARS: usize = 16_000;
const LINES_FOUND: usize = 30;

/// Shows the page as lines of text, with a ref for everything that can be operated.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Snapshot {
    /// The budget: 16,000 by default, and 0 for none. Over it, dialogs, messages and what is in view come first.
    pub max_chars: Option<usize>,
    /// An element to show only the inside of.
    pub within: Option<Target>,
    /// Where to read on, as a snapshot that was over its budget gave it.
    pub cursor: Option<usize>,
}
operation!(Snapshot, "snapshot", Reading, Read -> PageText);
options!(Snapshot { max_chars: usize, within: into Target, cursor: usize });

/// The text of a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PageText {
    /// Its lines.
    pub text: String,
    /// Whether lines were left out. The text says which, and how to get them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

impl Task for Snapshot {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<PageText>> {
        read(context, self.within, Notation::Snapshot, self.max_chars, self.cursor).await
    }
}

/// Gives the words that a person would read on the page, without roles or refs.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Text {
    /// An element to read instead of the whole page.
    pub target: Option<Target>,
    /// The budget: 16,000 by default, and 0 for none.
    pub max_chars: Option<usize>,
    /// Where to read on, as an answer that was over its budget gave it.
    pub cursor: Option<usize>,
}
operation!(Text, "text", Reading, Read -> PageText);
options!(Text { target: into Target, max_chars: usize, cursor: usize });

impl Task for Text {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<PageText>> {
        read(context, self.target, Notation::PlainText, self.max_chars, self.cursor.or(Some(0))).await
    }
}

async fn read(
    context: &Context<'_>,
    within: Option<Target>,
    notation: Notation,
    max_chars: Option<usize>,
    cursor: Option<usize>,
) -> Result<Outcome<PageText>> {
    let tab = context.tab().await?;
    let scope = match &within {
        Some(target) => Some(context.find(&tab, target, Purpose::See).await?),
        None => None,
    };
    let page = Page::read(&tab, scope.as_ref().map(|element| (&element.document, element.handle)), notation).await?;
    if cursor.is_some_and(|cursor| cursor > 0 && cursor >= page.lines.len()) {
        return Err(Error::new(ErrorCode::InvalidRequest, "the cursor is past the end")
            .with_hint("the page may have changed: read it afresh"));
    }
    let budget = Budget { max_chars: max_chars.unwrap_or(DEFAULT_MAX_CHARS), cursor };
    let (text, truncated) = budget.fit(&page.lines, |line| page.write(line, &context.engine.refs));
    let place = scope.map_or("the page".into(), |element| element.mention);
    let mut outcome =
        observed(PageText { text, truncated }, format!("{place} has {}", count(page.lines.len(), "line")))?;
    outcome.verify.title = Some(page.title).filter(|title| !title.is_empty());
    Ok(outcome)
}

/// Lists the lines of the page's snapshot that hold a text, wherever on the page they are.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Find {
    /// Words, a role, or both as a snapshot writes them. Letter case does not matter.
    pub text: String,
    /// The most lines to give: 30 by default.
    pub limit: Option<usize>,
}
operation!(Find, "find", Reading, Read -> Found);
options!(Find { limit: usize });

/// The lines that hold a text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Found {
    /// The first of them, in snapshot notation.
    pub lines: Vec<String>,
    /// How many there are.
    pub count: usize,
}

impl Task for Find {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Found>> {
        let wanted = self.text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        if wanted.is_empty() {
            return Err(Error::new(ErrorCode::InvalidRequest, "the text to find is empty"));
        }
        let page = Page::read(&context.tab().await?, None, Notation::Snapshot).await?;
        let matching: Vec<_> = page.lines.iter().filter(|line| line.words().to_lowercase().contains(&wanted)).collect();
        let lines = matching
            .iter()
            .take(self.limit.unwrap_or(LINES_FOUND))
            .map(|line| page.write(line, &context.engine.refs))
            .collect();
        observed(
            Found { lines, count: matching.len() },
            format!("{} is in {}", quote(&self.text), count(matching.len(), "line")),
        )
    }
}

/// Tells all about one element, a hidden one too.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Describe {
    /// The element.
    pub target: Target,
}
operation!(Describe, "describe", Reading, Read -> Description);

/// One element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Description {
    /// Its ref.
    #[serde(rename = "ref", default)]
    pub reference: String,
    /// Its role, as the W3C defines it.
    pub role: String,
    /// Its accessible name, as the W3C defines it.
    pub name: String,
    /// Its tag.
    pub tag: String,
    /// What it holds, if it is a field. A password reads `(hidden)`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// Whether it is ticked, if it can be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked: Option<bool>,
    /// Its states, as a snapshot writes them.
    pub states: Vec<String>,
    /// Whether it is drawn.
    pub visible: bool,
    /// Its box in its frame's viewport.
    pub bounds: Bounds,
    /// Those that it has of `id`, `name`, `type`, `href`, `src`, `placeholder`, `title` and `data-testid`.
    pub attributes: BTreeMap<String, String>,
}

/// A box, in CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Bounds {
    /// Its left edge.
    pub x: f64,
    /// Its top edge.
    pub y: f64,
    /// Its width.
    pub width: f64,
    /// Its height.
    pub height: f64,
}

impl Task for Describe {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Description>> {
        let element = context.find(&context.tab().await?, &self.target, Purpose::Inspect).await?;
        let description: Description = element.ask("describe", json!({})).await?;
        observed(
            Description { reference: format!("e{}", element.number), ..description },
            format!("it is {}", element.mention),
        )
    }
}
