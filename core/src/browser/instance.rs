//! A handle on the browser as a whole.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::client::Client;
use super::commands::target::{Targets, attach_to_tabs, direct_downloads};
use super::document::Document;
use super::scripts::INJECTED_SOURCE;
use super::state::{BrowserState, ConnectionMode, EventBus, Owner, RequestFilter, TabId, TabIds, TabState};
use super::tab::Tab;
use super::version::check_version;
use crate::driver::cdp::domains::{browser, storage, target};
use crate::driver::cdp::{Command, Connection, Reply, Transport};
use crate::driver::launch::Process;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{TabInfo, clip, quote};

const START_LIMIT: Duration = Duration::from_secs(45);
const FROZEN_AFTER: Duration = Duration::from_secs(10);
const CLOSE_LIMIT: Duration = Duration::from_secs(10);

/// A connection to a browser, before a session has taken charge of it.
pub(crate) struct BrowserLink {
    pub transport: Transport,
    pub mode: ConnectionMode,
    pub process: Option<Process>,
    /// The folder for downloads, unless the browser is the user's.
    pub downloads: Option<PathBuf>,
    /// Whether surehand has started it with no window, so that nobody can answer its prompts.
    pub is_headless: bool,
}

impl BrowserLink {
    pub fn launched((process, transport): (Process, Transport), downloads: Option<PathBuf>) -> Self {
        let (downloads, is_headless) = (Some(process.downloads_dir(downloads)), process.is_headless);
        Self { transport, mode: ConnectionMode::Launched, process: Some(process), downloads, is_headless }
    }
}

/// Dropping it ends a process that the session has launched. In any other browser it closes what the session has opened.
pub(crate) struct Browser {
    pub(super) client: Client,
    process: Mutex<Option<Process>>,
    version: String,
}

impl Browser {
    /// Takes charge of a browser, and waits for its first tab.
    pub async fn connect(
        link: BrowserLink,
        tab_ids: TabIds,
        events: EventBus,
        gate: Arc<dyn RequestFilter>,
    ) -> Result<Self> {
        let BrowserLink { transport, mode, process, downloads, is_headless } = link;
        let client = Client::connect(
            transport,
            BrowserState { downloads, is_headless, ..BrowserState::new(mode, tab_ids, events, gate) },
        );
        let mut browser = Self { client, process: Mutex::new(process), version: String::new() };
        let version = timeout(START_LIMIT, browser.initialize(mode)).await.unwrap_or_else(|_| {
            Err(Error::new(ErrorCode::LaunchFailed, "the browser started but did not answer")
                .with_hint("check that it is Chrome, Chromium or Edge, or run `surehand install-browser`"))
        });
        browser.version = match (version, browser.process.get_mut().as_ref()) {
            (Err(error), Some(process)) if error.code == ErrorCode::Crashed => {
                return Err(process.why_it_ended().await);
            }
            (version, _) => version?,
        };
        Ok(browser)
    }

