//! Finds the way to a session's browser, and refuses the options that this way cannot honour.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::runtime::Handle;

use super::Engine;
use crate::browser::{Entrance, Way};
use crate::error::{Error, ErrorCode, Result};
use crate::hub::{Hub, Landlord};
use crate::launch::{self, NamedProfile, Process};
use crate::model::{Config, InputKind, VaultKind};
use crate::netguard::ProxyPlan;
use crate::store;

impl Engine {
    /// `proxy` is the browser's flags for the session's proxy.
    pub(super) async fn entrance(&self, proxy: Vec<String>) -> Result<Entrance> {
        let Config { profile, attach, .. } = &self.config;
        let clash = |what: &str| Err(Error::new(ErrorCode::Unsupported, what).with_hint("leave that option out"));
        let is_by_os = self.config.input == Some(InputKind::Os);
        match (&self.host, attach) {
            _ if is_by_os && !cfg!(feature = "os-input") => clash("this build has no feature `os-input`"),
            _ if is_by_os && (self.is_headless() || attach.is_some()) => {
                clash("input by the system needs a headed browser that surehand starts")
            }
            (Some(_), _) if profile.is_some() || attach.is_some() => {
                clash("a session in a shared Browser takes no profile or attach")
            }
            (Some(host), _) if !proxy.is_empty() && proxy != host.proxy => {
                clash("a session in a shared Browser has that one's proxy")
            }
            (Some(host), _) => host.entrance().await,
            (None, Some(_)) if profile.is_some() => clash("a browser that is attached to has its own profile"),
            (None, Some(_)) if !proxy.is_empty() => clash("a browser that is attached to cannot be given a proxy"),
            (None, Some(address)) => self.visit(address.expose().trim()).await,
            (None, None) => {
                let options = launch::Options {
                    headless: self.is_headless(),
                    profile: self.claim_profile().await?,
                    is_guarded: self.rules().guards_network(),
                    ..launch_options(&self.config, proxy)
                };
                launch::launch(&options).map(Entrance::launched)
            }
        }
    }

    pub(crate) fn is_headless(&self) -> bool {
        let config = self.host.as_ref().map_or(&self.config, |host| &host.config);
        config.headless.unwrap_or(true) && !self.shows_window.load(Ordering::Relaxed)
    }

    /// It stays the session's while a dead browser is replaced.
    async fn claim_profile(&self) -> Result<Option<Arc<NamedProfile>>> {
        let unclaimed = self.config.profile.clone().filter(|_| self.profile.lock().is_none());
        if let Some((name, home)) = unclaimed.map(|name| (name, self.home.clone())) {
            let seeks_keychain = self.config.vault.unwrap_or_default() == VaultKind::Keychain;
            let claimed = store::unblock(move || NamedProfile::claim(&home, name.trim(), seeks_keychain)).await?;
            *self.profile.lock() = Some(Arc::new(claimed));
        }
        let profile = self.profile.lock().clone();
        let Some(profile) = profile else { return Ok(None) };
        store::unblock(move || profile.check_key().map(|()| Some(profile))).await
    }

    #[cfg(feature = "attach")]
    async fn visit(&self, address: &str) -> Result<Entrance> {
        let (transport, way) = if address.eq_ignore_ascii_case("extension") {
            self.rules().guards_network().then(|| check_guarding(Way::Relayed)).transpose()?;
            (crate::relay::connect(&self.home).await?, Way::Relayed)
        } else {
            let remote = crate::remote::connect(address, self.config.attach_headers.as_ref()).await?;
            (Hub::over(remote.transport, Landlord::User).lodge(), Way::Attached { is_elsewhere: remote.is_elsewhere })
        };
        Ok(Entrance { transport, way, process: None, downloads: None })
    }

    #[cfg(not(feature = "attach"))]
    async fn visit(&self, _: &str) -> Result<Entrance> {
        Err(Error::new(ErrorCode::Unsupported, "this build has no feature `attach`"))
    }
}

/// An extension learns of a popup only after its first request has gone.
pub(super) fn check_guarding(way: Way) -> Result<()> {
    match way {
        Way::Relayed => {
            Err(Error::new(ErrorCode::Unsupported, "the extension cannot enforce read_only or lists of domains")
                .with_hint("use a profile, or attach by `auto`"))
        }
        _ => Ok(()),
    }
}

fn launch_options(config: &Config, proxy: Vec<String>) -> launch::Options {
    let (executable, headless) = (config.browser.clone(), config.headless.unwrap_or(true));
    launch::Options {
        executable,
        headless,
        profile: None,
        is_guarded: true,
        args: [proxy, config.browser_args.clone()].concat(),
    }
}

/// One browser process for many sessions. If it dies, the first of them that recovers starts another.
pub(crate) struct Host {
    pub config: Config,
    proxy: Vec<String>,
    /// The process's messages are moved here, so that no one session's runtime is needed.
    runtime: Handle,
    /// `Err` once it is closed.
    running: tokio::sync::Mutex<Result<Option<(Hub, Process)>>>,
}

impl Host {
    pub fn new(config: Config, runtime: Handle) -> Result<Self> {
        let proxy = config.proxy.as_ref().map(ProxyPlan::of).transpose()?.unwrap_or_default().flags;
        Ok(Self { config, proxy, runtime, running: Ok(None).into() })
    }

    async fn entrance(&self) -> Result<Entrance> {
        let mut running = self.running.lock().await;
        let running = running.as_mut().map_err(|closed| closed.clone())?;
        running.take_if(|(hub, _)| hub.has_ended());
        let (hub, process) = match running {
            Some(running) => running,
            None => {
                let _context = self.runtime.enter();
                let (process, transport) = launch::launch(&launch_options(&self.config, self.proxy.clone()))?;
                running.insert((Hub::over(transport, Landlord::Surehand), process))
            }
        };
        Ok(Entrance {
            transport: hub.lodge(),
            way: Way::Lodged,
            process: None,
            downloads: Some(process.downloads_dir()),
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
