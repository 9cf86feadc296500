//! The state of the browser as a whole.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use super::bounded::push_bounded;
use super::environment::Environment;
use super::event_bus::EventBus;
use super::foreign::StepListener;
use super::ids::{Owner, TabId, TabIds};
use super::interception::{BlockLog, Challenger, RequestFilter};
use super::mode::ConnectionMode;
use super::tab::TabState;
use crate::driver::cdp::SessionId;
use crate::error::{Error, ErrorCode};
use crate::model::Event;

const CLOSED_TABS_KEPT: usize = 4;

pub(crate) struct BrowserState {
    pub mode: ConnectionMode,
    /// The session's browser context, in a browser that it shares.
    pub context: Option<String>,
    /// How many other CDP clients are connected through the session's endpoint.
    pub guests: usize,
    pub step_listener: Option<StepListener>,
    pub requires_approval: bool,
    /// The folder for downloads, unless the browser is the user's.
    pub downloads: Option<PathBuf>,
    pub is_headless: bool,
    pub tab_ids: TabIds,
    pub events: EventBus,
    pub tabs: BTreeMap<TabId, TabState>,
    pub current: HashMap<Owner, TabId>,
    /// The tab of each CDP session: of its page, its out-of-process frames and its dedicated workers.
    pub sessions: HashMap<SessionId, TabId>,
    /// The workers that belong to no one tab, each with its origin if its requests are recorded.
    pub shared_workers: HashMap<SessionId, Option<String>>,
    /// Targets that surehand has attached to for its own work, and that must not become tabs.
    pub internal_targets: HashSet<String>,
    /// The origins whose local storage may hold something.
    pub origins: BTreeSet<String>,
    /// The origins that read-only tabs have visited. It is `None` until there has been such a tab.
    pub read_only_origins: Option<BTreeSet<String>>,
    pub environment: Environment,
    /// The user's scripts for every page and frame.
    pub init_scripts: Vec<String>,
    pub gate: Arc<dyn RequestFilter>,
    pub blocked: BlockLog,
    /// The latest requests that were given an HTTP login, and who asked for it.
    pub logins_tried: VecDeque<(String, Challenger)>,
    /// Tabs that a caller or the user closed, and not their own pages.
    pub closed_from_outside: HashSet<TabId>,
    /// The latest tabs that closed. A popup may close itself although its write has failed.
    pub closed: VecDeque<TabState>,
    pub ended: bool,
}

impl BrowserState {
    pub fn new(mode: ConnectionMode, tab_ids: TabIds, events: EventBus, gate: Arc<dyn RequestFilter>) -> Self {
        Self {
            mode,
            context: None,
            guests: 0,
            closed: VecDeque::new(),
            step_listener: None,
            is_headless: false,
            requires_approval: false,
            downloads: None,
            tab_ids,
            events,
            tabs: BTreeMap::new(),
            current: HashMap::new(),
            sessions: HashMap::new(),
            shared_workers: HashMap::new(),
            internal_targets: HashSet::new(),
            origins: BTreeSet::new(),
            environment: Environment::default(),
            init_scripts: Vec::new(),
            read_only_origins: None,
            gate,
            blocked: BlockLog::default(),
            logins_tried: VecDeque::new(),
            closed_from_outside: HashSet::new(),
            ended: false,
        }
    }

    pub fn tabs_of(&self, owner: Owner) -> impl DoubleEndedIterator<Item = (&TabId, &TabState)> {
        self.tabs.iter().filter(move |(_, tab)| tab.owner == owner)
    }

    /// In the user's browser they are left alone, unless the policy has to be applied to them.
    pub fn attaches_to_shared_workers(&self) -> bool {
        !self.mode.is_users() || self.gate.socket_rules(false).is_some()
    }

    pub fn tab_of_session(&self, session: &str) -> Option<&TabState> {
        self.tabs.get(self.sessions.get(session)?)
    }

    /// The error for a tab that has gone. Only a page that closed its own tab may have done so because of an action.
    pub fn closed_error(&self, id: TabId) -> Error {
        if self.closed_from_outside.contains(&id) {
            return Error::new(ErrorCode::Crashed, format!("the tab {id} was closed meanwhile"));
        }
        Error::new(ErrorCode::NotFound, format!("the tab {id} has closed")).with_hint("tabs lists those that are open")
    }

    /// Gives a new tab to its owner. It becomes their current tab if they have none.
    pub fn give(&mut self, id: TabId, owner: Owner) {
        self.tabs.entry(id).and_modify(|tab| tab.owner = owner);
        self.current.retain(|holder, current| *current != id || *holder == owner);
        self.current.entry(owner).or_insert(id);
    }

    /// When the current tab goes, its opener takes over, or else the newest tab.
    pub fn remove_tab(&mut self, id: TabId) {
        let Some(mut removed) = self.tabs.remove(&id) else { return };
        removed.publish_tab_event(Event::TabClosed);
        // A script can seldom close a tab that has no opener, so the user has closed it, taken it back or quit.
        self.closed_from_outside.extend((self.mode.is_users() && removed.opener.is_none()).then_some(id));
        self.sessions.retain(|_, tab| *tab != id);
        if self.current.get(&removed.owner) == Some(&id) {
            let opener = removed.opener.filter(|opener| self.tabs.contains_key(opener));
            let next = opener.or(self.tabs_of(removed.owner).next_back().map(|(id, _)| *id));
            self.current.remove(&removed.owner);
            self.current.extend(next.map(|next| (removed.owner, next)));
        }
        if removed.own_watches > 0 || self.step_listener.is_some() {
            removed.write_queue = None;
            push_bounded(&mut self.closed, CLOSED_TABS_KEPT, removed);
        }
    }
}
