//! The running browser: sole owner of its tabs, their frames, and the journal of what happens in them.

mod attach;
mod backstage;
mod bodies;
mod capture;
mod connection_mode;
mod dialogs;
mod document;
mod downloads;
mod environment;
mod event_bus;
mod events;
mod handovers;
mod held_writes;
mod input;
mod interception;
mod journal;
mod navigation;
mod network;
mod notes;
mod offered_tools;
#[cfg(test)]
pub(crate) mod page_api;
mod page_call;
mod runtime;
mod script_call;
mod scripts;
mod sealing;
mod state;
mod tab;
mod tool_call;
mod workers;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use bodies::{Body, NoText, Part};
pub(crate) use capture::{Capture, PrintLayout};
use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    CloseParams, GetVersionParams, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::target::{
    CloseTargetParams, CreateBrowserContextParams, CreateTargetParams, GetTargetsParams,
};
use chromiumoxide_types::Command;
pub(crate) use connection_mode::{ConnectionMode, Endpoint};
pub(crate) use dialogs::DialogPolicy;
pub(crate) use document::{Document, Handle};
pub(crate) use environment::{Environment, Screen};
pub(crate) use event_bus::{EventBus, Inbox};
pub(crate) use handovers::Chooser;
pub(crate) use held_writes::{HeldWrite, HeldWrites};
pub(crate) use input::{Chord, Clicks, Drag, Gesture, Point, Trigger};
pub use input::{Modifier, MouseButton};
pub(crate) use interception::{Answer, Block, Challenger, Gate, HeaderList, HeldRequest, Login, Ruling};
pub(crate) use journal::{Journal, JournalEntry, Moment};
pub(crate) use navigation::{Destination, TabHistory};
pub(crate) use network::{Cause, Exchange, Resource};
pub(crate) use notes::Note;
pub(crate) use offered_tools::{OfferedTool, ToolAnswer};
pub(crate) use page_call::{PageCall, page_calls};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
pub(crate) use state::{Frame, FrameId, Owner, Stage, TabId, TabIds, TabState};
pub(crate) use tab::Tab;
use tokio::sync::watch;
use tokio::time::timeout;

use state::State;

use crate::driver::cdp::{Connection, Reply, Untyped};
use crate::driver::launch::Process;
use crate::error::{Error, ErrorCode, Result};
use crate::model::TabInfo;

const TRIES_TO_OPEN_A_TAB: usize = 3;
const START_LIMIT: Duration = Duration::from_secs(45);
const FROZEN_AFTER: Duration = Duration::from_secs(10);
const LEAVING_LIMIT: Duration = Duration::from_secs(10);

/// The state, and a signal that it has changed.
struct Shared {
    state: Mutex<State>,
    changed: watch::Sender<()>,
}

/// A way into the browser that does not keep it alive.
#[derive(Clone)]
struct Link {
    connection: Connection,
    shared: Arc<Shared>,
}

impl Link {
    /// Waits until `look` finds something in the state.
    async fn until<T>(&self, mut look: impl FnMut(&mut State) -> Option<T>) -> Result<T> {
        let mut changes = self.shared.changed.subscribe();
        loop {
            {
                let mut state = self.shared.state.lock();
                match look(&mut state) {
                    Some(found) => return Ok(found),
                    None if state.ended => return Err(Connection::ended()),
                    None => {}
                }
            }
            changes.changed().await.map_err(|_| Connection::ended())?;
        }
    }

