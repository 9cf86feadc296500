//! The secrets that a session knows: the vault's, those that were typed, and the tokens that its pages show.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use tokio::time::timeout;

use crate::audit::{AuditEntry, AuditLog};
use crate::browser::{Browser, Document, Tab, page_calls};
use crate::configuration::Setup;
use crate::error::Result;
use crate::model::{Config, SecretName};
use crate::redact::{Secrets, Suspect};
use crate::store::unblock;
use crate::vault::{Secret, Vault};

/// A locked keychain does not keep a browser from starting. Its secrets are masked as soon as it opens.
const VAULT_READ_LIMIT: Duration = Duration::from_secs(5);
/// A stuck page does not hold an answer up for longer.
const PAGE_CALL_LIMIT: Duration = Duration::from_secs(1);

page_calls!(Document: fn random_words(among: &Option<BTreeSet<&String>>) -> Vec<(String, String)>;);

pub(crate) struct SecretStore {
    pub(super) backend: Vault,
    audit: AuditLog,
    browser: Mutex<Weak<Browser>>,
    pub masks: Arc<Mutex<Secrets>>,
    /// The documents that have been given a secret, or have given one.
    holders: Mutex<HashSet<String>>,
    /// The period of the last code of each seed. Many sites take a code only once.
    pub spent_codes: Mutex<HashMap<SecretName, u64>>,
}

impl SecretStore {
    pub(super) fn new(setup: &Setup) -> Self {
        let mut masks = Secrets::default();
        let Config { vault_passphrase, embeddings_api_key, models, .. } = &setup.config;
        let given = [vault_passphrase, embeddings_api_key, &models.llm_api_key, &models.vision_api_key];
        given.into_iter().flatten().for_each(|secret| masks.add_whole(secret.expose()));
        let (backend, audit, masks) = (Vault::of(setup), AuditLog(setup.home.clone()), Arc::new(Mutex::new(masks)));
        let (browser, holders, spent_codes) = Default::default();
        Self { backend, audit, browser, masks, holders, spent_codes }
    }

    /// From now on, what this browser's password fields hold is a secret too.
    pub(super) fn watch(&self, browser: &Arc<Browser>) {
        *self.browser.lock() = Arc::downgrade(browser);
    }

    pub fn secrets(&self) -> MutexGuard<'_, Secrets> {
        let (mut secrets, browser) = (self.masks.lock(), self.browser.lock().upgrade());
        browser.iter().flat_map(|browser| browser.take_secrets()).for_each(|secret| secrets.add(&secret));
        secrets
    }

    pub(super) fn mask_all(&self, secrets: impl IntoIterator<Item = String>) {
        secrets.into_iter().for_each(|secret| self.masks.lock().add_whole(&secret));
    }

    /// Writes to the audit log, with no secret in the entry.
    pub async fn audit(&self, entry: AuditEntry) -> Result<()> {
        let (url, detail) = (entry.url.map(|url| self.secrets().masked(url)), entry.detail);
        let (audit, entry) = (self.audit.clone(), AuditEntry { url, detail: self.secrets().masked(detail), ..entry });
        unblock(move || audit.record(entry)).await
    }

    /// Asks the page about the random words in an answer, if it has any. Returns whether one was a token.
    pub async fn learn_tokens_in(&self, answer: &[&Value], tab: &Tab) -> bool {
        let suspects: Vec<_> = answer.iter().flat_map(|part| self.secrets().suspects_in(part)).collect();
        !suspects.is_empty() && self.learn_tokens(tab, Some(&suspects)).await
    }

    /// Looks for tokens among the given words, or else in the whole page. Returns whether it found a new one.
    pub(super) async fn learn_tokens(&self, tab: &Tab, among: Option<&[Suspect]>) -> bool {
        let words = among.map(|suspects| BTreeSet::from_iter(suspects.iter().map(|suspect| &suspect.word)));
        let ask = async |document: &Document| timeout(PAGE_CALL_LIMIT, document.random_words(&words)).await.ok()?.ok();
        let answers = join_all(tab.documents().unwrap_or_default().iter().map(ask)).await;
        let mut secrets = self.secrets();
        if !answers.is_empty() && answers.iter().all(Option::is_some) {
            secrets.clear(among.unwrap_or_default());
        }
        answers.iter().flatten().flatten().filter(|(before, word)| secrets.learn_shown(before, word)).count() > 0
    }

    /// A page may show a secret that this session never uses.
    pub async fn learn_vault(&self) {
        let (vault, masks) = (self.backend.clone(), self.masks.clone());
        let learn = move || {
            vault.readable_without_prompt().iter().for_each(|secret| mask(&masks, secret));
            Ok(())
        };
        let _ = timeout(VAULT_READ_LIMIT, unblock(learn)).await;
    }

    pub fn mask(&self, secret: &Secret) {
        mask(&self.masks, secret);
    }

    pub fn note_holder(&self, document: &Document) {
        self.holders.lock().insert(document.id().to_owned());
    }

    pub fn is_held_by(&self, document: &Document) -> bool {
        self.holders.lock().contains(document.id())
    }
}

fn mask(masks: &Mutex<Secrets>, secret: &Secret) {
    secret.spellings().iter().for_each(|spelling| masks.lock().add_vaulted(spelling.expose()));
}
