//! Which box holds an article's text.

use super::part::{Furniture, Part};
use crate::content::outline::Kind;

/// How much of an inner box's score counts for the box around it.
const INHERITED: f64 = 0.6;
/// So far from a headline, in letters, a box counts for half.
const FAR_FROM_HEADLINE: f64 = 4000.0;

/// A box and those around it, the outermost first.
pub(super) type Path<'p, 'a> = Vec<&'p Part<'a>>;

/// The box with the most prose in paragraphs of its own. Empty if the page has none.
pub(super) fn core_of<'p, 'a>(page: &'p Part<'a>) -> Path<'p, 'a> {
    let headlines = page.descendants().filter(|part| part.is_top_heading() && !part.whole.is_mostly_links());
    let mut search = Search { headlines: headlines.map(|it| it.offset).collect(), ..Search::default() };
    search.score(page, 1.0);
    search.best
}

#[derive(Default)]
struct Search<'p, 'a> {
    /// Their offsets, in order.
    headlines: Vec<usize>,
    path: Path<'p, 'a>,
    best: Path<'p, 'a>,
    best_score: f64,
}

impl<'p, 'a> Search<'p, 'a> {
    /// Furniture is only doubted, as the box around everything may be named for its sidebar.
    fn score(&mut self, part: &'p Part<'a>, outer_trust: f64) -> f64 {
        let headline = self.headlines[..self.headlines.partition_point(|&at| at < part.span().end)].last().copied();
        let trust = match part.furniture {
            Some(_) if headline.is_some_and(|at| at >= part.offset) => outer_trust,
            Some(Furniture::Comments | Furniture::Teaser) => outer_trust.min(0.1),
            Some(_) => outer_trust.min(0.4),
            None => outer_trust,
        };
        self.path.push(part);
        let mut score = part.own.prose as f64;
        for inner in part.parts.iter().filter(|inner| inner.whole.prose > 0) {
            let share = if inner.bare.paragraphs > 1 { INHERITED } else { 1.0 };
            score += self.score(inner, trust) * if inner.furniture.is_none() { share } else { 0.0 };
        }
        let nearness = match headline {
            Some(at) => FAR_FROM_HEADLINE / (FAR_FROM_HEADLINE + part.offset.saturating_sub(at) as f64),
            None => 0.0,
        };
        let merit = score * trust * nearness.max(0.5);
        let only_wraps =
            part.parts.iter().any(|inner| inner.furniture.is_none() && inner.bare.prose == part.bare.prose);
        if merit > self.best_score && !only_wraps {
            (self.best, self.best_score) = (self.path.clone(), merit);
        }
        self.path.pop();
        score
    }
}

/// Goes out from the core to the box that has the article's other pieces too.
pub(super) fn widened<'a>(path: &[&'a Part<'a>]) -> Option<&'a Part<'a>> {
    let (&core, mut body) = (path.last()?, *path.last()?);
    let is_piece = |part: &Part<'_>| part.pattern() == core.pattern() && part.bare.prose > 0;
    for pair in path.windows(2).rev() {
        let (outer, inner) = (pair[0], pair[1]);
        if is_complete(inner) {
            break;
        }
        let is_in_chapter = is_chapter(inner);
        let mut beside = outer.parts.iter().filter(|it| it.furniture.is_none() && !std::ptr::eq(*it, inner));
        let continues = beside.any(|part| {
            let is_next_chapter = is_in_chapter && part.pattern() == inner.pattern() && is_chapter(part);
            let is_paragraph =
                std::ptr::eq(inner, body) && !body.is_declared_body() && part.node.tag == "p" && part.own.prose > 0;
            is_next_chapter || is_paragraph || (!core.pattern().1.is_empty() && part.content().any(is_piece))
        });
        let has_much_more = !body.is_declared_body() && outer.bare.prose * 2 > body.bare.prose * 3;
        if continues || has_much_more {
            body = outer;
        }
    }
    Some(body)
}

fn is_chapter(part: &Part<'_>) -> bool {
    let is_titled = || part.content().any(|it| it.is_heading() && it.offset == part.offset && it.whole.linked == 0);
    part.bare.text > 0 && (part.node.tag == "section" || (part.bare.prose > 0 && is_titled()))
}

/// Whether the page says that the article ends with it, or it has the headline.
fn is_complete(part: &Part<'_>) -> bool {
    part.node.role == "article" || part.node.kind == Kind::Main || part.furniture.is_some() || part.has_top_heading()
}
