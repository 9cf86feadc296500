//! A vault in one file, for hosts with no keychain: Argon2id makes the key, and XChaCha20-Poly1305 seals it all.

use std::collections::BTreeMap;
use std::path::PathBuf;

use argon2::{Algorithm, Argon2, Params, Version};
use chacha20poly1305::aead::Aead;
use chacha20poly1305::{KeyInit, XChaCha20Poly1305, XNonce};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use zeroize::Zeroizing;

use super::secret::{Backend, Change, Secret, unavailable};
use crate::error::{Error, ErrorCode, Result};
use crate::model::{SecretName, SecretText, from_base64, to_base64};
use crate::store::{self, Home};

const VERSION: u64 = 1;
/// The second choice of RFC 9106, for hosts that cannot spare 2 GiB.
const COST: Cost = Cost { memory_kib: 64 << 10, passes: 3, lanes: 4 };
/// A damaged file must not take all of a host's memory.
const MAX_COST: Cost = Cost { memory_kib: 2 << 20, passes: 16, lanes: 16 };

type Secrets = BTreeMap<SecretName, Secret>;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Cost {
    memory_kib: u32,
    passes: u32,
    lanes: u32,
}

/// How the passphrase becomes the key.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Derivation {
    #[serde(flatten)]
    cost: Cost,
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    salt: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Envelope {
    version: u64,
    argon2id: Derivation,
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    nonce: Vec<u8>,
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    sealed: Vec<u8>,
}

pub(super) struct EncryptedFile {
    path: PathBuf,
    passphrase: Option<SecretText>,
    /// Making a key is slow by design.
    last_key: Mutex<Option<(Derivation, XChaCha20Poly1305)>>,
}

impl EncryptedFile {
    pub fn new(home: &Home, passphrase: Option<SecretText>) -> Result<Self> {
        Ok(Self { path: home.file("vault.json")?, passphrase, last_key: Mutex::default() })
    }

    fn passphrase(&self) -> Result<&str> {
        let passphrase = self.passphrase.as_ref().map(SecretText::expose).filter(|text| !text.is_empty());
        passphrase.ok_or_else(|| unavailable("the vault's file needs its passphrase", "set SUREHAND_VAULT_PASSPHRASE"))
    }

    fn cipher(&self, derivation: &Derivation) -> Result<XChaCha20Poly1305> {
        let mut last_key = self.last_key.lock();
        if let Some((_, cipher)) = last_key.as_ref().filter(|(last, _)| last == derivation) {
            return Ok(cipher.clone());
        }
        let passphrase = self.passphrase()?;
        let Cost { memory_kib, passes, lanes } = derivation.cost;
        let is_affordable = memory_kib <= MAX_COST.memory_kib && passes <= MAX_COST.passes && lanes <= MAX_COST.lanes;
        let params = Params::new(memory_kib, passes, lanes, None).ok().filter(|_| is_affordable);
        let mut key = Zeroizing::new([0; 32]);
        Argon2::new(Algorithm::Argon2id, Version::V0x13, params.ok_or_else(|| self.damaged())?)
            .hash_password_into(passphrase.as_bytes(), &derivation.salt, &mut *key)
            .map_err(|_| self.damaged())?;
        Ok(last_key.insert((derivation.clone(), XChaCha20Poly1305::new((&*key).into()))).1.clone())
    }

    fn read(&self) -> Result<(Option<Derivation>, Secrets)> {
        let Some(text) = store::read(&self.path)? else { return Ok((None, Secrets::new())) };
        store::check_json_version(self.path.display(), text.as_bytes(), VERSION, ErrorCode::VaultUnavailable)?;
        let Envelope { argon2id, nonce, sealed, .. } = serde_json::from_str(&text).map_err(|_| self.damaged())?;
        let nonce = XNonce::try_from(&nonce[..]).map_err(|_| self.damaged())?;
        let plaintext = self.cipher(&argon2id)?.decrypt(&nonce, &sealed[..]).map(Zeroizing::new).map_err(|_| {
            let hint = "check SUREHAND_VAULT_PASSPHRASE; if it is right, the file has been altered";
            unavailable(format!("the passphrase does not open {}", self.path.display()), hint)
        })?;
        Ok((Some(argon2id), serde_json::from_slice(&plaintext).map_err(|_| self.damaged())?))
    }

    fn damaged(&self) -> Error {
        unavailable(format!("{} is damaged", self.path.display()), "restore it from a backup, or move it away")
    }
}

impl Backend for EncryptedFile {
    fn check(&self) -> Result<()> {
        self.passphrase().and_then(|_| self.read()).map(drop)
    }

    fn names(&self) -> Result<Vec<SecretName>> {
        Ok(self.read()?.1.into_keys().collect())
    }

    fn get(&self, name: &SecretName) -> Result<Option<Secret>> {
        Ok(self.read()?.1.remove(name))
    }

    fn change(&self, name: &SecretName, change: Change<'_>) -> Result<()> {
        let _lock = store::lock(&self.path)?;
        let (derivation, mut secrets) = self.read()?;
        let argon2id = derivation.unwrap_or(Derivation { cost: COST, salt: store::random::<16>()?.into() });
        let (cipher, nonce) = (self.cipher(&argon2id)?, store::random::<24>()?);
        let changed = change(secrets.remove(name))?;
        secrets.extend(changed.map(|secret| (name.clone(), secret)));
        let plaintext = Zeroizing::new(serde_json::to_vec(&secrets).map_err(|_| Error::internal())?);
        let sealed = cipher.encrypt(&nonce.into(), &plaintext[..]).map_err(|_| Error::internal())?;
        let envelope = Envelope { version: VERSION, argon2id, nonce: nonce.into(), sealed };
        store::replace(&self.path, format!("{:#}\n", json!(envelope)))
    }
}
