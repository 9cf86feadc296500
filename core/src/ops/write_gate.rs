//! Holds an action's writes before they leave, and has a person asked about each that is not everyday.

use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::timeout;

use super::Context;
use super::clearance::Proposal;
use crate::browser::{Block, Cause, Exchange, HeldRequest, Moment, Resource, Tab};
use crate::error::{Error, Result};
use crate::model::{ApprovalMode, Risk, RiskKind, same_site};
use crate::policy::{Bearing, Outgoing, PERHAPS_TELEMETRY, Rules, fields_in};

/// The page tells whose work a request is, and may do so a moment after the browser has held it.
const CAUSE_LIMIT: Duration = Duration::from_millis(500);

/// What input sets off its writes by.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Source {
    pub bearing: Bearing,
    /// As a person is told it: `click button "Archive" in "Report 7"`.
    pub action: String,
    pub control: Option<String>,
}

impl Source {
    /// `exchange` is the page's side of the request, if that is known.
    fn risk_of(&self, request: &Outgoing<'_>, exchange: Option<&Exchange>, rules: &Rules) -> Option<Risk> {
        let has_login = request.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("cookie"));
        let is_anothers = |it: &Exchange| {
            let is_anonymous = !(same_site(&it.sender, &it.url) || it.is_authorized || has_login);
            it.resource != Resource::Document && (it.is_by_vendor || it.resource == Resource::Other || is_anonymous)
        };
        let path = request.url.split('?').next().unwrap_or_default();
        let is_aside = exchange.is_some_and(|it| matches!(it.cause, Cause::Old | Cause::Deferred) || is_anothers(it))
            || PERHAPS_TELEMETRY.is_match(path);
        let risk = rules.risk_of_write(self.bearing, request).filter(|_| request.may_write())?;
        // Such a write may still be the action's, by a queue or another site's API. Its own words must then tell.
        (!is_aside || matches!(risk.kind, RiskKind::Delete | RiskKind::Pay | RiskKind::Keyword)).then_some(risk)
    }

    /// The first risk among the writes that have left since then.
    pub fn risk_since(&self, since: Moment, tab: &Tab, rules: &Rules) -> Option<Risk> {
        let risk_of = |it: &Exchange| {
            let request =
                Outgoing { method: &it.method, url: &it.url, headers: Vec::new(), body: Some(&it.body_start) };
            (it.changes_state() && !it.is_mocked && !it.is_blocked).then(|| self.risk_of(&request, Some(it), rules))?
        };
        tab.with(|tab| tab.journal.exchanges.since(since).find_map(risk_of)).ok()?
    }
}

/// Dropping it fails the writes that are still held.
pub(super) struct WriteGate {
    tab: Tab,
    /// Why a write was not let out. The action's later ones are then not asked about.
    pub denial: Option<Error>,
}

fn unapproved() -> Block {
    Block { reason: "a block for want of approval".into(), is_by_policy: true }
}

impl Context<'_> {
    /// Call it before the page is asked anything: input can overtake the news that requests are held, and a question cannot.
    pub(crate) async fn prepare_to_hold_writes(&self) -> Result<()> {
        if self.approvals() == ApprovalMode::Ask {
            self.engine.guard.holds_writes.store(true, Ordering::Relaxed);
            let intercept = async || self.browser().await?.heed_gate().await;
            self.engine.interception_for_writes.get_or_try_init(intercept).await?;
        }
        Ok(())
    }
}

impl WriteGate {
    pub fn shut(tab: &Tab) -> Result<Self> {
        tab.hold_writes().map(|()| Self { tab: tab.clone(), denial: None })
    }

    /// Lets everyday writes out until one comes that needs a person. With `opens`, the gate opens once none is held.
    pub async fn next_question(&self, source: &Source, context: &Context<'_>, opens: bool) -> Option<Proposal> {
        loop {
            let (request, id) = self.tab.next_held_write(opens).await?;
            let is_approved = context.trail.lock().risk.as_ref().is_some_and(|risk| risk.approved);
            match self.risk_of(&request, id, source, context.engine.rules()).await {
                Some(_) if self.denial.is_some() => self.tab.rule_on_held_write(Some(unapproved())),
                Some(risk) if !is_approved => {
                    let Source { action, control, .. } = source.clone();
                    let unseen = || vec![("body".into(), "a file or a stream".into())];
                    let fields = request.body().map_or_else(unseen, fields_in);
                    let destination = Some(format!("{} {}", request.method, request.url));
                    return Some(Proposal { risk, action, url: self.tab.url(), destination, fields, control });
                }
                _ => self.tab.rule_on_held_write(None),
            }
        }
    }

    async fn risk_of(&self, held: &HeldRequest, id: Option<String>, source: &Source, rules: &Rules) -> Option<Risk> {
        let headers = held.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        let request = Outgoing { method: &held.method, url: &held.url, headers, body: held.body() };
        source.risk_of(&request, None, rules)?;
        let told = self.tab.until(|tab| tab.journal.exchanges.get(id.as_deref()?).cloned());
        let exchange = timeout(CAUSE_LIMIT, told).await.ok().and_then(Result::ok);
        source.risk_of(&request, exchange.as_ref(), rules)
    }

    /// The write stays held meanwhile.
    pub async fn ask(&mut self, question: &Proposal, context: &Context<'_>) {
        self.denial = context.clear(question).await.err();
        self.tab.rule_on_held_write(self.denial.as_ref().map(|_| unapproved()));
    }
}

impl Drop for WriteGate {
    fn drop(&mut self) {
        self.tab.stop_holding_writes(&unapproved());
    }
}
