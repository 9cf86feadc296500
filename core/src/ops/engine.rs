//! What a session keeps between calls.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, MutexGuard};

use crate::browser::{Browser, Herald, TabId, TabIds};
use crate::error::{Error, ErrorCode, Result};
use crate::launch;
use crate::model::Config;
use crate::redact::Secrets;
use crate::snapshot::Refs;
use crate::verify::Watch;

#[derive(Default)]
pub(crate) struct Engine {
    pub config: Config,
    pub refs: Refs,
    pub herald: Herald,
    secrets: Mutex<Secrets>,
    /// Actions that a native question has interrupted, to be watched further once it is answered.
    pub suspended: Mutex<HashMap<TabId, Watch>>,
    browser: Mutex<Option<Arc<Browser>>>,
    /// Held while a browser starts, so that calls which overlap start only one.
    starting: tokio::sync::Mutex<()>,
    tab_ids: TabIds,
    closed: AtomicBool,
}

impl Engine {
    pub fn new(config: Config) -> Self {
        Self { config, ..Self::default() }
    }

    pub fn check_open(&self) -> Result<()> {
        match self.closed.load(Ordering::Relaxed) {
            true => Err(Error::new(ErrorCode::Closed, "the session is closed").with_hint("launch a new one")),
            false => Ok(()),
        }
    }

    /// The browser, if one has been started. It may have died since.
    pub fn started(&self) -> Option<Arc<Browser>> {
        self.browser.lock().clone()
    }

    /// The passwords that have been typed, with those that the pages have held by now.
    pub fn secrets(&self) -> MutexGuard<'_, Secrets> {
        let mut secrets = self.secrets.lock();
        self.started().iter().flat_map(|browser| browser.take_secrets()).for_each(|secret| secrets.add(&secret));
        secrets
    }

    /// The browser, which starts on first use. With `revive`, one that has died is replaced.
    pub async fn browser(&self, revive: bool) -> Result<Arc<Browser>> {
        let _starting = self.starting.lock().await;
        self.check_open()?;
        if let Some(browser) = self.started().filter(|browser| !(revive && browser.has_ended())) {
            return Ok(browser);
        }
        let Config { browser, browser_args, headless, .. } = self.config.clone();
        let options = launch::Options { executable: browser, headless, args: browser_args };
        let browser = Arc::new(Browser::launch(&options, self.tab_ids.clone(), self.herald.clone()).await?);
        tracing::info!(version = browser.version(), "the browser has started");
        self.suspended.lock().clear();
        let _dead = self.browser.lock().replace(Arc::clone(&browser));
        Ok(browser)
    }

    pub async fn close(&self) {
        self.closed.store(true, Ordering::Relaxed);
        let _starting = self.starting.lock().await;
        if let Some(browser) = self.started() {
            browser.close().await;
            // Events that have yet to be heard are scrubbed of its passwords too.
            drop(self.secrets());
            self.browser.lock().take();
            tracing::info!("the browser has closed");
        }
        self.herald.end();
    }
}
