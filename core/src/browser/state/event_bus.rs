//! Passes a session's events to its listeners.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::model::{Event, MissedEvent};

/// How far a listener may fall behind.
const BACKLOG: usize = 10_000;

/// It outlives the browser, so that listeners go on getting events after a restart.
#[derive(Clone, Default)]
pub(crate) struct EventBus(Arc<Listeners>);

#[derive(Default)]
struct Listeners(Mutex<Vec<Weak<Inbox>>>);

/// The events that one listener has yet to take.
#[derive(Default)]
pub(crate) struct Inbox {
    queue: Mutex<Queue>,
    /// Counts the events that have come, and the end.
    pub arrivals: watch::Sender<u64>,
}

#[derive(Default)]
struct Queue {
    /// `None` for every kind.
    kinds: Option<HashSet<String>>,
    events: VecDeque<Event>,
    missed: u64,
    has_ended: bool,
}

impl EventBus {
    pub fn listen(&self) -> Arc<Inbox> {
        let inbox = Arc::default();
        self.0.0.lock().push(Arc::downgrade(&inbox));
        inbox
    }

    /// The event is made only if someone listens.
    pub fn publish(&self, event: impl FnOnce() -> Event) {
        let mut listeners = self.0.0.lock();
        listeners.retain(|inbox| inbox.strong_count() > 0);
        if !listeners.is_empty() {
            let event = event();
            listeners.iter().filter_map(Weak::upgrade).for_each(|inbox| inbox.put(&event));
        }
    }

    pub fn end(&self) {
        self.0.end();
    }
}

impl Listeners {
    fn end(&self) {
        self.0.lock().drain(..).filter_map(|inbox| inbox.upgrade()).for_each(|inbox| inbox.end());
    }
}

impl Drop for Listeners {
    fn drop(&mut self) {
        self.end();
    }
}

impl Inbox {
    /// From now on it takes only the kinds that have been named here.
    #[cfg(feature = "embed")]
    pub fn want<'a>(&self, kinds: impl IntoIterator<Item = &'a str>) {
        self.queue.lock().kinds.get_or_insert_default().extend(kinds.into_iter().map(Into::into));
    }

    fn put(&self, event: &Event) {
        let mut queue = self.queue.lock();
        if queue.kinds.as_ref().is_some_and(|kinds| !kinds.contains(event.kind())) {
            return;
        }
        if queue.events.len() == BACKLOG {
            // A page can make any number of these, and must not push a dialog out with them.
            let chatter = queue.events.iter().position(|it| matches!(it, Event::Console(_) | Event::Response(_)));
            queue.events.remove(chatter.unwrap_or(0));
            queue.missed += 1;
        }
        queue.events.push_back(event.clone());
        self.arrivals.send_modify(|count| *count += 1);
    }

    pub fn end(&self) {
        self.queue.lock().has_ended = true;
        self.arrivals.send_modify(|count| *count += 1);
    }

    /// The oldest event, or else whether the session has ended.
    pub fn take(&self) -> Result<Event, bool> {
        let mut queue = self.queue.lock();
        match std::mem::take(&mut queue.missed) {
            0 => queue.events.pop_front().ok_or(queue.has_ended),
            count => Ok(Event::Missed(MissedEvent { count })),
        }
    }
}
