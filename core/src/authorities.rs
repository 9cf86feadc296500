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
        let file = store::path_from_env(FILE_VARIABLE).and_then(|path| fs::read(path).ok()).unwrap_or_default();
        let inherited = certificates_in(&file).into_iter().flatten();
        Ok(Self(Self::of(config)?.0.into_iter().chain(inherited).filter(|it| !is_public(it)).collect()))
    }

    pub fn iter(&self) -> impl Iterator<Item = &CertificateDer<'static>> {
        self.0.iter()
    }

    fn read(path: &Path) -> Result<Self> {
        let fault = |fault: &str| {
            Error::new(ErrorCode::InvalidConfig, format!("ca_certificates names {}, which {fault}", path.display()))
                .with_hint("name a file of certificates in PEM or DER format, such as ca.pem or ca.cer")
        };
        let bytes = fs::read(path).map_err(|error| fault(&format!("cannot be read: {error}")))?;
        match certificates_in(&bytes).into_iter().collect::<Option<Vec<_>>>() {
            Some(all) if all.is_empty() => Err(fault("holds no certificate in a known format")),
            Some(all) => Ok(Self(all)),
            None => Err(fault("holds a damaged certificate")),
        }
    }
}

/// Those of a PEM or a DER file, with `None` for each that is damaged.
fn certificates_in(file: &[u8]) -> Vec<Option<CertificateDer<'static>>> {
    let is_sound = |certificate: &CertificateDer<'_>| webpki::anchor_from_trusted_cert(certificate).is_ok();
    let binary = CertificateDer::from(file.to_vec());
    if is_sound(&binary) {
        return vec![Some(binary)];
    }
    // A bundle is made by joining files, and each may begin with a byte order mark.
    let text = String::from_utf8_lossy(file).replace('\u{feff}', "\n");
    CertificateDer::pem_slice_iter(text.as_bytes()).map(|certificate| certificate.ok().filter(is_sound)).collect()
}

fn is_public(certificate: &CertificateDer<'_>) -> bool {
    let key = webpki::anchor_from_trusted_cert(certificate).map(|anchor| anchor.subject_public_key_info);
    key.is_ok_and(|key| TLS_SERVER_ROOTS.iter().any(|public| public.subject_public_key_info == key))
}
