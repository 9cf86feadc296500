//! Applies the approval mode to a risky step: ignores it, flags it, or asks a person.

use std::collections::HashMap;

use serde_json::Value;

use super::approval_gate::{ParkedWrite, RiskyAction, changed_meanwhile};
use super::attendance::Scene;
use super::context::Context;
use crate::browser::Tab;
use crate::error::{Error, Result};
use crate::model::{ApprovalMode, Risk, RiskKind, Wall};
use crate::observe::{needs_human, stopping_wall};

impl Context<'_> {
    /// Describes the call for an approval request, with its parameters as the fields.
    pub fn proposal(&self, risk: Risk, action: String, url: Option<String>) -> RiskyAction {
        let parameters = self.parameters.as_object().into_iter().flatten().filter(|(name, _)| *name != "target");
        let written = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let fields = parameters.map(|(name, value)| (name.clone(), written(value))).collect();
        RiskyAction { fields, ..RiskyAction::new(risk, action, url) }
    }

    /// Fails with `denied` if a person has to be asked, and does not say yes.
    pub async fn authorize(&self, proposal: &RiskyAction) -> Result<()> {
        if self.must_ask(proposal) {
            self.ask(proposal).await?;
        } else if self.approvals() == ApprovalMode::Flag {
            self.record.note_risk(proposal.risk.clone());
        }
        Ok(())
    }

    pub async fn authorize_risk(&self, risk: Risk, action: String) -> Result<()> {
        let tab = self.engine.running_browser().and_then(|browser| browser.tab(self.caller.owner, None).ok());
        self.authorize(&self.proposal(risk, action, tab.and_then(|tab| tab.url()))).await
    }

    /// For a call that a procedure marks as risky, and that sends no input of its own to be checked.
    pub(super) async fn authorize_marked(&self) -> Result<()> {
        let Some(risk) = self.parent.risk.clone() else { return Ok(()) };
        self.authorize_risk(risk, format!("run {}", self.op.name)).await
    }

    /// A script could return a secret in an encoding that masking misses, or do anything that a risky click does.
    pub async fn authorize_script(&self, tab: &Tab) -> Result<()> {
        let page = || Ok::<_, Error>(tab.documents()?.first().map(|main| main.id().to_owned()));
        if let Ok(Some(wall)) = stopping_wall(tab).await {
            return Err(self.stop_at(wall));
        }
        self.check_no_secret_is_held("a script").await?;
        let risk = Risk::new(RiskKind::Eval, "a script can do anything in the page");
        let (proposal, before) = (self.proposal(risk, "run a script".into(), tab.url()), page()?);
        if !self.must_ask(&proposal) {
            return self.authorize(&proposal).await;
        }
        self.authorize(&proposal).await?;
        if page()? == before { self.check_no_secret_is_held("a script").await } else { Err(changed_meanwhile()) }
    }

    pub(super) fn stop_at(&self, wall: Wall) -> Error {
        self.record.policy().wall = Some(wall);
        needs_human(wall)
    }

    pub(super) fn must_ask(&self, proposal: &RiskyAction) -> bool {
        let is_asked = proposal.risk.kind == RiskKind::Secret || self.approvals() == ApprovalMode::Ask;
        is_asked && !self.record.policy().approved.contains(proposal)
    }

    /// Asks even if the same action was already approved in this call.
    pub(super) async fn ask(&self, proposal: &RiskyAction) -> Result<()> {
        self.record.policy().risk = Some(proposal.risk.clone());
        self.ask_person(self.op.name, proposal, self.record.scene()).await?;
        let mut policy = self.record.policy();
        policy.approved.push(proposal.clone());
        policy.risk = Some(Risk { approved: true, ..proposal.risk.clone() });
        Ok(())
    }

    /// For an approval in the live view. A page answers nothing while its form's request is held, so it is taken first.
    pub(super) async fn keep_picture(&self, tab: &Tab) {
        if self.engine.attendance.has_viewer() {
            let picture = self.parent.pauses.during(self.engine.vault.live_picture(tab, true)).await;
            self.record.note_picture(picture.ok().flatten());
        }
    }

    async fn ask_person(&self, op: &str, proposal: &RiskyAction, scene: Scene) -> Result<()> {
        self.parent.pauses.during(self.engine.ask_person(self.caller, op, proposal, scene)).await
    }

    /// Turns interception on. Call it before any page call: input can overtake the CDP command, but a page call cannot,
    /// so it acts as a barrier.
    pub async fn prepare_to_hold_writes(&self) -> Result<()> {
        if self.approvals() == ApprovalMode::Ask { self.engine.intercept_writes().await } else { Ok(()) }
    }

    /// Runs `work`, which waits while this caller's person is asked about a late write of an earlier call.
    pub(super) async fn asking_about_late_writes<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        loop {
            let parked = self.engine.approvals.on_parked.notified();
            self.ask_about_parked_writes().await;
            tokio::select! {
                biased;
                done = &mut work => return done,
                () = parked => {}
            }
        }
    }

    /// One answer covers all writes of the same shape, except that each payment is asked about.
    async fn ask_about_parked_writes(&self) {
        let mut answers = HashMap::new();
        for ParkedWrite { op, proposal, write, .. } in self.engine.approvals.take_parked(self.caller.owner) {
            let is_approved = match answers.get(&proposal.shape) {
                Some(is_approved) if !(*is_approved && proposal.risk.kind.moves_money()) => *is_approved,
                _ => self.ask_person(op, &proposal, Scene::default()).await.is_ok(),
            };
            answers.insert(proposal.shape.clone(), is_approved);
            self.engine.approvals.carry_out(is_approved, proposal, write);
        }
    }
}
