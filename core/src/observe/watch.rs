//! Watches one action, from just before its input until it has settled.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::{Instant, sleep, timeout};

use super::conditions::Conditions;
use super::report::Reports;
use super::responses::Responses;
use super::sites::{Habit, Sites};
use crate::browser::{Chooser, DialogPolicy, Document, FrameId, Handle, Moment, PageCall, Tab, page_calls};
use crate::error::Result;
use crate::model::Expect;
use crate::page::locate::{Element, Locator};
use crate::page::snapshot::Refs;
use crate::verdict::{Intent, Observation, keeps_watching};

/// The pause between looks, when no running work of the action will signal its end.
const POLL_INTERVAL: Duration = Duration::from_millis(15);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);
/// A frame that is not the target's gets this long to answer.
pub(super) const OTHER_FRAME_LIMIT: Duration = Duration::from_millis(1500);

page_calls! { Document:
    fn arm(plan: ActionPlan) -> ();
    fn drop_guard() -> ();
    fn hold_messages(action: u32) -> ();
    fn finish(action: u32) -> ();
}

/// The kind of input that is coming.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Input {
    Press,
    Drag,
    Hover,
    Keys,
    /// A scroll. Like `None`, it is not aimed at an element.
    #[serde(rename = "none")]
    Wheel,
    /// Not aimed at an element: a step in history, an answer to a dialog.
    None,
    /// A new document, for which the present one need not be watched.
    #[serde(skip)]
    Departure,
}

pub(crate) struct WatchOptions<'a> {
    pub input: Input,
    pub intent: Intent,
    pub target: Option<&'a Element>,
    pub dialogs: DialogPolicy,
    pub expect: Expect,
    pub deadline: Instant,
    /// To watch the saves that edits have left due since then, in the place of an input.
    pub saves_since: Option<Moment>,
}

/// What a document is told of the input that is coming.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ActionPlan {
    id: u32,
    input: Input,
    /// The target, if it is in this document.
    handle: Option<Handle>,
    /// Whether the input goes to this document.
    reached: bool,
    guarded: bool,
    budget_ms: u64,
    awaits_replies: bool,
    adopts_saves: bool,
}

/// Which of an action's waits this is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SettlePoint {
    /// More input may follow, so expectations and debounced saves can wait.
    Between,
    /// The last wait of a step whose parent call waits for the debounced saves.
    LastOfStep,
    Last,
}

/// What a watch was armed for.
#[derive(Clone, Copy)]
pub(crate) struct WatchKind {
    pub input: Input,
    pub intent: Intent,
    pub is_guarded: bool,
}

/// What only a watch on foreign input has.
#[derive(Default)]
pub(super) struct ForeignWatch {
    /// The documents' reports as the next input came.
    pub final_reports: Option<Reports>,
    /// Whether there was more to wait for then.
    pub was_cut_short: Option<bool>,
    /// What was entered in a field for a secret.
    pub secret: Option<String>,
}

/// Dropping it ends the action in the page, so a cancelled call leaves no guard or dialog policy behind.
pub(crate) struct Watch {
    pub(super) tab: Tab,
    pub(super) sites: Arc<Sites>,
    pub(super) id: u32,
    pub(super) foreign: Option<ForeignWatch>,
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
    /// The frames that were on their way to another document before the input.
    pub(super) leaving: Vec<FrameId>,
    /// Whether the intent was `State` at first. `intent` changes if the operation has no postcondition.
    pub(super) is_for_state: bool,
    pub(super) saves_since: Option<Moment>,
    /// For each expectation of the page, whether it held before the input. `None` if the page could not be asked.
    pub met_before: Option<Vec<bool>>,
    /// The expected texts that have shown at some look.
    pub(super) texts_seen: HashSet<usize>,
    /// Whether a new message, or a field that the action set, has matched the expected pattern at some look.
    pub(super) has_heard_pattern: bool,
    pub(super) started: Instant,
    pub(super) calm_since: Instant,
    /// How many different scripts and data a new page has fetched, and when it last fetched another.
    pub(super) progress: (usize, Instant),
    pub(super) scripts_seen: usize,
    pub(super) navigations_seen: usize,
    pub(super) responses: Responses,
    /// The refusal seen on each socket or stream. Kept here because the page reports a message only once.
    pub(super) refusals: HashMap<String, String>,
    /// The site's habits by the latest look. They are stored only at the end, so that all looks are judged alike.
    pub(super) habits_seen: Vec<(Habit, bool)>,
    has_edited: bool,
    has_due_saves: bool,
    has_due_timers: bool,
}

