//! What a session keeps between calls.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::future::{OptionFuture, join_all};
use parking_lot::{Mutex, MutexGuard};
use tokio::time::timeout;

use super::accounts::Keeper;
use super::cursors::Cursors;
use super::filming::Filming;
use super::memory::Recollection;
use super::seeing::Sights;
use super::state::{Settings, StorageState};
use super::tape::Reels;
use super::tracer::Tracer;
use super::write_gate::Gates;
use super::{Host, Tape};
use crate::approval::Approvals;
use crate::audit::{AuditEntry, AuditLog};
use crate::browser::{Browser, Gate, Herald, Login, Owner, TabId, TabIds};
use crate::configuration::Setup;
use crate::error::{Error, ErrorCode, Result};
use crate::launch::NamedProfile;
use crate::memory::Memory;
use crate::model::{Config, InputKind};
use crate::netguard::{Guard, ProxyPlan};
use crate::observe::{Sites, Watch, await_saves};
use crate::policy::{Rules, Throttle};
use crate::redact::Secrets;
use crate::snapshot::Refs;
use crate::store::{self, Home};

pub(crate) const LONGEST_CALL: Duration = Duration::from_secs(3600);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const FURNISHING_LIMIT: Duration = Duration::from_secs(60);

pub(crate) struct Engine {
    pub config: Config,
    /// Each folder of surehand's own state.
    pub homes: Vec<PathBuf>,
    pub home: Home,
    /// The process that it shares with other sessions, if it does.
    pub(super) host: Option<Arc<Host>>,
    pub(super) profile: Mutex<Option<Arc<NamedProfile>>>,
    /// Whether its next browser is for a person, and so has a window.
    pub(super) shows_window: AtomicBool,
    /// What is wrong with the config. Such a session does nothing.
    pub fault: Option<Error>,
    pub approvals: Approvals,
    pub has_chosen_approvals: bool,
    pub keeper: Keeper,
    pub throttle: Mutex<Throttle>,
    audit: AuditLog,
    pub refs: Refs,
    pub sites: Arc<Sites>,
    pub recollection: Recollection,
    /// Each caller's latest steps.
    pub tapes: Mutex<HashMap<Owner, Tape>>,
    pub(super) reels: Reels,
    pub(super) sights: Sights,
    pub tracer: Tracer,
    /// The video that is being recorded.
    pub filming: Mutex<Option<Filming>>,
    pub herald: Herald,
    pub guard: Arc<Guard>,
    /// What is emulated, once the first browser has taken the session's options.
    settings: Mutex<Option<Settings>>,
    /// Held by the call that changes the settings.
    pub emulating: tokio::sync::Mutex<()>,
    /// What `storage_state` held when it was first read.
    first_state: tokio::sync::OnceCell<StorageState>,
    pub gates: Gates,
    pub(super) cursors: Cursors,
    /// What the next answer is to say of how the browser started.
    remarks: Mutex<Vec<String>>,
    /// Actions that a native question has interrupted, to be watched further once it is answered.
    pub suspended: Mutex<HashMap<TabId, Watch>>,
    browser: Mutex<Option<Arc<Browser>>>,
    /// Held while a browser starts, so that calls which overlap start only one.
    starting: tokio::sync::Mutex<()>,
    tab_ids: TabIds,
    closed: AtomicBool,
}

impl Engine {
    pub fn new(config: Config, host: Option<Arc<Host>>) -> Self {
        let strict = config.strict;
        let (setup, fault) = match Setup::of(config) {
            Ok(setup) => (setup, None),
            Err(fault) => (Setup { config: Config::default().strict(strict), ..Setup::default() }, Some(fault)),
        };
        let memory = Memory::of(setup.home.clone(), &setup.config);
        let keeper = Keeper::new(&setup);
        Self {
            recollection: Recollection::new(memory.clone(), &setup.config),
            tapes: Mutex::default(),
            reels: Reels::default(),
            sights: Sights::default(),
            tracer: Tracer::new(setup.config.trace),
            filming: Mutex::default(),
            fault,
            host,
            home: setup.home.clone(),
            profile: Mutex::default(),
            shows_window: AtomicBool::new(false),
            approvals: Approvals::new(&setup),
            has_chosen_approvals: setup.has_chosen_approvals,
            refs: Refs::new(memory, keeper.masks.clone()),
            sites: Arc::new(Sites::new(setup.config.apps.clone())),
            keeper,
            audit: AuditLog(setup.home),
            guard: Arc::new(Guard { rules: setup.rules, ..Guard::default() }),
            config: setup.config,
            homes: setup.homes,
            throttle: Mutex::default(),
            herald: Herald::default(),
            settings: Mutex::default(),
            emulating: Default::default(),
            first_state: Default::default(),
            gates: Gates::default(),
            cursors: Cursors::default(),
            remarks: Mutex::default(),
            suspended: Mutex::default(),
            browser: Mutex::default(),
            starting: Default::default(),
            tab_ids: TabIds::default(),
            closed: AtomicBool::new(false),
        }
    }

    pub fn rules(&self) -> &Rules {
        &self.guard.rules
    }

    /// The deadline of a call that names none.
    pub fn timeout(&self) -> Duration {
        self.config.timeout.unwrap_or(DEFAULT_TIMEOUT).min(LONGEST_CALL)
    }

