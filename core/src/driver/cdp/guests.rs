//! Sets apart the messages of guests: other CDP clients, whose sessions go over this connection.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc;

use super::transport::SessionId;

/// A guest that falls this many messages behind is dropped.
const BACKLOG: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct GuestId(u64);

#[derive(Default)]
pub(super) struct Guests {
    last_id: u64,
    inboxes: HashMap<GuestId, mpsc::Sender<String>>,
    sessions: HashMap<SessionId, GuestId>,
    /// By id, as the browser answers some commands with no session.
    commands: HashMap<u64, GuestId>,
}

#[derive(Deserialize)]
struct Attachment<'a> {
    #[serde(rename = "sessionId")]
    session: &'a str,
}

#[cfg_attr(not(feature = "attach"), allow(dead_code))]
impl Guests {
    /// The guest gets the messages of this session, and of every session that is attached through it.
    pub fn admit(&mut self, session: SessionId) -> (GuestId, mpsc::Receiver<String>) {
        self.last_id += 1;
        let (guest, (inbox, messages)) = (GuestId(self.last_id), mpsc::channel(BACKLOG));
        self.inboxes.insert(guest, inbox);
        self.sessions.insert(session, guest);
        (guest, messages)
    }

    pub fn remove(&mut self, guest: GuestId) {
        self.inboxes.remove(&guest);
        self.sessions.retain(|_, owner| *owner != guest);
        self.commands.retain(|_, owner| *owner != guest);
    }

    pub fn expect_answer(&mut self, id: u64, guest: GuestId) {
        self.commands.insert(id, guest);
    }

    /// Whether the answer was a guest's.
    pub fn take_answer(&mut self, id: u64, message: &str) -> bool {
        self.commands.remove(&id).map(|guest| self.deliver(guest, message)).is_some()
    }

    /// Whether the event was a guest's.
    pub fn take_event(&mut self, session: &str, method: &str, params: Option<&RawValue>, message: &str) -> bool {
        let Some(&guest) = self.sessions.get(session) else { return false };
        let child = || serde_json::from_str::<Attachment<'_>>(params?.get()).ok().map(|it| it.session);
        match method {
            "Target.attachedToTarget" => self.sessions.extend(child().map(|child| (child.into(), guest))),
            "Target.detachedFromTarget" => drop(child().map(|child| self.sessions.remove(child))),
            _ => {}
        }
        self.deliver(guest, message);
        true
    }

    fn deliver(&mut self, guest: GuestId, message: &str) {
        if self.inboxes.get(&guest).is_some_and(|inbox| inbox.try_send(message.into()).is_err()) {
            self.inboxes.remove(&guest);
        }
    }
}