    /// Opens a blank tab, and returns its number once its document is there.
    async fn open_tab(&self, owner: Owner, is_read_only: bool) -> Result<TabId> {
        // A new tab is given a spare process, which may have died along with the tab that is being replaced.
        for _ in 0..TRIES_TO_OPEN_A_TAB {
            let attach::Created { target_id } =
                self.connection.send(None, CreateTargetParams::new("about:blank")).read().await?;
            let opened = self.until(|state| {
                let (&id, tab) = state.tabs.iter().find(|(_, tab)| tab.target == target_id)?;
                let opened = (tab.crashed || tab.is_ready()).then_some((id, tab.crashed));
                state.give(id, owner);
                opened
            });
            match opened.await? {
                (id, false) if is_read_only => return self.make_read_only(id).await.map(|()| id),
                (id, false) => return Ok(id),
                (id, true) => drop(self.shared.state.lock().remove_tab(id)),
            }
            self.connection.send(None, CloseTargetParams::new(target_id));
        }
        Err(tab::crashed())
    }
}

/// A session's browser. Dropping it ends a process of its own, and in any other closes what it has opened.
pub(crate) struct Browser {
    link: Link,
    process: Mutex<Option<Process>>,
    version: String,
}

impl Browser {
    /// Takes charge of it, and waits for its first tab.
    pub async fn enter(endpoint: Endpoint, tab_ids: TabIds, events: EventBus, gate: Arc<dyn Gate>) -> Result<Self> {
        let Endpoint { transport, mode, process, downloads } = endpoint;
        let state = Mutex::new(State { downloads, ..State::new(mode, tab_ids, events, gate) });
        let shared = Arc::new(Shared { state, changed: watch::Sender::new(()) });
        let listener = Arc::clone(&shared);
        let connection = Connection::open(transport, move |connection, event| {
            events::handle(&mut listener.state.lock(), connection, event);
            listener.changed.send_replace(());
        });
        let (link, process) = (Link { connection, shared }, Mutex::new(process));
        let mut browser = Self { link, process, version: String::new() };
        let greeted = timeout(START_LIMIT, browser.greet(mode)).await.unwrap_or_else(|_| {
            Err(Error::new(ErrorCode::LaunchFailed, "the browser started but did not answer")
                .with_hint("check that it is Chrome, Chromium or Edge, or run `surehand install-browser`"))
        });
        browser.version = match (greeted, browser.process.get_mut().as_ref()) {
            (Err(error), Some(process)) if error.code == ErrorCode::Crashed => {
                return Err(process.why_it_ended().await);
            }
            (greeted, _) => greeted?,
        };
        Ok(browser)
    }

