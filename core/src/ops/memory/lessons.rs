//! Episodes and lessons.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::recall::list;
use super::{in_memory, site_or_workspace, storable};
use crate::call::options;
use crate::error::{Error, Result};
use crate::memory::Site;
use crate::model::{FilePath, Memo, MemoKind, Outcome, count};
use crate::operation::operation;
use crate::runtime::{Compact, Context, Task, compact_as, observed, verified};

const DEFAULT_IMPORTANCE: f64 = 0.5;

/// Saves a lesson or an episode in memory. Saving the same words again increases its weight.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Learn {
    /// What to do or avoid next time.
    pub text: String,
    /// Whether this is an episode, which only records what happened, and not a lesson.
    #[serde(default)]
    pub episode: bool,
    /// From 0 to 1: 0.5 by default.
    pub importance: Option<f64>,
    /// The site: by default the current page's.
    pub site: Option<String>,
    /// Whether it is for every site.
    #[serde(default)]
    pub workspace: bool,
}
operation!(Learn, "learn", Memory, Save -> Memo; NeedsNoBrowser, Unrecorded);
options!(Learn { episode: bool, importance: f64, site: into String, workspace: bool });

compact_as!(Memo, |_| String::new());

impl Task for Learn {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Memo>> {
        let importance = self.importance.unwrap_or(DEFAULT_IMPORTANCE);
        if !(0.0..=1.0).contains(&importance) {
            return Err(Error::invalid("the importance is from 0 to 1"));
        }
        let site = site_or_workspace(context, self.site.as_deref(), self.workspace)?;
        let kind = if self.episode { MemoKind::Episode } else { MemoKind::Lesson };
        let memo = learn(context, kind, site, &self.text, importance).await?;
        let reason = format!("it is kept as the {kind} {}", memo.id.unwrap_or_default());
        verified(memo, reason)
    }
}

pub(crate) async fn learn(
    context: &Context<'_>,
    kind: MemoKind,
    site: Option<Site>,
    text: &str,
    importance: f64,
) -> Result<Memo> {
    let memo =
        Memo { site: site.map(|site| site.to_string()), ..Memo::new(kind, None, storable(context, text).await?) };
    in_brain!(context, |brain| brain.learn(memo, importance))
}

/// Counts what is remembered, by kind and by site.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MemoryStats {}
operation!(MemoryStats, "memory_stats", Memory, Read -> MemoryTotals; NeedsNoBrowser, Unrecorded);

/// How much is remembered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MemoryTotals {
    /// The folder of the memory.
    #[schemars(with = "FilePath")]
    pub folder: PathBuf,
    /// How many there are of each kind.
    pub kinds: BTreeMap<String, u64>,
    /// How many are about each site.
    pub sites: BTreeMap<String, u64>,
    /// Files that could not be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
}

impl Compact for MemoryTotals {}

impl Task for MemoryStats {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<MemoryTotals>> {
        let reading = in_memory(context, |memory| list(memory, None)).await?;
        let folder = context.engine.pages.refs.memory.folder()?;
        let mut totals = MemoryTotals { folder, problems: reading.problems, ..MemoryTotals::default() };
        for Memo { kind, site, .. } in &reading.memos {
            *totals.kinds.entry(kind.to_string()).or_default() += 1;
            site.iter().for_each(|site| *totals.sites.entry(site.clone()).or_default() += 1);
        }
        let reason =
            format!("the memory has {}, on {}", count(reading.memos.len(), "thing"), count(totals.sites.len(), "site"));
        observed(totals, reason)
    }
}
