//! What every handle holds: the CDP connection, and the state that its events keep current.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::commands::target::TargetSession;
use super::events;
use super::state::BrowserState;
use crate::driver::cdp::domains::target;
use crate::driver::cdp::{Connection, SessionId, Transport};
use crate::error::Result;

/// It does not keep the browser alive.
#[derive(Clone)]
pub(super) struct Client {
    pub connection: Connection,
    pub state: Arc<Mutex<BrowserState>>,
    changed: watch::Sender<()>,
}

impl Client {
    pub fn connect(transport: Transport, state: BrowserState) -> Self {
        let (state, changed) = (Arc::new(Mutex::new(state)), watch::Sender::new(()));
        let (written, signal) = (Arc::clone(&state), changed.clone());
        let connection = Connection::open(transport, move |connection, event| {
            events::handle(&mut written.lock(), connection, event);
            signal.send_replace(());
        });
        Self { connection, state, changed }
    }

    /// Waits until `find` finds something in the state.
    pub async fn until<T>(&self, mut find: impl FnMut(&mut BrowserState) -> Option<T>) -> Result<T> {
        let mut changes = self.changed.subscribe();
        loop {
            {
                let mut state = self.state.lock();
                match find(&mut state) {
                    Some(found) => return Ok(found),
                    None if state.ended => return Err(Connection::ended()),
                    None => {}
                }
            }
            changes.changed().await.map_err(|_| Connection::ended())?;
        }
    }

    /// Attaches to a target for surehand's own work. It does not become a tab.
    pub async fn attach(&self, target: &str) -> Result<Attachment> {
        self.state.lock().internal_targets.insert(target.to_owned());
        let mut attachment = Attachment { client: self.clone(), target: target.to_owned(), session: SessionId::new() };
        let attach = target::AttachToTarget { flatten: Some(true), ..target::AttachToTarget::new(target.to_owned()) };
        attachment.session = self.connection.send(None, attach).read::<TargetSession>().await?.session_id;
        Ok(attachment)
    }
}

/// Dropping it detaches.
pub(super) struct Attachment {
    pub client: Client,
    pub target: String,
    pub session: SessionId,
}

impl Drop for Attachment {
    fn drop(&mut self) {
        self.client.state.lock().internal_targets.remove(&self.target);
        self.client.connection.send(None, target::DetachFromTarget::new(self.session.clone()));
    }
}
