//! Writing notes and named targets down, and taking them back.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{in_memory, site_or_workspace, storable};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::memory::{Memory, Note, Site, Wanted};
use crate::model::{Outcome, Target, quote};
use crate::observers::SessionMemory;
use crate::operation::operation;
use crate::page::locate::Purpose;
use crate::runtime::{Context, Task, verified};

const LONGEST_KEY: usize = 80;

/// Saves a note, or a target under a key, for later sessions. They get it in `verify.notes` when they first read the
/// site.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Remember {
    /// The note.
    pub text: Option<String>,
    /// An element to save instead of a note. On this site, the target `key=…` then refers to it.
    pub target: Option<Target>,
    /// A name for the note or target. It replaces any other with that name.
    pub key: Option<String>,
    /// The site: by default the current page's.
    pub site: Option<String>,
    /// Whether the note applies to every site. It is then returned at the start of each session.
    #[serde(default)]
    pub workspace: bool,
}
operation!(Remember, "remember", Memory, Save -> (); NeedsNoBrowser, Unrecorded);
options!(Remember { text: into String, target: into Target, key: into String, site: into String, workspace: bool });

impl Task for Remember {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let site = site_or_workspace(context, self.site.as_deref(), self.workspace)?;
        let key = match &self.key {
            Some(key) => Some(checked_key(&storable(context, key).await?)?),
            None => None,
        };
        let note = match (&self.text, &self.target) {
            (Some(text), None) => Note { key, text: storable(context, text).await?, target: None },
            (None, Some(target)) if key.is_some() && site.is_some() => {
                Note { key, text: String::new(), target: Some(durable_target(target, context).await?) }
            }
            _ => return Err(Error::invalid("give a text, or a key and a target for one site")),
        };
        let what = if note.target.is_some() { "target" } else { "note" };
        let path = in_memory(context, move |memory| memory.remember(site.as_ref(), &note)).await?;
        verified((), format!("the {what} is kept in {}", path.display()))
    }
}

fn checked_key(key: &str) -> Result<String> {
    match key.contains('`') || key.chars().nth(LONGEST_KEY).is_some() {
        true => Err(Error::invalid(format!("a key has {LONGEST_KEY} characters at the most, and no `"))),
        false => Ok(key.trim().to_lowercase()),
    }
}

async fn durable_target(target: &Target, context: &Context<'_>) -> Result<Target> {
    let mut durable_target = Some(target.formal()).filter(|target| target.lasts() && !target.has_key());
    if durable_target.is_none() {
        let tab = context.tab().await?;
        let element = context.find(&tab, target, Purpose::See).await?;
        let durable = context.locator(&tab).durable(&element).await;
        durable_target = durable.target.or(durable.selector);
    }
    let is_free = |target: &Target| context.engine.secrets().ranges_in(json!(target).to_string().as_bytes()).is_empty();
    durable_target.filter(is_free).ok_or_else(|| {
        Error::new(ErrorCode::Unsupported, format!("{target} has no name or id to be found by again"))
            .with_hint("give a css= target")
    })
}

/// Deletes a note, a target, a lesson or an episode, or everything that is stored about a site.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Forget {
    /// The text of a note, or a part of it that matches no other note.
    pub text: Option<String>,
    /// The key of a note or a target.
    pub key: Option<String>,
    /// The id of an episode, a lesson or a rule.
    pub id: Option<u64>,
    /// Whether to delete all notes, targets, episodes, lessons and rules of the site or the workspace.
    #[serde(default)]
    pub all: bool,
    /// The site: by default the current page's.
    pub site: Option<String>,
    /// Whether to delete from the workspace's memory instead of a site's.
    #[serde(default)]
    pub workspace: bool,
}
operation!(Forget, "forget", Memory, Save -> (); NeedsNoBrowser, Unrecorded);
options!(Forget { text: into String, key: into String, id: u64, all: bool, site: into String, workspace: bool });

impl Task for Forget {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let site = || site_or_workspace(context, self.site.as_deref(), self.workspace);
        let text = self.text.as_deref().map(str::trim).filter(|text| !text.is_empty());
        let (what, was_there) = match (text, &self.key, self.id, self.all) {
            (Some(text), None, None, false) => {
                (format!("the note {}", quote(text)), forget(context, site()?, Some(Wanted::Text(text.into()))).await?)
            }
            (None, Some(key), None, false) => (
                format!("the key {}", quote(key)),
                forget(context, site()?, Some(Wanted::Key(checked_key(key)?))).await?,
            ),
            (None, None, Some(id), false) => {
                let were_there: Vec<bool> = in_every_brain!(context, |brain| brain.forget(id))?;
                (format!("the entry {id}"), were_there.contains(&true))
            }
            (None, None, None, true) => {
                let name = site()?.map_or("the workspace".into(), |site| site.to_string());
                (format!("all about {name}"), forget(context, site()?, None).await?)
            }
            _ => return Err(Error::invalid("give one of text, key, id and all")),
        };
        context.engine.observers.get::<SessionMemory>()?.clear_caches();
        match was_there {
            true => verified((), format!("{what} is forgotten")),
            false => Err(Error::new(ErrorCode::NotFound, format!("{what} is not there"))
                .with_hint("recall lists the saved notes")),
        }
    }
}

/// With no `wanted`, forgets everything about the site.
async fn forget(context: &Context<'_>, site: Option<Site>, wanted: Option<Wanted>) -> Result<bool> {
    let forget = move |memory: &Memory| -> Result<bool> {
        let site = site.as_ref();
        let was_there = match (&wanted, site) {
            (Some(wanted @ Wanted::Key(key)), Some(of)) => {
                memory.forget_note(site, wanted)? | memory.forget_finding(of, key)?
            }
            (Some(wanted), _) => memory.forget_note(site, wanted)?,
            (None, _) => {
                memory.forget_notes(site)?;
                site.map_or(Ok(()), |site| memory.forget_findings(site)).map(|()| true)?
            }
        };
        #[cfg(feature = "brain")]
        if memory.has_brain() {
            let brain = memory.brain()?;
            wanted.is_none().then(|| brain.forget_all(site)).transpose()?;
            brain.catch_up()?;
        }
        Ok(was_there)
    };
    in_memory(context, move |memory| memory.layers().try_fold(false, |was_there, it| Ok(forget(it)? | was_there))).await
}
