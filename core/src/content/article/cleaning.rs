//! Copies an article out of its box, without what is only in its way.

use super::part::{Furniture, Part};
use crate::content::outline::{Kind, Node};
use crate::model::clip;

const LONGEST_CAPTION: usize = 300;

pub(super) fn cleaned(body: &Part<'_>, headline: Option<&Part<'_>>) -> Node {
    // Where links are so much of the text, they are what the article is about.
    let keeps_links = body.bare.linked * 2 > body.bare.text;
    let mut copy = Cleaner { headline, keeps_links }.copy(body);
    drop_last_headings(&mut copy);
    copy
}

struct Cleaner<'a> {
    headline: Option<&'a Part<'a>>,
    keeps_links: bool,
}

impl Cleaner<'_> {
    fn copy(&self, part: &Part<'_>) -> Node {
        let is_verbatim =
            matches!(part.node.kind, Kind::Quote | Kind::CodeBlock | Kind::Heading) || is_data_table(part);
        let inner = Self { keeps_links: self.keeps_links || is_verbatim, ..*self };
        let kept = part.parts.iter().filter(|child| inner.keeps(child));
        let mut copy = part.node.with_children(kept.map(|child| inner.copy(child)).collect());
        if let Some(caption) = part.parts.iter().find(|child| child.furniture == Some(Furniture::Caption)) {
            name_picture(&mut copy, &clip(&caption.node.text(), LONGEST_CAPTION));
        }
        copy
    }

    fn keeps(&self, part: &Part<'_>) -> bool {
        let is_headline = self.headline.is_some_and(|headline| std::ptr::eq(headline, part));
        let is_placeholder = part.node.kind == Kind::Image && part.node.url.is_none();
        match part.furniture {
            Some(Furniture::Teaser) => self.keeps_links,
            Some(_) => false,
            None => !is_headline && !is_placeholder && (self.keeps_links || !is_signpost(part)),
        }
    }
}

fn is_data_table(part: &Part<'_>) -> bool {
    part.node.kind == Kind::Table
        && part.bare.paragraphs < part.content().filter(|it| it.node.kind == Kind::Row).count()
}

/// A block that only points to another page. A heading or a term is more than that, and an address is a source.
fn is_signpost(part: &Part<'_>) -> bool {
    let is_label_of_teasers = || {
        let has_teasers = part.descendants().any(|inner| inner.furniture == Some(Furniture::Teaser));
        has_teasers && part.whole.is_mostly_links()
    };
    let is_title = part.is_heading() || part.node.tag == "dt";
    let is_link = || part.bare.is_mostly_links() && !is_title && !part.node.text().contains("://");
    part.node.block && !part.is_row_or_cell() && part.bare.prose == 0 && (is_link() || is_label_of_teasers())
}

/// Returns whether it has a picture.
fn name_picture(node: &mut Node, caption: &str) -> bool {
    if node.kind == Kind::Image {
        node.label = caption.into();
    }
    node.kind == Kind::Image || node.children.iter_mut().any(|child| name_picture(child, caption))
}

/// They stood over comments or teasers. Returns whether any words are left.
fn drop_last_headings(node: &mut Node) -> bool {
    if node.kind == Kind::Heading {
        node.children.clear();
    }
    !node.label.trim().is_empty() || node.children.iter_mut().rev().any(drop_last_headings)
}
