//! What the policy has to say to a call: whether it may run, when, and with whose approval.

use std::time::Duration;

use serde_json::Value;
use tokio::sync::OwnedMutexGuard;
use tokio::time::{Instant, sleep, timeout_at};

use super::{Caller, Context, Engine};
use crate::approval::{RememberedApprovals, Scope};
use crate::audit::{AuditEntry, AuditKind};
use crate::browser::Tab;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{ApprovalMode, ApprovalRequest, Consent, Event, Pace, Risk, RiskKind, SentField, clip, origin_of};
use crate::operation::Effect;
use crate::policy;
use crate::redact::{MASK, is_secret_name};
use crate::store::unblock;

const FIELDS_SHOWN: usize = 20;
const LONGEST_SHOWN: usize = 1000;
const KEY_PAUSE: Duration = Duration::from_millis(100);
/// A longer text goes in at once, as a person would paste it.
const LONGEST_PACED: usize = 100;

/// Something risky that a call is about to do.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Proposal {
    pub risk: Risk,
    pub action: String,
    pub url: Option<String>,
    pub destination: Option<String>,
    /// Each name and value that would be sent.
    pub fields: Vec<(String, String)>,
    /// The control that sets it off, for which an approval can last.
    pub control: Option<String>,
    /// What its request shares with those for other records.
    pub shape: Option<String>,
}

impl Proposal {
    pub fn new(risk: Risk, action: String, url: Option<String>) -> Self {
        Self { risk, action, url, destination: None, fields: Vec::new(), control: None, shape: None }
    }

    /// What is risky for its site or by a procedure's mark is asked for each time.
    fn scope(&self) -> Option<Scope> {
        let is_of_control = !matches!(self.risk.kind, RiskKind::Domain | RiskKind::Marked | RiskKind::Secret);
        let (origin, control) = (origin_of(self.url.as_deref()?)?, self.control.clone().filter(|_| is_of_control)?);
        Some(Scope { origin, control, request: self.shape.clone() })
    }
}

impl Engine {
    pub(crate) fn check_effect(&self, op: &str, effect: Effect) -> Result<()> {
        match effect == Effect::Edit && self.rules().is_read_only() {
            true => Err(policy::read_only(format!("{op} edits, and the session is read-only"))),
            false => Ok(()),
        }
    }

    /// What the pace may add to an action.
    pub(crate) fn typing_time(&self, effect: Effect) -> Duration {
        self.key_pause("").filter(|_| effect == Effect::Edit).unwrap_or_default() * LONGEST_PACED as u32
    }

    /// The pause between the keys of a text, if the pace asks for one.
    pub(super) fn key_pause(&self, text: &str) -> Option<Duration> {
        (self.rules().policy.pace == Some(Pace::Human) && text.chars().nth(LONGEST_PACED).is_none())
            .then_some(KEY_PAUSE)
    }
}

