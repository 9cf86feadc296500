//! Cuts a long answer to its budget, and says how to get the rest.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::ops::DEFAULT_MAX_CHARS;
use crate::ops::context::count;

/// Items that share a cost, as a table's rows share its header.
pub(super) trait Group {
    type Item;

    fn items(&mut self) -> &mut Vec<Self::Item>;

    fn overhead(&self) -> usize;

    fn cost(item: &Self::Item) -> usize;
}

#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub max_chars: usize,
    pub cursor: usize,
}

/// Which of the items an answer has.
pub(super) struct Progress {
    pub given: Range<usize>,
    pub total: usize,
}

impl Budget {
    pub fn new(max_chars: Option<usize>, cursor: Option<usize>) -> Self {
        let max_chars = max_chars.unwrap_or(DEFAULT_MAX_CHARS);
        Self { max_chars: if max_chars == 0 { usize::MAX } else { max_chars }, cursor: cursor.unwrap_or(0) }
    }

    pub fn check_cursor(self, total: usize) -> Result<()> {
        if self.cursor > 0 && self.cursor >= total {
            return Err(
                Error::invalid("the cursor is past the end").with_hint("the page may have changed: read it afresh")
            );
        }
        Ok(())
    }

    /// Leaves the items that fit, from the cursor on. That is one at least, so that a reader always gets further.
    pub fn fit<G: Group>(self, groups: &mut Vec<G>) -> Result<Progress> {
        let total = groups.iter_mut().map(|group| group.items().len()).sum();
        self.check_cursor(total)?;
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
        Ok(Progress { given: self.cursor..end, total })
    }
}

impl Progress {
    pub fn next_cursor(&self) -> Option<usize> {
        (self.given.end < self.total).then_some(self.given.end)
    }

    /// For the reason, where no text of the page can stand.
    pub fn note(&self, unit: &str) -> String {
        let left_out = |cursor| format!("; {} left out (cursor={cursor})", count(self.total - cursor, unit));
        self.next_cursor().map(left_out).unwrap_or_default()
    }
}
