//! Adds remembered notes to answers, and remembers the targets that worked.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;

use crate::browser::Owner;
use crate::memory::{Finding, Memory, Reading, Site, words};
use crate::model::{Memo, MemoKind, Outcome, Verify, Wall, clip};
use crate::operation::{BoxFuture, Tag};
use crate::runtime::{Engine, FinishedCall, Observer, Pacer, SecretStore};
use crate::store::unblock;

const BRIEFING_BUDGET: usize = 900;
const LONGEST_LINE: usize = 240;
const LONGEST_KEY: usize = 40;
/// The size at which the set of targets already written is cleared.
const TARGETS_KNOWN: usize = 1000;

pub(crate) struct SessionMemory {
    is_on: bool,
    writer: Arc<Writer>,
    #[cfg(feature = "brain")]
    pub embedder: Arc<crate::error::Result<Option<crate::memory::Embedder>>>,
    /// Which callers have had which site's notes. `None` stands for the workspace's.
    briefed: Mutex<HashSet<(Owner, Option<Site>)>>,
    pacer: Arc<Pacer>,
    vault: Arc<SecretStore>,
    written: Mutex<HashSet<String>>,
}

/// Writes findings on another thread, so that no action waits for the disk.
struct Writer {
    memory: Memory,
    waiting: Mutex<BTreeMap<Site, Vec<Finding>>>,
    writing: Mutex<()>,
}

impl Writer {
    /// A finding that cannot be kept fails no call.
    fn write(&self) {
        let _writing = self.writing.lock();
        let waiting = std::mem::take(&mut *self.waiting.lock());
        for (site, found) in waiting {
            if let Err(error) = self.memory.keep(&site, found) {
                tracing::warn!("what was found of a site is not kept: {}", error.message);
            }
        }
    }
}

impl SessionMemory {
    pub(super) fn new(Engine { config, pages, pacer, vault, .. }: &Engine) -> Self {
        let memory = pages.refs.memory.clone();
        Self {
            is_on: config.has_memory(),
            writer: Arc::new(Writer { memory, waiting: Mutex::default(), writing: Mutex::default() }),
            #[cfg(feature = "brain")]
            embedder: Arc::new(crate::memory::Embedder::of(config)),
            briefed: Mutex::default(),
            pacer: pacer.clone(),
            vault: vault.clone(),
            written: Mutex::default(),
        }
    }

    fn keep(&self, site: Site, finding: Finding) {
        let mut waiting = self.writer.waiting.lock();
        let (has_writer, writer) = (!waiting.is_empty(), Arc::clone(&self.writer));
        waiting.entry(site).or_default().push(finding);
        if !has_writer {
            let _ = std::thread::Builder::new().spawn(move || writer.write());
        }
    }

    /// Waits until all that was found is written.
    pub async fn flush(&self) {
        let writer = Arc::clone(&self.writer);
        let is_idle = writer.waiting.lock().is_empty() && !writer.writing.is_locked();
        if !is_idle {
            let _ = unblock(move || {
                writer.write();
                Ok(())
            })
            .await;
        }
    }

    /// After the files have been changed.
    pub fn clear_caches(&self) {
        self.pacer.forget_sites();
        self.written.lock().clear();
    }

    /// Remembers the targets of a successful action, except in repeated rows, whose names are the user's data.
    fn keep_targets(&self, call: &FinishedCall<'_>, verify: &Verify) {
        let is_fit = call.is_recordable() && call.input.is_sent && verify.verdict.is_ok();
        let page = verify.navigated_from.as_ref().or(verify.url.as_ref()).filter(|_| is_fit);
        let Some(site) = page.and_then(|url| Site::of(url)) else { return };
        for target in call.target.found.iter().filter(|(_, it)| !it.has_twins).filter_map(|(_, it)| it.target.as_ref())
        {
            let fields = json!(target);
            let key = words::of(fields["name"].as_str().unwrap_or_default()).join("-");
            let text = format!("{site} {key} {fields}");
            let is_fit = (1..=LONGEST_KEY).contains(&key.len()) && self.vault.secrets().masked(text.clone()) == text;
            let mut written = self.written.lock();
            if written.len() >= TARGETS_KNOWN {
                written.clear();
            }
            if is_fit && written.insert(text) {
                self.keep(site.clone(), Finding::Target(key, target.clone()));
            }
        }
    }

