//! Secrets, each bound to the origins that may be given it.

mod file;
#[cfg(feature = "keychain")]
mod keychain;
mod secret;
mod sources;
mod totp;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
pub(crate) use secret::Secret;
pub(crate) use totp::{Seed, unix_time};

use secret::{Backend, origins_of};

use crate::audit::{AuditEntry, AuditKind, AuditLog};
use crate::configuration::Setup;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Config, SecretInfo, SecretName, SecretSource, SecretText, VaultKind};

/// The user's secrets: those in the keychain or the encrypted file, and those that the config declares.
///
/// This is for the host and its person. A session gives out names only. Its methods block, and each use and change is
/// written to the audit log.
#[derive(Clone)]
pub struct Vault(Arc<Inner>);

struct Inner {
    backend: Result<Box<dyn Backend>>,
    /// An origin that a person has approved for one of these lasts only as long as this does.
    declared: Mutex<BTreeMap<SecretName, SecretSource>>,
    audit: AuditLog,
}

impl Vault {
    /// The vault that a session with this config would use.
    pub fn open(config: &Config) -> Result<Self> {
        Ok(Self::of(&Setup::of(config.clone())?))
    }

    pub(crate) fn of(Setup { config, home, .. }: &Setup) -> Self {
        let backend: Result<Box<dyn Backend>> = match config.vault.unwrap_or_default() {
            VaultKind::File => {
                file::EncryptedFile::new(home, config.vault_passphrase.clone()).map(|it| Box::new(it) as _)
            }
            #[cfg(feature = "keychain")]
            VaultKind::Keychain => keychain::Keychain::new(home).map(|it| Box::new(it) as _),
            #[cfg(not(feature = "keychain"))]
            VaultKind::Keychain => Err(secret::unavailable("this build has no keychain", "set SUREHAND_VAULT=file")),
        };
        let named = config.secrets.iter().filter_map(|(name, it)| Some((SecretName::new(name).ok()?, it.clone())));
        Self(Arc::new(Inner { backend, declared: Mutex::new(named.collect()), audit: AuditLog(home.clone()) }))
    }

    /// Fails if no secret could be stored, or one that is there could not be read.
    pub fn check(&self) -> Result<()> {
        self.backend()?.check().and_then(|()| self.stored()).map(drop)
    }

    /// Every secret, by name, without its value.
    pub fn list(&self) -> Result<Vec<SecretInfo>> {
        let mut all: BTreeMap<_, _> =
            self.stored()?.into_iter().map(|(name, it)| (name.clone(), it.info(&name))).collect();
        all.extend(self.0.declared.lock().iter().map(|(name, source)| (name.clone(), sources::info(name, source))));
        Ok(all.into_values().collect())
    }

    /// Stores a secret under a name that is not taken. An `otpauth:` address is taken as the seed of codes.
    pub fn add(&self, name: &SecretName, source: &SecretSource) -> Result<SecretInfo> {
        self.store("vault", name, sources::fetch(name, source)?, false)
    }

    /// Fails as [`Vault::add`] would for the name, the origins or the vault itself, so before a person is asked for a value.
    pub fn check_addable(&self, name: &SecretName, source: &SecretSource) -> Result<()> {
        origins_of(source)?;
        self.check_undeclared(name)?;
        self.backend()?.check()?;
        self.backend()?.get(name)?.map_or(Ok(()), |_| Err(taken(name)))
    }

    /// Stores a secret in the place of any secret of that name.
    pub fn replace(&self, name: &SecretName, source: &SecretSource) -> Result<SecretInfo> {
        self.store("vault", name, sources::fetch(name, source)?, true)
    }

    /// Removes a secret.
    pub fn delete(&self, name: &SecretName) -> Result<()> {
        self.check_undeclared(name)?;
        self.backend()?.change(name, &mut |old| {
            old.ok_or_else(missing)?;
            self.note(AuditKind::SecretDeleted, "vault", name, "it was deleted".into()).map(|()| None)
        })
    }

