//! Cuts a long answer to its budget, and says how to get the rest.

use std::hash::Hash;
use std::ops::Range;

use super::outline::RowWindow;
use crate::error::Result;
use crate::model::count;
use crate::runtime::{Context, UNREAD, fingerprint};

/// The budget of an answer that gives what a page or a service holds.
pub(crate) const DEFAULT_MAX_CHARS: usize = 16_000;

/// Items that share a cost, as a table's rows share its header.
pub(crate) trait Group {
    type Item: Hash;

    fn items(&mut self) -> &mut Vec<Self::Item>;

    fn overhead(&self) -> usize;

    fn cost(item: &Self::Item) -> usize;

    /// Whether it only holds the place of a row that was not read.
    fn is_unread(_: &Self::Item) -> bool {
        false
    }
}

fn unread_in<G: Group>(groups: &mut [G]) -> usize {
    groups.iter_mut().flat_map(|group| group.items().iter()).filter(|item| G::is_unread(item)).count()
}

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub max_chars: usize,
    pub cursor: usize,
}

/// Which of the items an answer has.
pub(crate) struct Progress {
    pub given: Range<usize>,
    pub total: usize,
}

impl Budget {
    pub fn new(max_chars: Option<usize>, cursor: Option<usize>) -> Self {
        let max_chars = max_chars.unwrap_or(DEFAULT_MAX_CHARS);
        Self { max_chars: if max_chars == 0 { usize::MAX } else { max_chars }, cursor: cursor.unwrap_or(0) }
    }

    /// The rows of long tables that it has room for, unless it has no end.
    pub fn row_window(self) -> Option<RowWindow> {
        (self.max_chars < usize::MAX).then_some(RowWindow { cursor: self.cursor, chars: self.max_chars })
    }

    /// With its cursor where the same content stands now.
    pub fn following(self, context: &Context<'_>, items: Vec<u32>, reach: usize) -> Result<Self> {
        Ok(Self { cursor: context.follow_cursor(self.cursor, items, reach)?, ..self })
    }

    /// `None` if that takes some of the rows that are `unread`. The cursor is then the one for a reading of them all.
    pub fn fit_following<G: Group>(
        &mut self,
        context: &Context<'_>,
        groups: &mut Vec<G>,
        unread: usize,
    ) -> Result<Option<Progress>> {
        // Rows that only lay out a page have left no items to hold their places.
        if unread_in(groups) != unread {
            return Ok(None);
        }
        let identify = |item: &G::Item| if G::is_unread(item) { UNREAD } else { fingerprint(item) };
        let items = groups.iter_mut().flat_map(|group| group.items().iter().map(identify)).collect();
        *self = match self.following(context, items, 1) {
            Err(_) if unread > 0 => return Ok(None),
            followed => followed?,
        };
        let progress = self.fit(groups);
        Ok((unread_in(groups) == 0).then_some(progress))
    }

    /// Leaves the items that fit, from the cursor on. That is one at least, so that a reader always gets further.
    pub fn fit<G: Group>(self, groups: &mut Vec<G>) -> Progress {
        let total = groups.iter_mut().map(|group| group.items().len()).sum();
        let (mut index, mut end, mut spent) = (0, self.cursor, 0);
        groups.retain_mut(|group| {
            let mut overhead = group.overhead();
            group.items().retain(|item| {
                index += 1;
                if index <= self.cursor {
                    return false;
                }
                spent += std::mem::take(&mut overhead) + G::cost(item);
                let fits = spent <= self.max_chars || end == self.cursor;
                end += usize::from(fits);
                fits
            });
            !group.items().is_empty()
        });
        Progress { given: self.cursor..end, total }
    }
}

impl Progress {
    pub fn next_cursor(&self) -> Option<usize> {
        (self.given.end < self.total).then_some(self.given.end)
    }

    /// A note for the verdict's reason, which a page cannot forge.
    pub fn note(&self, unit: &str) -> String {
        let left_out = |cursor| format!("; {} left out (cursor={cursor})", count(self.total - cursor, unit));
        self.next_cursor().map(left_out).unwrap_or_default()
    }
}
