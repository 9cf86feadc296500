//! Holds an action's writes before they leave, and has a person asked about each that is not everyday.
//!
//! The gate outlives the call, since a page may send a write seconds later, as it does after an Undo notice. The tab's
//! next action takes over from it.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::OptionFuture;
use scopeguard::ScopeGuard;
use tokio::runtime::Handle;
use tokio::time::{Instant, timeout};

use super::approval_gate::{ParkedWrite, RiskyAction};
use super::caller::Caller;
use super::context::Context;
use super::engine::Engine;
use super::write_trigger::{Author, WriteTrigger};
use crate::browser::{Cause, Exchange, HeldWrite, HeldWrites, Tab};
use crate::error::{Error, Result};
use crate::model::{Risk, RiskKind};
use crate::policy::{Outgoing, fields_in};

/// The page tells whose work a request is, and may do so a moment after the browser has held it.
const CAUSE_LIMIT: Duration = Duration::from_millis(500);
/// For this long after the answer, a write of the page's old work may be the action's, by a queue.
const QUEUE_LIMIT: Duration = Duration::from_secs(15);

/// Dropping it hands the tab's later writes to a background task.
pub(super) type ScopedWriteGate = ScopeGuard<WriteGate, fn(WriteGate)>;

pub(super) struct WriteGate {
    engine: Weak<Engine>,
    caller: Caller,
    op: &'static str,
    tab: Tab,
    writes: HeldWrites,
    /// The one that is being judged, or asked about.
    current: Option<HeldWrite>,
    source: WriteTrigger,
    /// What a person has approved of the control, before the input.
    approved_kinds: Vec<RiskKind>,
    /// The shapes of the writes that they have approved.
    approved_shapes: Vec<String>,
    /// Why a write was not let out. The action's later ones are then not asked about.
    pub denial: Option<Error>,
    /// When the call was answered, and how many actions the tab had had by then.
    answered: Option<(Instant, u64)>,
}

enum Decision {
    Release,
    Refuse,
    Ask(RiskyAction),
}

impl WriteGate {
    pub fn hold(context: &Context<'_>, tab: &Tab, source: WriteTrigger) -> Result<ScopedWriteGate> {
        let gate = Self {
            engine: Arc::downgrade(context.engine),
            // Whoever listens to the call's progress waits for that channel to close.
            caller: Caller { on_progress: None, ..context.caller.clone() },
            op: context.op.name,
            tab: tab.clone(),
            writes: tab.hold_writes()?,
            current: None,
            source,
            approved_kinds: Vec::new(),
            approved_shapes: Vec::new(),
            denial: None,
            answered: None,
        };
        Ok(scopeguard::guard(gate, Self::detach))
    }

    /// For the input that comes next.
    pub fn set_trigger(&mut self, source: WriteTrigger, approved_kinds: &[RiskKind]) {
        (self.source, self.approved_kinds) = (source, approved_kinds.to_vec());
    }

    /// The write stays held meanwhile.
    pub async fn ask(&mut self, proposal: RiskyAction, context: &Context<'_>) {
        let Some(write) = self.current.take() else { return };
        let answer = context.ask(&proposal).await;
        self.apply_answer(answer, proposal, write, context.engine);
    }

    fn detach(mut self) {
        if let Ok(runtime) = Handle::try_current() {
            self.answered = Some((Instant::now(), self.tab.with(|tab| tab.journal.actions).unwrap_or_default()));
            runtime.spawn(self.guard_late_writes());
        }
    }

    async fn guard_late_writes(mut self) -> Option<()> {
        loop {
            let proposal = self.next_question(true).await?;
            let (engine, write) = (self.engine.upgrade()?, self.current.take()?);
            if self.caller.approver.is_some()
                && !engine.approvals.is_approved_for_good(&proposal).await.unwrap_or(false)
            {
                engine.approvals.park(ParkedWrite { owner: self.caller.owner, op: self.op, proposal, write });
            } else {
                let answer = engine.ask_person(&self.caller, self.op, &proposal).await;
                self.apply_answer(answer, proposal, write, &engine);
            }
        }
    }

    fn apply_answer(&mut self, answer: Result<()>, proposal: RiskyAction, write: HeldWrite, engine: &Engine) {
        // One yes does for a row of like writes, as of a bulk delete, but not for a second payment.
        let covers_its_likes = answer.is_ok() && !proposal.risk.kind.moves_money();
        self.approved_shapes.extend(proposal.shape.clone().filter(|_| covers_its_likes));
        engine.approvals.carry_out(answer.is_ok(), proposal, write);
        self.denial = answer.err();
    }

