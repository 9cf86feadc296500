//! Requests as a HAR 1.2 file.

use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::browser::{Body, Exchange, Hop, HopHeaders, NoText, Part, Tab};
use crate::call::options;
use crate::error::Result;
use crate::model::{FilePath, Outcome, count, quote};
use crate::operation::operation;
use crate::policy::destination;
use crate::redact::{MASK, Secrets};
use crate::runtime::{Context, Task, compact_as, verified};
use crate::store;

/// HAR's size for what is not known.
const UNKNOWN: i64 = -1;

/// Saves the tab's last 3,000 requests as a HAR file, with secrets masked and no cookies.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ExportHar {
    /// A new file whose name ends in `.har`.
    #[schemars(with = "FilePath")]
    pub path: PathBuf,
    /// A part of the URL that the requests must have.
    pub url: Option<String>,
}
operation!(ExportHar, "export_har", Network, Read -> HarFile; Unrecorded);
options!(ExportHar { url: into String });

/// A HAR file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct HarFile {
    /// Where it was saved.
    #[schemars(with = "FilePath")]
    pub path: PathBuf,
    /// How many requests it holds. Each redirect counts as one.
    pub entries: usize,
}

compact_as!(HarFile, |_| String::new());

impl Task for ExportHar {
    const TIMEOUT_FACTOR: u32 = 6;

    async fn run(self, context: &Context<'_>) -> Result<Outcome<HarFile>> {
        let (path, tab) = (destination(&self.path, &["har"], &context.engine.homes)?, context.tab().await?);
        let exchanges = tab.with(|tab| Vec::from_iter(tab.journal.exchanges.all().cloned()))?;
        let mut entries = Vec::new();
        for exchange in exchanges {
            if context.engine.secrets().url_has(&exchange.url, self.url.as_deref()) {
                let bodies = bodies_of(&exchange, &tab).await?;
                entries.extend(Entries { exchange: &exchange, bodies, secrets: &context.engine.secrets() }.all());
            }
        }
        let file = HarFile { path: path.clone(), entries: entries.len() };
        let mut entries = Value::Array(entries);
        // As in any answer, a word is also a token if the page labels it as one.
        context.engine.vault.learn_tokens_in(&[&entries], &tab).await;
        context.engine.secrets().scrub_json(&mut entries, false);
        credentials_of(context, &tab).await?.scrub_json(&mut entries, false);
        let creator = json!({ "name": "surehand", "version": env!("CARGO_PKG_VERSION") });
        let har = json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } });
        store::unblock(move || store::create(&path, format!("{har:#}\n"))).await?;
        let reason = format!("{} holds {}", quote(&file.path.to_string_lossy()), count(file.entries, "request"));
        verified(file, reason)
    }
}

/// What the browser proves its login with. A login's response may hold the same under any name.
async fn credentials_of(context: &Context<'_>, tab: &Tab) -> Result<Secrets> {
    // The extension cannot read the jar. It adds only the cookies that no request of this tab has carried.
    let jar = context.browser().await?.cookies().await.unwrap_or_default();
    let mut credentials = tab.with(|tab| tab.journal.exchanges.credentials.clone())?;
    jar.iter().filter_map(|cookie| cookie["value"].as_str()).for_each(|value| credentials.add(value));
    let mut secrets = Secrets::default();
    credentials.all().for_each(|it| secrets.add_whole(it));
    Ok(secrets)
}

/// What was sent, and what came back to an API call. HTML is left out: only the rendered page tells which of its words
/// are tokens.
async fn bodies_of(exchange: &Exchange, tab: &Tab) -> Result<[Body; 2]> {
    let is_data = exchange.is_fetch() && !exchange.media_type.contains("html");
    let got = if is_data { tab.body(exchange, Part::Response).await? } else { Err(NoText::NotKept) };
    Ok([tab.body(exchange, Part::Request).await?, got])
}

/// Writes an entry for each hop of an exchange. Every text from the page or the server is masked on its way in.
struct Entries<'a> {
    exchange: &'a Exchange,
    bodies: [Body; 2],
    secrets: &'a Secrets,
}

