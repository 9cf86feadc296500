//! Commands that are newer than the generated ones.

use chromiumoxide_types::{Command, Method, MethodId};
use serde::Serialize;
use serde_json::Value;

/// A command by its name, with its parameters as JSON.
#[derive(Serialize)]
#[serde(transparent)]
pub(crate) struct Untyped {
    #[serde(skip)]
    method: &'static str,
    params: Value,
}

impl Untyped {
    pub fn new(method: &'static str, params: Value) -> Self {
        Self { method, params }
    }
}

impl Method for Untyped {
    fn identifier(&self) -> MethodId {
        self.method.into()
    }
}

impl Command for Untyped {
    type Response = Value;
}
