//! Tells a page's furniture from its article, by names and by shapes.

use std::collections::{HashMap, HashSet};

use super::part::{Furniture, Part};
use crate::content::outline::{Kind, Node};
use crate::model::spaced;

/// Tags, classes and ids.
pub(super) type Names<'a> = HashSet<&'a str>;

const COMMENT_WORDS: &str = "comment commentlist comments replies respond";
const CAPTION_WORDS: &str = "caption credit credits figcaption";
const OTHER_WORDS: &str = "ad ads advert advertisement aside author banner bio breadcrumb breadcrumbs byline consent \
    cookie copyright cta date dateline disclaimer footer form gallery header menu meta modal nav navigation newsletter \
    pager pagination popular popup promo recommended related share sharing sidebar signup slideshow social sponsor \
    sponsored subscribe subscription tags teaser timestamp toolbar trending widget";
const ADMONITION_WORDS: &str = "admonition alert callout caution danger warning";
const LONGEST_TEASER: usize = 500;
const SHORTEST_TITLE: usize = 15;

/// Says which of an element's children are furniture. The `excused` names mean nothing on this page.
pub(super) fn mark(siblings: &mut [Part<'_>], excused: &Names<'_>) {
    let is_words = |part: &Part<'_>| {
        let is_unnamed_span = part.node.tag == "span" && part.node.classes().next().is_none();
        (part.node.kind == Kind::Text || is_unnamed_span) && part.whole.text > 3
    };
    let is_sentence = siblings.iter().any(is_words);
    for part in siblings.iter_mut().filter(|part| part.node.kind != Kind::Text) {
        let is_control = matches!(&*part.node.tag, "button" | "input" | "select" | "textarea");
        let is_dialog = part.node.role.ends_with("dialog");
        part.furniture = if is_sentence && !part.node.block {
            is_link_card(part).then_some(Furniture::Teaser)
        } else {
            let has_role = is_control || is_dialog || matches!(part.node.kind, Kind::Boilerplate | Kind::Frame);
            by_name(part, excused).or(has_role.then_some(Furniture::Other))
        };
    }
    mark_runs(siblings, Furniture::Teaser, is_teaser);
    mark_runs(siblings, Furniture::Comments, is_comment);
}

pub(super) fn names_of(node: &Node) -> impl Iterator<Item = &str> {
    // The id of a chapter or a term is made from its words, which may well be "Date and time".
    let is_section = node.tag == "section" || node.classes().any(|class| class == "section");
    let is_chapter = is_section && node.elements().take(2).any(|child| child.kind == Kind::Heading);
    let is_anchor = is_chapter || matches!(&*node.tag, "dt" | "dl");
    [&*node.tag].into_iter().chain(node.classes()).chain(node.ids().filter(move |_| !is_anchor))
}

fn by_name(part: &Part<'_>, excused: &Names<'_>) -> Option<Furniture> {
    let meaning = |word: &str| {
        let kinds = [
            (COMMENT_WORDS, Furniture::Comments),
            (CAPTION_WORDS, Furniture::Caption),
            (OTHER_WORDS, Furniture::Other),
        ];
        kinds.into_iter().find_map(|(words, kind)| words.split(' ').any(|one| one == word).then_some(kind))
    };
    let names = names_of(part.node).filter(|name| !excused.contains(name));
    let named = names.filter_map(|name| spaced(name).split_whitespace().filter_map(meaning).min()).min()?;
    let is_all_in = |kind| part.descendants().any(|it| it.node.kind == kind && it.whole.text == part.whole.text);
    let is_content = part.is_row_or_cell()
        || matches!(&*part.node.tag, "html" | "body" | "thead" | "caption")
        || (part.whole.text > 0 && [Kind::Quote, Kind::Heading].into_iter().any(is_all_in))
        || part.descendants().any(|it| it.node.kind == Kind::CodeBlock && it.whole.text * 2 > part.whole.text)
        || (part.whole.prose > 0 && part.whole.linked == 0 && part.node.classes().any(is_admonition));
    (!is_content).then_some(named)
}

fn is_admonition(class: &str) -> bool {
    spaced(class).split_whitespace().any(|word| ADMONITION_WORDS.split(' ').any(|one| one == word))
}

/// Marks the siblings of one pattern, if there are several and most are of the kind.
fn mark_runs(siblings: &mut [Part<'_>], kind: Furniture, is_of_kind: fn(&Part<'_>) -> bool) {
    let mut runs: HashMap<_, Vec<_>> = HashMap::new();
    for part in siblings.iter_mut().filter(|part| part.node.block && part.whole.text > 0 && !part.is_row_or_cell()) {
        runs.entry(part.pattern()).or_default().push(part);
    }
    for mut run in runs.into_values().filter(|run| run.len() > 1) {
        let count = run.len();
        run.retain(|part| is_of_kind(part));
        if run.len() > 1 && run.len() * 3 >= count * 2 {
            run.into_iter().for_each(|part| part.furniture = Some(kind));
        }
    }
}

/// It has a title that leads elsewhere, on a line of its own, and at most a few lines more.
fn is_teaser(part: &Part<'_>) -> bool {
    let is_title = |it: &Part<'_>| {
        let is_line = it.node.block && it.own.is_mostly_links() && it.own.text >= SHORTEST_TITLE;
        is_line || (it.is_heading() && it.whole.is_mostly_links())
    };
    let is_box = part.node.tag != "p" && part.node.kind != Kind::Heading;
    is_box && part.whole.text <= LONGEST_TEASER && part.whole.paragraphs <= 2 && part.descendants().any(is_title)
}

/// It has a time and a control of its own, such as one to reply, and no headline.
fn is_comment(part: &Part<'_>) -> bool {
    let holds = |test: fn(&Part<'_>) -> bool| part.descendants().any(test);
    part.whole.prose > 0
        && part.own.prose == 0
        && holds(|it| it.node.tag == "time")
        && holds(|it| it.node.kind == Kind::Button || (it.node.tag == "a" && it.whole.text < SHORTEST_TITLE))
        && !holds(|it| it.is_heading() && it.node.heading_level() <= 3)
}

/// Several long links in one box inside a sentence, as on a card that the pointer brings out.
fn is_link_card(part: &Part<'_>) -> bool {
    let titles = part.descendants().filter(|it| it.node.tag == "a" && it.whole.linked >= SHORTEST_TITLE * 2);
    part.whole.is_mostly_links() && titles.count() >= 3
}
