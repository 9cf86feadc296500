//! The Chrome DevTools Protocol: typed commands out, and lenient answers and events in, over a [`Transport`].

mod command;
mod connection;
pub(crate) mod domains;
mod guests;
#[cfg(feature = "attach")]
pub(crate) mod socket;
#[cfg(test)]
mod tests;
mod transport;

pub(crate) use command::{Command, choices, commands, objects};
pub(crate) use connection::{Connection, Event, Reply, UNSUPPORTED};
#[cfg(feature = "attach")]
pub(crate) use guests::GuestId;
#[cfg(test)]
pub(crate) use tests::Declared;
pub(crate) use transport::{INCOMING_BACKLOG, MAX_MESSAGE_BYTES, SessionId, Transport};
