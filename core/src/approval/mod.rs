//! Asks a person. No answer ever comes from the caller whose action is in question.

mod program;
mod remembered;

use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
pub use remembered::RememberedApprovals;
pub(crate) use remembered::Scope;
use tokio::time::timeout;

use crate::configuration::Setup;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{ApprovalRequest, Approver, Consent};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) struct Approvals {
    pub host: Mutex<Option<Approver>>,
    /// The operator's approver program. It takes precedence over any callback.
    program: Option<Vec<String>>,
    time_limit: Duration,
    last_id: AtomicU64,
}

impl Approvals {
    pub fn new(setup: &Setup) -> Self {
        let time_limit = setup.config.approval_timeout.unwrap_or(DEFAULT_TIMEOUT);
        Self { host: Mutex::default(), program: setup.approver.clone(), time_limit, last_id: AtomicU64::new(0) }
    }

    pub fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// Anything but a clear yes is `denied`. `own` is the caller's own callback, if it has one.
    /// `in_view` asks in the live view, if one is open. `announce` is called once an answer can be taken.
    pub async fn ask(
        &self,
        own: Option<Approver>,
        in_view: Option<BoxFuture<'_, Option<Consent>>>,
        is_unattended: bool,
        request: &ApprovalRequest,
        announce: impl FnOnce(),
    ) -> Result<Consent> {
        let host = own.or_else(|| self.host.lock().clone()).filter(|_| self.program.is_none());
        let by_program = async || match is_unattended && self.program.is_none() {
            true => Err("nobody attends this run".into()),
            false => program::ask(self.program.as_deref(), request).await,
        };
        let (by_host, in_view) = (host.map(|it| it.ask(request.clone())), in_view.filter(|_| self.program.is_none()));
        let decision = async {
            match (by_host, in_view) {
                (Some(by_host), Some(in_view)) => tokio::select! {
                    consent = by_host => Ok(consent),
                    Some(consent) = in_view => Ok(consent),
                },
                (Some(by_host), None) => Ok(by_host.await),
                (None, Some(in_view)) => in_view.await.ok_or_else(|| "the live view was closed".into()),
                (None, None) => by_program().await,
            }
        };
        announce();
        let decision = timeout(self.time_limit, AssertUnwindSafe(decision).catch_unwind()).await;
        let (why, hint) = match decision {
            Ok(Ok(Ok(Consent::Denied))) => ("it was not given".into(), "do not try another way: tell the user"),
            Ok(Ok(Ok(consent))) => return Ok(consent),
            Ok(Ok(Err(why))) => (why, "only the user can allow it: ask them, and do not try another way"),
            Ok(Err(_)) => ("the host's callback panicked".into(), "tell the user"),
            Err(_) => (format!("none came in {}", humantime::format_duration(self.time_limit)), "tell the user"),
        };
        let ApprovalRequest { action, risk, .. } = request;
        Err(Error::new(ErrorCode::Denied, format!("to {action} needs a person's approval ({risk}), and {why}"))
            .with_hint(hint))
    }
}
