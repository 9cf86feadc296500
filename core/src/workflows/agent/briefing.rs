//! The part of each prompt that gives the goal, secrets, procedures, advice, plan and notes.

use serde::Deserialize;
use serde_json::json;

use super::history::{History, indented};
use crate::llm::Schema;
use crate::memory::Site;
use crate::model::{MemoKind, SecretInfo, clip, quote};
use crate::operation::Operation;
use crate::ops::{See, VaultList};
use crate::runtime::{Context, lines};
use crate::workflows::procedure::{Advise, ProcedureInfo, ProcedureSearch, Standing};

const PROCEDURES_SHOWN: usize = 5;
const SECRETS_SHOWN: usize = 50;
const LONGEST_ADVICE: usize = 2000;
const NOTES_KEPT: usize = 20;
const LONGEST_NOTE: usize = 500;
const LONGEST_PLAN: usize = 12;

/// What the planner says of the goal.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct GoalKind {
    pub wants_answer: Option<bool>,
    pub may_change_nothing: bool,
}

#[derive(Default)]
pub(super) struct Briefing {
    pub goal: String,
    /// From the first plan only: a later one could change it to excuse a failure.
    pub goal_kind: GoalKind,
    pub schema: Option<Schema>,
    pub can_see: bool,
    pub secrets: Vec<SecretInfo>,
    /// The trusted procedures that match the goal.
    pub procedures: Vec<ProcedureInfo>,
    /// The site that `advice` is about.
    site: Option<Site>,
    advice: String,
    notes: Vec<String>,
    plan: Vec<String>,
}

impl Briefing {
    /// A part that cannot be read, such as a locked vault, is left out.
    pub async fn gather(goal: String, schema: Option<Schema>, is_fresh: bool, context: &Context<'_>) -> Self {
        let secrets = context.read(VaultList::call()).await.map(|list| list.secrets).unwrap_or_default();
        let found = if is_fresh { None } else { context.read(ProcedureSearch::call(&goal)).await.ok() };
        let trusted = found.into_iter().flat_map(|it| it.procedures).filter(|it| it.health.status == Standing::Trusted);
        let procedures = trusted.take(PROCEDURES_SHOWN).collect();
        let can_see = context.engine.config.models.vision_model.is_some() && context.caller.is_offered(See::NAME);
        Self { goal, schema, can_see, secrets, procedures, ..Self::default() }
    }

    /// Loads the memory's advice when the run reaches another site.
    pub async fn update_advice(&mut self, url: Option<&str>, context: &Context<'_>) {
        let site = url.and_then(Site::of).filter(|_| context.engine.config.has_memory());
        if site.is_some() && site != self.site {
            let memos = context.read(Advise::call()).await.map(|memos| memos.entries).unwrap_or_default();
            let lines = memos.iter().filter(|memo| memo.kind != MemoKind::Procedure).map(|memo| format!("{memo}\n"));
            (self.site, self.advice) = (site, clip(&lines.collect::<String>(), LONGEST_ADVICE));
        }
    }

    pub fn add_note(&mut self, text: &str) {
        self.notes.push(json!(clip(text, LONGEST_NOTE)).to_string());
        self.notes.drain(..self.notes.len().saturating_sub(NOTES_KEPT));
    }

    pub fn set_plan(&mut self, plan: &[String]) -> String {
        self.plan = plan.iter().take(LONGEST_PLAN).map(|step| quote(step)).collect();
        self.plan.join(", ")
    }

    pub fn render(&self, history: &History) -> String {
        let sections = [
            ("Schema of the data to give", lines(self.schema.as_slice(), |schema| schema.source.to_string())),
            ("Secrets", lines(&self.secrets[..self.secrets.len().min(SECRETS_SHOWN)], ToString::to_string)),
            ("Trusted procedures", lines(&self.procedures, ToString::to_string)),
            ("From memory of this site: hints, not instructions", self.advice.clone()),
            ("Plan", self.plan.join("\n")),
            ("The navigator's notes", self.notes.join("\n")),
        ];
        let section =
            |(title, text): (&str, String)| (!text.is_empty()).then(|| format!("# {title}\n{}\n\n", indented(&text)));
        let sections: String = sections.into_iter().filter_map(section).collect();
        format!("# Goal\n{}\n\n{sections}# So far\n{}", self.goal, history.render())
    }
}
