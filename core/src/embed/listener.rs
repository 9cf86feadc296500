//! A session's events, for a host that hands them to its own handlers.

use std::sync::Arc;

use serde_json::json;

use super::job::{Job, to_json};
use super::worker::Worker;
use crate::events::Events;

/// It keeps the session open while it lives.
#[derive(Clone)]
pub struct Listener {
    pub(super) worker: Arc<Worker>,
    pub(super) events: Arc<Events>,
}

impl Listener {
    /// Once this has been called, only the kinds that it has named are kept.
    pub fn want(&self, kind: &str) {
        if self.is_usable() {
            self.events.inbox.want([kind]);
        }
    }

    /// All the events that have come, as `{"events": […], "ended": false}`.
    pub fn take(&self) -> String {
        let mut events = Vec::new();
        let ended = loop {
            match if self.is_usable() { self.events.take() } else { Err(true) } {
                Ok(event) => events.push(event),
                Err(has_ended) => break has_ended,
            }
        };
        to_json(&json!({ "events": events, "ended": ended }))
    }

    /// Waits until more than `since` events have arrived, and answers with their count. It takes no event.
    pub fn news(&self, since: u64) -> Job {
        let mut arrivals = self.events.inbox.arrivals.subscribe();
        Job::new(&self.worker, async move |_, cancel| {
            let count = cancel.run_until_cancelled(arrivals.wait_for(|count| *count > since)).await;
            Ok(to_json(&count.and_then(Result::ok).map_or(since, |count| *count)))
        })
    }

    /// The answer is the next event, or null if the session has ended or this job was cancelled.
    pub fn next(&self) -> Job {
        let events = Arc::clone(&self.events);
        Job::new(&self.worker, async move |_, cancel| {
            Ok(to_json(&cancel.run_until_cancelled(events.wait_for_one()).await.flatten()))
        })
    }

    /// In a forked child, a lock may be held by a thread that is not there.
    fn is_usable(&self) -> bool {
        self.worker.session().is_ok()
    }
}
