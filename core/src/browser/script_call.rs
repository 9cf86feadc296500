//! Runs a script that is no method of the injected script: a caller's, or a small one of surehand's own.

use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, EvaluateParams, ReleaseObjectParams,
};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::runtime::{describe_value, value_of};
use super::tab::Tab;
use crate::error::{Error, ErrorCode, Result};

const AS_DATA: &str = include_str!("../../js/page/as-data.js");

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
    /// Runs a caller's script in the page's own world, and calls it with `arg` if it gives a function. The inner error is
    /// what it threw.
    pub async fn evaluate_as_data(&self, script: &str, arg: Value) -> Result<Result<Value, String>> {
        let evaluate = EvaluateParams {
            await_promise: Some(true),
            allow_unsafe_eval_blocked_by_csp: Some(true),
            ..EvaluateParams::new(script)
        };
        let mut answer: Value = self.call(evaluate).await?;
        let object = answer["result"]["objectId"].as_str().map(str::to_owned);
        if let Some(object) = object.filter(|_| answer["exceptionDetails"].is_null()) {
            let itself = CallArgument { object_id: Some(object.clone().into()), ..CallArgument::default() };
            let arg = CallArgument { value: Some(json!({ "arg": arg })), ..CallArgument::default() };
            let call = CallFunctionOnParams {
                object_id: Some(object.clone().into()),
                arguments: Some(vec![itself, arg]),
                await_promise: Some(true),
                return_by_value: Some(true),
                ..CallFunctionOnParams::new(AS_DATA.replacen("export ", "", 1))
            };
            answer = self.call(call).await?;
            self.send(ReleaseObjectParams::new(object))?;
        }
        Ok(value_of(answer))
    }

    /// Calls a function in the main frame's isolated world, whose built-ins the page cannot have changed.
    pub async fn call_isolated<T: DeserializeOwned>(&self, function: &str, argument: Value) -> Result<T> {
        let world = self.until(|tab| tab.main_frame().world.clone()).await?;
        let call = EvaluateParams { unique_context_id: Some(world.id.to_string()), ..call_of(function, &argument) };
        self.call::<Returned>(call).await?.value()
    }
}
