//! Asks a person about a risky action or write, and remembers what they approved and denied.

use std::collections::VecDeque;
use std::sync::Arc;

use futures_util::FutureExt;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::OnceCell;

use super::attendance::{Attendance, Scene};
use super::caller::Caller;
use super::secret_store::SecretStore;
use crate::approval::{Approvals, RememberedApprovals, Scope};
use crate::audit::{AuditEntry, AuditKind};
use crate::browser::{EventBus, HeldWrite, Owner};
use crate::configuration::Setup;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{
    ApprovalMode, ApprovalRequest, Approver, Consent, Event, Risk, RiskKind, SentField, clip, origin_of,
};
use crate::redact::{MASK, Secrets, is_secret_name};
use crate::store::{Home, unblock};

const FIELDS_SHOWN: usize = 20;
const LONGEST_SHOWN: usize = 1000;
const MOST_WRITES_KEPT: usize = 50;

/// Something risky that a call is about to do.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RiskyAction {
    pub risk: Risk,
    pub action: String,
    pub url: Option<String>,
    pub destination: Option<String>,
    /// Each name and value that would be sent.
    pub fields: Vec<(String, String)>,
    /// The control that triggers it. An "always" approval is stored under this.
    pub control: Option<String>,
    /// The request without its record's ids, so that the same request for another record matches.
    pub shape: Option<String>,
}

impl RiskyAction {
    pub fn new(risk: Risk, action: String, url: Option<String>) -> Self {
        Self { risk, action, url, destination: None, fields: Vec::new(), control: None, shape: None }
    }

    /// What an "always" approval would cover. Risks from a domain, a procedure's mark or a secret are asked every time.
    fn scope(&self) -> Option<Scope> {
        let is_of_control = !matches!(self.risk.kind, RiskKind::Domain | RiskKind::Marked | RiskKind::Secret);
        let (origin, control) = (origin_of(self.url.as_deref()?)?, self.control.clone().filter(|_| is_of_control)?);
        Some(Scope { origin, control, request: self.shape.clone() })
    }
}

pub(crate) struct ApprovalGate {
    approvals: Approvals,
    /// The mode, if the operator has chosen one.
    chosen: Option<ApprovalMode>,
    home: Home,
    vault: Arc<SecretStore>,
    events: EventBus,
    attendance: Arc<Attendance>,
    /// Set once request interception is on. A replacement browser starts with it on.
    pub(super) interception: OnceCell<()>,
    /// The latest writes that were denied, which a page may try again by itself.
    denied: Mutex<VecDeque<RiskyAction>>,
    /// Writes sent after their call ended, for callers whose approver can be reached only during a call.
    parked: Mutex<Vec<ParkedWrite>>,
    pub(super) on_parked: tokio::sync::Notify,
}

pub(super) struct ParkedWrite {
    pub owner: Owner,
    pub op: &'static str,
    pub proposal: RiskyAction,
    pub write: HeldWrite,
}

impl ApprovalGate {
    pub(super) fn new(setup: &Setup, vault: Arc<SecretStore>, events: EventBus, attendance: Arc<Attendance>) -> Self {
        let (approvals, chosen) = (Approvals::new(setup), setup.has_chosen_approvals.then(|| setup.rules.approvals()));
        let (interception, denied, parked, on_parked) = Default::default();
        Self {
            approvals,
            chosen,
            home: setup.home.clone(),
            vault,
            events,
            attendance,
            interception,
            denied,
            parked,
            on_parked,
        }
    }

    pub(super) fn mode(&self, asks_by_default: bool) -> ApprovalMode {
        self.chosen.unwrap_or(if asks_by_default { ApprovalMode::Ask } else { ApprovalMode::Flag })
    }

    pub fn set_approver(&self, approver: Approver) {
        *self.approvals.host.lock() = Some(approver);
    }

    /// Lets a held write leave, or else refuses it and its retries.
    pub(super) fn carry_out(&self, is_approved: bool, proposal: RiskyAction, write: HeldWrite) {
        if is_approved {
            return write.release();
        }
        let mut denied = self.denied.lock();
        denied.truncate(MOST_WRITES_KEPT - 1);
        denied.push_front(proposal);
    }

    pub(super) fn denied_like(&self, shape: &Option<String>) -> Option<RiskyAction> {
        self.denied.lock().iter().find(|it| it.shape == *shape).cloned()
    }

