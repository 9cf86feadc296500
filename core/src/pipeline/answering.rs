//! The one exit. Whatever became of a call, its answer is completed, redacted and audited here.

use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, timeout};

use super::Passage;
use crate::audit::{AuditEntry, AuditKind};
use crate::call::millis;
use crate::error::{ErrorCode, Result};
use crate::model::{CallEvent, Event, Outcome, Request, Verdict, Verify, clip};
use crate::observe::take_late;
use crate::operation::Effect;
use crate::ops::Trail;

/// What has happened already is told even if another process sits on the log.
const AUDIT_LIMIT: Duration = Duration::from_secs(2);
const REFUSALS: [ErrorCode; 4] =
    [ErrorCode::ReadOnly, ErrorCode::Denied, ErrorCode::RateLimited, ErrorCode::NeedsHuman];

impl Passage<'_> {
    pub async fn answer(self, result: Result<Outcome>, started: Instant) -> Outcome {
        let mut trail = std::mem::take(&mut *self.trail.lock());
        let mut outcome = result.unwrap_or_else(|error| {
            let error =
                if error.code == ErrorCode::Crashed { self.engine.check_open().err().unwrap_or(error) } else { error };
            Outcome::cut_short(if trail.sent_input { Verdict::Unsettled } else { Verdict::NotDone }, error)
        });
        let blocks = self.engine.guard.blocks.lock().take();
        self.complete(&mut outcome.verify, &mut trail, &blocks);
        for entry in entries(&outcome, &trail, &blocks) {
            if !timeout(AUDIT_LIMIT, self.engine.record(entry)).await.is_ok_and(|written| written.is_ok()) {
                outcome.verify.pending.push("the audit log could not be written".into());
                break;
            }
        }
        if !self.descent.is_detail {
            self.engine.note_call(self.caller, self.descent.run, &trail, &outcome);
        }
        outcome.verify.notes = self.engine.brief(self.caller, self.descent, &trail, &outcome).await;
        outcome.verify.elapsed_ms = millis(started.elapsed());
        let mut outcome = self.redacted(outcome, &trail).await;
        let fault = self.engine.trace(self.caller, self.descent, &trail, &outcome);
        outcome.verify.pending.extend(fault.filter(|_| !self.descent.is_step));
        if let Some(op) = trail.op {
            let Outcome { ok, error, verify, .. } = &outcome;
            tracing::debug!(verdict = %verify.verdict, elapsed_ms = verify.elapsed_ms, "{op} was answered");
            let call = || CallEvent { op: op.into(), ok: *ok, error: error.clone(), verify: verify.clone() };
            self.engine.herald.announce(|| Event::Call(call().into()));
        }
        outcome
    }

    async fn redacted(self, outcome: Outcome, trail: &Trail) -> Outcome {
        let gives_credentials = trail.effect == Some(Effect::Secret);
        let outcome = self.engine.secrets().scrub_outcome(outcome, gives_credentials);
        let Some(tab) = trail.tab.as_ref().filter(|_| !gives_credentials) else { return outcome };
        let traced = trail.observation.as_ref().filter(|_| self.engine.tracer.is_on_for(self.caller));
        match self.engine.learn_tokens_in(&[&outcome.data, &json!(outcome.verify), &json!(traced)], tab).await {
            true => self.engine.secrets().scrub_outcome(outcome, false),
            false => outcome,
        }
    }

    fn complete(self, verify: &mut Verify, trail: &mut Trail, blocks: &[Request]) {
        if let Some(recovery) = &trail.recovery {
            verify.reason = format!("{recovery}, and {}", verify.reason);
        }
        (verify.healed, verify.late) = (std::mem::take(&mut trail.healed), std::mem::take(&mut trail.late));
        verify.late.extend(self.engine.take_remarks());
        verify.matched = trail.matched.take().or(verify.matched.take());
        (verify.risk, verify.wall) = (trail.risk.clone(), trail.wall.or(verify.wall));
        // The action's own are listed already, from their path if they are on the page's origin.
        let is_listed = |block: &Request| {
            let mut listed = verify.failed_requests.iter().filter(|listed| listed.blocked);
            listed.any(|listed| block.url.ends_with(listed.redirected_to.as_ref().unwrap_or(&listed.url)))
        };
        let unlisted: Vec<_> = blocks.iter().filter(|block| !is_listed(block)).cloned().collect();
        verify.failed_requests.extend(unlisted);
        if let Some(tab) = &trail.tab {
            verify.url = tab.url().or(verify.url.take()).map(|url| clip(&url, 2000));
            verify.late.extend(take_late(tab, trail.acted_since));
            if trail.sent_input && !trail.has_steps {
                verify.pending.extend(tab.escapes());
            }
        }
    }
}

/// Uses of secrets and approvals are not among these: they are written before they take effect.
fn entries(outcome: &Outcome, trail: &Trail, blocks: &[Request]) -> Vec<AuditEntry> {
    let (op, url) = (trail.op.unwrap_or_default(), outcome.verify.url.as_deref());
    let blocked = blocks.iter().map(|block| {
        let detail = format!("{} ended in {}", block.method, block.error.as_deref().unwrap_or_default());
        AuditEntry::new(AuditKind::Blocked, op, detail).at(Some(&block.url))
    });
    let refusal = outcome.error.as_ref().filter(|error| REFUSALS.contains(&error.code));
    let refused = refusal.map(|error| (AuditKind::Refused, format!("{}: {}", error.code, error.message)));
    let risk = trail.risk.as_ref().filter(|risk| !risk.approved && trail.sent_input && refused.is_none());
    let flagged = risk.map(|risk| (AuditKind::Flagged, risk.to_string()));
    let own = refused.or(flagged).filter(|_| !trail.has_steps);
    blocked.chain(own.map(|(kind, detail)| AuditEntry::new(kind, op, detail).at(url))).collect()
}
