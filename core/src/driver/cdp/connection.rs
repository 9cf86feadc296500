//! Matches answers to commands, and hands events to their one listener.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use tokio::sync::{mpsc, oneshot};

use super::command::Command;
#[cfg(feature = "attach")]
use super::guests::GuestId;
use super::guests::Guests;
use super::transport::{SessionId, Transport};
use crate::error::{Error, ErrorCode, Result};
use crate::model::parse_lenient;

/// The error code with which a hub or the extension refuses a command that it cannot support.
pub(crate) const UNSUPPORTED: i64 = 501;

/// A CDP event.
pub(crate) struct Event<'a> {
    pub session: Option<&'a str>,
    pub method: &'a str,
    pub params: &'a str,
}

#[derive(Serialize)]
struct Outgoing<'a, C> {
    id: u64,
    method: &'a str,
    params: C,
    #[serde(rename = "sessionId", skip_serializing_if = "Option::is_none")]
    session: Option<&'a str>,
}

#[derive(Deserialize)]
struct Incoming<'a> {
    id: Option<u64>,
    method: Option<&'a str>,
    #[serde(rename = "sessionId")]
    session: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct CommandError {
    #[serde(default)]
    code: i64,
    message: String,
}

impl From<CommandError> for Error {
    fn from(CommandError { code, message }: CommandError) -> Self {
        match code {
            UNSUPPORTED => Self::new(ErrorCode::Unsupported, message),
            _ => Self::new(ErrorCode::Protocol, format!("the browser refused: {message}")),
        }
    }
}

struct Waiter {
    session: Option<SessionId>,
    answer: oneshot::Sender<Result<String>>,
}

#[derive(Default)]
struct Calls {
    last_id: u64,
    waiting: HashMap<u64, Waiter>,
    guests: Guests,
    ended: bool,
}

/// The client's end of the protocol. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Connection {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    calls: Arc<Mutex<Calls>>,
}

/// The answer to a command that is already on its way. Drop it if the answer does not matter.
pub(crate) struct Reply {
    id: u64,
    answer: oneshot::Receiver<Result<String>>,
    calls: Arc<Mutex<Calls>>,
}

impl Connection {
    /// Starts reading. `listen` runs before any later answer is delivered, and gets `None` when the browser is gone.
    pub fn open(transport: Transport, mut listen: impl FnMut(&Connection, Option<Event<'_>>) + Send + 'static) -> Self {
        let Transport { outgoing, mut incoming } = transport;
        let connection = Self { outgoing, calls: Arc::default() };
        let reader = connection.clone();
        tokio::spawn(async move {
            // A runtime that shuts down drops this task, and must not leave callers on another one waiting.
            let _fail_waiters = scopeguard::guard(Arc::clone(&reader.calls), |calls| {
                let mut calls = calls.lock();
                calls.ended = true;
                calls.waiting.clear();
                calls.guests = Guests::default();
            });
            while let Some(bytes) = incoming.recv().await {
                reader.receive(&String::from_utf8_lossy(&bytes), &mut listen);
            }
            listen(&reader, None);
        });
        connection
    }

    fn receive(&self, text: &str, listen: &mut impl FnMut(&Connection, Option<Event<'_>>)) {
        tracing::trace!(bytes = text.len(), "message from the browser");
        match serde_json::from_str::<Incoming<'_>>(text) {
            Ok(Incoming { id: Some(id), .. }) if self.calls.lock().guests.take_answer(id, text) => {}
            Ok(Incoming { method: Some(method), session: Some(session), params, .. })
                if self.calls.lock().guests.take_event(session, method, params, text) => {}
            Ok(Incoming { id: Some(id), result, error, .. }) => {
                let Some(waiter) = self.calls.lock().waiting.remove(&id) else { return };
                let refusal = error.map(|error| parse_lenient::<CommandError>(error.get()).unwrap_or_default());
                let _ = waiter.answer.send(match refusal {
                    Some(refusal) => Err(refusal.into()),
                    None => Ok(result.map_or("{}", RawValue::get).to_owned()),
                });
            }
            Ok(Incoming { method: Some(method), session, params, .. }) => {
                listen(self, Some(Event { session, method, params: params.map_or("{}", RawValue::get) }));
            }
            _ => tracing::warn!("the browser sent a message that is neither an answer nor an event"),
        }
    }

    /// Queues a command at once, so that commands keep the order in which they were made.
    pub fn send<C: Command>(&self, session: Option<&str>, command: C) -> Reply {
        self.queue(session, C::METHOD, to_raw_value(&command))
    }

    fn queue(&self, session: Option<&str>, method: &str, params: serde_json::Result<Box<RawValue>>) -> Reply {
        let (sender, answer) = oneshot::channel();
        let mut calls = self.calls.lock();
        calls.last_id += 1;
        let id = calls.last_id;
        let message = params.and_then(|params| serde_json::to_vec(&Outgoing { id, method, params, session }));
        if !calls.ended && message.is_ok_and(|message| self.outgoing.send(message).is_ok()) {
            calls.waiting.insert(id, Waiter { session: session.map(str::to_owned), answer: sender });
        }
        Reply { id, answer, calls: Arc::clone(&self.calls) }
    }

    /// Fails the commands that a dead or detached session will never answer.
    pub fn abandon(&self, session: &str, error: &Error) {
        let mut calls = self.calls.lock();
        for (_, waiter) in calls.waiting.extract_if(|_, waiter| waiter.session.as_deref() == Some(session)) {
            let _ = waiter.answer.send(Err(error.clone()));
        }
    }

    pub fn has_ended(&self) -> bool {
        self.calls.lock().ended
    }

    /// The error of every call to a browser that is gone.
    pub fn ended() -> Error {
        Error::new(ErrorCode::Crashed, "the browser has ended").with_hint("goto starts a new one")
    }
}

#[cfg(feature = "attach")]
impl Connection {
    /// The messages end when the browser does.
    pub fn admit_guest(&self, session: SessionId) -> (GuestId, mpsc::Receiver<String>) {
        self.calls.lock().guests.admit(session)
    }

    pub fn remove_guest(&self, guest: GuestId) {
        self.calls.lock().guests.remove(guest);
    }

    /// Returns the id that the answer will have.
    pub fn send_for_guest(
        &self,
        guest: GuestId,
        session: Option<&str>,
        method: &str,
        params: &serde_json::Value,
    ) -> u64 {
        let mut calls = self.calls.lock();
        calls.last_id += 1;
        let id = calls.last_id;
        calls.guests.expect_answer(id, guest);
        let _ = serde_json::to_vec(&Outgoing { id, method, params, session }).map(|it| self.outgoing.send(it));
        id
    }
}

impl Reply {
    /// Waits for the answer, and reads as much of it as `T` has fields for.
    pub async fn read<T: DeserializeOwned>(mut self) -> Result<T> {
        let json = (&mut self.answer).await.map_err(|_| Connection::ended())??;
        parse_lenient(&json)
            .map_err(|error| Error::new(ErrorCode::Protocol, format!("the browser's answer is odd: {error}")))
    }

    /// Waits for the command to be carried out.
    pub async fn done(self) -> Result<()> {
        self.read::<serde::de::IgnoredAny>().await.map(drop)
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.calls.lock().waiting.remove(&self.id);
    }
}
