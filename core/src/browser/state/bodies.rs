//! The bodies of a tab's API calls. The browser forgets them with their document, so the latest are copied.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, ready};
use serde::Deserialize;

use super::exchange::Exchange;
use super::time::Moment;
use crate::driver::cdp::domains::network;
use crate::driver::cdp::{Connection, Reply};
use crate::error::Result;

const BYTES_KEPT: usize = 16 << 20;
const LONGEST_COPY: usize = 1 << 20;
/// Added to the size of each copy, which bounds their number.
const OVERHEAD: usize = 2 << 10;

/// Its text, or why there is none.
pub(crate) type Body = Result<String, NoText>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NoText {
    Binary,
    NotKept,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Request,
    Response,
}

/// A copy is asked for at once, and parsed only if someone wants it.
type LazyBody = Shared<BoxFuture<'static, Body>>;

#[derive(Default)]
pub(crate) struct Bodies {
    copies: BTreeMap<(Moment, Part), (LazyBody, usize)>,
    bytes: usize,
}

impl Bodies {
    pub(in crate::browser) fn copy_request(&mut self, sent_at: Moment, body: String) {
        self.keep((sent_at, Part::Request), body.len(), ready(as_text(body)).boxed());
    }

    pub(in crate::browser) fn copy_response(&mut self, connection: &Connection, exchange: &Exchange) {
        if exchange.status != Some(204) && exchange.bytes_received <= LONGEST_COPY {
            let reply = connection.send(Some(&exchange.session), network::GetResponseBody::new(exchange.id.clone()));
            self.keep((exchange.sent_at, Part::Response), exchange.bytes_received, read_body(reply).boxed());
        }
    }

    pub(in crate::browser) fn get(&self, sent_at: Moment, part: Part) -> Option<LazyBody> {
        self.copies.get(&(sent_at, part)).map(|(body, _)| body.clone())
    }

    pub(in crate::browser) fn forget(&mut self, sent_at: Moment) {
        for part in [Part::Request, Part::Response] {
            self.bytes -= self.copies.remove(&(sent_at, part)).map_or(0, |(_, size)| size);
        }
    }

    fn keep(&mut self, key: (Moment, Part), size: usize, body: BoxFuture<'static, Body>) {
        let replaced = self.copies.insert(key, (body.shared(), size + OVERHEAD));
        self.bytes = self.bytes + size + OVERHEAD - replaced.map_or(0, |(_, size)| size);
        while self.bytes > BYTES_KEPT
            && let Some((_, (_, size))) = self.copies.pop_first()
        {
            self.bytes -= size;
        }
    }
}

pub(crate) async fn read_body(reply: Reply) -> Body {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Encoded {
        #[serde(alias = "postData")]
        body: String,
        #[serde(default)]
        base64_encoded: bool,
    }
    match reply.read().await.map_err(|_| NoText::NotKept)? {
        Encoded { body, base64_encoded: false } => as_text(body),
        Encoded { body, .. } => {
            let text = BASE64_STANDARD.decode(body).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            as_text(text.ok_or(NoText::Binary)?)
        }
    }
}

/// The browser gives some binary bodies as if they were Latin-1.
fn as_text(body: String) -> Body {
    if body.bytes().any(|byte| byte < b' ' && !byte.is_ascii_whitespace()) { Err(NoText::Binary) } else { Ok(body) }
}
