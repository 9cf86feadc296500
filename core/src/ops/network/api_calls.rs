//! The page's own API calls, with their bodies.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::browser::{Body, Exchange, NoText, Part, Resource, Tab};
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Outcome, Request, count, one_line};
use crate::operation::operation;
use crate::redact::Secrets;
use crate::runtime::{Compact, Context, Task, observed};

const CALLS_LISTED: usize = 20;
const CHARS_IN_A_LIST: usize = 400;
const CHARS_OF_ONE_CALL: usize = 16_000;

/// Lists the tab's `fetch` and XHR calls with their bodies, to find where a site's data comes from.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ApiCalls {
    /// Only those whose URL contains this.
    pub url: Option<String>,
    /// Only those with this HTTP method.
    pub method: Option<String>,
    /// Only those whose request or response body contains this text, in any letter case.
    pub contains: Option<String>,
    /// Whether to list only those that failed.
    #[serde(default)]
    pub failed_only: bool,
    /// How many of the newest to list: 20 by default.
    pub limit: Option<usize>,
    /// The `number` of one call, to read more of its bodies.
    pub call: Option<u64>,
    /// Size limit for each body: 400 by default, 16,000 with `call`, 0 for none.
    pub max_chars: Option<usize>,
    /// Where to continue in the bodies: the `cursor` from a call's `notes`.
    pub cursor: Option<usize>,
}
operation!(ApiCalls, "api_calls", Network, Read -> ApiCallList; Unrecorded);
options!(ApiCalls {
    url: into String, method: into String, contains: into String, failed_only: bool, limit: usize, call: u64,
    max_chars: usize, cursor: usize,
});

/// API calls of a tab.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ApiCallList {
    /// Oldest first.
    pub calls: Vec<ApiCall>,
}

/// One API call. Its headers are never included.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ApiCall {
    /// Its number, to pass as `call`.
    pub number: u64,
    /// Its method and URL, and how it ended.
    pub request: Request,
    /// The media type of the response.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content_type: Option<String>,
    /// What was sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_body: Option<String>,
    /// What came back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response_body: Option<String>,
    /// What was left out of the bodies, and how to get it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Compact for ApiCallList {
    fn compact(&self) -> String {
        let mut lines = Vec::new();
        for call in &self.calls {
            lines.push(format!("call {}: {}", call.number, call.request));
            for (label, body) in [("sent", &call.request_body), ("got", &call.response_body)] {
                // On one line, so that no part of a body can pass for a line of the answer.
                let words = body.iter().map(|body| one_line(body));
                lines.extend(words.map(|words| format!("  {label}: {words}")));
            }
            lines.extend(call.notes.iter().map(|note| format!("  note: {note}")));
        }
        lines.join("\n")
    }
}

impl Task for ApiCalls {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<ApiCallList>> {
        let tab = context.tab().await?;
        let mut unread = self.admitted(&tab, &context.engine.secrets())?;
        if let Some(number) = self.call.filter(|_| unread.is_empty()) {
            return Err(Error::new(ErrorCode::NotFound, format!("the tab has no such API call {number}"))
                .with_hint("api_calls with no filter lists those that are kept"));
        }
        let (mut calls, mut unsearched) = (Vec::new(), 0);
        while calls.len() < self.limit.unwrap_or(CALLS_LISTED) && Instant::now() < context.deadline() {
            let Some(mut exchange) = unread.pop() else { break };
            exchange.url = context.engine.secrets().scrub_body(&exchange.url);
            let bodies = [tab.body(&exchange, Part::Request).await?, tab.body(&exchange, Part::Response).await?];
            // Mask first, or truncating or searching could reveal part of a password.
            let bodies = bodies.map(|body| body.map(|text| context.engine.secrets().scrub_body(&text)));
            match self.contains.is_none() || bodies.iter().flatten().any(|text| self.match_in(text).is_some()) {
                true => calls.push(self.present(&exchange, bodies)),
                false => unsearched += usize::from(bodies.contains(&Err(NoText::NotKept))),
            }
        }
        calls.reverse();
        let reason = [
            Some(format!("listed {}", count(calls.len(), "API call"))),
            (!unread.is_empty()).then(|| format!("left out {} older: filter, or raise limit", unread.len())),
            (unsearched > 0).then(|| format!("could not search {unsearched} whose body is not kept")),
        ];
        observed(ApiCallList { calls }, reason.into_iter().flatten().collect::<Vec<_>>().join(", and "))
    }
}

impl ApiCalls {
    fn admitted(&self, tab: &Tab, secrets: &Secrets) -> Result<Vec<Exchange>> {
        let admits = |exchange: &&Exchange| {
            exchange.resource == Resource::Fetch
                && self.call.is_none_or(|number| exchange.sent_at.number() == number)
                && self.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(&exchange.method))
                && (!self.failed_only || exchange.has_failed())
                && secrets.url_has(&exchange.url, self.url.as_deref())
        };
        tab.with(|tab| tab.journal.exchanges.all().filter(admits).cloned().collect())
    }

    /// How many characters come before the text that is searched for.
    fn match_in(&self, body: &str) -> Option<usize> {
        let (wanted, body) = (self.contains.as_ref()?.to_lowercase(), body.to_lowercase());
        // Many servers write JSON in ASCII.
        let escape = |unit: u16| match char::from_u32(unit.into()).filter(char::is_ascii) {
            Some(letter) => letter.to_string(),
            None => format!("\\u{unit:04x}"),
        };
        let escaped = |text: &str| text.encode_utf16().map(escape).collect::<String>().to_lowercase();
        let spellings = [escaped(self.contains.as_ref()?), escaped(&wanted), wanted];
        spellings.iter().find_map(|spelling| body.find(spelling)).map(|at| body[..at].chars().count())
    }

    fn present(&self, exchange: &Exchange, [sent, got]: [Body; 2]) -> ApiCall {
        let (number, mut notes) = (exchange.sent_at.number(), Vec::new());
        let mut shown = |name: &str, body: Body| {
            let (text, note) = match body {
                Ok(text) => self.excerpt(&text, number),
                Err(NoText::Binary) => (String::new(), Some("is not text".into())),
                Err(NoText::NotKept) => (String::new(), Some("is not kept: it is old, long or not read yet".into())),
            };
            notes.extend(note.map(|note| format!("the {name} body {note}")));
            Some(text).filter(|text| !text.is_empty())
        };
        ApiCall {
            number,
            request: exchange.whole_summary(),
            content_type: Some(exchange.media_type.clone()).filter(|name| !name.is_empty()),
            request_body: shown("request", sent),
            response_body: shown("response", got),
            notes,
        }
    }

    /// The part of a body that fits the budget and shows the match, and a note if that is not all.
    fn excerpt(&self, body: &str, number: u64) -> (String, Option<String>) {
        let budget = match self.max_chars {
            Some(0) => usize::MAX,
            given => given.unwrap_or(if self.call.is_some() { CHARS_OF_ONE_CALL } else { CHARS_IN_A_LIST }),
        };
        let length = body.chars().count();
        let around_match = || self.match_in(body).filter(|_| length > budget).map(|at| at.saturating_sub(budget / 4));
        let start = self.cursor.or_else(around_match).unwrap_or(0).min(length);
        let end = start.saturating_add(budget).min(length);
        let note = (start < end && end - start < length).then(|| {
            let rest = if end < length { format!(": read on with call {number} and cursor {end}") } else { "".into() };
            format!("is cut to characters {start} to {end} of {length}{rest}")
        });
        (body.chars().skip(start).take(end - start).collect(), note)
    }
}
