//! Starts or reaches a browser, and carries the Chrome DevTools Protocol to it.

pub(crate) mod cdp;
#[cfg(feature = "attach")]
pub(crate) mod endpoint;
pub(crate) mod hub;
pub(crate) mod launch;
#[cfg(feature = "attach")]
pub(crate) mod relay;
#[cfg(feature = "attach")]
pub(crate) mod remote;
