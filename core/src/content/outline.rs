//! What a person could see, as one tree through every frame and shadow root.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::browser::{Document, FrameId, Handle, Tab, page_calls};
use crate::error::{Error, ErrorCode, Result};
use crate::model::one_line;
use crate::page::locate::{Element, SearchScope};
use crate::page::snapshot::Walked;
use crate::redact::Secrets;
use crate::runtime::Context;

/// What is nested deeper keeps its text but not its structure, so that no page can exhaust the stack.
const DEEPEST: usize = 150;
const LONGEST_URL: usize = 2000;

page_calls!(Document: fn outline(within: Option<Handle>, rows: Option<RowWindow>) -> Walked<Option<DocumentOutline>>;);

/// Which rows of long tables to read: those around the cursor, and from there on so much text.
#[derive(Clone, Copy, Serialize, JsonSchema)]
pub(crate) struct RowWindow {
    pub cursor: usize,
    pub chars: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Plain,
    Text,
    Heading,
    List,
    Item,
    Quote,
    CodeBlock,
    Rule,
    Table,
    Caption,
    Row,
    /// So many rows of a long table, which lie outside the [`RowWindow`].
    Unread(u32),
    Cell,
    ColumnHeader,
    RowHeader,
    Image,
    Button,
    Strong,
    Emphasis,
    Struck,
    Code,
    Superscript,
    Frame,
    Main,
    /// A landmark around the content: navigation, header, footer, sidebar or search.
    Boilerplate,
    /// A dialog or an alert.
    Notice,
}

impl Kind {
    /// A row that is also a button is still a row, so tags come before most roles.
    fn of(tag: &str, role: &str) -> Self {
        match (tag, role) {
            (_, "rowheader") => Self::RowHeader,
            ("th", _) | (_, "columnheader") => Self::ColumnHeader,
            ("td", _) | (_, "cell" | "gridcell") => Self::Cell,
            ("tr", _) | (_, "row") => Self::Row,
            (_, "table" | "grid" | "treegrid") => Self::Table,
            (_, "caption") => Self::Caption,
            (_, "heading") => Self::Heading,
            (_, "navigation" | "banner" | "contentinfo" | "complementary" | "search") => Self::Boilerplate,
            (_, "dialog" | "alertdialog" | "alert") => Self::Notice,
            (_, "main") => Self::Main,
            ("ul" | "ol", _) | (_, "list") => Self::List,
            ("li", _) | (_, "listitem") => Self::Item,
            (_, "blockquote") => Self::Quote,
            ("pre", _) => Self::CodeBlock,
            ("hr", _) => Self::Rule,
            ("iframe" | "frame", _) => Self::Frame,
            (_, "image") => Self::Image,
            (_, "button") => Self::Button,
            ("b", _) | (_, "strong") => Self::Strong,
            ("i", _) | (_, "emphasis") => Self::Emphasis,
            (_, "deletion") => Self::Struck,
            ("kbd" | "samp", _) | (_, "code") => Self::Code,
            (_, "superscript") => Self::Superscript,
            _ => Self::Plain,
        }
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Node {
    #[serde(skip)]
    pub kind: Kind,
    pub tag: String,
    pub role: String,
    /// Its classes, or else its id.
    pub class: String,
    /// Its id, and its property in the page's microdata.
    id: Box<str>,
    pub block: bool,
    /// Whether it is a block that stands beside its siblings.
    pub abreast: bool,
    pub bold: bool,
    /// A text's own words, or the name of an image or of a link that has none.
    pub label: String,
    pub url: Option<String>,
    /// Whether it links to a place in its own page.
    pub local: bool,
    pub level: Option<usize>,
    /// The first number of an ordered list.
    pub start: Option<usize>,
    pub colspan: Option<usize>,
    pub rowspan: Option<usize>,
    /// How many columns it has, if it is a CSS grid.
    pub tracks: usize,
    /// Whether it is a virtual list, which draws only the rows near the view.
    pub partial: bool,
    frame: Option<FrameId>,
    #[serde(skip)]
    pub children: Vec<Node>,
}

impl Node {
    /// Its words on one line.
    pub fn text(&self) -> String {
        text_of([self])
    }

    fn write_text(&self, text: &mut String) {
        let gap = if self.block || self.kind == Kind::Image { " " } else { "" };
        text.push_str(if self.kind == Kind::Superscript && !self.children.is_empty() { "^" } else { gap });
        match self.kind {
            Kind::Text | Kind::Image => text.push_str(&self.label),
            _ => self.children.iter().for_each(|child| child.write_text(text)),
        }
        text.push_str(gap);
    }

    /// Itself and all that it holds, in the page's order.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(node.children.iter().rev())))
    }

    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(|child| child.kind != Kind::Text)
    }

    pub fn has_words(&self) -> bool {
        self.descendants().any(|node| !node.label.trim().is_empty())
    }

    /// A copy of the element alone, around other children.
    pub fn with_children(&self, children: Vec<Self>) -> Self {
        Self {
            tag: self.tag.clone(),
            role: self.role.clone(),
            class: self.class.clone(),
            id: self.id.clone(),
            label: self.label.clone(),
            url: self.url.clone(),
            frame: None,
            children,
            ..*self
        }
    }

    /// How much text it has, in bytes.
    pub fn length(&self) -> usize {
        self.descendants().map(|node| node.label.trim().len()).sum()
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.class.split_whitespace().filter(|class| self.ids().next() != Some(class))
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.id.split_whitespace()
    }

