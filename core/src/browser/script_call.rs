//! Runs a script that is no method of the injected script: a caller's, or a small one of surehand's own.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::remote_object::value_of;
use super::scripts::without_export;
use super::tab::Tab;
use crate::driver::cdp::domains::runtime;
use crate::error::{Error, ErrorCode, Result};

const AS_DATA: &str = include_str!("../../js/page/as-data.js");

/// JSON is a literal in JavaScript, so the argument stays data.
pub(super) fn call_of(function: &str, argument: &Value) -> runtime::Evaluate {
    runtime::Evaluate {
        return_by_value: Some(true),
        await_promise: Some(true),
        ..runtime::Evaluate::new(format!("({})({argument})", without_export(function)))
    }
}

/// Reads what one of surehand's own functions has returned.
pub(super) fn result_of<T: DeserializeOwned>(answer: Value) -> Result<T> {
    let result = value_of(answer).and_then(|value| T::deserialize(value).map_err(|_| "its answer is odd".into()));
    result.map_err(|what| Error::new(ErrorCode::Protocol, format!("the page could not be asked: {what}")))
}

/// Scripts in the page's own world run whatever its Content Security Policy says.
fn in_page(script: &str) -> runtime::Evaluate {
    runtime::Evaluate {
        await_promise: Some(true),
        allow_unsafe_eval_blocked_by_csp: Some(true),
        ..runtime::Evaluate::new(script)
    }
}

impl Tab {
    /// Runs a script in the page's own world. The inner error is what it threw.
    pub async fn evaluate(&self, script: &str) -> Result<Result<Value, String>> {
        self.call(runtime::Evaluate { return_by_value: Some(true), ..in_page(script) }).await.map(value_of)
    }

    /// The same for a caller's script, which is called with `arg` if it gives a function. Its result is made plain JSON.
    pub async fn evaluate_as_data(&self, script: &str, arg: Value) -> Result<Result<Value, String>> {
        let mut answer: Value = self.call(in_page(script)).await?;
        let object = answer["result"]["objectId"].as_str().map(str::to_owned);
        if let Some(object) = object.filter(|_| answer["exceptionDetails"].is_null()) {
            let itself = runtime::CallArgument { object_id: Some(object.clone()), ..runtime::CallArgument::new() };
            let arg = runtime::CallArgument { value: Some(json!({ "arg": arg })), ..runtime::CallArgument::new() };
            let call = runtime::CallFunctionOn {
                object_id: Some(object.clone()),
                arguments: Some(vec![itself, arg]),
                await_promise: Some(true),
                return_by_value: Some(true),
                ..runtime::CallFunctionOn::new(without_export(AS_DATA))
            };
            answer = self.call(call).await?;
            self.send(runtime::ReleaseObject::new(object))?;
        }
        Ok(value_of(answer))
    }

    /// Calls a function in the main frame's isolated world, whose built-ins the page cannot have changed.
    pub async fn call_isolated<T: DeserializeOwned>(&self, function: &str, argument: Value) -> Result<T> {
        let world = self.until(|tab| tab.main_frame().world.clone()).await?;
        let call = runtime::Evaluate { unique_context_id: Some(world.id.to_string()), ..call_of(function, &argument) };
        result_of(self.call(call).await?)
    }
}
