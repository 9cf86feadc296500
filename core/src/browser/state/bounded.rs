//! Queues that a page cannot grow without limit.

use std::collections::VecDeque;

/// Drops the oldest item if the queue is full.
pub(crate) fn push_bounded<T>(queue: &mut VecDeque<T>, limit: usize, item: T) {
    if queue.len() == limit {
        queue.pop_front();
    }
    queue.push_back(item);
}
