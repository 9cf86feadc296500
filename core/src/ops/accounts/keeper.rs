//! A session's hold on the vault. A secret is masked from the moment that it is taken out, and goes only where it is bound.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::time::{timeout, timeout_at};

use crate::audit::{AuditEntry, AuditKind};
use crate::browser::Document;
use crate::configuration::Setup;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Config, Risk, RiskKind, SecretName};
use crate::ops::Context;
use crate::ops::clearance::Proposal;
use crate::redact::Secrets;
use crate::store::unblock;
use crate::vault::{Secret, Vault};

/// A locked keychain does not keep a browser from starting. Its secrets are masked as soon as it opens.
const LEARNING_LIMIT: Duration = Duration::from_secs(5);
const READING_LIMIT: Duration = Duration::from_secs(2);

pub(crate) struct Keeper {
    vault: Vault,
    pub masks: Arc<Mutex<Secrets>>,
    /// The documents that have been given a secret, or have given one.
    holders: Mutex<HashSet<String>>,
    /// The period of the last code of each seed. Many sites take a code only once.
    pub(super) spent_codes: Mutex<HashMap<SecretName, u64>>,
}

impl Keeper {
    pub fn new(setup: &Setup) -> Self {
        let mut masks = Secrets::default();
        let Config { vault_passphrase, embeddings_api_key, models, .. } = &setup.config;
        let given = [vault_passphrase, embeddings_api_key, &models.llm_api_key, &models.vision_api_key];
        given.into_iter().flatten().for_each(|secret| masks.add_whole(secret.expose()));
        let masks = Arc::new(Mutex::new(masks));
        Self { vault: Vault::of(setup), masks, holders: Mutex::default(), spent_codes: Mutex::default() }
    }

    /// A page may show a secret that this session never uses.
    pub async fn learn_vault(&self) {
        let (vault, masks) = (self.vault.clone(), self.masks.clone());
        let learn = move || {
            vault.at_hand().iter().for_each(|secret| mask(&masks, secret));
            Ok(())
        };
        let _ = timeout(LEARNING_LIMIT, unblock(learn)).await;
    }

    pub(super) fn mask(&self, secret: &Secret) {
        mask(&self.masks, secret);
    }

    pub(super) fn note_holder(&self, document: &Document) {
        self.holders.lock().insert(document.id().to_owned());
    }

    pub fn is_held_by(&self, document: &Document) -> bool {
        self.holders.lock().contains(document.id())
    }
}

fn mask(masks: &Mutex<Secrets>, secret: &Secret) {
    secret.spellings().iter().for_each(|spelling| masks.lock().add_vaulted(spelling.expose()));
}

impl Context<'_> {
    pub(in crate::ops) async fn in_vault<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Vault) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let vault = self.engine.keeper.vault.clone();
        timeout_at(self.deadline(), unblock(move || work(&vault))).await.unwrap_or_else(|_| {
            Err(Error::new(ErrorCode::VaultUnavailable, "the vault has not answered")
                .with_hint("a locked keychain or a password manager may be waiting for a person"))
        })
    }

    pub(in crate::ops) async fn secret(&self, name: &SecretName) -> Result<Secret> {
        let name = name.clone();
        self.in_vault(move |vault| vault.get(&name)).await.inspect(|secret| self.engine.keeper.mask(secret))
    }

    /// Has a person asked, unless the secret is bound to this origin. Their yes binds it.
    pub(in crate::ops) async fn clear_origin(&self, name: &SecretName, secret: &Secret, origin: &str) -> Result<()> {
        if secret.origins.iter().any(|bound| bound == origin) {
            return Ok(());
        }
        let url = self.trail.lock().tab.as_ref().and_then(|tab| tab.url());
        let risk = Risk::new(RiskKind::Secret, format!("it is bound to {}", secret.origins.join(", ")));
        let action = format!("give the secret {name} to {origin}, now and from now on");
        self.clear(&Proposal { destination: Some(origin.to_owned()), ..Proposal::new(risk, action, url) }).await?;
        let (op, name, origin) = (self.op, name.clone(), origin.to_owned());
        self.in_vault(move |vault| vault.bind(op, &name, &origin)).await
    }

    /// A use that cannot be written to the audit log does not happen.
    pub(in crate::ops) async fn note_use(&self, name: &SecretName, url: &str, detail: String) -> Result<()> {
        self.engine.record(AuditEntry::new(AuditKind::SecretUsed, self.op, detail).about(name).at(Some(url))).await
    }

    /// Refuses what could carry off a secret of the vault that any open document has, or shows.
    pub(in crate::ops) async fn check_no_secret_is_held(&self, what: &str) -> Result<()> {
        let keeper = &self.engine.keeper;
        if !self.engine.secrets().knows_vaulted() {
            return Ok(());
        }
        let documents = self.browser().await?.documents();
        let shows = async |document: &Document| {
            let text = timeout(READING_LIMIT, document.ask::<String>("wholeText", ())).await;
            text.is_ok_and(|text| text.is_ok_and(|text| self.engine.secrets().shows_vaulted(&text)))
        };
        let holds = async |document: &Document| keeper.is_held_by(document) || shows(document).await;
        let found = documents.iter().zip(join_all(documents.iter().map(holds)).await).find(|(_, holds)| *holds);
        found.map_or(Ok(()), |(document, _)| {
            let message = format!("{what} is refused while a page in the tab {} holds a secret", document.tab.id);
            Err(Error::new(ErrorCode::Denied, message).with_hint("leave that page, or reload it"))
        })
    }
}
