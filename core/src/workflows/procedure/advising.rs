//! All that is known of a site, before work on it begins.

use schemars::JsonSchema;
use serde::Deserialize;

use super::managing::list;
use crate::call::options;
use crate::error::{Error, Result};
use crate::memory::{Memory, Reading, Site};
use crate::model::{Memo, MemoKind, Outcome};
use crate::operation::operation;
use crate::ops::Memos;
use crate::runtime::{Context, Task};

const MOST_TOLD: usize = 40;

/// Tells what is known of a site: its procedures, rules, best lessons, latest episodes, notes and targets.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Advise {
    /// The site: by default that of the page.
    pub site: Option<String>,
}
operation!(Advise, "advise", Memory, Read -> Memos; NeedsNoBrowser, Unrecorded);
options!(Advise { site: into String });

impl Task for Advise {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<Memos>> {
        let nowhere = || Error::invalid("no site's page is open").with_hint("name the site");
        let site = context.site(self.site.as_deref())?.ok_or_else(nowhere)?;
        let procedures = list(Some(&site), context).await?.procedures;
        let mut reading = context.in_memory(move |memory| Ok(known_of(&site, memory))).await?;
        reading.memos.splice(
            ..0,
            procedures.iter().map(|it| Memo::new(MemoKind::Procedure, Some(it.name.clone()), it.summary())),
        );
        Memos::told(reading, MOST_TOLD)
    }
}

fn known_of(site: &Site, memory: &Memory) -> Reading {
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
