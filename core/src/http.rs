//! What the engine's own HTTP requests share.

use std::sync::Arc;

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::TlsConfig;
use ureq::typestate::AgentScope;

pub(crate) fn agent() -> ConfigBuilder<AgentScope> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc")]
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    Agent::config_builder().tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(ring).build())
}
