//! Starts the session's browser when it is needed, replaces one that has died, and gives each the session's settings.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::timeout;

use super::launcher::Launcher;
use super::secret_store::SecretStore;
use crate::browser::{Browser, EventBus, Login, Owner, RequestFilter, TabIds};
use crate::browser_state::{Settings, StorageState};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Config, InputKind};
use crate::netguard::{NetworkGuard, ProxyPlan};
use crate::store;

const OPTIONS_LIMIT: Duration = Duration::from_secs(60);

pub(crate) struct BrowserSupervisor {
    pub launcher: Launcher,
    guard: Arc<NetworkGuard>,
    vault: Arc<SecretStore>,
    events: EventBus,
    /// Why no call may begin: the config is at fault, or the session is closed.
    refusal: Mutex<Option<Error>>,
    current: Mutex<Option<Arc<Browser>>>,
    /// Held while a browser starts, so that calls which overlap start only one.
    starting: tokio::sync::Mutex<()>,
    tab_ids: TabIds,
    pub emulation: EmulationState,
    /// What `storage_state` held when it was first read.
    first_state: tokio::sync::OnceCell<StorageState>,
    /// Notes on how the browser started, for the next answer.
    remarks: Mutex<Vec<String>>,
}

#[derive(Default)]
pub(crate) struct EmulationState {
    /// `None` until the first browser has taken the session's options.
    settings: Mutex<Option<Settings>>,
    /// Held by the call that changes the settings.
    pub changing: tokio::sync::Mutex<()>,
}

impl BrowserSupervisor {
    pub(super) fn new(
        launcher: Launcher,
        fault: Option<Error>,
        guard: Arc<NetworkGuard>,
        vault: Arc<SecretStore>,
        events: EventBus,
    ) -> Self {
        let (current, starting, tab_ids, emulation, first_state, remarks) = Default::default();
        let refusal = Mutex::new(fault);
        Self { launcher, guard, vault, events, refusal, current, starting, tab_ids, emulation, first_state, remarks }
    }

    pub(super) fn check_open(&self) -> Result<()> {
        self.refusal.lock().clone().map_or(Ok(()), Err)
    }

    pub(super) fn refuse_calls(&self) {
        *self.refusal.lock() =
            Some(Error::new(ErrorCode::Closed, "the session is closed").with_hint("launch a new one"));
    }

    pub(super) fn started(&self) -> Option<Arc<Browser>> {
        self.current.lock().clone()
    }

    /// The browser, which starts on first use. With `revive`, one that has died or frozen is replaced.
    pub async fn get(&self, revive: bool) -> Result<Arc<Browser>> {
        let _starting = self.starting.lock().await;
        self.check_open()?;
        if let Some(browser) = self.started()
            && !(revive && (browser.has_ended() || browser.is_frozen().await))
        {
            return Ok(browser);
        }
        // What is left of a dead one may still hold the profile.
        if let Some(dead) = self.started() {
            dead.close().await;
        }
        let (browser, ()) = tokio::join!(Box::pin(self.launch()), self.vault.learn_vault());
        let browser = Arc::new(browser?);
        tracing::info!(version = browser.version(), "the browser has started");
        self.vault.watch(&browser);
        let _dead = self.current.lock().replace(Arc::clone(&browser));
        Ok(browser)
    }

    /// Starts a browser with the session's proxy, storage state and emulation.
    async fn launch(&self) -> Result<Browser> {
        let Config { proxy, storage_state, .. } = self.launcher.config.clone();
        let ProxyPlan { flags, login } = proxy.as_ref().map(ProxyPlan::of).transpose()?.unwrap_or_default();
        self.vault.mask_all(login.iter().flat_map(Login::secrets));
        *self.guard.proxy_login.lock() = login;
        if let Some(path) = storage_state {
            self.first_state.get_or_try_init(|| StorageState::load(path)).await?;
        }
        let link = self.launcher.link(flags).await?;
        let browser = Browser::connect(link, self.tab_ids.clone(), self.events.clone(), self.guard.clone()).await?;
        let unready = |_| {
            Error::new(ErrorCode::LaunchFailed, "the browser did not take the session's options in time")
                .with_hint("try again, or run `surehand doctor`")
        };
        timeout(OPTIONS_LIMIT, self.apply_options(&browser)).await.map_err(unready)??;
        Ok(browser)
    }

    async fn apply_options(&self, browser: &Browser) -> Result<()> {
        for folder in &self.launcher.config.extensions {
            browser.load_extension(folder).await?;
        }
        for path in &self.launcher.config.init_scripts {
            let file = path.clone();
            browser.add_init_script(path, store::unblock(move || read_init_script(&file)).await?).await?;
        }
        self.first_state.get().map(|_| browser.mode().check_import()).transpose()?;
        if let Some(state) = self.first_state.get()
            && let Some(problem) = state.import(browser).await?
        {
            return Err(Error::invalid(format!("{problem}, of the session's storage_state"))
                .with_hint("correct the file, or use import_state, which keeps the rest"));
        }
        let left_out = self.first_state.get().into_iter().flat_map(StorageState::left_out);
        *self.remarks.lock() = left_out.map(|clause| format!("of the session's storage_state, {clause}")).collect();
        if self.launcher.config.input == Some(InputKind::Os) {
            browser.tab(Owner::HOST, None)?.activate().await?;
        }
        let settings = match self.settings() {
            Some(settings) => settings,
            None => Settings::default().with(&self.launcher.config.emulation, &browser.tab(Owner::HOST, None)?).await?,
        };
        self.adopt(&settings, browser).await
    }

    pub fn take_remarks(&self) -> Vec<String> {
        std::mem::take(&mut self.remarks.lock())
    }

    pub fn settings(&self) -> Option<Settings> {
        self.emulation.settings.lock().clone()
    }

    /// Makes these the session's settings, and the browser's.
    pub async fn adopt(&self, settings: &Settings, browser: &Browser) -> Result<()> {
        let was_idle = self.guard.is_idle();
        self.vault.mask_all(settings.access.secrets());
        *self.guard.access.lock() = settings.access.clone();
        *self.emulation.settings.lock() = Some(settings.clone());
        let applied = browser.set_environment(settings.environment.clone());
        if !(was_idle && self.guard.is_idle()) {
            browser.sync_interception().await?;
        }
        applied.await
    }

    /// The next call that needs a browser starts another.
    pub async fn end(&self) {
        let _starting = self.starting.lock().await;
        if let Some(browser) = self.started() {
            browser.close().await;
            // Collects its typed passwords, so that events which are still queued are masked too.
            drop(self.vault.secrets());
            self.current.lock().take();
            tracing::info!("the browser has closed");
        }
    }
}

fn read_init_script(path: &Path) -> Result<String> {
    fs::read_to_string(path).map_err(|error| {
        Error::new(ErrorCode::InvalidConfig, format!("the init script {} cannot be read: {error}", path.display()))
            .with_hint("init_scripts takes the paths of JavaScript files in UTF-8")
    })
}