impl Context<'_> {
    /// Waits for the tab's running action to end, and then for the pace.
    pub(crate) async fn take_turn(&self, tab: &Tab) -> Result<OwnedMutexGuard<()>> {
        let busy = |_| Error::new(ErrorCode::Timeout, "another action kept the tab busy until the deadline");
        let turn = timeout_at(self.deadline(), tab.with(|tab| tab.turn.clone())?.lock_owned()).await.map_err(busy)?;
        self.count_action(Some(tab)).await.map(|()| turn)
    }

    /// Holds the call to the rate limits and the pace.
    pub(super) async fn count_action(&self, tab: Option<&Tab>) -> Result<()> {
        let least_pace = self.engine.pace_of_site(tab.and_then(Tab::url).as_deref());
        let tab = tab.map(|tab| tab.id.to_string());
        let wait = self.engine.throttle.lock().admit(&self.engine.rules().policy, least_pace, tab, Instant::now())?;
        if !wait.is_zero() {
            self.pauses.during(sleep(wait)).await;
        }
        Ok(())
    }

    /// The call as it was asked for, and its parameters as what would be sent.
    pub(super) fn proposal(&self, risk: Risk, action: String, url: Option<String>) -> Proposal {
        let parameters = self.parameters.as_object().into_iter().flatten().filter(|(name, _)| *name != "target");
        let written = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let fields = parameters.map(|(name, value)| (name.clone(), written(value))).collect();
        Proposal { fields, ..Proposal::new(risk, action, url) }
    }

    /// For a call that a procedure marks as risky, and that sends no input of its own to be vetted.
    pub(crate) async fn clear_marked(&self) -> Result<()> {
        let Some(risk) = self.marked.clone() else { return Ok(()) };
        self.clear_risk(risk, format!("run {}", self.op)).await
    }

    pub(crate) async fn clear_risk(&self, risk: Risk, action: String) -> Result<()> {
        let tab = self.engine.started().and_then(|browser| browser.tab(self.caller.owner, None).ok());
        self.clear(&self.proposal(risk, action, tab.and_then(|tab| tab.url()))).await
    }

    pub(super) fn must_ask(&self, proposal: &Proposal) -> bool {
        let is_asked = proposal.risk.kind == RiskKind::Secret || self.approvals() == ApprovalMode::Ask;
        is_asked && !self.trail.lock().cleared.contains(&format!("{proposal:?}"))
    }

    /// Lets it through, marked or approved as the mode says, or else fails with `denied`.
    pub(super) async fn clear(&self, proposal: &Proposal) -> Result<()> {
        if self.must_ask(proposal) {
            self.ask(proposal).await?;
        } else if self.approvals() == ApprovalMode::Flag {
            self.trail.lock().risk.get_or_insert_with(|| proposal.risk.clone());
        }
        Ok(())
    }

    /// Even if its like has been approved in this call.
    pub(super) async fn ask(&self, proposal: &Proposal) -> Result<()> {
        self.trail.lock().risk = Some(proposal.risk.clone());
        self.pauses.during(self.engine.ask_person(self.caller, self.op, proposal)).await?;
        let mut trail = self.trail.lock();
        trail.cleared.push(format!("{proposal:?}"));
        trail.risk = Some(Risk { approved: true, ..proposal.risk.clone() });
        Ok(())
    }
}

impl Engine {
    /// Fails with `denied` unless they say yes, or have done so for good.
    pub(super) async fn ask_person(&self, caller: &Caller, op: &str, proposal: &Proposal) -> Result<()> {
        let scope = self.scope_of(proposal);
        let request = ApprovalRequest { can_last: scope.is_some(), ..self.request_for(proposal.clone()) };
        let how = if self.is_approved_for_good(proposal).await? {
            ", by an approval that lasts"
        } else {
            let announce = || self.herald.announce(|| Event::Approval(request.clone().into()));
            let consent = self.approvals.ask(caller.approver.clone(), caller.is_unattended, &request, announce).await?;
            let kept = self.remembered(scope.filter(|_| consent == Consent::Always), |it, scope| it.add(scope)).await?;
            kept.map_or("", |()| ", from now on")
        };
        self.check_open()?;
        let entry = AuditEntry::new(AuditKind::Approved, op, format!("{}: {}{how}", request.action, request.risk));
        self.record(entry.at(request.url.as_deref())).await
    }

    pub(super) async fn is_approved_for_good(&self, proposal: &Proposal) -> Result<bool> {
        Ok(self.remembered(self.scope_of(proposal), |it, scope| it.covers(&scope)).await? == Some(true))
    }

    fn scope_of(&self, proposal: &Proposal) -> Option<Scope> {
        self.secrets().scrubbed(proposal.scope()?)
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

    /// What is left out is said, as an approval covers that too.
    fn request_for(&self, Proposal { risk, action, url, destination, fields, .. }: Proposal) -> ApprovalRequest {
        let secrets = self.secrets();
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
            id: self.approvals.next_id(),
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
}

/// An approval is for what the person was shown.
pub(super) fn changed_meanwhile() -> Error {
    Error::new(ErrorCode::Stale, "the page changed while a person was asked, so their approval does not hold")
        .with_hint("take a new snapshot, and ask again if it is still right")
}
