//! Time that does not count against a call's deadline: waiting for a person, for the pace, or for a new TOTP code.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

/// The total of finished pauses, and the start of the running one. A call shares it with its steps.
#[derive(Clone, Default)]
pub(crate) struct Pauses(Arc<Mutex<(Duration, Option<Instant>)>>);

impl Pauses {
    /// Includes the pause that is running.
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
