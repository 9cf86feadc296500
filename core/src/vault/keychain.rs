//! A vault in the system's keychain. Each secret is one entry, with its origins, so no file can rebind it.

use std::collections::BTreeSet;
use std::path::PathBuf;

#[cfg(target_os = "macos")]
use apple_native_keyring_store::keychain::Store;
use keyring_core::api::CredentialStoreApi;
use keyring_core::{Entry, Error as Fault};
use serde::{Deserialize, Serialize};
use serde_json::json;
#[cfg(windows)]
use windows_native_keyring_store::Store;
#[cfg(all(unix, not(target_os = "macos")))]
use zbus_secret_service_keyring_store::Store;
use zeroize::Zeroizing;

use super::secret::{Backend, Change, Secret, unavailable};
use crate::error::{Error, ErrorCode, Result};
use crate::model::SecretName;
use crate::store::{self, Home};

const VERSION: u64 = 1;

/// Not every keychain can be searched, and an empty vault should need none at all.
#[derive(Serialize, Deserialize)]
struct Index {
    version: u64,
    /// Keeps the entries of two homes apart, wherever either is moved.
    #[serde(default)]
    id: String,
    #[serde(default)]
    names: BTreeSet<SecretName>,
}

pub(super) struct Keychain {
    index: PathBuf,
}

impl Keychain {
    pub fn new(home: &Home) -> Result<Self> {
        Ok(Self { index: home.file("keychain.json")? })
    }

    fn index(&self) -> Result<Index> {
        let Some(text) = store::read(&self.index)? else {
            return Ok(Index { version: VERSION, id: store::hex(&store::random::<8>()?), names: BTreeSet::new() });
        };
        let damaged = |_| unavailable(format!("{} is damaged", self.index.display()), "restore it from a backup");
        store::check_json_version(self.index.display(), text.as_bytes(), VERSION, ErrorCode::VaultUnavailable)?;
        serde_json::from_str(&text).map_err(damaged)
    }
}

impl Index {
    fn entry(&self, name: &SecretName) -> Result<Entry> {
        Store::new()
            .and_then(|store| store.build(&format!("surehand-{}", self.id), name.as_str(), None))
            .map_err(failure)
    }
}

impl Backend for Keychain {
    fn check(&self) -> Result<()> {
        Store::new().map(drop).map_err(failure)
    }

    fn names(&self) -> Result<Vec<SecretName>> {
        Ok(self.index()?.names.into_iter().collect())
    }

    fn get(&self, name: &SecretName) -> Result<Option<Secret>> {
        let index = self.index()?;
        if index.names.contains(name) { read(&index.entry(name)?) } else { Ok(None) }
    }

    fn change(&self, name: &SecretName, change: Change<'_>) -> Result<()> {
        let _lock = store::lock(&self.index)?;
        let mut index = self.index()?;
        let entry = index.entry(name)?;
        let save = |index: &Index| store::replace(&self.index, format!("{:#}\n", json!(index)));
        // In this order, a crash in between leaves only a name with no entry, which is harmless.
        match change(read(&entry)?)? {
            Some(secret) => {
                let json = Zeroizing::new(serde_json::to_vec(&secret).map_err(|_| Error::internal())?);
                let is_new = index.names.insert(name.clone());
                save(&index)?;
                entry.set_secret(&json).or_else(|fault| {
                    index.names.retain(|stored| stored != name || !is_new);
                    save(&index).and(Err(failure(fault)))
                })
            }
            None => {
                entry.delete_credential().map_err(failure)?;
                index.names.remove(name);
                save(&index)
            }
        }
    }
}

fn read(entry: &Entry) -> Result<Option<Secret>> {
    let altered =
        |_| unavailable("a secret's entry in the keychain has been altered", "remove it there, and add it again");
    match entry.get_secret().map(Zeroizing::new) {
        Ok(json) => serde_json::from_slice(&json).map_err(altered),
        Err(Fault::NoEntry) => Ok(None),
        Err(fault) => Err(failure(fault)),
    }
}

fn failure(fault: Fault) -> Error {
    const USE_A_FILE: &str = "on a host with none, set SUREHAND_VAULT=file and SUREHAND_VAULT_PASSPHRASE";
    match fault {
        Fault::NoStorageAccess(cause) => {
            unavailable(format!("the keychain is locked, or refuses ({cause})"), &format!("unlock it; {USE_A_FILE}"))
        }
        Fault::TooLong(..) => Error::new(ErrorCode::LimitExceeded, "the secret is longer than this keychain takes")
            .with_hint("a vault in a file has room: set SUREHAND_VAULT=file and SUREHAND_VAULT_PASSPHRASE"),
        Fault::PlatformFailure(cause) => {
            unavailable(format!("no keychain answers ({})", cause.source().unwrap_or(&*cause)), USE_A_FILE)
        }
        fault => unavailable(format!("the keychain failed: {fault}"), USE_A_FILE),
    }
}