    /// Releases harmless writes until one needs a person. Without `waits`, it returns `None` once no write is held.
    /// It is cancel-safe: the next call goes on with the same write.
    pub async fn next_question(&mut self, waits: bool) -> Option<RiskyAction> {
        loop {
            if self.current.is_none() {
                self.current = if waits { self.writes.next().await } else { self.writes.try_next() };
            }
            match self.decide(self.current.as_ref()?, &*self.engine.upgrade()?).await? {
                Decision::Release => self.current.take()?.release(),
                Decision::Refuse => self.current = None,
                Decision::Ask(proposal) => return Some(proposal),
            }
        }
    }

    async fn decide(&self, write: &HeldWrite, engine: &Engine) -> Option<Decision> {
        let rules = engine.rules();
        let request = match write.request() {
            Some((held, _)) => held.as_outgoing(),
            None => write.message().map(|it| Outgoing::message(&it.url, &it.text))?,
        };
        let (shape, fields) = (request.shape(), shown_fields(&request));
        let destination = Some(format!("{} {}", request.method, request.url));
        let denied = engine.approvals.denied_like(&shape);
        let risk_by = |author| self.source.risk_of(&request, author, rules);
        if risk_by(Author::Action).is_none() && risk_by(Author::Unknown).is_none() && denied.is_none() {
            return Some(Decision::Release);
        }
        let exchange = OptionFuture::from(write.request().map(|(_, id)| self.exchange(id))).await;
        let cause = exchange.as_ref().and_then(|it| Some(it.as_ref()?.cause));
        let author = match &exchange {
            _ if write.is_beacon() => Author::Vendor,
            Some(exchange) => Author::of(&request, exchange.as_ref(), self.is_by_action(cause)),
            None => self.source.messages.unwrap_or(Author::Unknown),
        };
        let risk = match cause {
            Some(Cause::Old) if self.answered.is_some_and(|(at, _)| at.elapsed() > QUEUE_LIMIT) => None,
            // It may be the work of an earlier control, which this one's bearing does not excuse.
            Some(Cause::Deferred) if author == Author::Action => risk_by(author).or_else(|| risk_by(Author::Unknown)),
            _ => risk_by(author),
        };
        let retried = denied.filter(|_| author != Author::Action);
        let is_same_again = retried.as_ref().is_some_and(|it| it.destination == destination && it.fields == fields);
        let risk = risk.or(retried.map(|it| Risk::new(it.risk.kind, "it is like a write that was denied")));
        let risk = risk.filter(|risk| !self.is_approved(risk, shape.as_ref()));
        let (WriteTrigger { action, control, .. }, url) = (self.source.clone(), self.tab.url());
        let is_unrelated = author != Author::Action && self.answered.is_some();
        let (action, control) =
            if is_unrelated { ("let the page send a write".into(), None) } else { (action, control) };
        Some(match risk {
            None => Decision::Release,
            Some(_) if is_same_again || self.denial.is_some() => Decision::Refuse,
            Some(risk) => Decision::Ask(RiskyAction { risk, action, url, destination, fields, control, shape }),
        })
    }

    async fn exchange(&self, id: Option<&str>) -> Option<Exchange> {
        timeout(CAUSE_LIMIT, self.tab.until(|tab| tab.journal.exchanges.get(id?).cloned())).await.ok()?.ok()
    }

    fn is_by_action(&self, cause: Option<Cause>) -> bool {
        match (cause, self.answered) {
            (cause, None) => !matches!(cause, Some(Cause::Old | Cause::Deferred)),
            (Some(Cause::Own), Some((_, actions))) => self.tab.with(|tab| tab.journal.actions) == Ok(actions),
            (cause, Some(_)) => cause == Some(Cause::Deferred),
        }
    }

    /// A yes to "Delete" covers the requests that delete, and those that do not say what they do.
    fn is_approved(&self, risk: &Risk, shape: Option<&String>) -> bool {
        let covers = |kind: &RiskKind| {
            [*kind, RiskKind::Unknown].contains(&risk.kind) || (kind.moves_money() && risk.kind.moves_money())
        };
        self.approved_kinds.iter().any(covers) || shape.is_some_and(|shape| self.approved_shapes.contains(shape))
    }
}

fn shown_fields(request: &Outgoing<'_>) -> Vec<(String, String)> {
    request.body.map_or_else(|| vec![("body".into(), "a file or a stream".into())], fields_in)
}
