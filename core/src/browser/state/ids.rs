//! The ids of tabs, frames and callers.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

pub(crate) type FrameId = String;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TabId(u32);

impl fmt::Display for TabId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "t{}", self.0)
    }
}

/// The caller that a tab belongs to. A caller sees only its own tabs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Owner(pub u64);

impl Owner {
    /// Whoever opened the session, who also gets the tabs that are nobody else's.
    pub const HOST: Self = Self(0);
}

/// Hands out tab ids. It outlives the browser, so that no id is used again after a restart.
#[derive(Clone, Default)]
pub(crate) struct TabIds(Arc<AtomicU32>);

impl TabIds {
    pub(in crate::browser) fn next(&self) -> TabId {
        TabId(self.0.fetch_add(1, Ordering::Relaxed) + 1)
    }
}
