//! One browser process for many sessions.

use std::path::PathBuf;

use tokio::runtime::Handle;

use crate::authorities::Authorities;
use crate::browser::{BrowserLink, ConnectionMode};
use crate::driver::hub::{BrowserOwner, Hub};
use crate::driver::launch::{self, Process};
use crate::error::{Error, ErrorCode, Result};
use crate::model::Config;
use crate::netguard::ProxyPlan;

/// If it dies, the first session that recovers starts another.
pub(crate) struct SharedProcess {
    pub config: Config,
    pub(super) proxy: Vec<String>,
    /// Runs the process's I/O, so that it does not depend on any one session's runtime.
    runtime: Handle,
    /// `Err` once it is closed.
    running: tokio::sync::Mutex<Result<Option<(Hub, Process)>>>,
}

impl SharedProcess {
    pub fn new(config: Config, runtime: Handle) -> Result<Self> {
        let proxy = config.proxy.as_ref().map(ProxyPlan::of).transpose()?.unwrap_or_default().flags;
        Ok(Self { config, proxy, runtime, running: Ok(None).into() })
    }

    pub(super) async fn link(&self, downloads: Option<PathBuf>) -> Result<BrowserLink> {
        let mut running = self.running.lock().await;
        let running = running.as_mut().map_err(|closed| closed.clone())?;
        running.take_if(|(hub, _)| hub.has_ended());
        let (hub, process) = match running {
            Some(running) => running,
            None => {
                let _context = self.runtime.enter();
                let (process, transport) = launch::launch(&launch_options(&self.config, self.proxy.clone())?)?;
                running.insert((Hub::new(transport, BrowserOwner::Surehand), process))
            }
        };
        Ok(BrowserLink {
            transport: hub.connect(),
            mode: ConnectionMode::Shared,
            process: None,
            downloads: Some(process.downloads_dir(downloads)),
            is_headless: process.is_headless,
        })
    }

    /// Explains a process that has ended while starting.
    pub async fn why_it_ended(&self) -> Option<Error> {
        let (_, process) = self.running.lock().await.as_mut().ok()?.take()?;
        Some(process.why_it_ended().await)
    }

    pub async fn close(&self) {
        let closed = Error::new(ErrorCode::Closed, "the Browser is closed").with_hint("launch a new one");
        if let Ok(Some(running)) = std::mem::replace(&mut *self.running.lock().await, Err(closed)) {
            let _ = tokio::task::spawn_blocking(move || drop(running)).await;
        }
    }
}

pub(super) fn launch_options(config: &Config, proxy: Vec<String>) -> Result<launch::Options> {
    let (executable, headless) = (config.browser.clone(), config.headless.unwrap_or(true));
    let args = [proxy, config.browser_args.clone()].concat();
    let (authorities, has_extensions) = (Authorities::for_browser(config)?, !config.extensions.is_empty());
    Ok(launch::Options { executable, headless, profile: None, is_guarded: true, authorities, has_extensions, args })
}
