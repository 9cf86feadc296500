//! The Chrome DevTools Protocol: typed commands out, and lenient answers and events in, over a [`Transport`].

mod connection;
#[cfg(feature = "attach")]
pub(crate) mod socket;
mod transport;
mod untyped;

pub(crate) use connection::{Connection, Event, Reply, SessionId, UNSUPPORTED};
pub(crate) use transport::{INCOMING_BACKLOG, MAX_MESSAGE_BYTES, Transport};
pub(crate) use untyped::Untyped;
