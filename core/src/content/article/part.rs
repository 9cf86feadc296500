//! Weighs each box of a page: how much of its text is prose, and how much is links.

use std::ops::{AddAssign, Range};

use crate::content::outline::{Kind, Node};

/// A paragraph with fewer letters outside its links may be a label or a date.
const SHORTEST_PROSE: usize = 50;

/// Amounts of text, in letters.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub text: usize,
    /// In links to other pages.
    pub linked: usize,
    pub prose: usize,
    /// How many paragraphs the prose is in.
    pub paragraphs: usize,
}

impl AddAssign for Size {
    fn add_assign(&mut self, more: Self) {
        self.text += more.text;
        self.linked += more.linked;
        self.prose += more.prose;
        self.paragraphs += more.paragraphs;
    }
}

impl Size {
    pub fn is_mostly_links(self) -> bool {
        self.linked * 4 > self.text * 3
    }
}

/// What a page has around and between the paragraphs of its article.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Furniture {
    Comments,
    /// The opening of another page, with a link to it.
    Teaser,
    Caption,
    /// Menus, adverts, bylines, forms and the like.
    Other,
}

pub(super) struct Part<'a> {
    pub node: &'a Node,
    pub parts: Vec<Part<'a>>,
    pub whole: Size,
    /// Without the furniture inside it.
    pub bare: Size,
    /// What stands in it and in no inner block.
    pub own: Size,
    /// How much text the page has before it.
    pub offset: usize,
    pub furniture: Option<Furniture>,
}

/// What a node is inside of.
#[derive(Clone, Copy, Default)]
struct Setting {
    link: bool,
    /// A listing has `comment` among its classes, and a heading `header`, but neither has furniture.
    verbatim: bool,
}

impl<'a> Part<'a> {
    /// `mark` says which of an element's children are furniture.
    pub fn of(root: &'a Node, mark: &impl Fn(&mut [Self])) -> Self {
        Self::weigh(root, 0, Setting::default(), mark)
    }

    fn weigh(node: &'a Node, offset: usize, outer: Setting, mark: &impl Fn(&mut [Self])) -> Self {
        let setting = Setting {
            link: outer.link || (node.role == "link" && !node.local),
            verbatim: outer.verbatim || matches!(node.kind, Kind::Code | Kind::CodeBlock | Kind::Heading),
        };
        let text = if node.kind == Kind::Text { letters_in(&node.label) } else { 0 };
        let own = Size { text, linked: if setting.link { text } else { 0 }, ..Size::default() };
        let mut part = Self { node, parts: Vec::new(), whole: own, bare: own, own, offset, furniture: None };
        for child in &node.children {
            let inner = Self::weigh(child, offset + part.whole.text, setting, mark);
            part.whole += inner.whole;
            part.parts.push(inner);
        }
        if !setting.verbatim {
            mark(&mut part.parts);
        }
        for inner in part.parts.iter().filter(|inner| inner.furniture.is_none()) {
            part.bare += inner.bare;
            if !inner.node.block {
                part.own += inner.own;
            }
        }
        let unlinked = part.own.text - part.own.linked;
        if node.block && node.kind != Kind::Heading && unlinked >= SHORTEST_PROSE && !part.own.is_mostly_links() {
            let paragraph = Size { prose: unlinked, paragraphs: 1, ..Size::default() };
            [&mut part.own, &mut part.bare, &mut part.whole].into_iter().for_each(|size| *size += paragraph);
        }
        part
    }

    /// Itself and all that it holds, in the page's order.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        self.descendants_where(|_| true)
    }

    /// The same without the furniture inside it.
    pub fn content(&self) -> impl Iterator<Item = &Self> {
        self.descendants_where(|part| part.furniture.is_none())
    }

    pub fn descendants_where(&self, enters: impl Fn(&Self) -> bool) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|part| pending.extend(part.parts.iter().rev().filter(|inner| enters(inner))))
        })
    }

    /// Which of the page's letters it has.
    pub fn span(&self) -> Range<usize> {
        self.offset..self.offset + self.whole.text
    }

    /// What boxes from one template share. Later classes tend to be states.
    pub fn pattern(&self) -> (&'a str, &'a str) {
        (&self.node.tag, self.node.classes().next().unwrap_or_default())
    }

    /// Whether the page's microdata calls it an article's text.
    pub fn is_declared_body(&self) -> bool {
        self.node.ids().any(|id| id == "articleBody")
    }

    pub fn has_top_heading(&self) -> bool {
        self.descendants().any(Self::is_top_heading)
    }

    /// Without one of these, a table's columns would slip.
    pub fn is_row_or_cell(&self) -> bool {
        matches!(self.node.kind, Kind::Row | Kind::Cell | Kind::ColumnHeader | Kind::RowHeader)
    }

    pub fn is_heading(&self) -> bool {
        self.node.kind == Kind::Heading && self.whole.text > 0
    }

    pub fn is_top_heading(&self) -> bool {
        self.is_heading() && self.node.heading_level() == 1
    }
}

/// A Chinese, Japanese or Korean sign says as much as several letters.
fn letters_in(text: &str) -> usize {
    text.chars().filter(|letter| !letter.is_whitespace()).map(|letter| if letter < '\u{2e80}' { 1 } else { 3 }).sum()
}
