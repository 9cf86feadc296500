//! Passes events to those who listen to a session.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::model::{Event, MissedEvent};

/// How far a listener may fall behind.
const BACKLOG: usize = 10_000;

/// Outlives a browser, so that listeners also hear of its replacement.
#[derive(Clone, Default)]
pub(crate) struct EventBus(Arc<Listeners>);

#[derive(Default)]
struct Listeners(Mutex<Vec<Weak<Inbox>>>);

/// One listener's events that it has yet to take.
#[derive(Default)]
pub(crate) struct Inbox {
    held: Mutex<Held>,
    /// Counts the events that have come, and the end.
    pub arrivals: watch::Sender<u64>,
}

#[derive(Default)]
struct Held {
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
        self.held.lock().kinds.get_or_insert_default().extend(kinds.into_iter().map(Into::into));
    }

    fn put(&self, event: &Event) {
        let mut held = self.held.lock();
        if held.kinds.as_ref().is_some_and(|kinds| !kinds.contains(event.kind())) {
            return;
        }
        if held.events.len() == BACKLOG {
            // A page can make any number of these, and must not push a dialog out with them.
            let chatter = held.events.iter().position(|it| matches!(it, Event::Console(_) | Event::Response(_)));
            held.events.remove(chatter.unwrap_or(0));
            held.missed += 1;
        }
        held.events.push_back(event.clone());
        self.arrivals.send_modify(|count| *count += 1);
    }

    pub fn end(&self) {
        self.held.lock().has_ended = true;
        self.arrivals.send_modify(|count| *count += 1);
    }

    /// The oldest event, or else whether the session has ended.
    pub fn take(&self) -> Result<Event, bool> {
        let mut held = self.held.lock();
        match std::mem::take(&mut held.missed) {
            0 => held.events.pop_front().ok_or(held.has_ended),
            count => Ok(Event::Missed(MissedEvent { count })),
        }
    }
}
