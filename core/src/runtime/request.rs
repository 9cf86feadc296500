//! Reads a request, and says what is wrong with one that cannot be read.

use std::time::Duration;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Error, ErrorCode, Result};
use crate::model::plain_problem;
use crate::observe::validate_expectation;
use crate::operation::{ActionOptions, CallOptions, OperationInfo};

pub(crate) const LONGEST_CALL: Duration = Duration::from_secs(3600);
const ACTION_HINT: &str = r#"`expect` is an object such as {"text":"Saved"}, and `dialog` is accept or dismiss"#;

pub(crate) struct Request {
    pub op: OperationInfo,
    pub(super) options: CallOptions,
    pub(super) action: ActionOptions,
    pub(super) parameters: Value,
}

impl Request {
    /// Separates the fields that every call or action takes from the operation's own.
    pub fn new(op: OperationInfo, mut fields: Map<String, Value>) -> Result<Self> {
        // Models write null for what they mean to leave out.
        fields.retain(|_, value| !value.is_null());
        let mut take = |names: &[&str]| names.iter().filter_map(|name| fields.remove_entry(*name)).collect::<Value>();
        let options = read_fields(op.name, &take(&["tab", "timeout_ms"])).map_err(|error| with_help(op.name, error))?;
        let action: ActionOptions = read_fields(op.name, &take(if op.acts { &["expect", "dialog"] } else { &[] }))
            .map_err(|error| error.with_hint(ACTION_HINT))?;
        action.expect.iter().try_for_each(validate_expectation).map_err(|error| with_help(op.name, error))?;
        Ok(Self { op, options, action, parameters: fields.into() })
    }

    pub fn parameters<T: DeserializeOwned + JsonSchema>(&self) -> Result<T> {
        read_fields(self.op.name, &self.parameters).map_err(|error| self.with_hint(error, T::json_schema))
    }

    fn with_hint(&self, error: Error, schema: fn(&mut SchemaGenerator) -> Schema) -> Error {
        let shared = "every call also takes `tab` and `timeout_ms`, and every action `expect` and `dialog`";
        if has_unknown_field(schema, &self.parameters) {
            error.with_hint(shared)
        } else {
            with_help(self.op.name, error)
        }
    }

    pub(super) fn time_allowed(&self, default: Duration, extra: Duration) -> Result<Duration> {
        let time = self.options.timeout_ms.map_or(default.min(LONGEST_CALL), Duration::from_millis);
        if time.is_zero() {
            return Err(Error::invalid("the timeout is 0").with_hint("every call has a deadline: give it some time"));
        }
        if time.max(extra) > LONGEST_CALL {
            return Err(Error::new(ErrorCode::LimitExceeded, "a call may take an hour at the most")
                .with_hint("times are in milliseconds"));
        }
        Ok(time + extra)
    }
}

/// Points to the operation's help, if the error has no better hint.
pub(super) fn with_help(op: &str, error: Error) -> Error {
    error.or_hint(format!("`surehand {op} --help` describes the parameters"))
}

pub(crate) fn read_fields<T: DeserializeOwned + JsonSchema>(op: &str, fields: &Value) -> Result<T> {
    serde_path_to_error::deserialize(fields)
        .map_err(|error| explain(op, &error, has_unknown_field(T::json_schema, fields)))
}

fn explain(op: &str, error: &serde_path_to_error::Error<serde_json::Error>, has_unknown_field: bool) -> Error {
    let (path, problem) = (error.path().to_string(), plain_problem(&error.inner().to_string()));
    let place = if path == "." || has_unknown_field { String::new() } else { format!(" in `{path}`") };
    Error::invalid(format!("{op}{place}: {}", crate::model::clip(&problem, 600)))
}

fn has_unknown_field(schema: fn(&mut SchemaGenerator) -> Schema, fields: &Value) -> bool {
    let schema = schema(&mut SchemaGenerator::default());
    fields.as_object().into_iter().flatten().any(|(name, _)| schema.as_value()["properties"].get(name).is_none())
}
