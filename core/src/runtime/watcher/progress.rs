//! How far a step has come, and how soon it is wanted.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use tokio::sync::watch;
use tokio::time::Instant;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    /// The tab's other documents are being told of it.
    #[default]
    Arming,
    Watching,
    Answered,
}

/// A request to wait for no more input.
#[derive(Clone, Copy)]
pub(crate) struct Finish {
    pub by: Instant,
    /// False unless it is the last step of its bracket.
    pub checks_expectations: bool,
}

#[derive(Default)]
pub(crate) struct Progress {
    /// Where the tab was as the next step began. It may be elsewhere by the time that this one is answered.
    pub url_at_end: OnceLock<String>,
    pub phase: watch::Sender<Phase>,
    pub finish: watch::Sender<Option<Finish>>,
    /// Whether the next input came before it had settled.
    pub was_cut_short: AtomicBool,
    /// Whether the next input came while it still waited for a socket's answer.
    pub left_socket_busy: AtomicBool,
}

impl Progress {
    pub async fn reaches(&self, phase: Phase) {
        let _ = self.phase.subscribe().wait_for(|now| *now >= phase).await;
    }

    /// Waits for the step's answer. The first request stands.
    pub async fn finish(&self, finish: Finish) {
        self.finish.send_modify(|asked| *asked = asked.or(Some(finish)));
        self.reaches(Phase::Answered).await;
    }
}
