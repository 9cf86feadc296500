//! The values that UniFFI has no shape for.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use surehand::embed;
use surehand::embed::command::{parse_exactly, with_plain_numbers};

use crate::failure::{typed, written};
use crate::generated::types::{TargetFields, Verify};

/// A string, read as on every surface. One that is a JSON object, as `target` writes it, stands for that object.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub struct Target(String);
uniffi::custom_newtype!(Target, String);

/// A target that is never guessed at, and so is safe for data.
#[uniffi::export]
fn target(fields: TargetFields) -> Target {
    Target(written(&fields))
}

impl From<Target> for Value {
    fn from(Target(text): Target) -> Self {
        serde_json::from_str(&text).map_or(Self::String(text), Self::Object)
    }
}

impl From<Value> for Target {
    fn from(value: Value) -> Self {
        Self(value.as_str().map_or_else(|| value.to_string(), Into::into))
    }
}

/// Both languages give a list, also of one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OptionNames(Vec<String>);
uniffi::custom_newtype!(OptionNames, Vec<String>);

/// Paths.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Files(Vec<String>);
uniffi::custom_newtype!(Files, Vec<String>);

/// Any JSON, as its text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub struct Json(Value);
uniffi::custom_type!(Json, String, {
    lower: |json| with_plain_numbers(&json.0.to_string()).into(),
    try_lift: |text| Ok(Json(parse_exactly(&text)?)),
});

impl From<Json> for Value {
    fn from(json: Json) -> Self {
        json.0
    }
}

impl From<Value> for Json {
    fn from(value: Value) -> Self {
        Self(value)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Bytes(Vec<u8>);
uniffi::custom_newtype!(Bytes, Vec<u8>);

impl From<Bytes> for String {
    fn from(bytes: Bytes) -> Self {
        BASE64_STANDARD.encode(bytes.0)
    }
}

impl TryFrom<String> for Bytes {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(Self)
    }
}

/// The compact form, for a person or a model.
impl fmt::Display for Verify {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&typed::<String>(embed::compact(&written(self))).map_err(|_| fmt::Error)?)
    }
}