    /// Writes to the audit log, with no secret in the entry.
    pub async fn record(&self, entry: AuditEntry) -> Result<()> {
        let (url, detail) = {
            let secrets = self.secrets();
            (entry.url.map(|url| secrets.masked(url)), secrets.masked(entry.detail))
        };
        let (audit, entry) = (self.audit.clone(), AuditEntry { url, detail, ..entry });
        store::unblock(move || audit.record(entry)).await
    }

    pub fn check_open(&self) -> Result<()> {
        match self.closed.load(Ordering::Relaxed) {
            true => Err(Error::new(ErrorCode::Closed, "the session is closed").with_hint("launch a new one")),
            false => self.fault.clone().map_or(Ok(()), Err),
        }
    }

    /// The browser, if one has been started. It may have died since.
    pub fn started(&self) -> Option<Arc<Browser>> {
        self.browser.lock().clone()
    }

    /// The secrets that are known, with the passwords that the pages have held by now.
    pub fn secrets(&self) -> MutexGuard<'_, Secrets> {
        let mut secrets = self.keeper.masks.lock();
        self.started().iter().flat_map(|browser| browser.take_secrets()).for_each(|secret| secrets.add(&secret));
        secrets
    }

    /// The browser, which starts on first use. With `revive`, one that has died or frozen is replaced.
    pub async fn browser(&self, revive: bool) -> Result<Arc<Browser>> {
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
        let (browser, ()) = tokio::join!(Box::pin(self.launch()), self.keeper.learn_vault());
        let browser = Arc::new(browser?);
        tracing::info!(version = browser.version(), "the browser has started");
        self.suspended.lock().clear();
        let _dead = self.browser.lock().replace(Arc::clone(&browser));
        Ok(browser)
    }

    /// A browser that has all that the session has been told so far.
    async fn launch(&self) -> Result<Browser> {
        let Config { proxy, storage_state, .. } = self.config.clone();
        let ProxyPlan { flags, login } = proxy.as_ref().map(ProxyPlan::of).transpose()?.unwrap_or_default();
        self.mask(login.iter().flat_map(Login::secrets));
        *self.guard.proxy_login.lock() = login;
        if let Some(path) = storage_state {
            self.first_state.get_or_try_init(|| StorageState::load(path)).await?;
        }
        let mut entrance = self.entrance(flags).await?;
        // Its own folder goes with the browser.
        entrance.downloads = entrance.downloads.map(|own| self.home.file("downloads").unwrap_or(own));
        let browser = Browser::enter(entrance, self.tab_ids.clone(), self.herald.clone(), self.guard.clone()).await?;
        let unready = |_| Error::new(ErrorCode::LaunchFailed, "the browser did not take the session's options in time");
        timeout(FURNISHING_LIMIT, self.furnish(&browser)).await.map_err(unready)??;
        Ok(browser)
    }

    async fn furnish(&self, browser: &Browser) -> Result<()> {
        self.first_state.get().map(|_| browser.way().check_import()).transpose()?;
        if let Some(state) = self.first_state.get()
            && let Some(problem) = state.import(browser).await?
        {
            return Err(Error::invalid(format!("{problem}, of the session's storage_state"))
                .with_hint("mend the file, or use import_state, which keeps the rest"));
        }
        let left_out = self.first_state.get().into_iter().flat_map(StorageState::left_out);
        *self.remarks.lock() = left_out.map(|clause| format!("of the session's storage_state, {clause}")).collect();
        if self.config.input == Some(InputKind::Os) {
            browser.tab(Owner::HOST, None)?.activate().await?;
        }
        let settings = match self.settings() {
            Some(settings) => settings,
            None => Settings::default().with(&self.config.emulation, &browser.tab(Owner::HOST, None)?).await?,
        };
        self.adopt(&settings, browser).await
    }

    pub fn take_remarks(&self) -> Vec<String> {
        std::mem::take(&mut self.remarks.lock())
    }

    pub fn settings(&self) -> Option<Settings> {
        self.settings.lock().clone()
    }

    /// Makes these the session's settings, and the browser's.
    pub async fn adopt(&self, settings: &Settings, browser: &Browser) -> Result<()> {
        let was_idle = self.guard.is_idle();
        self.mask(settings.access.secrets());
        *self.guard.access.lock() = settings.access.clone();
        *self.settings.lock() = Some(settings.clone());
        let applied = browser.set_environment(settings.environment.clone());
        if !(was_idle && self.guard.is_idle()) {
            browser.heed_gate().await?;
        }
        applied.await
    }

    fn mask(&self, secrets: impl IntoIterator<Item = String>) {
        secrets.into_iter().for_each(|secret| self.keeper.masks.lock().add_whole(&secret));
    }

    pub async fn close(&self) {
        self.closed.store(true, Ordering::Relaxed);
        let pages = self.started().map(|browser| browser.documents()).unwrap_or_default();
        join_all(pages.iter().map(|page| await_saves(&page.tab, &self.refs, &self.sites, true))).await;
        let filming = self.filming.lock().take();
        tokio::join!(self.tracer.end(), OptionFuture::from(filming.map(Filming::finish)));
        tokio::join!(self.end_browser(), self.recollection.flush());
        self.profile.lock().take();
        self.herald.end();
    }

    /// The next call that needs one starts another.
    pub(super) async fn end_browser(&self) {
        let _starting = self.starting.lock().await;
        if let Some(browser) = self.started() {
            browser.close().await;
            // Events that have yet to be heard are scrubbed of its passwords too.
            drop(self.secrets());
            self.browser.lock().take();
            tracing::info!("the browser has closed");
        }
    }
}
