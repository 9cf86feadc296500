//! Time that does not count against a call's deadline: a person's thinking, the pace, the wait for a fresh code.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// A job shares its own with its steps.
#[derive(Clone, Default)]
pub(crate) struct Pauses(Arc<Mutex<(Duration, Option<Instant>)>>);

impl Pauses {
    /// With the one that is running.
    pub fn so_far(&self) -> Duration {
        let (ended, running_since) = *self.0.lock();
        ended + running_since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub async fn during<T>(&self, wait: impl Future<Output = T>) -> T {
        self.0.lock().1 = Some(Instant::now());
        let result = wait.await;
        let total = self.so_far();
        *self.0.lock() = (total, None);
        result
    }
}