    /// The notes to add to an answer. If it reports an abuse notice, the site's pace is slowed too.
    async fn brief(&self, call: &FinishedCall<'_>, outcome: &Outcome) -> Vec<String> {
        let is_look = outcome.ok && call.op.is(Tag::ShowsPage);
        let is_walled = outcome.verify.wall == Some(Wall::Abuse);
        let site = outcome.verify.url.as_deref().filter(|_| is_look || is_walled).and_then(Site::of);
        if let Some(site) = site.clone().filter(|_| is_walled) {
            self.pacer.slow_down(site.clone());
            self.keep(site, Finding::AbuseWall);
        }
        let subjects = [None].into_iter().chain(site.filter(|_| is_look).map(Some));
        let news: Vec<_> =
            subjects.filter(|site| self.briefed.lock().insert((call.caller.owner, site.clone()))).collect();
        if news.is_empty() {
            return Vec::new();
        }
        let memory = self.writer.memory.clone();
        let read = move || Ok(news.iter().flat_map(|site| briefing(&memory, site.as_ref())).collect());
        unblock(read).await.unwrap_or_default()
    }
}

impl Observer for SessionMemory {
    fn before_answer<'a>(&'a self, call: &'a FinishedCall<'a>, outcome: &'a mut Outcome) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            if self.is_on {
                self.keep_targets(call, &outcome.verify);
                outcome.verify.notes = if call.parent.is_step { Vec::new() } else { self.brief(call, outcome).await };
            }
        })
    }

    #[cfg(feature = "embed")]
    fn on_caller_left(&self, owner: Owner) {
        self.briefed.lock().retain(|(briefed, _)| *briefed != owner);
    }

    fn on_close(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.flush())
    }
}

fn briefing(memory: &Memory, site: Option<&Site>) -> Vec<String> {
    let mut reading = Reading::default();
    let mut lore = Vec::new();
    for memory in memory.layers() {
        reading.add(memory.notebook(site).map(|notebook| notebook.memos(site).into_iter().rev().collect()));
        #[cfg(feature = "brain")]
        if site.is_some() && memory.has_brain() {
            let best = |kind| memory.brain()?.entries(kind, site, 2);
            [MemoKind::Rule, MemoKind::Lesson].into_iter().for_each(|kind| reading.add(best(kind)));
        }
        lore.extend(site.is_none().then(|| memory.lore_shelf().ok()?.all().ok()).flatten().unwrap_or_default());
    }
    let (targets, notes): (Vec<_>, Vec<_>) = reading.memos.into_iter().partition(|memo| memo.kind == MemoKind::Target);
    let list = |what: &str, names: Vec<String>| (!names.is_empty()).then(|| format!("{what}: {}", json!(names)));
    let lines: Vec<_> = (reading.problems.into_iter())
        .chain(list("targets, for key=", targets.into_iter().filter_map(|memo| memo.key).collect()))
        .chain(list("lore, for lore_get", lore.iter().map(|(name, _)| name.to_string()).collect()))
        .map(|line| clip(&line, LONGEST_LINE))
        .chain(
            notes.into_iter().map(|memo| Memo { site: None, text: clip(&memo.text, LONGEST_LINE), ..memo }.to_string()),
        )
        .collect();
    let spend = |room: &mut usize, line: &String| room.checked_sub(line.chars().count()).map(|left| *room = left);
    let fitting = lines.iter().scan(BRIEFING_BUDGET, spend).count();
    let more = (fitting < lines.len()).then(|| format!("recall has {} more", lines.len() - fitting));
    lines.into_iter().take(fitting).chain(more).collect()
}
