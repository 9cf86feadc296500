//! The Chrome DevTools Protocol: typed commands out, and lenient answers and events in, over a [`Transport`].

mod connection;
mod json;
mod transport;
mod untyped;

pub(crate) use connection::{Connection, Event, Reply, SessionId};
pub(crate) use json::parse;
pub(crate) use transport::Transport;
pub(crate) use untyped::Untyped;
