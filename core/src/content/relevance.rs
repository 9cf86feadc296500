//! Narrows content to what a query's words are in.

use super::links::Link;
use super::markdown::{Block, Form};
use super::tables::Sheet;
use crate::error::{Error, ErrorCode, Result};

const MOST_WORDS: usize = 32;
/// What scores less than this share of the best is left out.
const SHARE_OF_BEST: f64 = 0.6;
/// A section of up to this many bytes is kept whole for a match in its prose.
const SHORT_SECTION: usize = 1200;

/// Which of the query's words a text has, a bit for each.
type Hits = u32;

pub(crate) struct Words {
    words: Vec<String>,
    /// Those that have been seen in anything.
    found: Hits,
}

impl Words {
    pub fn of(query: &str) -> Result<Self> {
        let words = query.split_whitespace().map(|word| word.trim_matches(|it| ",.;:!?\"'()".contains(it)));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).take(MOST_WORDS + 1).map(str::to_lowercase).collect();
        match words.len() {
            0 => Err(Error::invalid("the query has no words").with_hint("leave it out")),
            1..=MOST_WORDS => Ok(Self { words, found: 0 }),
            _ => Err(Error::new(ErrorCode::LimitExceeded, format!("a query may have {MOST_WORDS} words at the most"))
                .with_hint("give the few that matter")),
        }
    }

    /// Those that were nowhere, so that what was kept is not taken to be about them.
    pub fn missing(&self) -> Vec<&str> {
        self.words.iter().enumerate().filter(|(bit, _)| self.found >> bit & 1 == 0).map(|(_, it)| &**it).collect()
    }

    fn hits(&self, text: &str) -> Hits {
        let text = text.to_lowercase();
        self.words.iter().enumerate().map(|(bit, word)| Hits::from(has_word(&text, word)) << bit).sum()
    }

    /// Which are among the best. A word weighs more the fewer have it.
    fn best(&mut self, all: &[Hits]) -> Vec<bool> {
        self.found = all.iter().fold(0, |found, hits| found | hits);
        let weight =
            |bit| (1.0 + all.len() as f64 / all.iter().filter(|&hits| hits >> bit & 1 == 1).count() as f64).ln();
        let weights: Vec<_> = (0..self.words.len()).map(weight).collect();
        let score =
            |hits: &Hits| weights.iter().enumerate().filter(|(bit, _)| hits >> bit & 1 == 1).map(|it| it.1).sum();
        let scores: Vec<f64> = all.iter().map(score).collect();
        let least = scores.iter().copied().fold(0.0, f64::max) * SHARE_OF_BEST;
        scores.into_iter().map(|score| score > 0.0 && score >= least).collect()
    }

    pub fn narrow_links(&mut self, links: &mut Vec<Link>) {
        let hits: Vec<_> = links.iter().map(|link| self.hits(&link.text) | self.hits(&link.url)).collect();
        keep(links, &mut self.best(&hits).into_iter());
    }

    /// A row also has the words of its table's title and columns.
    pub fn narrow_tables(&mut self, tables: &mut [Sheet]) {
        let mut hits = Vec::new();
        for table in &*tables {
            let shared = self.hits(&table.title) | self.hits(&table.columns.join(" "));
            hits.extend(table.rows.iter().map(|row| shared | self.hits(&row.cells.join(" "))));
        }
        let mut kept = self.best(&hits).into_iter();
        tables.iter_mut().for_each(|table| keep(&mut table.rows, &mut kept));
    }

    /// A block also has the words of the headings over it, and those stay with it.
    pub fn narrow_blocks(&mut self, blocks: &mut Vec<Block>) {
        let parents = parents_of(blocks);
        let (mut of_blocks, mut hits) = (Vec::<Hits>::new(), Vec::new());
        for (block, parent) in blocks.iter().zip(&parents) {
            let shared = parent.map_or(0, |parent| of_blocks[parent]) | self.hits(&words_of(&block.head));
            if block.form == Form::Table {
                hits.extend(block.lines.chunks(1).map(|row| shared | self.hits(&words_of(row))));
            } else {
                hits.push(shared | self.hits(&words_of(&block.lines)));
            }
            of_blocks.push(hits.last().copied().unwrap_or(0));
        }
        let mut best = self.best(&hits).into_iter();
        let is_match = |block: &mut Block| match block.form {
            Form::Table => {
                keep(&mut block.lines, &mut best);
                !block.lines.is_empty()
            }
            _ => best.next() == Some(true),
        };
        let matches: Vec<_> = blocks.iter_mut().map(is_match).collect();
        let mut kept = with_context(blocks, &matches);
        for (index, parent) in parents.iter().enumerate().rev() {
            if let Some(parent) = *parent {
                kept[parent] |= kept[index];
            }
        }
        keep(blocks, &mut kept.into_iter());
    }
}

fn keep<T>(items: &mut Vec<T>, kept: &mut impl Iterator<Item = bool>) {
    items.retain(|_| kept.next() == Some(true));
}

/// For each block, the heading that it stands under.
fn parents_of(blocks: &[Block]) -> Vec<Option<usize>> {
    let mut open: Vec<(usize, usize)> = Vec::new();
    let parent = |(index, block): (usize, &Block)| {
        let Form::Heading(level) = block.form else { return open.last().map(|(index, _)| *index) };
        open.retain(|(_, outer)| *outer < level);
        open.push((index, level));
        open.iter().rev().nth(1).map(|(index, _)| *index)
    };
    blocks.iter().enumerate().map(parent).collect()
}

/// An answer often follows the words that were asked for. So prose brings its section if that is short, and else the
/// block after it. A row or an item stands alone.
fn with_context(blocks: &[Block], matches: &[bool]) -> Vec<bool> {
    let (mut kept, mut start) = (matches.to_vec(), 0);
    for section in blocks.chunk_by(|_, next| !matches!(next.form, Form::Heading(_))) {
        let end = start + section.len();
        let is_short = section.iter().flat_map(|block| &block.lines).map(String::len).sum::<usize>() <= SHORT_SECTION;
        let is_titled = matches!(section[0].form, Form::Heading(_));
        for index in (start..end).filter(|&it| matches[it] && matches!(blocks[it].form, Form::Prose | Form::Code)) {
            kept[if is_short && is_titled { start..end } else { index..end.min(index + 2) }].fill(true);
        }
        start = end;
    }
    kept
}

/// Markdown without its escapes and addresses.
fn words_of(lines: &[String]) -> String {
    let text = lines.join(" ");
    let mut parts = text.split("](");
    let first = parts.next();
    let rest = parts.map(|part| part.split_once(')').map_or(part, |(_, after)| after));
    first.into_iter().chain(rest).collect::<String>().replace('\\', "")
}

/// A word may have an ending, unless it is a number or very short. Scripts without spaces match anywhere.
fn has_word(text: &str, word: &str) -> bool {
    let joins = |letter: char| letter.is_alphanumeric() && !matches!(letter, '\u{e00}'..='\u{17ff}' | '\u{2e80}'..);
    let must_end = word.ends_with(joins) && (word.ends_with(char::is_numeric) || word.chars().count() < 3);
    text.match_indices(word).any(|(at, _)| {
        let starts_inside = word.starts_with(joins) && text[..at].ends_with(joins);
        let ends_inside = must_end && text[at + word.len()..].starts_with(joins);
        !starts_inside && !ends_inside
    })
}
