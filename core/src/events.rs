//! Listening to a session.

use std::fmt;
use std::sync::{Arc, Weak};

use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use crate::model::{Event, MissedEvent};
use crate::ops::Engine;

/// A session's events, from the moment at which this was made. It does not keep the session alive.
pub struct Events {
    engine: Weak<Engine>,
    /// `None` after the last event.
    queue: Option<Receiver<Option<Event>>>,
}

impl Events {
    pub(crate) fn of(engine: &Arc<Engine>) -> Self {
        let queue = engine.herald.listen();
        Self { engine: Arc::downgrade(engine), queue: engine.check_open().is_ok().then_some(queue) }
    }

    /// Waits for the next event. `None` means that the session has ended. If this future is dropped, no event is lost.
    pub async fn next(&mut self) -> Option<Event> {
        loop {
            match self.queue.as_mut()?.recv().await {
                Ok(Some(event)) => {
                    if let Some(event) = self.engine.upgrade()?.secrets().scrub_event(event) {
                        return Some(event);
                    }
                }
                Err(RecvError::Lagged(count)) => return Some(Event::Missed(MissedEvent { count })),
                Ok(None) | Err(RecvError::Closed) => self.queue = None,
            }
        }
    }
}

impl fmt::Debug for Events {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Events").finish_non_exhaustive()
    }
}
