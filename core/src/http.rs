//! The HTTP client for the engine's own requests: `api`, models, embeddings, `attach` and the installer.
#![cfg_attr(not(all(feature = "api", feature = "brain")), allow(dead_code, reason = "each feature uses a part"))]

use std::error::Error as _;
use std::sync::{Arc, LazyLock};
use std::{env, io, iter};

use reqwest::{Client, ClientBuilder, Proxy, Response, redirect, retry};
use rustls::RootCertStore;
use url::Url;

use crate::authorities::Authorities;
use crate::error::{Error, Result};

/// The limit on a response's body, where the caller has no other.
pub(crate) const MAX_BODY_BYTES: usize = 10 << 20;

/// A client that never repeats a request, and by default follows no redirect, which could take a key along.
pub(crate) fn client(
    authorities: &Authorities,
    configure: impl FnOnce(ClientBuilder) -> ClientBuilder,
) -> Result<Client> {
    let builder = Client::builder()
        .tls_backend_preconfigured(tls(authorities)?)
        .redirect(redirect::Policy::none())
        .retry(retry::never())
        .no_gzip()
        .user_agent(concat!("surehand/", env!("CARGO_PKG_VERSION")));
    configure(builder).build().map_err(|_| Error::internal())
}

/// The public authorities, and the system's. `SSL_CERT_FILE` and `SSL_CERT_DIR` take the place of the latter.
static ROOTS: LazyLock<RootCertStore> = LazyLock::new(|| {
    let mut roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    roots
});

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc")]
pub(crate) fn tls(authorities: &Authorities) -> Result<rustls::ClientConfig> {
    let mut roots = ROOTS.clone();
    roots.add_parsable_certificates(authorities.iter().cloned());
    let config = rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = config.with_safe_default_protocol_versions().map_err(|_| Error::internal())?;
    Ok(config.with_root_certificates(roots).with_no_client_auth())
}

/// The scheme is `http` if none is given. `None` if reqwest could not read it, as it would then silently go direct.
pub(crate) fn proxy_url(server: &str) -> Option<Url> {
    let url = Url::parse(&if server.contains("://") { server.into() } else { format!("http://{server}") }).ok()?;
    let has_known_scheme = matches!(url.scheme(), "http" | "https") || url.scheme().starts_with("socks");
    (has_known_scheme && !url.host_str()?.contains(['"', '`', '{', '}'])).then_some(url)
}

/// `bypass` has hosts with commas between. reqwest's own list knows no `*.example.com` and no `10.*`.
pub(crate) fn proxy(server: Option<Url>, bypass: &str) -> Proxy {
    let bypass = bypass.to_lowercase();
    let matches = |rule: &str, host: &str| match rule {
        _ if rule.starts_with(['*', '.']) => host.ends_with(rule.trim_start_matches('*')),
        _ if rule.ends_with(['*', '.']) => host.starts_with(rule.trim_end_matches('*')),
        _ => rule == host,
    };
    let is_bypassed = move |host: &str| bypass.split(',').any(|rule| matches(rule.trim(), host));
    Proxy::custom(move |url| server.clone().filter(|_| !url.host_str().is_some_and(&is_bypassed)))
}

/// The first variable that is set counts for every scheme. SOCKS is not built in.
pub(crate) fn proxy_from_env() -> Proxy {
    let names = ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];
    let server = names.into_iter().find_map(|name| proxy_url(&env::var(name).ok()?));
    let bypass = env::var("NO_PROXY").or_else(|_| env::var("no_proxy")).unwrap_or_default();
    proxy(server.filter(|url| !matches!(url.scheme(), "socks4" | "socks5")), &bypass)
}

pub(crate) async fn read_body(mut response: Response, max_bytes: usize) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(cause)? {
        body.extend_from_slice(&chunk);
        if body.len() > max_bytes {
            return Err(format!("the response body is larger than {max_bytes} bytes"));
        }
    }
    Ok(body)
}

/// What went wrong, without the URL, which may hold a key.
pub(crate) fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    match error.status() {
        Some(status) => format!("http status: {}", status.as_u16()),
        None if error.is_timeout() => "timeout".into(),
        None => describe(iter::successors(error.source(), |cause| (*cause).source()).last().unwrap_or(&error)),
    }
}

/// rustls gives only a type's name for the commonest faults of a certificate. They come wrapped in I/O errors.
pub(crate) fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    match (error.downcast_ref::<io::Error>().and_then(io::Error::get_ref), error.downcast_ref()) {
        (Some(inner), _) => describe(inner),
        (_, Some(rustls::Error::InvalidCertificate(rustls::CertificateError::UnknownIssuer))) => {
            "its certificate is from an unknown authority (to trust a private one, put its certificate in ca_certificates)".into()
        }
        (_, Some(rustls::Error::InvalidCertificate(rustls::CertificateError::Other(_)))) => {
            "its certificate is not fit for a server, as when it is an authority's own (CA:TRUE)".into()
        }
        _ => error.to_string(),
    }
}

/// For code that runs on a blocking thread, outside any runtime.
pub(crate) fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|_| Error::internal())?;
    let result = runtime.block_on(work);
    // Dropping it would wait for a DNS lookup that has timed out.
    runtime.shutdown_background();
    result
}
