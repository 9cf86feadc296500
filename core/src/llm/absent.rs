//! Stubs for `libraries`, in a build without the feature `llm`.

use serde_json::Value;

use super::choice::Choice;
use super::messages::{Prompt, Reply, SendError};
use crate::error::{Error, ErrorCode, Result};

fn unsupported<T>() -> Result<T> {
    Err(Error::new(ErrorCode::Unsupported, "this build lacks the feature `llm`"))
}

pub(super) enum Client {}

impl Client {
    pub fn new(_: &Choice) -> Result<Self> {
        unsupported()
    }

    pub async fn send(&self, _: &Prompt) -> Result<Reply, SendError> {
        match *self {}
    }

    pub fn fallback_path(&self) -> Option<&'static str> {
        match *self {}
    }
}

pub(super) async fn models_at(_: &str) -> Result<Vec<String>> {
    unsupported()
}

pub(crate) struct Schema {
    pub source: Value,
}

impl Schema {
    pub fn new(_: Value) -> Result<Self> {
        unsupported()
    }

    pub fn fit(&self, value: &Value) -> Result<Value, String> {
        Ok(value.clone())
    }
}

pub(crate) fn picture_type(_: &[u8]) -> Result<Option<&'static str>> {
    unsupported()
}
