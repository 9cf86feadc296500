//! What is known of the browser's tabs and frames.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use tokio::time::Instant;

use super::connection_mode::ConnectionMode;
use super::dialogs::DialogPolicy;
use super::environment::Environment;
use super::event_bus::EventBus;
use super::held_writes::WriteQueue;
use super::interception::{Gate, Interception};
use super::journal::Journal;
use super::offered_tools::{OfferedTool, ToolAnswer};
use super::sealing::Sealing;
use crate::driver::cdp::SessionId;
use crate::model::{Dialog, Event, TabEvent, clip};

pub(crate) type FrameId = String;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TabId(u32);

impl fmt::Display for TabId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "t{}", self.0)
    }
}

/// Whose a tab is. A caller sees its own only.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Owner(pub u64);

impl Owner {
    /// Whoever opened the session, who also gets the tabs that are nobody else's.
    pub const HOST: Self = Self(0);
}

/// Outlives a browser, so that a tab of its replacement never has an old tab's name.
#[derive(Clone, Default)]
pub(crate) struct TabIds(Arc<AtomicU32>);

impl TabIds {
    pub(super) fn next(&self) -> TabId {
        TabId(self.0.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

pub(super) struct State {
    pub mode: ConnectionMode,
    pub requires_approval: bool,
    /// The folder for downloads, unless the browser is the user's.
    pub downloads: Option<PathBuf>,
    pub tab_ids: TabIds,
    pub events: EventBus,
    pub tabs: BTreeMap<TabId, TabState>,
    pub current: HashMap<Owner, TabId>,
    /// The tab of each session, its out-of-process frames' too.
    pub sessions: HashMap<SessionId, TabId>,
    /// The origin of each shared or service worker whose traffic is watched.
    pub shared_workers: HashMap<SessionId, String>,
    /// Targets that surehand has attached to for a job of its own.
    pub visited_targets: HashSet<String>,
    /// Those that have had a document with storage of its own.
    pub origins: BTreeSet<String>,
    pub environment: Environment,
    pub interception: Interception,
    pub sealing: Sealing,
    /// Tabs that were closed from outside, and not by their pages.
    pub dismissed: HashSet<TabId>,
    pub ended: bool,
}

impl State {
    pub fn new(mode: ConnectionMode, tab_ids: TabIds, events: EventBus, gate: Arc<dyn Gate>) -> Self {
        Self {
            mode,
            requires_approval: false,
            downloads: None,
            tab_ids,
            events,
            tabs: BTreeMap::new(),
            current: HashMap::new(),
            sessions: HashMap::new(),
            shared_workers: HashMap::new(),
            visited_targets: HashSet::new(),
            origins: BTreeSet::new(),
            environment: Environment::default(),
            interception: Interception::new(gate),
            sealing: Sealing::default(),
            dismissed: HashSet::new(),
            ended: false,
        }
    }

    pub fn tabs_of(&self, owner: Owner) -> impl DoubleEndedIterator<Item = (&TabId, &TabState)> {
        self.tabs.iter().filter(move |(_, tab)| tab.owner == owner)
    }

    /// Makes a new tab this owner's.
    pub fn give(&mut self, id: TabId, owner: Owner) {
        self.tabs.entry(id).and_modify(|tab| tab.owner = owner);
        self.current.retain(|holder, current| *current != id || *holder == owner);
        self.current.entry(owner).or_insert(id);
    }

    /// When the current tab goes, its opener takes over, or else the newest tab.
    pub fn remove_tab(&mut self, id: TabId) -> Option<TabState> {
        let removed = self.tabs.remove(&id)?;
        removed.publish_tab_event(Event::TabClosed);
        // The user may close it, take it back or quit. A page can seldom close a tab that no page has opened.
        self.dismissed.extend((self.mode.is_users() && removed.opener.is_none()).then_some(id));
        self.sessions.retain(|_, tab| *tab != id);
        if self.current.get(&removed.owner) == Some(&id) {
            let opener = removed.opener.filter(|opener| self.tabs.contains_key(opener));
            let next = opener.or(self.tabs_of(removed.owner).next_back().map(|(id, _)| *id));
            self.current.remove(&removed.owner);
            self.current.extend(next.map(|next| (removed.owner, next)));
        }
        Some(removed)
    }
}

pub(crate) struct TabState {
    pub(super) id: TabId,
    events: EventBus,
    /// Also the id of its main frame.
    pub target: String,
    pub session: SessionId,
    pub opener: Option<TabId>,
    pub(super) owner: Owner,
    /// When one of its links last asked for a tab that has not come.
    pub(super) asked_for_tab: Option<Instant>,
    /// Parents come before their children.
    pub frames: Vec<Frame>,
    pub crashed: bool,
    /// Whether the user opened it, so that nothing in it is discarded unasked.
    pub is_users: bool,
    /// Whether its page was loaded before surehand attached.
    pub is_late: bool,
    /// Whether that was so of its first page.
    pub began_unseen: bool,
    pub(super) has_unknown_frames: bool,
    /// Whether it is read-only by itself, whatever the session is.
    pub is_read_only: bool,
    /// Whether a page of it has used a worker that other tabs share.
    pub(super) shares_worker: bool,
    /// Whether it emulates a touch screen.
    pub has_touch: bool,
    /// A question that blocks the page until it is answered.
    pub question: Option<Dialog>,
    /// What an open prompt has in its box.
    pub(super) suggested_answer: Option<String>,
    pub dialog_policy: DialogPolicy,
    pub journal: Journal,
    /// Where its writes go to be ruled on, once an action has had them held.
    pub(super) write_queue: Option<WriteQueue>,
    /// The id of the download that was saved last.
    pub saved_download: Option<String>,
    /// The latest from its pages' WebMCP tools.
    pub tool_answers: VecDeque<ToolAnswer>,
    /// Passwords that its pages have held since the last answer.
    pub(super) secrets: Vec<String>,
    /// Held by the action that is running.
    pub turn: Arc<tokio::sync::Mutex<()>>,
}

impl TabState {
    pub(super) fn new(state: &State, target: String, session: SessionId, url: String) -> Self {
        Self {
            id: state.tab_ids.next(),
            events: state.events.clone(),
            frames: vec![Frame { url, ..Frame::new(target.clone()) }],
            target,
            session,
            opener: None,
            owner: Owner::HOST,
            asked_for_tab: None,
            crashed: false,
            is_users: false,
            is_late: false,
            began_unseen: false,
            has_unknown_frames: false,
            is_read_only: false,
            shares_worker: false,
            has_touch: state.environment.has_touch,
            question: None,
            suggested_answer: None,
            dialog_policy: DialogPolicy::default(),
            journal: Journal::default(),
            write_queue: None,
            saved_download: None,
            tool_answers: VecDeque::new(),
            secrets: Vec::new(),
            turn: Arc::default(),
        }
    }

    /// Announces an event, which is given the tab's name.
    pub(super) fn publish(&self, event: impl FnOnce(String) -> Event) {
        self.events.publish(|| event(self.id.to_string()));
    }

    pub(super) fn publish_tab_event(&self, kind: fn(TabEvent) -> Event) {
        self.publish(|tab| kind(TabEvent { tab, url: clip(self.url(), 2000) }));
    }

    pub fn main_frame(&self) -> &Frame {
        &self.frames[0]
    }

    pub fn url(&self) -> &str {
        &self.main_frame().url
    }

    /// The browser announces a navigation that it was told to make only some time after it has said yes.
    pub fn expect_navigation(&mut self) {
        self.frames[0].enter(Stage::Asked);
    }

    pub(super) fn is_ready(&self) -> bool {
        self.main_frame().world.is_some()
    }

    pub fn frame(&self, id: &str) -> Option<&Frame> {
        self.frames.iter().find(|frame| frame.id == id)
    }

    /// Whether one of the tab's sessions is a worker's, and no frame's.
    pub(super) fn is_worker(&self, session: &str) -> bool {
        self.session != session
            && self.frames.iter().all(|frame| frame.world.as_ref().is_none_or(|it| it.session != session))
    }

    /// The session that takes commands for a frame.
    pub fn session_of(&self, frame: &str) -> &str {
        self.frame(frame).and_then(|frame| frame.world.as_ref()).map_or(&self.session, |world| &world.session)
    }

    /// Events about a frame come by several sessions, and any may be the first.
    pub(super) fn frame_mut(&mut self, id: &str) -> &mut Frame {
        let index = self.frames.iter().position(|frame| frame.id == id).unwrap_or_else(|| {
            self.frames.push(Frame::new(id.to_owned()));
            self.frames.len() - 1
        });
        &mut self.frames[index]
    }

    pub(super) fn remove_children(&mut self, parent: &str) {
        let children: Vec<_> = self.frames.extract_if(1.., |frame| frame.parent.as_deref() == Some(parent)).collect();
        children.iter().for_each(|child| self.remove_children(&child.id));
    }

    pub(super) fn remove_frame(&mut self, id: &str) {
        self.remove_children(id);
        self.frames.retain(|frame| frame.id != id || frame.id == self.target);
    }
}

pub(crate) struct Frame {
    pub id: FrameId,
    pub parent: Option<FrameId>,
    pub url: String,
    pub is_error_page: bool,
    pub stage: Stage,
    pub stage_since: Instant,
    /// Whether its latest navigation is a step in the history.
    pub(super) is_in_history: bool,
    /// Whether its document may have come before its events were listened to.
    pub(super) came_unseen: bool,
    /// What its document offers by WebMCP.
    pub tools: Vec<OfferedTool>,
    /// The agent's world in the frame's present document.
    pub(super) world: Option<World>,
    /// The parent's world that has been told which of its elements holds this frame.
    pub(super) introduced_to: Option<String>,
}

impl Frame {
    fn new(id: FrameId) -> Self {
        let (stage, stage_since) = (Stage::Idle, Instant::now());
        Self {
            id,
            parent: None,
            url: String::new(),
            is_error_page: false,
            stage,
            stage_since,
            is_in_history: false,
            came_unseen: false,
            tools: Vec::new(),
            world: None,
            introduced_to: None,
        }
    }

    pub(super) fn enter(&mut self, stage: Stage) {
        (self.stage, self.stage_since) = (stage, Instant::now());
    }
}

/// How far a frame's navigation has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Idle,
    /// The page has asked for one, which may yet come to nothing.
    Asked,
    Fetching,
    Parsing,
    /// The document is whole, and its images and frames are loading.
    Finishing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct World {
    pub session: SessionId,
    /// Unique in its process only.
    pub number: i64,
    pub id: Arc<str>,
}
