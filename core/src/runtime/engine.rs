//! What a session keeps between calls. Each part has a file and a lock of its own.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::MutexGuard;
use tokio::task::JoinSet;

use super::answer_cache::AnswerCache;
use super::approval_gate::{ApprovalGate, RiskyAction};
use super::attendance::{Attendance, Scene};
use super::caller::Caller;
use super::launcher::Launcher;
use super::observer::Observers;
use super::pacer::Pacer;
use super::page_state::PageState;
use super::request::LONGEST_CALL;
use super::secret_store::SecretStore;
use super::shared_process::SharedProcess;
use super::supervisor::BrowserSupervisor;
use super::watcher::Watcher;
use crate::browser::{Browser, EventBus, Tab};
use crate::configuration::Setup;
use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::model::Config;
use crate::netguard::NetworkGuard;
use crate::observe::Sites;
use crate::page::snapshot::Refs;
use crate::policy::Rules;
use crate::redact::Secrets;
use crate::store::Home;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Engine {
    pub config: Config,
    pub home: Home,
    /// Each folder of surehand's own state.
    pub homes: Vec<PathBuf>,
    pub browsers: BrowserSupervisor,
    pub guard: Arc<NetworkGuard>,
    pub approvals: ApprovalGate,
    pub attendance: Arc<Attendance>,
    pub pacer: Arc<Pacer>,
    pub vault: Arc<SecretStore>,
    pub pages: PageState,
    pub vision_answers: AnswerCache,
    pub events: EventBus,
    pub observers: Observers,
    pub watcher: Watcher,
    /// The URL of its CDP endpoint once that has been asked for, and the task that listens there.
    pub(super) endpoint: tokio::sync::Mutex<Option<(String, JoinSet<()>)>>,
}

impl Engine {
    /// If the config has a `fault`, every call fails with it.
    pub fn new(setup: Setup, fault: Option<Error>, shared: Option<Arc<SharedProcess>>) -> Self {
        let (vault, events) = (Arc::new(SecretStore::new(&setup)), EventBus::default());
        let attendance = Arc::<Attendance>::default();
        let approvals = ApprovalGate::new(&setup, vault.clone(), events.clone(), attendance.clone());
        let Setup { config, home, homes, rules, .. } = setup;
        let (memory, guard) =
            (Memory::of(home.clone(), &config), Arc::new(NetworkGuard { rules, ..NetworkGuard::default() }));
        let launcher = Launcher::new(config.clone(), home.clone(), shared, guard.rules.guards_network());
        Self {
            browsers: BrowserSupervisor::new(launcher, fault, guard.clone(), vault.clone(), events.clone()),
            pacer: Arc::new(Pacer::new(guard.rules.policy.clone(), config.has_memory().then(|| memory.clone()))),
            pages: PageState::new(Refs::new(memory, vault.masks.clone()), Sites::new(config.apps.clone())),
            vision_answers: AnswerCache::default(),
            observers: Observers::default(),
            watcher: Watcher::default(),
            endpoint: Default::default(),
            config,
            home,
            homes,
            guard,
            approvals,
            attendance,
            vault,
            events,
        }
    }

    pub fn rules(&self) -> &Rules {
        &self.guard.rules
    }

    /// The deadline of a call that names none.
    pub fn timeout(&self) -> Duration {
        self.config.timeout.unwrap_or(DEFAULT_TIMEOUT).min(LONGEST_CALL)
    }

    pub fn check_open(&self) -> Result<()> {
        self.browsers.check_open()
    }

    /// The browser, which starts on first use.
    pub async fn browser(&self) -> Result<Arc<Browser>> {
        self.browsers.get(false).await
    }

    /// The browser, if one has been started. It may have died since.
    pub fn running_browser(&self) -> Option<Arc<Browser>> {
        self.browsers.started()
    }

    pub fn secrets(&self) -> MutexGuard<'_, Secrets> {
        self.vault.secrets()
    }

    /// Fails with `denied` unless a person approves, or has a stored "always" approval.
    pub(super) async fn ask_person(
        &self,
        caller: &Caller,
        op: &str,
        proposal: &RiskyAction,
        scene: Scene,
    ) -> Result<()> {
        self.approvals.ask_person(caller, op, proposal, scene, || self.check_open()).await
    }

    /// Turns interception on, so that writes can be held.
    pub(super) async fn intercept_writes(&self) -> Result<()> {
        self.guard.holds_writes.store(true, Ordering::Relaxed);
        let intercept = async || self.browser().await?.sync_interception().await;
        self.approvals.interception.get_or_try_init(intercept).await.map(drop)
    }

    /// For a client that has left a browser which others share.
    #[cfg(feature = "embed")]
    pub fn forget_caller(&self, owner: crate::browser::Owner) {
        drop(self.approvals.take_parked(owner));
        self.observers.0.iter().for_each(|it| it.on_caller_left(owner));
    }

    pub async fn close(&self) {
        self.browsers.refuse_calls();
        self.attendance.end();
        if let Some((_, mut listening)) = self.endpoint.lock().await.take() {
            listening.shutdown().await;
        }
        self.watcher.finish_all().await;
        let tabs = self.running_browser().map(|browser| browser.all_tabs()).unwrap_or_default();
        join_all(tabs.iter().map(Tab::let_go)).await;
        let pages = self.running_browser().map(|browser| browser.documents()).unwrap_or_default();
        join_all(pages.iter().map(|page| self.pages.await_saves(&page.tab, true))).await;
        join_all(self.observers.0.iter().map(|it| it.on_close())).await;
        self.browsers.end().await;
        self.browsers.launcher.release_profile();
        self.events.end();
    }
}