impl Watch {
    /// `foreign_id` is that of a step of foreign input.
    pub(super) fn new(tab: &Tab, sites: &Arc<Sites>, input: Input, intent: Intent, foreign_id: Option<u32>) -> Self {
        static LAST_ID: AtomicU32 = AtomicU32::new(0);
        let _ = tab.with(|tab| tab.own_watches += usize::from(foreign_id.is_none()));
        let now = Instant::now();
        Self {
            tab: tab.clone(),
            sites: Arc::clone(sites),
            id: foreign_id.unwrap_or_else(|| LAST_ID.fetch_add(1, Ordering::Relaxed) + 1),
            foreign: foreign_id.map(|_| ForeignWatch::default()),
            since: Moment::default(),
            intent,
            expect: Expect::default(),
            input,
            is_guarded: true,
            subject: "the page".into(),
            url_before: tab.url().unwrap_or_default(),
            target_frame: None,
            armed: Vec::new(),
            leaving: Vec::new(),
            is_for_state: intent == Intent::State,
            saves_since: None,
            met_before: Some(Vec::new()),
            texts_seen: HashSet::new(),
            has_heard_pattern: false,
            started: now,
            calm_since: now,
            progress: (0, now),
            scripts_seen: 0,
            navigations_seen: 0,
            responses: Responses::default(),
            refusals: HashMap::new(),
            habits_seen: Vec::new(),
            has_edited: false,
            has_due_saves: false,
            has_due_timers: false,
        }
    }

    pub async fn arm(tab: &Tab, refs: &Refs, sites: &Arc<Sites>, options: WatchOptions<'_>) -> Result<Self> {
        let WatchOptions { input, intent, target, dialogs, expect, deadline, saves_since } = options;
        let mut watch = Self::new(tab, sites, input, intent, None);
        (watch.expect, watch.saves_since) = (expect, saves_since);
        if let Some(element) = target {
            (watch.subject, watch.target_frame) = (element.mention.clone(), Some(element.document.frame.clone()));
        }
        if input != Input::Departure {
            watch.met_before = Some(watch.conditions(refs).of_page().await?.iter().map(|it| it.met).collect());
        }
        // A pending navigation is not the action's, unless the action answers a dialog or steps in history.
        let leaves_page = matches!(input, Input::None | Input::Departure);
        (watch.since, watch.leaving) =
            tab.with(|tab| (tab.journal.now(), if leaves_page { Vec::new() } else { tab.leaving_frames() }))?;
        if input != Input::Departure {
            watch.arm_documents(target, deadline).await?;
        }
        tab.with(|tab| tab.journal.actions += u64::from(saves_since.is_none()))?;
        watch.set_dialog_policy(dialogs)?;
        Ok(watch)
    }

    async fn arm_documents(&mut self, target: Option<&Element>, deadline: Instant) -> Result<()> {
        let documents = self.tab.documents()?;
        let answers_typing = self.sites.at(&self.url_before).knows(Habit::AnswersField(self.subject.clone()));
        let arm = async |document: &Document| {
            let handle = target.filter(|element| element.document.id() == document.id()).map(|element| element.handle);
            let reached =
                handle.is_some() || (target.is_none() && (self.input == Input::Keys || document.parent.is_none()));
            let budget = deadline.saturating_duration_since(Instant::now());
            let armed = document.arm(ActionPlan {
                id: self.id,
                input: self.input,
                handle,
                reached,
                guarded: target.is_some(),
                budget_ms: crate::call::millis(budget),
                awaits_replies: !self.is_for_state || answers_typing != Some(false),
                adopts_saves: self.saves_since.is_some(),
            });
            if handle.is_some() || document.parent.is_none() {
                armed.await.map(|()| true)
            } else {
                Ok(timeout(OTHER_FRAME_LIMIT, armed).await.is_ok_and(|armed| armed.is_ok()))
            }
        };
        let answers = join_all(documents.iter().map(arm)).await;
        for (document, is_armed) in documents.iter().zip(answers) {
            self.armed.extend(is_armed?.then(|| document.clone()));
        }
        match target {
            // The target's document has gone, and the input guard with it.
            Some(element) if !self.armed.iter().any(|document| document.id() == element.document.id()) => {
                Err(element.gone())
            }
            _ => Ok(()),
        }
    }

    pub fn kind(&self) -> WatchKind {
        WatchKind { input: self.input, intent: self.intent, is_guarded: self.is_guarded }
    }

    /// Whether it is on foreign input, and the next has come.
    pub fn is_overtaken(&self) -> bool {
        self.foreign.is_some()
            && self.tab.with(|tab| tab.journal.next_foreign_step(self.since).is_some()).unwrap_or(false)
    }

    /// Whether the latest look was taken after the next input had come.
    pub fn has_final_reports(&self) -> bool {
        self.foreign.as_ref().is_some_and(|it| it.final_reports.is_some())
    }

    pub fn set_dialog_policy(&self, policy: DialogPolicy) -> Result<()> {
        self.tab.with(|tab| tab.dialog_policy = policy)
    }

    /// Behind a dialog the page cannot say what held before, so this expectation must hold but proves nothing.
    pub fn expect_instead(&mut self, expect: Expect) {
        (self.expect, self.met_before) = (expect, None);
    }

