//! One browser process, for many sessions.

use std::fmt;
use std::sync::Arc;

use tokio::runtime::Handle;

use crate::configuration::Setup;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Config, Failure};
use crate::policy::tightened;
use crate::runtime::SharedProcess;
use crate::session::Session;

/// One browser process in which many [`Session`]s run side by side, each with its own cookies, storage, tabs and policy.
///
/// It ends when it is closed, or when it and all its sessions are dropped.
///
/// ```no_run
/// # async fn run() -> surehand::Result<()> {
/// let browser = surehand::Browser::launch().await?;
/// let (one, other) = (browser.session(), browser.session());
/// tokio::try_join!(one.goto("example.com"), other.goto("example.org"))?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Browser {
    process: Arc<SharedProcess>,
    options: Config,
}

impl Browser {
    /// Starts a headless browser.
    pub async fn launch() -> Result<Self, Failure> {
        Self::launch_with(Config::default()).await
    }

    /// Starts a browser as `config` says, which are also the options of each [`Browser::session`].
    pub async fn launch_with(config: Config) -> Result<Self, Failure> {
        let browser = Self::new(config, Handle::current())?;
        browser.start().await?;
        Ok(browser)
    }

    /// Its process starts with the first session that needs it.
    pub(crate) fn new(options: Config, runtime: Handle) -> Result<Self, Error> {
        Ok(Self { process: Arc::new(SharedProcess::new(Setup::of(options.clone())?.config, runtime)?), options })
    }

    pub(crate) async fn start(&self) -> Result<(), Error> {
        let probe = self.session();
        match probe.start().await {
            Err(error) if error.code == ErrorCode::Crashed => {
                return Err(self.process.why_it_ended().await.unwrap_or(error));
            }
            started => started?,
        }
        probe.close().await;
        Ok(())
    }

    /// A session that is as new as a throwaway profile.
    pub fn session(&self) -> Session {
        self.session_with(self.options.clone())
    }

    /// The same, with options of its own. It can only tighten the browser's policy, and those of the process do not count.
    pub fn session_with(&self, mut config: Config) -> Session {
        config.policy = tightened(self.options.policy.clone(), config.policy);
        config.proxy = config.proxy.or_else(|| self.options.proxy.clone());
        config.ca_certificates = config.ca_certificates.or_else(|| self.options.ca_certificates.clone());
        config.home = self.options.home.clone().or(config.home);
        Session::in_process(config, Some(Arc::clone(&self.process)))
    }

    /// Ends the process, and with it every session's tabs.
    pub async fn close(&self) {
        self.process.close().await;
    }
}

impl fmt::Debug for Browser {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Browser").field("config", &self.options).finish_non_exhaustive()
    }
}
