//! A page's markup.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::browser::{Document, Handle, page_calls};
use crate::call::options;
use crate::content::{Budget, Progress, defuse};
use crate::error::Result;
use crate::model::{Outcome, Target, count};
use crate::operation::operation;
use crate::page::locate::{Purpose, SearchScope};
use crate::page::snapshot::Walked;
use crate::redact::Secrets;
use crate::runtime::{Compact, Context, Task, observed};

page_calls! { Document:
    fn markup(within: Option<Handle>, scripts: bool, styles: bool) -> Walked<Option<Vec<MarkupToken>>>;
}

const VOID_TAGS: [&str; 13] =
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"];
/// How many characters on each side of a cursor identify its position.
const CURSOR_CONTEXT_CHARS: usize = 200;
const RAW_TEXT_TAGS: [&str; 3] = ["noscript", "script", "style"];

/// Returns the page's current HTML, with hidden elements and shadow roots but no passwords.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Html {
    /// An element to return instead of the whole page.
    pub target: Option<Target>,
    /// Whether to keep `<script>` and `<noscript>` elements.
    #[serde(default)]
    pub scripts: bool,
    /// Whether to keep `<style>` elements.
    #[serde(default)]
    pub styles: bool,
    /// Size limit: 16,000 by default, 0 for none.
    pub max_chars: Option<usize>,
    /// Where to continue: the `cursor` from a truncated result.
    pub cursor: Option<usize>,
}
operation!(Html, "html", Reading, Read -> Markup; Unrecorded);
options!(Html { target: into Target, scripts: bool, styles: bool, max_chars: usize, cursor: usize });

/// The HTML of a page or an element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Markup {
    /// The HTML, up to `max_chars`.
    pub html: String,
    /// If the result was truncated, the `cursor` to get the rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum MarkupToken {
    Text(String),
    End,
    Start { tag: String, attributes: Vec<(String, String)> },
}

impl Task for Html {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Markup>> {
        let tab = context.tab().await?;
        let scope = context.scope(&tab, self.target.as_ref(), Purpose::Inspect).await?;
        let reach = scope.as_ref().map_or(SearchScope::MainFrame, SearchScope::Inside);
        let answers =
            context.locator(&tab).survey(reach, |it, within| it.markup(within, self.scripts, self.styles)).await?;
        let mut own =
            answers.into_iter().filter(|(it, _)| scope.as_ref().is_none_or(|scope| scope.document.id() == it.id()));
        let tokens = match (own.next().and_then(|(_, tokens)| tokens), &scope) {
            (None, Some(element)) => return Err(element.gone()),
            (tokens, _) => tokens.unwrap_or_default(),
        };
        let whole = write(tokens, &context.engine.secrets());
        let letters = whole.chars().map(u32::from).collect();
        let budget = Budget::new(self.max_chars, self.cursor).following(context, letters, CURSOR_CONTEXT_CHARS)?;
        let (html, progress) = fit(&whole, budget);
        let place = scope.map_or("the page".into(), |element| element.mention);
        let reason =
            format!("{place} has {} of HTML{}", count(progress.total, "character"), progress.note("character"));
        observed(Markup { html, next_cursor: progress.next_cursor() }, reason)
    }
}

fn write(tokens: Vec<MarkupToken>, secrets: &Secrets) -> String {
    let escape = |text: String| secrets.masked(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let (mut html, mut open) = (String::new(), Vec::<String>::new());
    for token in tokens {
        match token {
            MarkupToken::Text(code) if open.last().is_some_and(|tag| RAW_TEXT_TAGS.contains(&&**tag)) => {
                html.push_str(&secrets.masked(code));
            }
            MarkupToken::Text(text) => html.push_str(&escape(text)),
            MarkupToken::Start { tag, attributes } => {
                html.extend(["<", &tag]);
                for (name, value) in attributes {
                    let value = if tag == "input" && name == "value" { secrets.masked_value(value) } else { value };
                    let _ = write!(html, " {name}=\"{}\"", escape(value).replace('"', "&quot;"));
                }
                html.push('>');
                open.push(tag);
            }
            MarkupToken::End => {
                if let Some(tag) = open.pop().filter(|tag| !VOID_TAGS.contains(&&**tag)) {
                    html.extend(["</", &tag, ">"]);
                }
            }
        }
    }
    html
}

/// A part ends after a tag, unless that would waste half the budget.
fn fit(whole: &str, budget: Budget) -> (String, Progress) {
    let total = whole.chars().count();
    let mut part: String = whole.chars().skip(budget.cursor).take(budget.max_chars).collect();
    if total - budget.cursor > budget.max_chars {
        part.truncate(part.rfind('>').filter(|&end| end > part.len() / 2).map_or(part.len(), |end| end + 1));
    }
    let given = budget.cursor..budget.cursor + part.chars().count();
    (part, Progress { given, total })
}

impl Compact for Markup {
    fn compact(&self) -> String {
        let lines = self.html.split(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']);
        lines.filter(|line| !line.trim().is_empty()).map(defuse).collect::<Vec<_>>().join("\n")
    }
}
