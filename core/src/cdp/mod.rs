//! The Chrome DevTools Protocol: messages over a [`Transport`].

mod transport;

pub(crate) use transport::Transport;
