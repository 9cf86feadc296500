//! Keeps a cursor on the same content while the page changes between the parts of a long answer.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use parking_lot::Mutex;

use crate::error::{Error, ErrorCode, Result};

const READS_KEPT: usize = 4;
/// Stands for the fingerprint of an item that was counted and not read.
pub(crate) const UNREAD: u32 = 0;

/// The item fingerprints of the latest reads, keyed by call.
#[derive(Default)]
pub(crate) struct Cursors(Mutex<VecDeque<(String, Vec<u32>)>>);

pub(crate) fn fingerprint(item: impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    item.hash(&mut hasher);
    hasher.finish() as u32
}

impl Cursors {
    /// `reach` is how many items on each side of the cursor identify its position.
    pub(crate) fn follow(&self, call: String, cursor: usize, items: Vec<u32>, reach: usize) -> Result<usize> {
        let mut reads = self.0.lock();
        let earlier = reads.iter().position(|(own, _)| *own == call);
        let has_cursor = |earlier: &&Vec<u32>| cursor > 0 && earlier.get(cursor).is_some_and(|&item| item != UNREAD);
        let followed = match earlier.map(|nth| &reads[nth].1).filter(has_cursor) {
            Some(earlier) => followed(cursor, earlier, &items, reach).ok_or_else(|| {
                Error::new(ErrorCode::Stale, "the page has changed where the cursor stood").with_hint("read it afresh")
            })?,
            None => cursor,
        };
        if followed > 0 && followed >= items.len() {
            return Err(Error::invalid("the cursor is past the end").with_hint("read the page afresh"));
        }
        earlier.map(|nth| reads.remove(nth));
        reads.truncate(READS_KEPT - 1);
        reads.push_front((call, items));
        Ok(followed)
    }
}

/// Finds the cursor again by the items around it, before it, or after it. They must be in the same place, or occur only
/// once.
fn followed(cursor: usize, earlier: &[u32], now: &[u32], reach: usize) -> Option<usize> {
    let (start, end) = (cursor.saturating_sub(reach), earlier.len().min(cursor + reach));
    [start..end, start..cursor, cursor..end].into_iter().find_map(|part| {
        let (sought, before) = (&earlier[part.clone()], cursor - part.start);
        if now.get(part) == Some(sought) {
            return Some(cursor);
        }
        let mut places = now.windows(sought.len()).enumerate().filter(|(_, it)| *it == sought);
        places.next().filter(|_| places.next().is_none()).map(|(at, _)| at + before)
    })
}

#[cfg(test)]
mod tests {
    use super::followed;

    #[test]
    fn a_cursor_stays_with_its_content() {
        let at = |now: &[u32]| followed(2, &[1, 2, 3, 4], now, 1);
        assert_eq!([at(&[1, 2, 3, 4]), at(&[9, 1, 2, 3, 4]), at(&[2, 3, 4])], [Some(2), Some(3), Some(1)]);
        assert_eq!(
            [at(&[1, 2, 9, 3]), at(&[3, 4]), at(&[1, 8, 9, 4]), at(&[2, 3, 2, 3])],
            [Some(2), Some(0), None, None]
        );
    }
}
