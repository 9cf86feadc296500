//! The Chrome DevTools Protocol: typed commands out, and lenient answers and events in, over a [`Transport`].

mod connection;
mod guests;
#[cfg(feature = "attach")]
pub(crate) mod socket;
mod transport;
mod untyped;

pub(crate) use connection::{Connection, Event, Reply, UNSUPPORTED};
#[cfg(feature = "attach")]
pub(crate) use guests::GuestId;
pub(crate) use transport::{INCOMING_BACKLOG, MAX_MESSAGE_BYTES, SessionId, Transport};
pub(crate) use untyped::Untyped;
