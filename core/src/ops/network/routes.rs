//! Blocking and mocking.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::browser::MockResponse;
use crate::call::options;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{Headers, OptionalJson, Outcome, count};
use crate::netguard::{Route, checked_headers};
use crate::operation::operation;
use crate::runtime::{Context, Task, verified};

const LONGEST_BODY: usize = 8 << 20;

/// Blocks matching requests before they are sent, in every tab, until `clear_routes`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BlockRequests {
    /// Part of the URL, or with `*` a pattern for all of it.
    pub url: String,
    /// The method; any if not given.
    pub method: Option<String>,
    /// How many requests to block; all if not given.
    pub times: Option<usize>,
}
operation!(BlockRequests, "block_requests", Network, Configure -> ());
options!(BlockRequests { method: into String, times: usize });

impl Task for BlockRequests {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        add(context, Route::new(self.url, self.method, self.times, None)?, "are blocked").await
    }
}

/// Gives matching requests a mock response, in every tab, until `clear_routes`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MockRequests {
    /// Part of the URL, or with `*` a pattern for all of it.
    pub url: String,
    /// The method; any if not given.
    pub method: Option<String>,
    /// How many requests to mock; all if not given.
    pub times: Option<usize>,
    /// The response status: 200 by default.
    pub status: Option<u16>,
    /// The response headers.
    pub headers: Option<Headers>,
    /// The response body, as text.
    pub body: Option<String>,
    /// The response body, as a JSON value.
    #[serde(default)]
    #[schemars(with = "OptionalJson")]
    pub json: Option<Value>,
}
operation!(MockRequests, "mock_requests", Network, Configure -> ());
options!(MockRequests {
    method: into String, times: usize, status: u16, headers: into Headers, body: into String, json: into Value,
});

impl MockRequests {
    fn answer(&self) -> Result<MockResponse> {
        let invalid = |message: &str, hint| Error::invalid(message).with_hint(hint);
        let status = self.status.unwrap_or(200);
        if !(200..600).contains(&status) {
            return Err(invalid("the status is not from 200 to 599", "block_requests makes a request fail"));
        }
        let (body, content_type) = match (&self.body, &self.json) {
            (Some(_), Some(_)) => return Err(invalid("both body and json are given", "give one of them")),
            (None, Some(json)) => (json.to_string(), "application/json"),
            (body, None) => (body.clone().unwrap_or_default(), "text/plain; charset=utf-8"),
        };
        if body.len() > LONGEST_BODY {
            return Err(Error::new(ErrorCode::LimitExceeded, "the body is longer than 8 MiB"));
        }
        let mut headers = self.headers.as_ref().map(checked_headers).transpose()?.unwrap_or_default();
        if !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")) {
            headers.push(("content-type".into(), content_type.into()));
        }
        Ok(MockResponse { status, headers, body: body.into() })
    }
}

impl Task for MockRequests {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        let answer = self.answer()?;
        if answer.redirects() {
            context.check_no_secret_is_held("a mocked redirect").await?;
        }
        let effect = format!("are mocked with HTTP {}", answer.status);
        add(context, Route::new(self.url, self.method, self.times, Some(answer))?, &effect).await
    }
}

async fn add(context: &Context<'_>, route: Route, effect: &str) -> Result<Outcome<()>> {
    let reason = format!("{} {effect}", route.describe());
    context.tab().await?;
    context.engine.guard.routes.lock().add(route)?;
    apply_routes(context, reason).await
}

async fn apply_routes(context: &Context<'_>, reason: String) -> Result<Outcome<()>> {
    context.record.note_input_sent();
    context.browser().await?.sync_interception().await?;
    verified((), reason)
}

/// Removes the routes that `block_requests` and `mock_requests` made.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ClearRoutes {
    /// Remove only the routes that were made with exactly this `url`. By default, all are removed.
    pub url: Option<String>,
}
operation!(ClearRoutes, "clear_routes", Network, Configure -> ());
options!(ClearRoutes { url: into String });

impl Task for ClearRoutes {
    async fn run(self, context: &Context<'_>) -> Result<Outcome<()>> {
        context.tab().await?;
        let removed = context.engine.guard.routes.lock().remove(self.url.as_deref())?;
        let hits = count(removed.iter().map(|route| route.hits).sum(), "request");
        apply_routes(context, format!("removed {}, which had taken {hits}", count(removed.len(), "route"))).await
    }
}
