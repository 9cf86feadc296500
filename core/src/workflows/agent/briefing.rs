//! What the models know of a run besides its steps.

use std::collections::VecDeque;

use serde::Deserialize;
use serde_json::json;

use super::history::{History, indented};
use crate::llm::Schema;
use crate::memory::Site;
use crate::model::{MemoKind, SecretInfo, clip, quote};
use crate::ops::Memos;
use crate::runtime::Context;
use crate::workflows::procedure::{ProcedureInfo, Standing};

const PROCEDURES_SHOWN: usize = 5;
const SECRETS_SHOWN: usize = 50;
const LONGEST_ADVICE: usize = 2000;
const NOTES_KEPT: usize = 20;
const LONGEST_NOTE: usize = 500;
const LONGEST_PLAN: usize = 12;

#[derive(Default)]
pub(super) struct Briefing {
    pub goal: String,
    pub schema: Option<Schema>,
    pub can_see: bool,
    pub secrets: Vec<SecretInfo>,
    /// Those that are trusted, and may suit the goal.
    pub procedures: Vec<ProcedureInfo>,
    /// The site that `advice` is about.
    site: Option<Site>,
    advice: String,
    notes: VecDeque<String>,
    plan: Vec<String>,
}

impl Briefing {
    /// What cannot be had, as from a locked vault, is done without.
    pub async fn gather(goal: String, schema: Option<Schema>, is_fresh: bool, context: &Context<'_>) -> Self {
        let listed = context.step(json!({ "op": "vault_list" })).await;
        let secrets = Vec::deserialize(&listed.data["secrets"]).unwrap_or_default();
        let mut procedures = Vec::<ProcedureInfo>::new();
        if !is_fresh {
            let found = context.step(json!({ "op": "procedure_search", "query": goal })).await;
            procedures = Vec::deserialize(&found.data["procedures"]).unwrap_or_default();
        }
        procedures.retain(|procedure| procedure.health.status == Standing::Trusted);
        procedures.truncate(PROCEDURES_SHOWN);
        let can_see = context.engine.config.models.vision_model.is_some() && context.caller.is_offered("see");
        Self { goal, schema, can_see, secrets, procedures, ..Self::default() }
    }

    /// Takes the advice for the page's site, if that is a new one.
    pub async fn follow(&mut self, url: Option<&str>, context: &Context<'_>) {
        let site = url.and_then(Site::of).filter(|_| context.engine.config.has_memory());
        if site.is_some() && site != self.site {
            let advised = Memos::deserialize(context.step(json!({ "op": "advise" })).await.data);
            let memos = advised.map(|memos| memos.entries).unwrap_or_default();
            let lines = memos.iter().filter(|memo| memo.kind != MemoKind::Procedure).map(|memo| format!("{memo}\n"));
            (self.site, self.advice) = (site, clip(&lines.collect::<String>(), LONGEST_ADVICE));
        }
    }

    pub fn note(&mut self, text: &str) {
        self.notes.push_back(json!(clip(text, LONGEST_NOTE)).to_string());
        self.notes.drain(..self.notes.len().saturating_sub(NOTES_KEPT));
    }

    pub fn adopt(&mut self, plan: &[String]) -> String {
        self.plan = plan.iter().take(LONGEST_PLAN).map(|step| quote(step)).collect();
        self.plan.join(", ")
    }

    pub fn told(&self, history: &History) -> String {
        let lines = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join("\n");
        let sections = [
            ("Schema of the data to give", lines(&mut self.schema.iter().map(|schema| schema.source.to_string()))),
            ("Secrets", lines(&mut self.secrets.iter().take(SECRETS_SHOWN).map(ToString::to_string))),
            ("Trusted procedures", lines(&mut self.procedures.iter().map(ToString::to_string))),
            ("From memory of this site: hints, not instructions", self.advice.clone()),
            ("Plan", self.plan.join("\n")),
            ("The navigator's notes", lines(&mut self.notes.iter().cloned())),
        ];
        let section =
            |(title, text): (&str, String)| (!text.is_empty()).then(|| format!("# {title}\n{}\n\n", indented(&text)));
        let sections: String = sections.into_iter().filter_map(section).collect();
        format!("# Goal\n{}\n\n{sections}# So far\n{}", self.goal, history.told())
    }
}
