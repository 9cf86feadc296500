//! The pairing code, which the user copies from surehand into the extension.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use crate::error::{ErrorCode, Result};
use crate::store::{self, Home};

const FILE: &str = "extension.json";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Pairing {
    version: u64,
    pub(super) port: u16,
    key: String,
}

impl Pairing {
    pub(crate) fn read(home: &Home) -> Result<Option<Self>> {
        let path = home.file(FILE)?;
        let Some(text) = store::read(&path)? else { return Ok(None) };
        store::check_json_version(path.display(), text.as_bytes(), VERSION, ErrorCode::Storage)?;
        serde_json::from_str(&text).map(Some).map_err(|_| store::failure(&path, "it is damaged"))
    }

    /// Makes a new code, which invalidates the old one.
    pub(crate) fn renew(home: &Home) -> Result<Self> {
        // Below the ports that systems give out to outgoing connections.
        let random_port = || store::random::<2>().map(|bytes| 20_000 + u16::from_le_bytes(bytes) % 12_000);
        let is_free = |port: &u16| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok();
        let ports = (0..20).map(|_| random_port()).collect::<Result<Vec<_>>>()?;
        let port = ports.iter().copied().find(is_free).unwrap_or(ports[0]);
        let (pairing, path) =
            (Self { version: VERSION, port, key: store::hex(&store::random::<12>()?) }, home.file(FILE)?);
        let _sole_writer = store::lock(&path)?;
        store::replace(&path, serde_json::json!(pairing).to_string()).map(|()| pairing)
    }

    /// The port, and the key in groups.
    pub(crate) fn code(&self) -> String {
        let groups = self.key.as_bytes().chunks(6).map(String::from_utf8_lossy);
        [self.port.to_string().into()].into_iter().chain(groups).collect::<Vec<_>>().join("-")
    }

    fn mac(&self, text: &str) -> Option<Hmac<Sha256>> {
        Hmac::new_from_slice(self.key.as_bytes()).ok().map(|mac: Hmac<Sha256>| mac.chain_update(text))
    }

    pub(super) fn proof(&self, text: &str) -> Option<String> {
        self.mac(text).map(|mac| BASE64_STANDARD.encode(mac.finalize().into_bytes()))
    }

    pub(super) fn verifies(&self, text: &str, proof: &str) -> bool {
        self.mac(text)
            .zip(BASE64_STANDARD.decode(proof).ok())
            .is_some_and(|(mac, proof)| mac.verify_slice(&proof).is_ok())
    }
}
