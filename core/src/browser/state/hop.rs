//! The headers and times of one request on the wire, as a HAR file needs them. Each redirect begins another.

use std::collections::HashMap;

use crate::model::clip;

const HEADERS_KEPT: usize = 60;
const LONGEST_NAME: usize = 100;
const LONGEST_VALUE: usize = 2000;
/// Any other header may hold a credential, so only its name is kept. A name that ends in `-` stands for all that begin so.
const HARMLESS_HEADERS: &str = "accept accept- access-control- age allow cache-control connection content-encoding \
    content-language content-length content-range content-type cross-origin- date etag expires if-modified-since \
    if-none-match last-modified location origin pragma range referer referrer-policy retry-after sec-ch- sec-fetch- server \
    strict-transport-security transfer-encoding upgrade-insecure-requests user-agent vary x-content-type-options \
    x-frame-options x-ratelimit- x-requested-with";

/// A name, and its value if that is harmless.
pub(crate) type Header = (String, Option<String>);

#[derive(Clone, Debug)]
pub(crate) struct Hop {
    pub method: String,
    pub url: String,
    pub headers: Vec<Header>,
    /// In seconds since 1970.
    pub wall_time: f64,
    /// In seconds, by a clock of the browser's that only runs forward. So are the other times.
    pub sent_at: f64,
    pub response: Option<HopResponse>,
    pub ended_at: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct HopResponse {
    pub status: u16,
    pub status_text: String,
    /// Such as `http/1.1` or `h2`.
    pub protocol: String,
    pub headers: Vec<Header>,
    pub at: f64,
}

pub(in crate::browser) fn harmless(headers: &HashMap<String, String>) -> Vec<Header> {
    let keep = |(name, value): (&String, &String)| {
        let lower = name.to_ascii_lowercase();
        let is_it = |known: &str| if known.ends_with('-') { lower.starts_with(known) } else { lower == known };
        // One that is cut short might end in a part of a secret, which masking would not know.
        let is_kept = value.len() <= LONGEST_VALUE && HARMLESS_HEADERS.split(' ').any(is_it);
        (clip(name, LONGEST_NAME), is_kept.then(|| value.clone()))
    };
    let mut kept = Vec::from_iter(headers.iter().take(HEADERS_KEPT).map(keep));
    kept.sort();
    kept
}
