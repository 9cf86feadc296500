//! Passes events to those who listen to a session.

use tokio::sync::broadcast;

use crate::model::Event;

/// How far a listener may fall behind.
const BACKLOG: usize = 1024;

/// Outlives a browser, so that listeners also hear of its replacement. `None` is the session's last word.
#[derive(Clone)]
pub(crate) struct Herald(broadcast::Sender<Option<Event>>);

impl Default for Herald {
    fn default() -> Self {
        Self(broadcast::Sender::new(BACKLOG))
    }
}

impl Herald {
    pub fn listen(&self) -> broadcast::Receiver<Option<Event>> {
        self.0.subscribe()
    }

    /// The event is made only if someone listens.
    pub fn announce(&self, event: impl FnOnce() -> Event) {
        if self.0.receiver_count() > 0 {
            let _ = self.0.send(Some(event()));
        }
    }

    pub fn end(&self) {
        let _ = self.0.send(None);
    }
}
