//! Which of the session's methods a script may call.

use heck::{ToLowerCamelCase, ToSnakeCase};

use super::messages::MethodCall;
use super::types::Script;
use crate::error::{Error, ErrorCode, Result};
use crate::model::quote;
use crate::operation::{Effect, Operation, OperationInfo};
use crate::runtime::Context;

pub(super) fn operation_of(call: &MethodCall, context: &Context<'_>) -> Result<OperationInfo> {
    let op = find(&call.method, context)?;
    // In `rows.forEach(async …)` every row would be opened first, and each edit would then land in the last.
    let reads = |method: &String| find(method, context).is_ok_and(|op| op.effect == Effect::Read);
    match call.behind.is_empty() || (op.effect == Effect::Read && call.behind.iter().all(reads)) {
        true => Ok(op),
        false => Err(Error::new(ErrorCode::ScriptError, "a call was made before the last one had ended")
            .with_hint("await each action, and loop with for…of")),
    }
}

fn find(method: &str, Context { dispatch, caller, .. }: &Context<'_>) -> Result<OperationInfo> {
    let is_callable = |op: &OperationInfo| !op.is_privileged() && op.name != Script::NAME;
    let (operations, name) = (dispatch.operations(), method.to_snake_case());
    match operations.iter().find(|op| op.name == name) {
        Some(op) if !is_callable(op) => {
            Err(Error::new(ErrorCode::Denied, format!("{method} cannot be called from a script"))
                .with_hint("read the page with snapshot, extract or query"))
        }
        Some(op) => caller.check_offered(op.name).map(|()| *op),
        None => {
            let callable = operations.iter().filter(|op| is_callable(op) && caller.is_offered(op.name));
            let methods: Vec<_> = callable.map(|op| op.name.to_lower_camel_case()).collect();
            let error = Error::new(ErrorCode::ScriptError, format!("session has no method {}", quote(method)));
            Err(error.with_hint(format!("it has {}", methods.join(", "))))
        }
    }
}
