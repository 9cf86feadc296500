//! What the memory knows of a site, and what a run adds to that.

use schemars::JsonSchema;
use serde::Deserialize;

use super::library_ops::list;
use crate::call::options;
use crate::error::{Error, Result};
use crate::memory::{Memory, Reading, Site};
use crate::model::{Memo, MemoKind, Outcome, Verify};
use crate::operation::operation;
use crate::ops::Memos;
use crate::ops::memory::{in_memory, learn, site_for};
use crate::runtime::{Context, Task};

const MOST_MEMOS: usize = 40;

/// Returns what is known about a site: its procedures, rules, best lessons, latest episodes, notes and targets.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Advise {
    /// The site: by default the current page's.
    pub site: Option<String>,
}
operation!(Advise, "advise", Memory, Read -> Memos; NeedsNoBrowser, Unrecorded);
options!(Advise { site: into String });

impl Task for Advise {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Memos>> {
        let nowhere = || Error::invalid("no site's page is open").with_hint("name the site");
        let site = site_for(context, self.site.as_deref())?.ok_or_else(nowhere)?;
        let procedures = list(Some(&site), context).await?.procedures;
        let mut reading = in_memory(context, move |memory| Ok(read_site(&site, memory))).await?;
        let memos = procedures.iter().map(|it| Memo::new(MemoKind::Procedure, Some(it.name.clone()), it.summary()));
        reading.memos.splice(..0, memos);
        Memos::told(reading, MOST_MEMOS)
    }
}

fn read_site(site: &Site, memory: &Memory) -> Reading {
    let mut reading = Reading::default();
    for memory in memory.layers() {
        #[cfg(feature = "brain")]
        if memory.has_brain() {
            for (kind, most) in [(MemoKind::Rule, 10), (MemoKind::Lesson, 5), (MemoKind::Episode, 3)] {
                reading.add(memory.brain().and_then(|brain| brain.entries(kind, Some(site), most)));
            }
        }
        memory.read_site(site, &mut reading);
    }
    reading
}

/// Remembers something about the site that a run ended on. A failure to store it is no failure of the run.
pub(crate) async fn learn_at(end: &Verify, kind: MemoKind, text: &str, importance: f64, context: &Context<'_>) {
    if let Some(site) = end.url.as_deref().and_then(Site::of).filter(|_| context.engine.config.has_memory()) {
        let _ = learn(context, kind, Some(site), text, importance).await;
    }
}
