//! Secrets, logins, read-only mode, approvals, walls and the audit log, in a real browser.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod api;
mod approvals;
mod held_writes;
mod leaks;
mod limits;
mod login;
mod probing;
mod read_only;
mod scripts;
mod secrets;
#[path = "../support/selection.rs"]
mod selection;
#[path = "../support/mod.rs"]
mod support;
mod tokens;
mod walls;

use std::sync::{Arc, Mutex};

use support::{Browser, Site, config};
use surehand::{ApprovalRequest, AuditKind, AuditLog, Config, SecretName, SecretSource, VaultKind};
use tempfile::TempDir;

const PASSWORD: &str = r#"Zébra "horse" &<9>/+1"#;
/// The key of RFC 6238's test vectors.
const SEED: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

fn name(text: &str) -> SecretName {
    SecretName::new(text).unwrap()
}

/// A browser with a home of its own. The secrets `pass` and `seed` are bound to its site.
struct Account {
    browser: Browser,
    config: Config,
    home: TempDir,
}

impl std::ops::Deref for Account {
    type Target = Browser;

    fn deref(&self) -> &Browser {
        &self.browser
    }
}

impl Account {
    async fn new() -> Self {
        Self::with(|config| config).await
    }

    async fn with(adjust: impl FnOnce(Config) -> Config) -> Self {
        Self::on(Site::new().await, adjust).await
    }

    async fn on(site: Site, adjust: impl FnOnce(Config) -> Config) -> Self {
        let home = TempDir::new().unwrap();
        let config = (config().home(home.path()).vault(VaultKind::File).vault_passphrase("open the test vault"))
            .secret("pass", SecretSource::value(PASSWORD).origin(&site.origin).username("ada"))
            .secret("seed", SecretSource::value(SEED).origin(&site.origin).totp(true));
        let config = adjust(config);
        let account = Self { browser: Browser::configured(config.clone(), site).await, config, home };
        // No dialog is to come up on a developer's screen.
        account.answering(false);
        account
    }

    /// Has a person give this answer from now on, and returns what they are asked.
    fn answering(&self, answer: bool) -> Arc<Mutex<Vec<ApprovalRequest>>> {
        let asked = Arc::<Mutex<Vec<_>>>::default();
        let noted = asked.clone();
        self.on_approval(move |request| {
            noted.lock().unwrap().push(request);
            async move { answer }
        });
        asked
    }

    fn audited(&self) -> Vec<AuditKind> {
        let mut kinds = Vec::new();
        AuditLog::open(&self.config).read(|entry| kinds.push(entry.kind)).unwrap();
        kinds
    }
}