    /// Returns the browser's version.
    async fn initialize(&self, mode: ConnectionMode) -> Result<String> {
        #[derive(Deserialize)]
        struct Version {
            product: String,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct NewContext {
            browser_context_id: String,
        }
        let client = &self.client;
        if mode == ConnectionMode::Shared {
            let made: NewContext = self.send(target::CreateBrowserContext::new()).read().await?;
            client.state.lock().context = Some(made.browser_context_id);
        }
        let version = self.send(browser::GetVersion::new());
        let downloads = client.state.lock().downloads.clone();
        direct_downloads(&client.connection, downloads.as_deref());
        let with_workers = client.state.lock().attaches_to_shared_workers();
        let attached = attach_to_tabs(&client.connection, with_workers);
        // Builds the script during the fifth of a second that the browser takes to give its first answer.
        spawn_blocking(|| LazyLock::force(&INJECTED_SOURCE));
        let Version { product } = version.read().await?;
        check_version(&product)?;
        attached.done().await?;
        if mode != ConnectionMode::Launched {
            self.open_tab(Owner::HOST, false).await?;
        }
        client.until(|state| state.tabs.values().any(TabState::is_ready).then_some(())).await?;
        Ok(product)
    }

    /// Queues a command for the browser as a whole.
    pub(super) fn send(&self, command: impl Command) -> Reply {
        self.client.connection.send(None, command)
    }

    /// In CDP's format.
    pub async fn cookies(&self) -> Result<Vec<Value>> {
        #[derive(Deserialize)]
        struct Jar {
            cookies: Vec<Value>,
        }
        Ok(self.send(storage::GetCookies::new()).read::<Jar>().await?.cookies)
    }

    pub async fn set_cookie(&self, cookie: Value) -> Result<()> {
        self.send(storage::SetCookies::new([cookie])).done().await
    }

    /// The origins whose local storage may hold something.
    pub fn origins_seen(&self) -> Vec<String> {
        self.client.state.lock().origins.iter().cloned().collect()
    }

    pub fn note_origins(&self, origins: &[String]) {
        self.client.state.lock().origins.extend(origins.iter().cloned());
    }

    pub fn mode(&self) -> ConnectionMode {
        self.client.state.lock().mode
    }

    /// Whether the user has asked, in the extension, to approve risky actions.
    pub fn requires_approval(&self) -> bool {
        self.client.state.lock().requires_approval
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    pub fn has_ended(&self) -> bool {
        self.client.connection.has_ended() || self.client.state.lock().ended
    }

    /// Whether the browser process has stopped answering. It runs no page, so a stuck tab does not hold it up.
    pub async fn is_frozen(&self) -> bool {
        self.mode() == ConnectionMode::Launched
            && timeout(FROZEN_AFTER, self.send(browser::GetVersion::new()).done()).await.is_err()
    }

    /// The named tab, or the current one.
    pub fn tab(&self, owner: Owner, name: Option<&str>) -> Result<Tab> {
        let state = self.client.state.lock();
        if state.ended {
            return Err(Connection::ended());
        }
        let own = || state.tabs_of(owner).map(|(id, _)| id);
        let found = match name {
            Some(name) => own().find(|id| id.to_string() == name).copied(),
            None => state.current.get(&owner).copied(),
        };
        found.map(|id| Tab::new(self.client.clone(), id)).ok_or_else(|| {
            let open: Vec<_> = own().map(TabId::to_string).collect();
            let hint =
                if open.is_empty() { "goto opens one".into() } else { format!("open tabs: {}", open.join(", ")) };
            let name = name.map_or("open".into(), quote);
            Error::new(ErrorCode::NotFound, format!("there is no tab {name}")).with_hint(hint)
        })
    }

    /// The passwords that any tab has held since this was last asked.
    pub fn take_secrets(&self) -> Vec<String> {
        self.client.state.lock().tabs.values_mut().flat_map(|tab| std::mem::take(&mut tab.secrets)).collect()
    }

    pub async fn open_tab(&self, owner: Owner, is_read_only: bool) -> Result<Tab> {
        Tab::open(&self.client, owner, is_read_only).await
    }

    /// The tabs of every caller.
    pub fn all_tabs(&self) -> Vec<Tab> {
        self.client.state.lock().tabs.keys().map(|id| Tab::new(self.client.clone(), *id)).collect()
    }

    /// The documents of every tab.
    pub fn documents(&self) -> Vec<Document> {
        self.all_tabs().iter().flat_map(Tab::documents).flatten().collect()
    }

    pub async fn tabs(&self, owner: Owner) -> Result<Vec<TabInfo>> {
        let targets: Targets = self.send(target::GetTargets::new()).read().await?;
        let state = self.client.state.lock();
        let info = |(id, tab): (&TabId, &TabState)| {
            let target = targets.target_infos.iter().find(|target| target.target_id == tab.target);
            let title = target.map(|target| clip(&target.title, 200)).unwrap_or_default();
            let (url, current) = (tab.url().to_owned(), state.current.get(&owner) == Some(id));
            TabInfo { id: id.to_string(), url, title, current, read_only: tab.is_read_only }
        };
        Ok(state.tabs_of(owner).map(info).collect())
    }

    /// The folder of its profiles, if its process is the session's own.
    pub fn user_data(&self) -> Option<PathBuf> {
        self.process.lock().as_ref().map(Process::user_data)
    }

    /// Asks the browser to close, and waits until it has.
    pub async fn close(&self) {
        {
            let BrowserState { tabs, closed_from_outside, .. } = &mut *self.client.state.lock();
            closed_from_outside.extend(tabs.keys());
        }
        self.send(browser::Close::new());
        let process = self.process.lock().take();
        match process {
            Some(process) => process.end().await,
            None => drop(timeout(CLOSE_LIMIT, self.client.until(|_| None::<()>)).await),
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.all_tabs().iter().for_each(|tab| drop(tab.let_go()));
        self.send(browser::Close::new());
        self.process.get_mut().take().into_iter().for_each(Process::abandon);
    }
}
