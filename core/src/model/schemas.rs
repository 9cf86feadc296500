//! Schemas for `#[schemars(with)]`.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

macro_rules! inline_schemas {
    ($($(#[$doc:meta])* $name:ident = $schema:tt;)*) => {$(
        $(#[$doc])*
        pub(crate) struct $name;

        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

inline_schemas! {
    /// A path. Each binding then also takes its language's own type for paths.
    FilePath = { "type": "string", "format": "path" };
    /// Any JSON value, or none. The schema of `Option<Value>` is that of `Value`, and does not show that it is optional.
    OptionalJson = { "anyOf": [{}, { "type": "null" }] };
}
