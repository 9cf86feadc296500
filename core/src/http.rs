//! What the engine's own HTTP requests share.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::TlsConfig;
use ureq::typestate::AgentScope;

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc")]
fn ring() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

pub(crate) fn agent() -> ConfigBuilder<AgentScope> {
    Agent::config_builder().tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(ring()).build())
}

/// For a socket, with the roots that requests have.
#[cfg(feature = "attach")]
pub(crate) fn tls() -> Result<rustls::ClientConfig, rustls::Error> {
    let roots = rustls::RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
    let config = rustls::ClientConfig::builder_with_provider(ring()).with_safe_default_protocol_versions()?;
    Ok(config.with_root_certificates(roots).with_no_client_auth())
}
