//! Listening to a session.

use std::fmt;
use std::sync::{Arc, Weak};

use crate::browser::Inbox;
use crate::model::Event;
use crate::runtime::Engine;

/// A session's events, from the moment at which this was made. It does not keep the session alive.
pub struct Events {
    engine: Weak<Engine>,
    pub(crate) inbox: Arc<Inbox>,
}

impl Events {
    pub(crate) fn of(engine: &Arc<Engine>) -> Self {
        let inbox = engine.events.listen();
        if engine.check_open().is_err() {
            inbox.end();
        }
        Self { engine: Arc::downgrade(engine), inbox }
    }

    /// Waits for the next event. `None` means that the session has ended. If this future is dropped, no event is lost.
    pub async fn next(&mut self) -> Option<Event> {
        self.wait_for_one().await
    }

    pub(crate) async fn wait_for_one(&self) -> Option<Event> {
        let mut arrivals = self.inbox.arrivals.subscribe();
        loop {
            match self.take() {
                Ok(event) => return Some(event),
                Err(true) => return None,
                Err(false) => arrivals.changed().await.ok()?,
            }
        }
    }

    /// An event that has come already, or else whether the session has ended.
    pub(crate) fn take(&self) -> Result<Event, bool> {
        loop {
            let event = self.inbox.take()?;
            if let Some(event) = self.engine.upgrade().ok_or(true)?.secrets().scrubbed(event) {
                return Ok(event);
            }
        }
    }
}

impl fmt::Debug for Events {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Events").finish_non_exhaustive()
    }
}
