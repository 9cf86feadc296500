//! Private certificate authorities, such as a company's own or that of a proxy.

use std::fs;
use std::path::Path;

use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;
use webpki_roots::TLS_SERVER_ROOTS;

use crate::error::{Error, ErrorCode, Result};
use crate::model::Config;
use crate::store;

/// What OpenSSL, curl and Python read in place of the system's authorities.
const FILE_VARIABLE: &str = "SSL_CERT_FILE";

/// The authorities to trust beside the public ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Authorities(Vec<CertificateDer<'static>>);

impl Authorities {
    /// Those of the option `ca_certificates`.
    pub fn of(config: &Config) -> Result<Self> {
        Self::in_file(config.ca_certificates.as_deref())
    }

    pub fn in_file(path: Option<&Path>) -> Result<Self> {
        path.map_or_else(|| Ok(Self::default()), Self::read)
    }

    /// Adds those of `SSL_CERT_FILE`, which the browser does not read by itself.
    ///
    /// Public ones are left out: the browser would exempt them from its stricter rules, such as certificate transparency.
    pub fn for_browser(config: &Config) -> Result<Self> {
        // Other programs' environments leave this variable behind, so a file that is gone must not stop a session.
        let inherited = store::path_from_env(FILE_VARIABLE).and_then(|path| Self::read(&path).ok()).unwrap_or_default();
        Ok(Self(Self::of(config)?.0.into_iter().chain(inherited.0).filter(|it| !is_public(it)).collect()))
    }

    pub fn iter(&self) -> impl Iterator<Item = &CertificateDer<'static>> {
        self.0.iter()
    }

    fn read(path: &Path) -> Result<Self> {
        let fault = |fault: &str| {
            Error::new(ErrorCode::InvalidConfig, format!("ca_certificates names {}, which {fault}", path.display()))
                .with_hint("give a PEM file; `openssl x509 -inform der -in ca.cer -out ca.pem` converts a binary one")
        };
        let text = fs::read(path).map_err(|error| fault(&format!("cannot be read: {}", error.kind())))?;
        let all = CertificateDer::pem_slice_iter(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text));
        match all.collect::<Result<Vec<_>, _>>() {
            Ok(all) if all.is_empty() => Err(fault("has no line -----BEGIN CERTIFICATE-----")),
            Ok(all) if all.iter().all(|it| webpki::anchor_from_trusted_cert(it).is_ok()) => Ok(Self(all)),
            _ => Err(fault("holds a damaged certificate")),
        }
    }
}

fn is_public(certificate: &CertificateDer<'_>) -> bool {
    let key = webpki::anchor_from_trusted_cert(certificate).map(|anchor| anchor.subject_public_key_info);
    key.is_ok_and(|key| TLS_SERVER_ROOTS.iter().any(|public| public.subject_public_key_info == key))
}
