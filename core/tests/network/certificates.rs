//! Servers whose certificate is from a private authority.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use surehand::Verdict::{Failed, Verified};
use surehand::{Config, ErrorCode, SecretSource, Service, Session};
use tempfile::TempDir;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::ring;

use crate::support::{Judged, Site, config, refused};

crate::about!(Engine);

struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    folder: TempDir,
}

impl Authority {
    fn new() -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "Test authority");
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        Self { issuer, folder: tempfile::tempdir().unwrap() }
    }

    /// A bundle of two files, each as Notepad saves it.
    fn file(&self) -> PathBuf {
        let path = self.folder.path().join("ca.pem");
        let saved = |it: &Self| format!("\u{feff}{}", it.issuer.pem().replace("\r", "").replace('\n', "\r\n"));
        fs::write(&path, saved(&Self::new()) + &saved(self)).unwrap();
        path
    }
}

/// A site behind TLS, with a certificate for `localhost`.
struct SecureSite {
    origin: String,
    _tasks: JoinSet<()>,
}

impl SecureSite {
    /// It sends the certificate of `claimed` along, whether or not that has signed its own.
    async fn new(signer: &Authority, claimed: &Authority) -> Self {
        let key = KeyPair::generate().unwrap();
        let own = CertificateParams::new(["localhost".into()]).unwrap().signed_by(&key, &signer.issuer).unwrap();
        let chain = vec![own.der().clone(), claimed.issuer.der().clone()];
        #[allow(deprecated, reason = "the engine uses ring too")]
        let tls = ServerConfig::builder_with_provider(ring::default_provider().into());
        let tls = tls
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(chain, key.into())
            .unwrap();
        let (acceptor, listener) = (TlsAcceptor::from(Arc::new(tls)), TcpListener::bind("127.0.0.1:0").await.unwrap());
        let (origin, site) =
            (format!("https://localhost:{}", listener.local_addr().unwrap().port()), Site::new().await);
        site.page("/", "<h1>Intranet</h1>");
        let mut tasks = JoinSet::new();
        tasks.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (accepted, plain) = (acceptor.accept(stream), site.origin.replace("http://", ""));
                tokio::spawn(async {
                    tokio::io::copy_bidirectional(&mut accepted.await?, &mut TcpStream::connect(plain).await?).await
                });
            }
        });
        Self { origin, _tasks: tasks }
    }

    async fn session(&self, config: Config) -> Session {
        let key = SecretSource::value("intranet-key-1").origin(&self.origin);
        let config = config.service("intranet", Service::new(format!("{}/api", self.origin))).secret("intranet", key);
        Session::launch_with(config).await.unwrap()
    }
}

#[tokio::test]
async fn a_private_authority_is_trusted_once_it_is_named() {
    let authority = Authority::new();
    let site = SecureSite::new(&authority, &authority).await;

    let trusting = site.session(config().ca_certificates(authority.file())).await;
    trusting.goto(&site.origin).expect_text("Intranet").await.is(Verified);
    assert!(trusting.api("intranet", "/staff").await.unwrap().ok);

    let wary = site.session(config()).await;
    wary.goto(&site.origin).await.says(Failed, "ca_certificates");
    refused(wary.api("intranet", "/staff").await, ErrorCode::Unreachable, "ca_certificates");
}

#[tokio::test]
async fn a_binary_file_as_windows_exports_it_is_trusted_too() {
    let authority = Authority::new();
    let (site, path) = (SecureSite::new(&authority, &authority).await, authority.folder.path().join("ca.cer"));
    fs::write(&path, authority.issuer.der()).unwrap();
    let session = site.session(config().ca_certificates(path)).await;
    session.goto(&site.origin).expect_text("Intranet").await.is(Verified);
    assert!(session.api("intranet", "/staff").await.unwrap().ok);
}

#[tokio::test]
async fn certificates_are_still_checked() {
    let (trusted, other) = (Authority::new(), Authority::new());
    let (honest, forged) = (SecureSite::new(&trusted, &trusted).await, SecureSite::new(&other, &trusted).await);
    let session = forged.session(config().ca_certificates(trusted.file())).await;
    session.goto(&forged.origin).await.says(Failed, "ERR_CERT");
    session.goto(honest.origin.replace("localhost", "127.0.0.1")).await.says(Failed, "ERR_CERT_COMMON_NAME_INVALID");
    refused(session.api("intranet", "/staff").await, ErrorCode::Unreachable, "certificate");
}

#[tokio::test]
async fn a_named_profile_forgets_an_authority_that_is_no_longer_named() {
    let (authority, home) = (Authority::new(), tempfile::tempdir().unwrap());
    let site = SecureSite::new(&authority, &authority).await;
    let kept = config().home(home.path()).vault(surehand::VaultKind::File).profile("work");
    for (config, verdict) in [(kept.clone().ca_certificates(authority.file()), Verified), (kept, Failed)] {
        let session = Session::launch_with(config).await.unwrap();
        session.goto(&site.origin).await.is(verdict);
        session.close().await;
    }
}

#[tokio::test]
async fn a_file_with_no_good_certificate_is_refused() {
    let authority = Authority::new();
    let damaged = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n".as_bytes();
    for (content, words) in [(&b"\r\n"[..], "holds no certificate"), (damaged, "damaged")] {
        let path = authority.file();
        fs::write(&path, content).unwrap();
        refused(Session::launch_with(config().ca_certificates(path)).await, ErrorCode::InvalidConfig, words);
    }
}
