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

/// Names, with the values that are harmless. A tab keeps thousands of these, so each is one text: a NUL ends a header,
/// and a space ends its name.
#[derive(Clone, Debug, Default)]
pub(crate) struct HopHeaders(Box<str>);

#[derive(Clone, Debug)]
pub(crate) struct Hop {
    pub method: String,
    pub url: String,
    pub headers: HopHeaders,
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
    pub headers: HopHeaders,
    pub at: f64,
}

impl HopHeaders {
    pub(in crate::browser) fn of(headers: &HashMap<String, String>) -> Self {
        let write = |(name, value): (&String, &String)| match clip(name, LONGEST_NAME) {
            // One that is cut short might end in a part of a secret, which masking would not know.
            name if value.len() <= LONGEST_VALUE && is_harmless(&name) => format!("{name} {value}\0"),
            name => name + "\0",
        };
        let mut kept = Vec::from_iter(headers.iter().take(HEADERS_KEPT).map(write));
        kept.sort();
        Self(kept.concat().into())
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.0.split_terminator('\0').map(|it| it.split_once(' ').map_or((it, None), |(name, it)| (name, Some(it))))
    }
}

fn is_harmless(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    HARMLESS_HEADERS.split(' ').any(|known| if known.ends_with('-') { name.starts_with(known) } else { name == known })
}
