//! Holds an action's writes (POSTs and the like) before they leave, and asks a person about the risky ones.
//!
//! The gate outlives the call, since a page may send a write seconds later, as it does after an Undo notice. The tab's
//! next action takes over from it.

use std::future::pending;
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
use super::write_trigger::{WriteSender, WriteTrigger};
use crate::browser::{Exchange, HeldWrite, HeldWrites, RequestCause, Tab};
use crate::error::{Error, Result};
use crate::model::{Risk, RiskKind};
use crate::policy::{Outgoing, fields_in};

/// The page reports what caused a request, sometimes just after the browser has held it.
const CAUSE_LIMIT: Duration = Duration::from_millis(500);
/// For this long after the call, a write from a timer that predates the action may be the action's, sent by a queue.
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
    write_trigger: WriteTrigger,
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
    pub fn hold(context: &Context<'_>, tab: &Tab, write_trigger: WriteTrigger) -> Result<ScopedWriteGate> {
        Ok(Self::over(tab.hold_writes()?, context.engine, context.caller, context.op.name, tab, write_trigger))
    }

    /// For writes that are being held already.
    pub fn over(
        writes: HeldWrites,
        engine: &Arc<Engine>,
        caller: &Caller,
        op: &'static str,
        tab: &Tab,
        write_trigger: WriteTrigger,
    ) -> ScopedWriteGate {
        let gate = Self {
            engine: Arc::downgrade(engine),
            // The gate must not keep the progress channel open: its reader waits for it to close.
            caller: Caller { on_progress: None, ..caller.clone() },
            op,
            tab: tab.clone(),
            writes,
            current: None,
            write_trigger,
            approved_kinds: Vec::new(),
            approved_shapes: Vec::new(),
            denial: None,
            answered: None,
        };
        scopeguard::guard(gate, Self::detach)
    }

    /// For the input that comes next.
    pub fn set_trigger(&mut self, write_trigger: WriteTrigger, approved_kinds: &[RiskKind]) {
        (self.write_trigger, self.approved_kinds) = (write_trigger, approved_kinds.to_vec());
    }

    /// The write stays held meanwhile.
    pub async fn ask(&mut self, proposal: RiskyAction, context: &Context<'_>) {
        let Some(write) = self.current.take() else { return };
        let answer = context.ask(&proposal).await;
        self.apply_answer(answer, proposal, write, context.engine);
    }

    /// For a question that the caller has put to a person itself.
    pub fn take_answer(&mut self, answer: Result<()>, proposal: RiskyAction, engine: &Engine) {
        if let Some(write) = self.current.take() {
            self.apply_answer(answer, proposal, write, engine);
        }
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
            if self.caller.approver.is_some() && !engine.approvals.is_always_approved(&proposal).await.unwrap_or(false)
            {
                engine.approvals.park(ParkedWrite { owner: self.caller.owner, op: self.op, proposal, write });
            } else {
                let answer = engine.ask_person(&self.caller, self.op, &proposal, (&self.tab).into()).await;
                self.apply_answer(answer, proposal, write, &engine);
            }
        }
    }

    fn apply_answer(&mut self, answer: Result<()>, proposal: RiskyAction, write: HeldWrite, engine: &Engine) {
        // One approval covers a series of similar writes, as in a bulk delete, but never a second payment.
        let covers_similar = answer.is_ok() && !proposal.risk.kind.moves_money();
        self.approved_shapes.extend(proposal.shape.clone().filter(|_| covers_similar));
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
        let risk_by = |author| self.write_trigger.risk_of(&request, author, rules);
        if risk_by(WriteSender::Action).is_none() && risk_by(WriteSender::Unknown).is_none() && denied.is_none() {
            return Some(Decision::Release);
        }
        let exchange = OptionFuture::from(write.request().map(|(_, id)| self.exchange(id))).await;
        let cause = exchange.as_ref().and_then(|it| Some(it.as_ref()?.cause));
        if !matches!(cause, Some(RequestCause::Old | RequestCause::Deferred))
            && self.tab.with(|tab| tab.journal.skips_write_approval).ok()?
        {
            return Some(Decision::Release);
        }
        let author = match &exchange {
            _ if write.is_beacon() => WriteSender::Vendor,
            Some(exchange) => WriteSender::of(&request, exchange.as_ref(), self.is_by_action(cause)),
            None => self.write_trigger.messages.unwrap_or(WriteSender::Unknown),
        };
        let risk = match cause {
            Some(RequestCause::Old) if self.answered.is_some_and(|(at, _)| at.elapsed() > QUEUE_LIMIT) => None,
            // An earlier control may have caused it, so this one being harmless does not clear it.
            Some(RequestCause::Deferred) if author == WriteSender::Action => {
                risk_by(author).or_else(|| risk_by(WriteSender::Unknown))
            }
            _ => risk_by(author),
        };
        let retried = denied.filter(|_| author != WriteSender::Action);
        let is_same_again = retried.as_ref().is_some_and(|it| it.destination == destination && it.fields == fields);
        let risk = risk.or(retried.map(|it| Risk::new(it.risk.kind, "it is like a write that was denied")));
        let risk = risk.filter(|risk| !self.is_approved(risk, shape.as_ref()));
        let (WriteTrigger { action, control, .. }, url) = (self.write_trigger.clone(), self.tab.url());
        let is_unrelated = author != WriteSender::Action && self.answered.is_some();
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

    fn is_by_action(&self, cause: Option<RequestCause>) -> bool {
        match (cause, self.answered) {
            (cause, None) => !matches!(cause, Some(RequestCause::Old | RequestCause::Deferred)),
            (Some(RequestCause::Own), Some((_, actions))) => self.tab.with(|tab| tab.journal.actions) == Ok(actions),
            (cause, Some(_)) => cause == Some(RequestCause::Deferred),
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

/// The next write that needs approval. Stays pending if there is none.
pub(super) async fn next_question(gate: &mut Option<ScopedWriteGate>) -> RiskyAction {
    match OptionFuture::from(gate.as_mut().map(|gate| gate.next_question(true))).await.flatten() {
        Some(question) => question,
        None => pending().await,
    }
}

fn shown_fields(request: &Outgoing<'_>) -> Vec<(String, String)> {
    request.body.map_or_else(|| vec![("body".into(), "a file or a stream".into())], fields_in)
}