    async fn greet(&self, mode: ConnectionMode) -> Result<String> {
        #[derive(Deserialize)]
        struct Version {
            product: String,
        }
        let link = &self.link;
        if mode == ConnectionMode::Shared {
            self.send(CreateBrowserContextParams::default()).done().await?;
        }
        let version = self.send(GetVersionParams::default());
        let downloads = link.shared.state.lock().downloads.clone();
        self.send(SetDownloadBehaviorParams {
            download_path: downloads.map(|folder| folder.to_string_lossy().into_owned()),
            events_enabled: Some(true),
            ..SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::AllowAndName)
        });
        let is_sealed = link.shared.state.lock().interception.gate.seal(false).is_some();
        attach::follow_tabs(&link.connection, is_sealed || !mode.is_users()).done().await?;
        if mode != ConnectionMode::Launched {
            link.open_tab(Owner::HOST, false).await?;
        }
        link.until(|state| state.tabs.values().any(TabState::is_ready).then_some(())).await?;
        Ok(version.read::<Version>().await?.product)
    }

    /// Queues a command for the browser as a whole.
    fn send(&self, command: impl Command) -> Reply {
        self.link.connection.send(None, command)
    }

    /// As the protocol writes them.
    pub async fn cookies(&self) -> Result<Vec<Value>> {
        #[derive(Deserialize)]
        struct Jar {
            cookies: Vec<Value>,
        }
        Ok(self.send(Untyped::new("Storage.getCookies", json!({}))).read::<Jar>().await?.cookies)
    }

    pub async fn set_cookie(&self, cookie: Value) -> Result<()> {
        self.send(Untyped::new("Storage.setCookies", json!({ "cookies": [cookie] }))).done().await
    }

    /// The origins whose local storage may hold something.
    pub fn origins_seen(&self) -> Vec<String> {
        self.link.shared.state.lock().origins.iter().cloned().collect()
    }

    pub fn note_origins(&self, origins: &[String]) {
        self.link.shared.state.lock().origins.extend(origins.iter().cloned());
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    pub fn has_ended(&self) -> bool {
        self.link.connection.has_ended() || self.link.shared.state.lock().ended
    }

    /// Whether its own process has stopped answering. That one runs no page, so a stuck tab does not hold it up.
    pub async fn is_frozen(&self) -> bool {
        self.mode() == ConnectionMode::Launched
            && timeout(FROZEN_AFTER, self.send(GetVersionParams::default()).done()).await.is_err()
    }

    /// The named tab, or the current one.
    pub fn tab(&self, owner: Owner, name: Option<&str>) -> Result<Tab> {
        let state = self.link.shared.state.lock();
        if state.ended {
            return Err(Connection::ended());
        }
        let own = || state.tabs_of(owner).map(|(id, _)| id);
        let found = match name {
            Some(name) => own().find(|id| id.to_string() == name).copied(),
            None => state.current.get(&owner).copied(),
        };
        found.map(|id| Tab::new(self.link.clone(), id)).ok_or_else(|| {
            let open: Vec<_> = own().map(TabId::to_string).collect();
            let hint =
                if open.is_empty() { "goto opens one".into() } else { format!("open tabs: {}", open.join(", ")) };
            let name = name.map_or("open".into(), crate::model::quote);
            Error::new(ErrorCode::NotFound, format!("there is no tab {name}")).with_hint(hint)
        })
    }

    /// The passwords that any tab has held since this was last asked.
    pub fn take_secrets(&self) -> Vec<String> {
        self.link.shared.state.lock().tabs.values_mut().flat_map(|tab| std::mem::take(&mut tab.secrets)).collect()
    }

    pub async fn open_tab(&self, owner: Owner, is_read_only: bool) -> Result<Tab> {
        Ok(Tab::new(self.link.clone(), self.link.open_tab(owner, is_read_only).await?))
    }

    /// The documents of every tab.
    pub fn documents(&self) -> Vec<Document> {
        let tabs: Vec<_> = self.link.shared.state.lock().tabs.keys().copied().collect();
        tabs.into_iter().flat_map(|id| Tab::new(self.link.clone(), id).documents()).flatten().collect()
    }

    pub async fn tabs(&self, owner: Owner) -> Result<Vec<TabInfo>> {
        let targets: attach::Targets = self.send(GetTargetsParams::default()).read().await?;
        let state = self.link.shared.state.lock();
        let info = |(id, tab): (&TabId, &TabState)| {
            let target = targets.target_infos.iter().find(|target| target.target_id == tab.target);
            let title = target.map(|target| crate::model::clip(&target.title, 200)).unwrap_or_default();
            let (url, current) = (tab.url().to_owned(), state.current.get(&owner) == Some(id));
            TabInfo { id: id.to_string(), url, title, current, read_only: tab.is_read_only }
        };
        Ok(state.tabs_of(owner).map(info).collect())
    }

    /// The folder of its profiles, if its process is the session's own.
    pub fn user_data(&self) -> Option<PathBuf> {
        self.process.lock().as_ref().map(Process::user_data)
    }

    /// Asks the browser to leave, and sees that it has.
    pub async fn close(&self) {
        {
            let State { tabs, dismissed, .. } = &mut *self.link.shared.state.lock();
            dismissed.extend(tabs.keys());
        }
        self.link.connection.send(None, CloseParams::default());
        let process = self.process.lock().take();
        match process {
            Some(process) => process.end().await,
            None => drop(timeout(LEAVING_LIMIT, self.link.until(|_| None::<()>)).await),
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.send(CloseParams::default());
        self.process.get_mut().take().into_iter().for_each(Process::abandon);
    }
}
