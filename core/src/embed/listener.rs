//! A session's events, for a host that hands them to its own handlers.

use std::sync::Arc;

use serde_json::json;

use super::job::Job;
use super::{Embedded, written};
use crate::events::Events;

/// It keeps the session open while it lives.
#[derive(Clone)]
pub struct Listener {
    pub(super) embedded: Embedded,
    pub(super) events: Arc<Events>,
}

impl Listener {
    /// Once this has been called, only the kinds that it has named are kept.
    pub fn want(&self, kind: &str) {
        if self.is_own() {
            self.events.inbox.want([kind]);
        }
    }

    /// All the events that have come, as `{"events": […], "ended": false}`.
    pub fn take(&self) -> String {
        let mut events = Vec::new();
        let ended = loop {
            match if self.is_own() { self.events.take() } else { Err(true) } {
                Ok(event) => events.push(event),
                Err(has_ended) => break has_ended,
            }
        };
        written(&json!({ "events": events, "ended": ended }))
    }

    /// Waits until there is news since an earlier answer of this, or since 0. Waiting takes no event.
    pub fn news(&self, since: u64) -> Job {
        let mut arrivals = self.events.inbox.arrivals.subscribe();
        self.embedded.job(async move |_, cancelled| {
            tokio::select! {
                count = arrivals.wait_for(|count| *count > since) => Ok(written(&count.map_or(since, |count| *count))),
                () = cancelled.wait() => Ok(written(&since)),
            }
        })
    }

    /// The answer is the next event, or null if the session has ended or this job was cancelled.
    pub fn next(&self) -> Job {
        let events = Arc::clone(&self.events);
        self.embedded.job(async move |_, cancelled| {
            tokio::select! {
                event = events.wait_for_one() => Ok(written(&event)),
                () = cancelled.wait() => Ok(written(&())),
            }
        })
    }

    /// In a forked child, a lock may be held by a thread that is not there.
    fn is_own(&self) -> bool {
        self.embedded.worker.session().is_ok()
    }
}
