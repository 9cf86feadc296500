//! The awaitable builder that every typed method returns.

use std::fmt;
use std::future::IntoFuture;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::model::{DialogAnswer, Expect, ExpectedRequest, ExpectedValue, Failure, Outcome, Target};
use crate::operation::{Acts, BoxFuture, Dispatch, Operation, ParentCall};

/// A call that has not started. Add options, then `.await` it. Dropping its future cancels it.
#[must_use = "a call does nothing until it is awaited"]
pub struct Call<O> {
    /// `None` for a step of another operation.
    session: Option<Arc<dyn Dispatch>>,
    request: Value,
    strict: bool,
    operation: PhantomData<fn() -> O>,
}

impl<O: Operation> Call<O> {
    pub(crate) fn new() -> Self {
        Self { session: None, request: json!({ "op": O::NAME }), strict: true, operation: PhantomData }
    }

    pub(crate) fn on(self, session: Arc<dyn Dispatch>) -> Self {
        Self { session: Some(session), ..self }
    }

    /// Applies an option if there is a value for it.
    pub(crate) fn maybe<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }

    pub(crate) fn with(mut self, field: &str, value: impl Serialize) -> Self {
        // Only a path that is not UTF-8 cannot be written. Its field is then reported as missing.
        self.request[field] = serde_json::to_value(value).unwrap_or_default();
        self
    }

    pub(crate) fn with_entry(mut self, field: &str, key: &str, value: impl Serialize) -> Self {
        self.request[field][key] = serde_json::to_value(value).unwrap_or_default();
        self
    }

    /// Runs it in this tab instead of the current one.
    pub fn tab(self, id: impl Into<String>) -> Self {
        self.with("tab", id.into())
    }

    /// Sets its timeout.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.with("timeout_ms", millis(timeout))
    }

    /// With `false`, a call that was carried out returns its outcome, good or bad, unless it was cut short with no data
    /// to give.
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }
}

impl<O> Call<O> {
    /// A call with no parameters on the same session, as strict as this one and with its timeout.
    pub(crate) fn followed_by<Next: Operation>(&self) -> Call<Next> {
        let next = Call::<Next>::new().with("timeout_ms", &self.request["timeout_ms"]);
        Call { session: self.session.clone(), strict: self.strict, ..next }
    }
}

impl<O: Acts> Call<O> {
    fn expecting(self, field: &str, value: impl Serialize) -> Self {
        self.with_entry("expect", field, value)
    }

    /// Expects all that `expect` holds, in the place of any earlier expectation.
    pub fn expect_all(self, expect: Expect) -> Self {
        self.with("expect", expect)
    }

    /// Expects the page to show a text.
    pub fn expect_text(self, text: impl Into<String>) -> Self {
        self.expecting("text", text.into())
    }

    /// Expects the page to show all of these texts.
    pub fn expect_texts(self, texts: impl IntoIterator<Item: Into<String>>) -> Self {
        self.expecting("texts", crate::model::all::<String>(texts))
    }

    /// Expects a line of the page's text to match a regular expression.
    pub fn expect_pattern(self, pattern: impl Into<String>) -> Self {
        self.expecting("pattern", pattern.into())
    }

    /// Expects a field to hold a value.
    pub fn expect_value(self, value: ExpectedValue) -> Self {
        self.expecting("value", value)
    }

    /// Expects a text or an element to go.
    pub fn expect_gone(self, target: impl Into<Target>) -> Self {
        self.expecting("gone", target.into())
    }

    /// Expects the URL to contain this, or with `*` to match this pattern.
    pub fn expect_url(self, url: impl Into<String>) -> Self {
        self.expecting("url", url.into())
    }

    /// Expects an element to show.
    pub fn expect_visible(self, target: impl Into<Target>) -> Self {
        self.expecting("visible", target.into())
    }

    /// Expects a request.
    pub fn expect_request(self, request: ExpectedRequest) -> Self {
        self.expecting("request", request)
    }

    /// Expects the download of a file whose name holds this part.
    pub fn expect_download(self, name: impl Into<String>) -> Self {
        self.expecting("download", name.into())
    }

    /// Answers a native dialog such as `confirm()`, if the action opens one.
    pub fn dialog(self, answer: DialogAnswer) -> Self {
        self.with("dialog", answer)
    }
}

impl<O: Operation> IntoFuture for Call<O> {
    type Output = Result<Outcome<O::Output>, Failure>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move {
            let outcome = self.session.ok_or_else(Error::internal)?.dispatch(self.request, ParentCall::default()).await;
            let is_returned = outcome.is_returned(self.strict);
            match O::Output::deserialize(&outcome.data) {
                Ok(data) if is_returned => {
                    Ok(Outcome { ok: outcome.ok, data, error: outcome.error, verify: outcome.verify })
                }
                _ => Err(outcome.into()),
            }
        })
    }
}

/// The request that it would send, as a step for `batch`.
impl<O> From<Call<O>> for Value {
    fn from(call: Call<O>) -> Self {
        call.request
    }
}

/// The parameters are left out: one may be a password.
impl<O: Operation> fmt::Debug for Call<O> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Call").field(&O::NAME).finish()
    }
}

pub(crate) fn millis(duration: Duration) -> u64 {
    u64::try_from(duration.as_millis()).unwrap_or(u64::MAX)
}

/// Gives an operation's builder a method for each optional parameter. `into T` takes `impl Into<T>`, and `each T` a
/// list of those.
macro_rules! options {
    ($operation:ty { $($field:ident: $kind:ident $($type:ident $(<$item:ident>)?)?),* $(,)? }) => {
        impl $crate::call::Call<$operation> {$(
            #[doc = concat!("Sets [`field@", stringify!($operation), "::", stringify!($field), "`].")]
            pub fn $field(self, $field: $crate::call::parameter!($kind $($type $(<$item>)?)?)) -> Self {
                self.with(stringify!($field), $crate::call::parameter!($field => $kind $($type $(<$item>)?)?))
            }
        )*}
    };
}

/// The type of such a parameter or, after `name =>`, the value to send.
macro_rules! parameter {
    ($value:ident => into $type:ty) => { Into::<$type>::into($value) };
    ($value:ident => each $type:ty) => { $crate::model::all::<$type>($value) };
    ($value:ident => $type:ty) => { $value };
    (into $type:ty) => { impl Into<$type> };
    (each $type:ty) => { impl IntoIterator<Item: Into<$type>> };
    ($type:ty) => { $type };
}
pub(crate) use {options, parameter};
