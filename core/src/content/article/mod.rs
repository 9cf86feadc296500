//! Finds the one article of a page, among its menus, teasers and comments.

mod body;
mod cleaning;
mod furniture;
mod part;

use body::{core_of, widened};
use cleaning::cleaned;
use furniture::{Names, mark, names_of};
use part::{Furniture, Part};

use super::outline::Node;
use crate::model::clip;

const LONGEST_TITLE: usize = 300;
const LEAST_PROSE: usize = 200;
/// With less prose, a text may be no more than the introduction to a list or a form.
const BRIEF: usize = 600;
/// How many letters may stand between a lesser heading and the text, for it to be the headline.
const LONGEST_BYLINE: usize = 500;

pub(crate) struct Article {
    pub title: String,
    pub body: Node,
}

/// `None` if the page has no article, or several.
pub(crate) fn article_in(root: &Node) -> Option<Article> {
    let excused = names_around_text(root)?;
    let page = Part::of(root, &|siblings| mark(siblings, &excused));
    let path = core_of(&page);
    let body = widened(&path)?;
    if body.bare.prose < LEAST_PROSE || is_one_of_several(&path) || only_introduces(body, &path) {
        return None;
    }
    let headline = headline_of(body, &page);
    let title = headline.map(|headline| clip(&headline.node.text(), LONGEST_TITLE)).unwrap_or_default();
    Some(Article { title, body: cleaned(body, headline) })
}

/// Whatever the boxes around the text are called is not a name of furniture on this page. `None` if the only text is
/// where no article is.
fn names_around_text(root: &Node) -> Option<Names<'_>> {
    let holds_no_article = |part: &&Part<'_>| {
        let is_foreign = matches!(part.furniture, Some(Furniture::Comments | Furniture::Teaser));
        let is_edge = matches!(&*part.node.role, "contentinfo" | "dialog" | "alertdialog");
        (is_foreign || is_edge) && !part.has_top_heading()
    };
    let page = Part::of(root, &|siblings| mark(siblings, &Names::new()));
    let path = core_of(&page);
    (!path.iter().any(holds_no_article)).then(|| path.iter().flat_map(|part| names_of(part.node)).collect())
}

/// As on the front page of a blog or in a forum, where no post has the page's own headline.
fn is_one_of_several(path: &[&Part<'_>]) -> bool {
    let is_post = |part: &Part<'_>| {
        let has_headline = part.descendants().any(|it| it.is_top_heading() && !it.whole.is_mostly_links());
        part.node.role == "article" && part.bare.prose > 0 && !has_headline
    };
    let Some(list) = path.iter().take_while(|part| part.node.role != "article").last() else { return false };
    let posts = list.parts.iter().filter(|part| part.furniture.is_none() && is_post(part));
    let (all, longest) = posts.fold((0, 0), |(all, longest), it| (all + it.bare.prose, it.bare.prose.max(longest)));
    all * 4 > list.bare.prose * 3 && all * 4 > longest * 5
}

/// Whether teasers outweigh the text, or it is brief and its headline has more under it, such as a table or a form.
fn only_introduces(body: &Part<'_>, path: &[&Part<'_>]) -> bool {
    let furniture = |part: &Part<'_>, counts: fn(&Part<'_>) -> bool| -> usize {
        let inside = part.content().flat_map(|it| &it.parts);
        inside.filter(|it| it.furniture.is_some() && counts(it)).map(|it| it.whole.text).sum()
    };
    let teasers = |part: &Part<'_>| furniture(part, |it| it.furniture == Some(Furniture::Teaser));
    let subject = |part: &Part<'_>| part.bare.text + teasers(part) + furniture(part, |it| it.node.tag == "form");
    let is_section = |part: &&&Part<'_>| part.whole.text >= body.whole.text && part.has_top_heading();
    let section = path.iter().rfind(is_section).or(path.first());
    let is_dwarfed = section.is_some_and(|section| subject(section) > body.bare.text * 2);
    let is_declared =
        path.iter().any(|it| it.is_declared_body() || (it.node.role == "article" && it.has_top_heading()));
    !is_declared && (teasers(body) > body.bare.text || (body.bare.prose < BRIEF && is_dwarfed))
}

/// The top heading that the body begins with. Else the longest before it, as a site's name is short and is a link, or
/// a lesser one that is close.
fn headline_of<'a>(body: &Part<'_>, page: &'a Part<'a>) -> Option<&'a Part<'a>> {
    let start = body.content().find(|part| part.own.prose > 0)?.offset;
    let before = || page.descendants().filter(|part| part.is_heading() && part.offset <= start);
    let is_close = |heading: &&Part<'_>| heading.span().end + LONGEST_BYLINE >= start;
    let tops = before().filter(|it| it.is_top_heading() && (is_close(it) || !it.whole.is_mostly_links()));
    let own = body.content().find(|part| part.is_top_heading()).map(|heading| heading.offset);
    tops.max_by_key(|it| (Some(it.offset) == own, it.whole.text))
        .or_else(|| before().filter(is_close).min_by_key(|it| it.node.heading_level()))
}
