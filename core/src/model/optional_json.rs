//! The schema of any JSON value that may be left out.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

/// For `#[schemars(with)]`. The schema of `Option<Value>` is that of `Value`, and does not show that it is optional.
pub(crate) struct OptionalJson;

impl JsonSchema for OptionalJson {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "OptionalJson".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{}, { "type": "null" }] })
    }
}
