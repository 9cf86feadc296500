//! The steps by which an outcome becomes an answer.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

use super::caller::Caller;
use super::engine::Engine;
use super::observer::FinishedCall;
use super::record::{CallFacts, CallRecord};
use crate::audit::{AuditEntry, AuditKind};
use crate::call::millis;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, Request, Verdict, Verify, clip};
use crate::observe::take_late_failures;
use crate::operation::{Effect, OperationInfo, ParentCall};

/// The call is answered even if another process holds the audit log's lock.
const AUDIT_LIMIT: Duration = Duration::from_secs(2);
const REFUSALS: [ErrorCode; 4] =
    [ErrorCode::ReadOnly, ErrorCode::Denied, ErrorCode::RateLimited, ErrorCode::NeedsHuman];

/// A call that has ended, or a step of foreign input.
pub(super) struct Answering<'a> {
    pub engine: &'a Engine,
    pub caller: &'a Caller,
    pub parent: &'a ParentCall,
    pub record: &'a CallRecord,
    /// `None` if the request could not be read.
    pub op: Option<OperationInfo>,
    pub request: &'a Value,
    pub started: Instant,
}

/// The one exit. Whatever became of the call, its answer is completed, audited, redacted and observed here.
pub(super) async fn answer(call: Answering<'_>, result: Result<Outcome>) -> Outcome {
    let Answering { engine, caller, parent, record, op, request, started } = call;
    let mut facts = record.take();
    let mut outcome = result.unwrap_or_else(|error| cut_short(error, &mut facts, engine));
    let blocks = engine.guard.blocks.lock().take();
    complete(&mut outcome.verify, &mut facts, &blocks, engine);
    if !parent.is_step && !parent.is_internal && op.is_some_and(|op| !op.is_local()) {
        outcome.verify.meanwhile = engine.attendance.take_news(caller.owner);
    }
    audit(op.map_or("", |op| op.name), &mut outcome, &facts, &blocks, engine).await;
    if let Some(op) = op {
        let call = FinishedCall { op, request, caller, parent, target: &facts.target, input: &facts.input };
        for observer in &engine.observers.0 {
            observer.before_answer(&call, &mut outcome).await;
        }
    }
    if facts.input.is_from_view {
        hide_typing(&mut outcome.verify, &mut facts);
    }
    let call = op.map(|op| FinishedCall { op, request, caller, parent, target: &facts.target, input: &facts.input });
    outcome.verify.elapsed_ms = millis(started.elapsed());
    let mut outcome = redacted(outcome, call.as_ref(), engine).await;
    if let Some(call) = &call {
        engine.observers.0.iter().for_each(|observer| observer.on_answer(call, &mut outcome));
    }
    outcome
}

/// A person's step shows no field's value, since one digit of a code cannot be masked.
fn hide_typing(verify: &mut Verify, facts: &mut CallFacts) {
    (verify.reason, verify.changes, facts.input.observation) = ("a person did this".into(), Vec::new(), None);
}

fn cut_short(error: Error, facts: &mut CallFacts, engine: &Engine) -> Outcome {
    let error = if error.code == ErrorCode::Crashed { engine.check_open().err().unwrap_or(error) } else { error };
    let verdict = if facts.input.is_sent { Verdict::Unsettled } else { Verdict::NotDone };
    Outcome { data: facts.partial_data.take(), ..Outcome::cut_short(verdict, error) }
}

/// Adds what the runtime has recorded. `blocks` are the requests that the policy blocked.
fn complete(verify: &mut Verify, facts: &mut CallFacts, blocks: &[Request], engine: &Engine) {
    let CallFacts { target, input, policy, recovery, late, .. } = facts;
    if let Some(recovery) = recovery {
        verify.reason = format!("{recovery}, and {}", verify.reason);
    }
    (verify.healed, verify.late) = (std::mem::take(&mut target.healed), std::mem::take(late));
    verify.late.extend(engine.browsers.take_remarks());
    verify.matched = target.matched.take().or(verify.matched.take());
    (verify.risk, verify.wall) = (policy.risk.clone(), policy.wall.or(verify.wall));
    // The action's own blocked requests are listed already, by path alone if they are same-origin.
    let is_listed = |block: &Request| {
        let mut listed = verify.failed_requests.iter().filter(|listed| listed.blocked);
        listed.any(|listed| block.url.ends_with(listed.redirected_to.as_ref().unwrap_or(&listed.url)))
    };
    let unlisted: Vec<_> = blocks.iter().filter(|block| !is_listed(block)).cloned().collect();
    verify.failed_requests.extend(unlisted);
    if let Some(tab) = &target.tab {
        verify.url = tab.url().filter(|_| !input.is_foreign).or(verify.url.take()).map(|url| clip(&url, 2000));
        verify.late.extend(take_late_failures(tab, input.since).into_iter().map(|failure| failure.text));
        if input.is_sent && !input.has_steps {
            verify.pending.extend(tab.policy_gaps());
        }
    }
}

/// Uses of secrets and approvals are not among these entries: they are written before they take effect.
async fn audit(op: &str, outcome: &mut Outcome, facts: &CallFacts, blocks: &[Request], engine: &Engine) {
    let blocked = blocks.iter().map(|block| {
        let detail = format!("{} ended in {}", block.method, block.error.as_deref().unwrap_or_default());
        AuditEntry::new(AuditKind::Blocked, op, detail).at(Some(&block.url))
    });
    let refusal = outcome.error.as_ref().filter(|error| REFUSALS.contains(&error.code));
    let refused = refusal.map(|error| (AuditKind::Refused, format!("{}: {}", error.code, error.message)));
    let risk = facts.policy.risk.as_ref().filter(|risk| !risk.approved && facts.input.is_sent);
    let own = refused.or(risk.map(|risk| (AuditKind::Flagged, risk.to_string()))).filter(|_| !facts.input.has_steps);
    let own = own.map(|(kind, detail)| AuditEntry::new(kind, op, detail).at(outcome.verify.url.as_deref()));
    for entry in Vec::from_iter(blocked.chain(own)) {
        if !timeout(AUDIT_LIMIT, engine.vault.audit(entry)).await.is_ok_and(|written| written.is_ok()) {
            return outcome.verify.pending.push("the audit log could not be written".into());
        }
    }
}

/// Masks secrets. A random-looking word is a token only if its label says so, so the page is asked for labels.
async fn redacted(outcome: Outcome, call: Option<&FinishedCall<'_>>, engine: &Engine) -> Outcome {
    let gives_credentials = call.is_some_and(|call| call.op.effect == Effect::Secret);
    let outcome = engine.secrets().scrub_outcome(outcome, gives_credentials);
    let Some((call, Some(tab))) = call.filter(|_| !gives_credentials).map(|it| (it, &it.target.tab)) else {
        return outcome;
    };
    let stored = call.input.observation.as_ref().filter(|_| engine.observers.store_observations_of(call.caller));
    match engine.vault.learn_tokens_in(&[&outcome.data, &json!(outcome.verify), &json!(stored)], tab).await {
        true => engine.secrets().scrub_outcome(outcome, false),
        false => outcome,
    }
}
