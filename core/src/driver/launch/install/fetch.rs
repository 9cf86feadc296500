//! Talks to the servers of Chrome for Testing.

use std::fmt::Display;
use std::io::{self, Read, Write};
use std::time::Duration;

use serde::Deserialize;
use ureq::{Agent, Body};

use super::InstallOptions;
use crate::driver::launch::places;
use crate::error::{Error, ErrorCode, Result};

/// How long a server may take to accept a connection, to send anything more, or to send the index.
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_INDEX_BYTES: u64 = 4 << 20;
/// About five times the size of a real archive.
const MAX_ARCHIVE_BYTES: u64 = 1 << 30;

/// A build for this platform.
pub(super) struct Release {
    /// Only numbers and dots, and so safe as the name of a folder.
    pub version: String,
    pub url: String,
}

#[derive(Deserialize)]
struct Index {
    channels: Channels,
}

#[derive(Deserialize)]
struct Channels {
    #[serde(rename = "Stable")]
    stable: Channel,
}

#[derive(Deserialize)]
struct Channel {
    version: String,
    downloads: Downloads,
}

#[derive(Deserialize)]
struct Downloads {
    chrome: Vec<Download>,
}

#[derive(Deserialize)]
struct Download {
    platform: String,
    url: String,
}

pub(super) struct Client<'a> {
    agent: Agent,
    options: &'a InstallOptions,
}

impl<'a> Client<'a> {
    pub fn new(options: &'a InstallOptions) -> Self {
        let config = crate::http::agent()
            // The index has no checksums, so TLS is all that vouches for the archive: never step down from it.
            .https_only(!options.index_url.starts_with("http://"))
            .timeout_connect(Some(PATIENCE))
            .timeout_per_read(Some(PATIENCE))
            .build();
        Self { agent: config.into(), options }
    }

    pub fn stable_release(&self) -> Result<Release> {
        let url = &self.options.index_url;
        let body = self.get(url, PATIENCE.min(self.options.timeout))?;
        let json =
            body.into_with_config().limit(MAX_INDEX_BYTES).read_to_vec().map_err(|why| cannot_fetch(url, why))?;
        let index: Index = serde_json::from_slice(&json).map_err(|why| bad_index(url, why))?;

        let Channel { version, downloads } = index.channels.stable;
        if places::parse_version(&version).is_none() {
            return Err(bad_index(url, format!("{version:?} is not a version")));
        }
        let platform = places::platform();
        let download =
            downloads.chrome.into_iter().find(|download| download.platform == platform).ok_or_else(|| {
                Error::new(ErrorCode::Unsupported, format!("Chrome for Testing has no build for {platform}"))
                    .with_hint("install the system's Chromium package")
            })?;
        Ok(Release { version, url: download.url })
    }

    pub fn download(&self, url: &str, file: &mut impl Write, is_cancelled: &dyn Fn() -> bool) -> Result<()> {
        const STEP_BYTES: u64 = 64 << 10;
        let body = self.get(url, self.options.timeout)?;
        if let Some(bytes) = body.content_length().filter(|&bytes| bytes > MAX_ARCHIVE_BYTES) {
            return Err(cannot_fetch(url, format!("at {bytes} bytes it is too large to be a browser")));
        }
        let mut body = body.into_with_config().limit(MAX_ARCHIVE_BYTES).reader();
        while io::copy(&mut body.by_ref().take(STEP_BYTES), file).map_err(|why| cannot_fetch(url, why))? > 0 {
            if is_cancelled() {
                return Err(Error::new(ErrorCode::Cancelled, "the download was cancelled"));
            }
        }
        Ok(())
    }

    fn get(&self, url: &str, timeout: Duration) -> Result<Body> {
        let request = self.agent.get(url).config().timeout_global(Some(timeout)).build();
        Ok(request.call().map_err(|why| cannot_fetch(url, why))?.into_body())
    }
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
