//! Work that steps have left behind in a page.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use crate::browser::{Document, RequestCause, Tab, TabState, page_calls};
use crate::page::snapshot::in_every_frame;

const LEFT_WORK_LIMIT: Duration = Duration::from_secs(5);
const POLL_INTERVAL: Duration = Duration::from_millis(40);

page_calls! { Document:
    fn has_deferred_timers() -> bool;
}

/// Waits a while for what steps that were cut short have left: timers that are due soon, and the writes that those send.
pub(crate) async fn await_left_work(tab: &Tab) {
    let is_writing = |tab: &mut TabState| {
        tab.journal.exchanges.all().any(|it| it.cause == RequestCause::Deferred && it.is_open() && it.changes_state())
    };
    let has_timers = async || {
        let answers = in_every_frame(tab, async |document| document.has_deferred_timers().await).await;
        answers.is_ok_and(|answers| answers.iter().any(|(_, has_some)| *has_some))
    };
    let waiting = async {
        // A timer's request is reported before the page's answer that the timer has run.
        while has_timers().await || tab.with(is_writing).unwrap_or(false) {
            sleep(POLL_INTERVAL).await;
        }
    };
    let _ = timeout(LEFT_WORK_LIMIT, waiting).await;
}
