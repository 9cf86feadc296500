//! When something happened: in a tab's order of events, and by the clock.

use std::time::Duration;

use tokio::time::Instant;

/// A position in a tab's order of events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment(pub(super) u64);

impl Moment {
    pub fn number(self) -> u64 {
        self.0
    }
}

/// Runs from when it is made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stopwatch(Instant);

impl Default for Stopwatch {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Stopwatch {
    pub fn elapsed(self) -> Duration {
        self.0.elapsed()
    }
}
