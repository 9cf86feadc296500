//! Launches or attaches to a session's browser, and refuses options that the connection mode cannot honour.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::shared_process::{SharedProcess, launch_options};
use crate::browser::{BrowserLink, ConnectionMode};
use crate::driver::launch::{self, NamedProfile};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Config, InputKind, VaultKind};
use crate::store::{self, Home};

pub(crate) struct Launcher {
    pub(super) config: Config,
    pub(super) home: Home,
    shared: Option<Arc<SharedProcess>>,
    is_guarded: bool,
    profile: Mutex<Option<Arc<NamedProfile>>>,
    /// Whether the next browser is for a person, and so has a window.
    shows_window: AtomicBool,
}

impl Launcher {
    pub(super) fn new(config: Config, home: Home, shared: Option<Arc<SharedProcess>>, is_guarded: bool) -> Self {
        Self { config, home, shared, is_guarded, profile: Mutex::default(), shows_window: AtomicBool::new(false) }
    }

    pub(super) fn release_profile(&self) {
        self.profile.lock().take();
    }

    /// `proxy` is the browser's flags for the session's proxy.
    pub(super) async fn link(&self, proxy: Vec<String>) -> Result<BrowserLink> {
        let Config { profile, attach, extensions, .. } = &self.config;
        let clash = |what: &str| Err(Error::new(ErrorCode::Unsupported, what).with_hint("leave that option out"));
        let is_by_os = self.config.input == Some(InputKind::Os);
        let downloads = self.home.file("downloads").ok();
        match (&self.shared, attach) {
            _ if is_by_os && !cfg!(feature = "os-input") => clash("this build has no feature `os-input`"),
            _ if is_by_os && (self.is_headless() || attach.is_some()) => {
                clash("input by the system needs a headed browser that surehand starts")
            }
            (Some(_), _) if profile.is_some() || attach.is_some() || !extensions.is_empty() => {
                clash("a session in a shared Browser takes no profile, attach or extensions")
            }
            (Some(shared), _) if !proxy.is_empty() && proxy != shared.proxy => {
                clash("a session in a shared Browser has that one's proxy")
            }
            (Some(shared), _) => shared.link(downloads).await,
            (None, Some(_)) if profile.is_some() => clash("a browser that is attached to has its own profile"),
            (None, Some(_)) if !proxy.is_empty() => clash("a browser that is attached to cannot be given a proxy"),
            (None, Some(_)) if !extensions.is_empty() => clash("a browser that is attached to has its own extensions"),
            (None, Some(address)) => self.attach_to(address.expose().trim()).await,
            (None, None) => {
                let options = launch::Options {
                    headless: self.is_headless(),
                    profile: self.claim_profile().await?,
                    is_guarded: self.is_guarded,
                    ..launch_options(&self.config, proxy)?
                };
                Ok(BrowserLink::launched(launch::launch(&options)?, downloads))
            }
        }
    }

    /// Browsers start headed until the returned guard is dropped.
    pub(crate) fn show_window(&self) -> impl Sized {
        self.shows_window.store(true, Ordering::Relaxed);
        scopeguard::guard(&self.shows_window, |flag| flag.store(false, Ordering::Relaxed))
    }

    pub(crate) fn is_headless(&self) -> bool {
        let config = self.shared.as_ref().map_or(&self.config, |shared| &shared.config);
        config.headless.unwrap_or(true) && !self.shows_window.load(Ordering::Relaxed)
    }

    /// Locks the named profile. The lock is kept while a dead browser is replaced.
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
    async fn attach_to(&self, address: &str) -> Result<BrowserLink> {
        use crate::authorities::Authorities;
        use crate::driver::hub::{BrowserOwner, Hub};
        let (transport, mode) = if address.eq_ignore_ascii_case("extension") {
            self.is_guarded.then(|| check_guarding(ConnectionMode::Extension)).transpose()?;
            (crate::driver::relay::connect(&self.home).await?, ConnectionMode::Extension)
        } else {
            let (headers, authorities) = (self.config.attach_headers.as_ref(), Authorities::of(&self.config)?);
            let remote = crate::driver::remote::connect(address, headers, &authorities).await?;
            (
                Hub::new(remote.transport, BrowserOwner::User).connect(),
                ConnectionMode::Attached { is_remote: remote.is_remote },
            )
        };
        Ok(BrowserLink { transport, mode, process: None, downloads: None, is_headless: false })
    }

    #[cfg(not(feature = "attach"))]
    async fn attach_to(&self, _: &str) -> Result<BrowserLink> {
        Err(Error::new(ErrorCode::Unsupported, "this build has no feature `attach`"))
    }
}

/// An extension learns of a popup only after its first request has gone.
pub(super) fn check_guarding(mode: ConnectionMode) -> Result<()> {
    match mode {
        ConnectionMode::Extension => {
            Err(Error::new(ErrorCode::Unsupported, "the extension cannot enforce read_only or lists of domains")
                .with_hint("use a profile, or attach by `auto`"))
        }
        _ => Ok(()),
    }
}