    /// Lets further keys go wherever the focus goes.
    pub async fn drop_guard(&mut self) {
        self.is_guarded = false;
        self.call_armed(Document::drop_guard).await;
    }

    /// Makes the pages hold the action's WebSocket messages for the write gate.
    pub async fn hold_messages(&self) {
        self.call_armed(|document| document.hold_messages(self.id)).await;
    }

    async fn call_armed(&self, call: impl Fn(&Document) -> PageCall<()>) {
        join_all(self.armed.iter().map(|document| timeout(OTHER_FRAME_LIMIT, call(document)))).await;
    }

    pub(super) fn conditions<'a>(&'a self, refs: &'a Refs) -> Conditions<'a> {
        Conditions { locator: Locator { tab: &self.tab, refs }, expect: &self.expect }
    }

    /// The file chooser that the action has opened.
    pub fn chooser(&self) -> Option<Chooser> {
        self.read_journal(|view| view.chooser()).ok().flatten()
    }

    /// Looks until all has been seen, or the deadline has come.
    pub async fn settle(&mut self, refs: &Refs, deadline: Instant, look: SettlePoint) -> Observation {
        self.settle_unless(refs, deadline, look, || false).await
    }

    /// The same, but it also stops after any look by which `is_wanted_now`.
    pub async fn settle_unless(
        &mut self,
        refs: &Refs,
        deadline: Instant,
        look: SettlePoint,
        is_wanted_now: impl Fn() -> bool,
    ) -> Observation {
        (self.started, self.calm_since) = (Instant::now(), Instant::now());
        // The timers that are waited for as saves, and how much the action had brought about by then.
        let (mut timers, mut outputs_before) = (HashSet::new(), None);
        let mut last_look = Duration::ZERO;
        loop {
            let began = Instant::now();
            let seen = self.look(refs, deadline, look != SettlePoint::Between).await;
            (self.has_edited, self.has_due_saves) = (seen.action.edited, seen.work.due_saves().next().is_some());
            self.has_due_timers = seen.work.slow.iter().any(|job| job.save.is_some());
            if self.has_due_saves {
                timers.extend(seen.work.due_saves());
                outputs_before.get_or_insert(outputs(&seen));
            }
            // Once the next input has come, only the network still tells of this one.
            let has_more = match self.has_final_reports() {
                true => seen.interruption.is_none() && seen.has_open_write(),
                false => keeps_watching(&seen, look == SettlePoint::Last),
            };
            if Instant::now() >= deadline || !has_more || is_wanted_now() {
                let (site, has_saved) = (self.sites.at(&self.url_before), Some(outputs(&seen)) > outputs_before);
                let has_seen_their_end = !self.has_due_saves
                    && !self.has_final_reports()
                    && seen.interruption.is_none()
                    && !seen.is_new_page();
                for timer in timers.into_iter().filter(|_| has_seen_their_end) {
                    site.learn(Habit::TimerSaves(timer), has_saved);
                }
                let is_missed = !seen.action.arrived && seen.action.strayed.is_none() && !seen.is_new_page();
                let _ = self.tab.with(|tab| tab.has_missed_input = is_missed && self.input == Input::Press);
                return seen;
            }
            if !seen.work.running || self.has_final_reports() {
                // Leave a slow page as much free time as a look takes. A single long look has only waited for work.
                let look_before = std::mem::replace(&mut last_look, began.elapsed());
                sleep(last_look.min(look_before).clamp(POLL_INTERVAL, LONGEST_PAUSE)).await;
            }
        }
    }
}

/// Counts all that a save could produce: requests, socket messages, storage writes and notices.
fn outputs(seen: &Observation) -> usize {
    let sent: usize = seen.channels.iter().map(|channel| channel.sent).sum();
    seen.requests.len() + sent + seen.stores + seen.messages.iter().filter(|it| it.is_new()).count()
}

impl Drop for Watch {
    fn drop(&mut self) {
        let site = self.sites.at(&self.url_before);
        self.habits_seen.drain(..).for_each(|(habit, is_so)| site.learn(habit, is_so));
        // The page and the tab are the next step's.
        if self.is_overtaken() {
            return;
        }
        let _ = self.tab.with(|tab| {
            let journal = &mut tab.journal;
            tab.own_watches -= usize::from(self.foreign.is_none());
            tab.dialog_policy = DialogPolicy::default();
            journal.edited_since = self.has_edited.then(|| self.saves_since.unwrap_or(self.since));
            journal.last_edit = journal.edited_since.or(journal.last_edit);
            journal.has_due_saves |= self.has_due_saves;
            journal.timers_due_since = journal.timers_due_since.or(self.has_due_timers.then_some(self.since));
        });
        for document in self.tab.documents().unwrap_or_default() {
            document.finish(self.id).send();
        }
    }
}
