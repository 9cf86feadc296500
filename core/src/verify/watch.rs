//! Watches one action, from just before its input until it has settled.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use serde::Serialize;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::conditions::Conditions;
use super::evidence::{Evidence, Intent};
use super::objection::Objection;
use super::patience::keeps_watching;
use crate::browser::{DialogPolicy, Document, FrameId, Moment, Tab};
use crate::error::Result;
use crate::locate::{Element, Locator};
use crate::model::{Expect, Expectation};
use crate::snapshot::Refs;

/// Between looks at a page that has no work of the action's left to announce its end.
const LOOK_PAUSE: Duration = Duration::from_millis(25);
/// A frame that is not the target's gets this long to answer.
pub(super) const BYSTANDER_LIMIT: Duration = Duration::from_millis(1500);

/// The kind of input that is coming.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Input {
    Press,
    Drag,
    Hover,
    Keys,
    /// No event for an element: a wheel, a step in history, an answer to a dialog.
    None,
    /// A new document, for which the present one need not be watched.
    #[serde(skip)]
    Departure,
}

pub(crate) struct Arming<'a> {
    pub input: Input,
    pub intent: Intent,
    pub target: Option<&'a Element>,
    pub dialogs: DialogPolicy,
    pub expect: Expect,
    pub deadline: Instant,
}

/// What a watch was armed for.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    pub input: Input,
    pub intent: Intent,
    pub is_guarded: bool,
}

/// Dropping it ends the action in the page, so a cancelled call leaves no guard or dialog policy behind.
pub(crate) struct Watch {
    pub(super) tab: Tab,
    id: u32,
    /// Where the action begins in the tab's journal.
    pub since: Moment,
    pub intent: Intent,
    pub expect: Expect,
    pub(super) input: Input,
    is_guarded: bool,
    pub(super) subject: String,
    pub(super) url_before: String,
    pub(super) target_frame: Option<FrameId>,
    pub(super) armed: Vec<Document>,
    /// The kinds of expectation that held before the input.
    pub held_before: Vec<String>,
    pub(super) started: Instant,
    pub(super) calm_since: Instant,
    /// How many different things a new page has asked its app for, and when it last asked for another.
    pub(super) reads_seen: (usize, Instant),
    pub(super) scripts_seen: usize,
    pub(super) navigations_seen: usize,
    /// For each answer whose body has been read.
    pub(super) objections: HashMap<String, Option<Objection>>,
}

impl Watch {
    pub async fn arm(tab: &Tab, refs: &Refs, arming: Arming<'_>) -> Result<Self> {
        static LAST_ID: AtomicU32 = AtomicU32::new(0);
        let Arming { input, intent, target, dialogs, expect, deadline } = arming;
        let now = Instant::now();
        let mut watch = Self {
            tab: tab.clone(),
            id: LAST_ID.fetch_add(1, Ordering::Relaxed) + 1,
            since: Moment::default(),
            intent,
            expect,
            input,
            is_guarded: true,
            subject: target.map_or("the page".into(), |element| element.mention.clone()),
            url_before: tab.url().unwrap_or_default(),
            target_frame: target.map(|element| element.document.frame.clone()),
            armed: Vec::new(),
            held_before: Vec::new(),
            started: now,
            calm_since: now,
            reads_seen: (0, now),
            scripts_seen: 0,
            navigations_seen: 0,
            objections: HashMap::new(),
        };
        if input != Input::Departure {
            let held = watch.conditions(refs).of_page().await?.into_iter().filter(|expectation| expectation.met);
            watch.held_before = held.map(|Expectation { kind, .. }| kind).collect();
        }
        watch.since = tab.with(|tab| tab.journal.now())?;
        if input != Input::Departure {
            watch.arm_documents(target, deadline).await?;
        }
        watch.set_dialog_policy(dialogs)?;
        Ok(watch)
    }

    async fn arm_documents(&mut self, target: Option<&Element>, deadline: Instant) -> Result<()> {
        let documents = self.tab.documents()?;
        let arm = async |document: &Document| {
            let handle = target.filter(|element| element.document.id() == document.id()).map(|element| element.handle);
            let reached =
                handle.is_some() || (target.is_none() && (self.input == Input::Keys || document.parent.is_none()));
            let budget = deadline.saturating_duration_since(Instant::now());
            let arming = json!({
                "id": self.id, "input": self.input, "handle": handle, "reached": reached,
                "guarded": target.is_some(), "budgetMs": crate::call::millis(budget),
            });
            let armed = document.ask::<()>("arm", arming);
            if handle.is_some() || document.parent.is_none() {
                armed.await.map(|()| true)
            } else {
                Ok(timeout(BYSTANDER_LIMIT, armed).await.is_ok_and(|armed| armed.is_ok()))
            }
        };
        let answers = join_all(documents.iter().map(arm)).await;
        for (document, is_armed) in documents.iter().zip(answers) {
            self.armed.extend(is_armed?.then(|| document.clone()));
        }
        match target {
            // Its guard went with its document.
            Some(element) if !self.armed.iter().any(|document| document.id() == element.document.id()) => {
                Err(element.gone())
            }
            _ => Ok(()),
        }
    }

    pub fn setting(&self) -> Setting {
        Setting { input: self.input, intent: self.intent, is_guarded: self.is_guarded }
    }

    pub fn set_dialog_policy(&self, policy: DialogPolicy) -> Result<()> {
        self.tab.with(|tab| tab.dialog_policy = policy)
    }

    /// A blocked page cannot be asked what holds already, so such an expectation must hold, but is no proof.
    pub fn expect_instead(&mut self, expect: Expect) {
        (self.expect, self.held_before) = (expect, ["text", "gone", "url", "visible"].map(String::from).into());
    }

    /// Lets further keys go wherever the focus goes.
    pub async fn drop_guard(&mut self) {
        self.is_guarded = false;
        join_all(self.armed.iter().map(|document| timeout(BYSTANDER_LIMIT, document.ask::<()>("dropGuard", ())))).await;
    }

    pub(super) fn conditions<'a>(&'a self, refs: &'a Refs) -> Conditions<'a> {
        Conditions { locator: Locator { tab: &self.tab, refs }, expect: &self.expect }
    }

    /// Looks until the evidence is complete or the deadline has come. Only the last look checks expectations.
    pub async fn settle(&mut self, refs: &Refs, deadline: Instant, is_last: bool) -> Evidence {
        (self.started, self.calm_since) = (Instant::now(), Instant::now());
        loop {
            let began = Instant::now();
            let evidence = self.look(refs, deadline, is_last).await;
            if Instant::now() >= deadline || !keeps_watching(&evidence) {
                return evidence;
            }
            if !evidence.page.working {
                // A page that is slow to read gets as long again for itself.
                sleep(began.elapsed().clamp(LOOK_PAUSE, LOOK_PAUSE * 8)).await;
            }
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.set_dialog_policy(DialogPolicy::default());
        for document in self.tab.documents().unwrap_or_default() {
            document.tell("finish", self.id);
        }
    }
}
