//! The channels between the protocol and the pipe or WebSocket that carries it.

use tokio::sync::mpsc;

/// The protocol's name for an attached tab or out-of-process frame.
pub(crate) type SessionId = String;

pub(crate) const MAX_MESSAGE_BYTES: usize = 512 << 20;
/// How many messages may wait unread before the browser is held back.
pub(crate) const INCOMING_BACKLOG: usize = 256;

/// Whole JSON messages to and from a browser, in order. `incoming` ends when the browser is gone.
#[derive(Debug)]
pub(crate) struct Transport {
    /// Unbounded, so that a gesture is queued whole, with no await at which it could be cancelled half way.
    pub outgoing: mpsc::UnboundedSender<Vec<u8>>,
    /// Bounded, so that a page which floods the protocol is held back instead of filling memory.
    pub incoming: mpsc::Receiver<Vec<u8>>,
}
