//! Calls a function of surehand's own where the agent has no method for it.

use chromiumoxide_cdp::cdp::js_protocol::runtime::EvaluateParams;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Tab;
use super::runtime::describe_value;
use crate::error::{Error, ErrorCode, Result};

/// JSON is a literal in JavaScript, so the argument stays data.
pub(super) fn call_of(function: &str, argument: &Value) -> EvaluateParams {
    EvaluateParams {
        return_by_value: Some(true),
        await_promise: Some(true),
        ..EvaluateParams::new(format!("({function})({argument})"))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Returned {
    result: Value,
    exception_details: Option<Value>,
}

impl Returned {
    pub fn value<T: DeserializeOwned>(self) -> Result<T> {
        let failure = |what: String| Error::new(ErrorCode::Protocol, format!("the page could not be asked: {what}"));
        match self.exception_details {
            Some(details) => Err(failure(describe_value(&details["exception"]))),
            None => T::deserialize(&self.result["value"]).map_err(|_| failure("its answer is odd".into())),
        }
    }
}

impl Tab {
    /// Calls a function in the main frame's isolated world, whose built-ins the page cannot have changed.
    pub async fn call_isolated<T: DeserializeOwned>(&self, function: &str, argument: Value) -> Result<T> {
        let world = self.until(|tab| tab.main_frame().world.clone()).await?;
        let call = EvaluateParams { unique_context_id: Some(world.id.to_string()), ..call_of(function, &argument) };
        self.call::<Returned>(call).await?.value()
    }
}