    /// Past the limit, the write is refused.
    pub(super) fn park(&self, write: ParkedWrite) {
        let mut parked = self.parked.lock();
        if parked.len() < MOST_WRITES_KEPT {
            parked.push(write);
            self.on_parked.notify_waiters();
        }
    }

    pub(super) fn take_parked(&self, owner: Owner) -> Vec<ParkedWrite> {
        self.parked.lock().extract_if(.., |it| it.owner == owner).collect()
    }

    /// Fails with `denied` unless the person approves, or has a stored "always" approval.
    pub(super) async fn ask_person(
        &self,
        caller: &Caller,
        op: &str,
        proposal: &RiskyAction,
        scene: Scene,
        check_open: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let scope = self.scope_of(proposal);
        let (id, can_last) = (self.approvals.next_id(), scope.is_some());
        let request_with =
            |secrets: &Secrets| ApprovalRequest { id, can_last, ..request_for(proposal.clone(), secrets) };
        let request = request_with(&self.vault.secrets());
        let how = if self.is_always_approved(proposal).await? {
            ", by an approval that lasts"
        } else {
            let publish = || self.events.publish(|| Event::Approval(request.clone().into()));
            let for_person = || request_with(&self.vault.secrets().for_person());
            let ask_in_view = || self.attendance.clone().ask(for_person(), scene).boxed();
            let in_view = self.attendance.has_viewer().then(ask_in_view);
            let own = caller.approver.clone();
            let consent = self.approvals.ask(own, in_view, caller.is_unattended, &request, publish).await?;
            let kept = self.remembered(scope.filter(|_| consent == Consent::Always), |it, scope| it.add(scope)).await?;
            kept.map_or("", |()| ", from now on")
        };
        check_open()?;
        let entry = AuditEntry::new(AuditKind::Approved, op, format!("{}: {}{how}", request.action, request.risk));
        self.vault.audit(entry.at(request.url.as_deref())).await
    }

    pub(super) async fn is_always_approved(&self, proposal: &RiskyAction) -> Result<bool> {
        Ok(self.remembered(self.scope_of(proposal), |it, scope| it.covers(&scope)).await? == Some(true))
    }

    fn scope_of(&self, proposal: &RiskyAction) -> Option<Scope> {
        self.vault.secrets().scrubbed(proposal.scope()?)
    }

    async fn remembered<T: Send + 'static>(
        &self,
        scope: Option<Scope>,
        work: fn(RememberedApprovals, Scope) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(scope) = scope else { return Ok(None) };
        let file = RememberedApprovals::of(&self.home)?;
        unblock(move || work(file, scope)).await.map(Some)
    }
}

/// The request shown to the person. It says what was truncated, since the approval covers that too.
fn request_for(
    RiskyAction { risk, action, url, destination, fields, .. }: RiskyAction,
    secrets: &Secrets,
) -> ApprovalRequest {
    let shown = |text: String| {
        let text = secrets.masked(text);
        match text.chars().count().saturating_sub(LONGEST_SHOWN) {
            0 => text,
            more => format!("{} ({more} more characters)", clip(&text, LONGEST_SHOWN)),
        }
    };
    let more = fields.len().checked_sub(FIELDS_SHOWN + 1).map(|more| ("…".into(), format!("{} more", more + 1)));
    let field = |(name, value): (String, String)| {
        let mut value = Value::from(if is_secret_name(&name) && !value.is_empty() { MASK.into() } else { value });
        secrets.scrub_json(&mut value, true);
        SentField { name: shown(name), value: shown(value.as_str().unwrap_or_default().into()) }
    };
    ApprovalRequest {
        id: 0,
        fields: fields.into_iter().take(FIELDS_SHOWN).chain(more).map(field).collect(),
        risk: Risk { reason: shown(risk.reason), ..risk },
        action: shown(action),
        url: url.map(shown),
        destination: destination.map(shown),
        can_last: false,
        text: String::new(),
    }
    .with_text()
}

/// An approval is for what the person was shown.
pub(crate) fn changed_meanwhile() -> Error {
    Error::new(ErrorCode::Stale, "the page changed while a person was asked, so their approval does not hold")
        .with_hint("take a new snapshot, and ask again if it is still right")
}