    /// How many rows in it were counted and not read.
    pub fn unread_rows(&self) -> usize {
        self.descendants().map(|node| if let Kind::Unread(rows) = node.kind { rows as usize } else { 0 }).sum()
    }

    /// Where it leads, if it is a link.
    pub fn destination(&self) -> Option<&str> {
        self.url.as_deref().filter(|_| self.tag == "a")
    }

    /// The same, unless its words are concealed.
    pub fn shown_destination(&self) -> Option<&str> {
        self.destination().filter(|_| self.has_words())
    }

    pub fn heading_level(&self) -> usize {
        self.level.or_else(|| self.tag.strip_prefix('h')?.parse().ok()).unwrap_or(2).clamp(1, 6)
    }
}

pub(crate) fn text_of<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> String {
    let mut text = String::new();
    nodes.into_iter().for_each(|node| node.write_text(&mut text));
    one_line(&text)
}

/// The injected script sends a flat list, because JSON may nest only so deep.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum OutlineToken {
    Text(String),
    UnreadRows(u32),
    End,
    Start(Box<Node>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DocumentOutline {
    tokens: Vec<OutlineToken>,
    more_on_scrolling: bool,
}

pub(crate) struct Outline {
    pub root: Node,
    /// How many frames show but could not be read.
    pub unread_frames: usize,
    /// Whether there was no time to scroll to all the text that may fade in.
    pub more_on_scrolling: bool,
}

impl Outline {
    pub async fn read(
        context: &Context<'_>,
        tab: &Tab,
        scope: Option<&Element>,
        rows: Option<RowWindow>,
    ) -> Result<Self> {
        let locator = context.locator(tab);
        locator.introduce_frames().await?;
        let reach = scope.map_or(SearchScope::Tab, SearchScope::Inside);
        let answers = locator.survey(reach, |document, within| document.outline(within, rows)).await?;
        let more_on_scrolling = answers.iter().flat_map(|(_, outline)| outline).any(|it| it.more_on_scrolling);
        let top =
            scope.map(|scope| &scope.document).or(answers.first().map(|(main, _)| main)).map(|it| it.frame.clone());
        let readable =
            |(document, outline): (Document, Option<DocumentOutline>)| Some((document.frame, outline?.tokens));
        let mut frames: HashMap<_, Vec<OutlineToken>> = answers.into_iter().filter_map(readable).collect();
        let tokens = match (top.and_then(|top| frames.remove(&top)), scope) {
            (Some(tokens), Some(scope)) if tokens.is_empty() => return Err(scope.not_visible()),
            (Some(tokens), _) => tokens,
            (None, Some(scope)) => return Err(scope.gone()),
            (None, None) => {
                return Err(Error::new(ErrorCode::NotFound, "the page has no document").with_hint("goto a page"));
            }
        };
        let secrets = context.engine.secrets();
        let mut builder = Builder { frames, secrets: &secrets, unread_frames: 0 };
        let mut root = Node::default();
        builder.fill(&mut root, &mut tokens.into_iter(), 0);
        Ok(Self { root, unread_frames: builder.unread_frames, more_on_scrolling })
    }
}

struct Builder<'a> {
    frames: HashMap<FrameId, Vec<OutlineToken>>,
    secrets: &'a Secrets,
    unread_frames: usize,
}

impl Builder<'_> {
    /// Gives `parent` its children, up to its end.
    fn fill(&mut self, parent: &mut Node, tokens: &mut std::vec::IntoIter<OutlineToken>, depth: usize) {
        let mut flattened = 0_usize;
        while let Some(token) = tokens.next() {
            match token {
                OutlineToken::Text(text) => add_text(parent, &text),
                OutlineToken::UnreadRows(rows) => {
                    parent.children.push(Node { kind: Kind::Unread(rows), ..Node::default() })
                }
                OutlineToken::Start(node) if depth < DEEPEST => {
                    parent.children.push(self.build(*node, tokens, depth + 1))
                }
                OutlineToken::Start(node) => {
                    self.unread_frames += usize::from(node.frame.is_some());
                    add_text(parent, if node.block { "\n" } else { "" });
                    flattened += 1;
                }
                OutlineToken::End if flattened > 0 => flattened -= 1,
                OutlineToken::End => break,
            }
        }
        parent.children.shrink_to_fit();
        let masked = if parent.tag == "input" { Secrets::masked_value } else { Secrets::masked };
        for child in &mut parent.children {
            child.label = masked(self.secrets, std::mem::take(&mut child.label));
        }
    }

    fn build(&mut self, mut node: Node, tokens: &mut std::vec::IntoIter<OutlineToken>, depth: usize) -> Node {
        node.kind = Kind::of(&node.tag, &node.role);
        node.url = node.url.filter(|url| url.len() <= LONGEST_URL).map(|url| self.secrets.masked(url));
        self.fill(&mut node, tokens, depth);
        match node.frame.take().map(|frame| self.frames.remove(&frame)) {
            Some(Some(inner)) => self.fill(&mut node, &mut inner.into_iter(), depth),
            Some(None) => self.unread_frames += 1,
            None => {}
        }
        node
    }
}

fn add_text(parent: &mut Node, text: &str) {
    match parent.children.last_mut() {
        Some(last) if last.kind == Kind::Text => last.label.push_str(text),
        _ => parent.children.push(Node { kind: Kind::Text, label: text.into(), ..Node::default() }),
    }
}