    /// A secret's value, if `person_wants_it`; otherwise the error is `denied`. Never hand it to a model.
    pub fn reveal(&self, name: &SecretName, person_wants_it: impl FnOnce() -> bool) -> Result<SecretText> {
        let secret = self.get(name)?;
        if !person_wants_it() {
            self.note(AuditKind::Refused, "vault", name, "its value was asked for".into())?;
            return Err(Error::new(ErrorCode::Denied, "a secret is shown only to a person at a terminal who says yes")
                .with_hint("an agent uses it by name, with login, fill_secret or api"));
        }
        self.note(AuditKind::SecretShown, "vault", name, "its value was shown".into()).map(|()| secret.value)
    }

    /// The one-time code of a seed. It waits for the next one if this one is in its last seconds.
    pub fn code(&self, name: &SecretName) -> Result<SecretText> {
        let seed = self.get(name).and_then(|secret| Seed::of(name, &secret))?;
        self.note(AuditKind::SecretShown, "totp", name, "a code was shown".into())?;
        std::thread::sleep(seed.wait(unix_time(), None));
        Ok(seed.code(unix_time()))
    }

    pub(crate) fn get(&self, name: &SecretName) -> Result<Secret> {
        let declared = self.0.declared.lock().get(name).cloned();
        match declared {
            Some(source) => sources::fetch(name, &source),
            None => self.backend()?.get(name)?.ok_or_else(missing),
        }
    }

    /// The secrets that can be read without running a password manager, which might prompt for each.
    pub(crate) fn readable_without_prompt(&self) -> Vec<Secret> {
        let declared = self.0.declared.lock().clone();
        let declared =
            declared.iter().filter(|(_, it)| it.command.is_none()).map(|(name, it)| sources::fetch(name, it));
        declared.flatten().chain(self.stored().into_iter().flatten().map(|(_, secret)| secret)).collect()
    }

    pub(crate) fn store(&self, op: &str, name: &SecretName, secret: Secret, replaces: bool) -> Result<SecretInfo> {
        self.check_undeclared(name)?;
        self.backend()?.change(name, &mut |old| {
            if old.is_some() && !replaces {
                return Err(taken(name));
            }
            self.note(AuditKind::SecretStored, op, name, format!("it was stored for {}", secret.origins.join(", ")))?;
            Ok(Some(secret.clone()))
        })?;
        Ok(secret.info(name))
    }

    /// Lets one more origin be given a secret.
    pub(crate) fn bind(&self, op: &str, name: &SecretName, origin: &str) -> Result<()> {
        if let Some(source) = self.0.declared.lock().get_mut(name) {
            source.origins.push(origin.into());
            return Ok(());
        }
        self.backend()?.change(name, &mut |old| {
            let mut secret = old.ok_or_else(missing)?;
            secret.origins.retain(|bound| bound != origin);
            secret.origins.push(origin.into());
            self.note(AuditKind::SecretStored, op, name, format!("it was bound to {origin}")).map(|()| Some(secret))
        })
    }

    fn stored(&self) -> Result<Vec<(SecretName, Secret)>> {
        let backend = self.backend()?;
        let with_secret = |name: SecretName| Some(backend.get(&name).transpose()?.map(|secret| (name, secret)));
        backend.names()?.into_iter().filter_map(with_secret).collect()
    }

    fn backend(&self) -> Result<&dyn Backend> {
        self.0.backend.as_deref().map_err(Clone::clone)
    }

    fn check_undeclared(&self, name: &SecretName) -> Result<()> {
        match self.0.declared.lock().contains_key(name) {
            true => Err(Error::invalid(format!("the config declares the secret {name}"))
                .with_hint("change it there, or choose another name")),
            false => Ok(()),
        }
    }

    fn note(&self, kind: AuditKind, op: &str, name: &SecretName, detail: String) -> Result<()> {
        self.0.audit.record(AuditEntry::new(kind, op, detail).about(name))
    }
}

impl fmt::Debug for Vault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Vault").finish_non_exhaustive()
    }
}

fn taken(name: &SecretName) -> Error {
    Error::invalid(format!("there is a secret {name} already"))
        .with_hint("choose another name, or have a person replace or delete it")
}

/// The name is not quoted: it may be a password, given in its place.
fn missing() -> Error {
    Error::new(ErrorCode::NotFound, "the vault has no secret of that name")
        .with_hint("vault_list gives the names; a person adds one with `surehand vault add` or `surehand vault form`")
}
