//! Downloads the index and the archive of Chrome for Testing.

use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use reqwest::{Client, Response, redirect};
use serde::Deserialize;
use serde_json::Value;

use crate::authorities::Authorities;
use crate::driver::launch::places;
use crate::error::{Error, ErrorCode, Result};
use crate::http;

/// How long a server may take to accept a connection, to send anything more, or to send the index.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_INDEX_BYTES: usize = 4 << 20;
/// About five times the size of a real archive.
const MAX_ARCHIVE_BYTES: u64 = 1 << 30;

/// A build for this platform.
pub(super) struct Release {
    /// Only numbers and dots, and so safe as the name of a folder.
    pub version: String,
    pub url: String,
}

#[derive(Deserialize)]
struct Download {
    platform: String,
    url: String,
}

pub(super) fn client(index_url: &str, authorities: &Authorities) -> Result<Client> {
    http::client(authorities, |builder| {
        // The index has no checksums, so only TLS vouches for the archive: never fall back to HTTP.
        let builder = builder.https_only(!index_url.starts_with("http://")).proxy(http::proxy_from_env());
        builder.redirect(redirect::Policy::default()).referer(false).read_timeout(STALL_TIMEOUT)
    })
}

pub(super) async fn stable_release(client: &Client, url: &str, timeout: Duration) -> Result<Release> {
    let response = get(client, url, STALL_TIMEOUT.min(timeout)).await?;
    let json = http::read_body(response, MAX_INDEX_BYTES).await.map_err(|why| cannot_fetch(url, why))?;
    let index: Value = serde_json::from_slice(&json).map_err(|why| bad_index(url, why))?;

    let stable = &index["channels"]["Stable"];
    let version = String::deserialize(&stable["version"]).map_err(|why| bad_index(url, why))?;
    let downloads = Vec::<Download>::deserialize(&stable["downloads"]["chrome"]).map_err(|why| bad_index(url, why))?;
    if places::parse_version(&version).is_none() {
        return Err(bad_index(url, format!("{version:?} is not a version")));
    }
    let platform = places::platform();
    let download = downloads.into_iter().find(|download| download.platform == platform).ok_or_else(|| {
        Error::new(ErrorCode::Unsupported, format!("Chrome for Testing has no build for {platform}"))
            .with_hint("install the system's Chromium package")
    })?;
    Ok(Release { version, url: download.url })
}

pub(super) async fn download(client: &Client, url: &str, timeout: Duration, mut file: impl Write) -> Result<()> {
    let mut response = get(client, url, timeout).await?;
    let check_size = |bytes: u64| match bytes > MAX_ARCHIVE_BYTES {
        true => Err(cannot_fetch(url, format!("at {bytes} bytes it is too large to be a browser"))),
        false => Ok(()),
    };
    check_size(response.content_length().unwrap_or_default())?;
    let mut received = 0;
    while let Some(chunk) = response.chunk().await.map_err(|error| cannot_fetch(url, http::cause(error)))? {
        received += chunk.len() as u64;
        check_size(received)?;
        file.write_all(&chunk).map_err(|why| cannot_fetch(url, why))?;
    }
    Ok(())
}

async fn get(client: &Client, url: &str, timeout: Duration) -> Result<Response> {
    let response = client.get(url).timeout(timeout).send().await.and_then(Response::error_for_status);
    response.map_err(|error| cannot_fetch(url, http::cause(error)))
}

fn cannot_fetch(url: &str, why: impl Display) -> Error {
    Error::new(ErrorCode::InstallFailed, format!("could not fetch {url}: {why}")).with_hint(
        "check the network (HTTPS_PROXY names a proxy) and try again, or install the system's Chrome or Chromium package",
    )
}

fn bad_index(url: &str, why: impl Display) -> Error {
    Error::new(ErrorCode::InstallFailed, format!("{url} is not an index of Chrome for Testing: {why}"))
        .with_hint("the URL must serve last-known-good-versions-with-downloads.json")
}