impl Entries<'_> {
    fn all(&self) -> Vec<Value> {
        let hops = &self.exchange.hops;
        hops.iter().enumerate().map(|(nth, hop)| self.entry(hop, nth + 1 == hops.len())).collect()
    }

    fn entry(&self, hop: &Hop, is_last: bool) -> Value {
        let millis = |from: f64, to: f64| ((to - from).max(0.0) * 1e6).round() / 1e3;
        let answered_at = hop.response.as_ref().map(|response| response.at).or(hop.ended_at).unwrap_or(hop.sent_at);
        let (wait, receive) =
            (millis(hop.sent_at, answered_at), millis(answered_at, hop.ended_at.unwrap_or(answered_at)));
        let started = UNIX_EPOCH + Duration::try_from_secs_f64(hop.wall_time).unwrap_or_default();
        json!({
            "startedDateTime": humantime::format_rfc3339_millis(started).to_string(),
            "time": wait + receive,
            "request": self.request(hop),
            "response": self.response(hop, is_last),
            "cache": {},
            "timings": { "send": 0, "wait": wait, "receive": receive },
        })
    }

    fn request(&self, hop: &Hop) -> Value {
        let url = self.secrets.scrub_body(&hop.url);
        let query = url.split('#').next().and_then(|url| url.split_once('?')).unwrap_or_default().1;
        let query =
            url::form_urlencoded::parse(query.as_bytes()).map(|(name, value)| json!({ "name": name, "value": value }));
        let mut request = json!({
            "method": self.secrets.scrub_body(&hop.method),
            "url": url,
            "httpVersion": hop.response.as_ref().map_or("", |response| &response.protocol),
            "cookies": [],
            "headers": self.headers(&hop.headers),
            "queryString": Vec::from_iter(query),
            "headersSize": UNKNOWN,
            "bodySize": UNKNOWN,
        });
        // A redirect that keeps the method sends the body again.
        if self.exchange.has_body && hop.method == self.exchange.method {
            request["postData"] = self.content(&hop.headers, Some(&self.bodies[0]));
        }
        request
    }

    /// With no response the status is 0, and `_error` says why, as in the files that Chrome writes.
    fn response(&self, hop: &Hop, is_last: bool) -> Value {
        let response = hop.response.as_ref();
        let headers = &response.map(|response| response.headers.clone()).unwrap_or_default();
        let mut content = self.content(headers, is_last.then_some(&self.bodies[1]));
        content["size"] = json!(if is_last { self.exchange.bytes_received } else { 0 });
        let mut json = json!({
            "status": response.map_or(0, |response| response.status),
            "statusText": self.secrets.scrub_body(response.map_or("", |response| &response.status_text)),
            "httpVersion": response.map_or("", |response| &response.protocol),
            "cookies": [],
            "headers": self.headers(headers),
            "content": content,
            "redirectURL": self.value_of("location", headers),
            "headersSize": UNKNOWN,
            "bodySize": UNKNOWN,
        });
        if let Some(error) = self.exchange.whole_summary().error.filter(|_| is_last) {
            json["_error"] = self.secrets.scrub_body(&error).into();
        }
        json
    }

    fn content(&self, headers: &HopHeaders, body: Option<&Body>) -> Value {
        let mut content = json!({ "mimeType": self.value_of("content-type", headers) });
        match body {
            Some(Ok(text)) => content["text"] = self.secrets.scrub_body(text).into(),
            Some(Err(NoText::Binary)) => content["comment"] = "the body is not text".into(),
            Some(Err(NoText::NotKept)) => content["comment"] = "the body is not kept".into(),
            None => {}
        }
        content
    }

    fn headers(&self, headers: &HopHeaders) -> Value {
        let masked = |text| self.secrets.scrub_body(text);
        headers
            .all()
            .map(|(name, value)| json!({ "name": masked(name), "value": masked(value.unwrap_or(MASK)) }))
            .collect()
    }

    fn value_of(&self, name: &str, headers: &HopHeaders) -> String {
        let value = headers.all().find(|(own, _)| own.eq_ignore_ascii_case(name)).and_then(|(_, value)| value);
        self.secrets.scrub_body(value.unwrap_or_default())
    }
}
