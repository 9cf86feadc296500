//! Reading a page.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::browser::page_calls;
use crate::call::options;
use crate::content::DEFAULT_MAX_CHARS;
use crate::error::{Error, Result};
use crate::model::{Outcome, Target, count, one_line, quote};
use crate::operation::operation;
use crate::page::locate::{Element, Purpose};
use crate::page::snapshot::{Budget, Page, Request, View};
use crate::runtime::{Compact, Context, Task, compact_as, fingerprint, observed};

const LINES_FOUND: usize = 30;

page_calls!(Element: fn describe() -> Description;);

/// Returns the page as lines of text, with a ref for every control.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Snapshot {
    /// Size limit: 16,000 by default, 0 for none. Dialogs, messages and the viewport have priority.
    pub max_chars: Option<usize>,
    /// Show only this element's contents.
    pub within: Option<Target>,
    /// Where to continue: the `cursor` from a truncated snapshot.
    pub cursor: Option<usize>,
    /// Show only `changes` since the last snapshot or observe, or only `controls` and messages.
    pub only: Option<SnapshotPart>,
}
operation!(Snapshot, "snapshot", Reading, Read -> PageText;
    DefaultTool, Unrecorded, ShowsPage, RunTool(&["within", "cursor"]));
options!(Snapshot { max_chars: usize, within: into Target, cursor: usize, only: SnapshotPart });

/// A part of a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SnapshotPart {
    /// The lines added (`+`), removed (`-`), or changed or moved (`~`) since the tab's last snapshot or observe.
    Changes,
    /// The lines with a control, plus dialogs and messages.
    Controls,
}

/// The text of a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PageText {
    /// Its lines.
    pub text: String,
    /// Whether lines were left out. The text says which, and how to get them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// The `cursor` of the first line that was left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<usize>,
}

impl Task for Snapshot {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<PageText>> {
        let view = match self.only {
            None => View::Whole,
            Some(SnapshotPart::Controls) => View::Controls,
            Some(SnapshotPart::Changes) if self.within.is_none() => View::Changes,
            Some(SnapshotPart::Changes) => {
                return Err(
                    Error::invalid("changes are kept for the whole page only").with_hint("give either within or only")
                );
            }
        };
        read(context, self.within, view, self.max_chars, self.cursor).await
    }
}

/// Returns the page's visible text, without roles or refs.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Text {
    /// An element to read instead of the whole page.
    pub target: Option<Target>,
    /// Size limit: 16,000 by default, 0 for none.
    pub max_chars: Option<usize>,
    /// Where to continue: the `cursor` from a truncated result.
    pub cursor: Option<usize>,
}
operation!(Text, "text", Reading, Read -> PageText);
options!(Text { target: into Target, max_chars: usize, cursor: usize });

impl Task for Text {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<PageText>> {
        read(context, self.target, View::Plain, self.max_chars, self.cursor.or(Some(0))).await
    }
}

async fn read(
    context: &Context<'_>,
    within: Option<Target>,
    view: View,
    max_chars: Option<usize>,
    cursor: Option<usize>,
) -> Result<Outcome<PageText>> {
    let tab = context.tab().await?;
    let scope = context.scope(&tab, within.as_ref(), Purpose::See).await?;
    let budget = Budget { max_chars: max_chars.unwrap_or(DEFAULT_MAX_CHARS), cursor };
    let within = scope.as_ref().map(|element| (&element.document, element.handle));
    // Reading on from a cursor is still the same snapshot.
    let is_baseline = view != View::Plain && within.is_none() && cursor.is_none();
    let page = Page::read(&tab, Request { view, within, placed: budget.needs_places(), is_baseline }).await?;
    let followed =
        context.follow_cursor(cursor.unwrap_or(0), page.lines.iter().map(|it| fingerprint(&it.text)).collect(), 1)?;
    let budget = Budget { cursor: cursor.and(Some(followed)), ..budget };
    let (text, next_cursor) = budget.fit(&page.lines, |line| page.write(line, &context.engine.pages.refs));
    let place = scope.map_or("the page".into(), |element| element.mention);
    let lines = count(page.lines.len(), "line");
    let reason = match view {
        View::Changes if page.lines.is_empty() => "nothing has changed".into(),
        View::Changes => format!("the changes take {lines}"),
        View::Controls => format!("{place} has {lines} of controls and messages"),
        _ => format!("{place} has {lines}"),
    };
    page_read(page, PageText { text, truncated: next_cursor.is_some(), next_cursor }, reason)
}

pub(super) fn page_read(page: Page, text: PageText, reason: String) -> Result<Outcome<PageText>> {
    let mut outcome = observed(text, reason)?;
    outcome.verify.title = Some(page.title).filter(|title| !title.is_empty());
    Ok(outcome)
}

/// Searches the whole page's snapshot, and returns the lines that contain a text.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Find {
    /// Words, a role, or both in snapshot notation. Case-insensitive.
    pub text: String,
    /// The most lines to return: 30 by default.
    pub limit: Option<usize>,
}
operation!(Find, "find", Reading, Read -> Found; DefaultTool, Unrecorded, RunTool(&["text"]));
options!(Find { limit: usize });

/// The lines that contain a text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Found {
    /// The first `limit` of them, in snapshot notation. Each is followed by the rest of its card, as `(with: …)`.
    pub lines: Vec<String>,
    /// How many there are.
    pub count: usize,
}

impl Task for Find {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Found>> {
        let wanted = one_line(&self.text).to_lowercase();
        if wanted.is_empty() {
            return Err(Error::invalid("the text to find is empty"));
        }
        let page = Page::read(&context.tab().await?, Request { view: View::Records, ..Request::default() }).await?;
        let secrets = context.engine.secrets();
        let matching: Vec<_> = page.lines.iter().filter(|line| line.holds(&wanted, &secrets)).collect();
        let listed = &matching[..matching.len().min(self.limit.unwrap_or(LINES_FOUND))];
        let lines = page.write_with_cards(listed, &context.engine.pages.refs);
        observed(
            Found { lines, count: matching.len() },
            format!("{} is in {}", quote(&self.text), count(matching.len(), "line")),
        )
    }
}

/// Returns the role, name, value, states, box and main attributes of one element, even a hidden one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Describe {
    /// The element.
    pub target: Target,
}
operation!(Describe, "describe", Reading, Read -> Description; Unrecorded);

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
    /// Its value, if it is a field. A password is `(hidden)`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// Whether it is checked, if it is checkable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked: Option<bool>,
    /// Its states, as a snapshot writes them.
    pub states: Vec<String>,
    /// Whether it is visible.
    pub visible: bool,
    /// Its box in its frame's viewport.
    pub bounds: Bounds,
    /// Its `id`, `name`, `type`, `href`, `src`, `placeholder`, `title` and `data-testid`, where present.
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
        let description: Description = element.describe().await?;
        let value = description.value.map(|value| context.engine.secrets().masked_value(value));
        observed(
            Description { reference: format!("e{}", element.number), value, ..description },
            format!("it is {}", element.mention),
        )
    }
}

compact_as!(PageText, |it| it.text.clone());
compact_as!(Found, |it| it.lines.join("\n"));

impl Compact for Description {}
