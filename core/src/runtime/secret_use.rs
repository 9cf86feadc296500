//! Gives a call the vault. A secret goes only to origins that it is bound to, and each use is audited.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::{timeout, timeout_at};

use super::approval_gate::RiskyAction;
use super::context::Context;
use crate::audit::{AuditEntry, AuditKind};
use crate::browser::Document;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Risk, RiskKind, SecretName};
use crate::store::unblock;
use crate::vault::{Secret, Vault};

const READING_LIMIT: Duration = Duration::from_secs(2);

impl Context<'_> {
    pub(crate) async fn in_vault<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Vault) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let vault = self.engine.vault.backend.clone();
        timeout_at(self.deadline(), unblock(move || work(&vault))).await.unwrap_or_else(|_| {
            Err(Error::new(ErrorCode::VaultUnavailable, "the vault has not answered")
                .with_hint("a locked keychain or a password manager may be waiting for a person"))
        })
    }

    pub(crate) async fn secret(&self, name: &SecretName) -> Result<Secret> {
        let name = name.clone();
        self.in_vault(move |vault| vault.get(&name)).await.inspect(|secret| self.engine.vault.mask(secret))
    }

    /// Asks a person unless the secret is bound to this origin. Their approval binds it.
    pub(crate) async fn authorize_origin(&self, name: &SecretName, secret: &Secret, origin: &str) -> Result<()> {
        if secret.origins.iter().any(|bound| bound == origin) {
            return Ok(());
        }
        let url = self.record.tab().and_then(|tab| tab.url());
        let risk = Risk::new(RiskKind::Secret, format!("it is bound to {}", secret.origins.join(", ")));
        let action = format!("give the secret {name} to {origin}, now and from now on");
        self.authorize(&RiskyAction { destination: Some(origin.to_owned()), ..RiskyAction::new(risk, action, url) })
            .await?;
        let (op, name, origin) = (self.op.name, name.clone(), origin.to_owned());
        self.in_vault(move |vault| vault.bind(op, &name, &origin)).await
    }

    /// A use that cannot be written to the audit log does not happen.
    pub(crate) async fn note_use(&self, name: &SecretName, url: &str, detail: String) -> Result<()> {
        let entry = AuditEntry::new(AuditKind::SecretUsed, self.op.name, detail);
        self.engine.vault.audit(entry.about(name).at(Some(url))).await
    }

    /// Refuses `what`, which could leak a secret, while any open document holds or shows one from the vault.
    pub(crate) async fn check_no_secret_is_held(&self, what: &str) -> Result<()> {
        let store = &self.engine.vault;
        if !self.engine.secrets().knows_vaulted() {
            return Ok(());
        }
        let documents = self.browser().await?.documents();
        let shows = async |document: &Document| {
            let text = timeout(READING_LIMIT, document.whole_text()).await;
            text.is_ok_and(|text| text.is_ok_and(|text| self.engine.secrets().shows_vaulted(&text)))
        };
        let holds = async |document: &Document| store.is_held_by(document) || shows(document).await;
        let found = documents.iter().zip(join_all(documents.iter().map(holds)).await).find(|(_, holds)| *holds);
        found.map_or(Ok(()), |(document, _)| {
            let message = format!("{what} is refused while a page in the tab {} holds a secret", document.tab.id);
            Err(Error::new(ErrorCode::Denied, message).with_hint("leave that page, or reload it"))
        })
    }

    /// Masks a text, even if no browser has started yet.
    pub(crate) async fn without_secrets(&self, text: String) -> String {
        self.learn_secrets().await;
        self.engine.secrets().masked(text)
    }

    /// Loads the vault's secrets for masking, which otherwise happens when the browser starts.
    pub(crate) async fn learn_secrets(&self) {
        if self.engine.running_browser().is_none() {
            self.engine.vault.learn_vault().await;
        }
    }
}
