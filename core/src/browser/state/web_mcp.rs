//! The tools that documents offer by WebMCP, and their results.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::ids::FrameId;

/// Every field comes from the page, so none can be trusted.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct OfferedTool {
    pub name: String,
    pub description: String,
    /// Left as text, since a page can nest it deeper than a parser goes.
    pub input_schema: Option<Box<RawValue>>,
    pub annotations: Annotations,
    pub frame_id: FrameId,
    /// Its form, if a form declares it.
    backend_node_id: Option<i64>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Annotations {
    pub read_only: bool,
    autosubmit: bool,
}

impl OfferedTool {
    /// Whether it fills a form, and leaves the submit to a person.
    pub fn only_fills(&self) -> bool {
        self.backend_node_id.is_some() && !self.annotations.autosubmit
    }
}

#[derive(Clone)]
pub(crate) struct ToolAnswer {
    pub invocation: String,
    /// JSON text, unless there was none or too much.
    pub output: Option<String>,
    pub is_too_long: bool,
    pub error: Option<String>,
}
