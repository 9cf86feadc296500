//! The catalogue as a model sees it: tool definitions, and short answers to its calls.

#[cfg(feature = "embed")]
pub(crate) mod computer;
mod definitions;
mod toolset;
pub(crate) mod untrusted;

use serde_json::{Map, Value};
pub use toolset::Toolset;

pub(crate) use definitions::definitions;

use crate::catalogue::compact_data;
use crate::error::{Error, Result};
use crate::model::exact_numbers::parse_exactly;
use crate::model::{Outcome, ToolResult};
use crate::operation::Operation;
use crate::ops::Api;

/// An outcome as text. `warning` is a line to put between the verdict and what a page or a service wrote.
pub fn result_of(name: &str, Outcome { ok, data, error, verify }: Outcome, warning: Option<&str>) -> ToolResult {
    let advice = error.as_ref().map(|error| match &error.hint {
        Some(hint) => untrusted::visible(&format!("  {}: {hint}", error.code)),
        None => format!("  {}", error.code),
    });
    let (read, image) = compact_data(name, &data);
    let (block, read, advice) = (untrusted::block(&verify), untrusted::data(&read), advice.unwrap_or_default());
    let (verdict, details) = block.split_once('\n').unwrap_or((&block, ""));
    let parts = match warning.filter(|_| verify.url.is_some() || !read.is_empty()) {
        Some(warning) => vec![verdict, &advice, warning, details, &read],
        None => vec![verdict, details, &advice, &read],
    };
    let text = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
    ToolResult { ok, text, image, error, verify }
}

/// Only `api` passes its numbers on, and so has them kept exact.
pub(crate) fn parse_parameters(op: &str, json: &str) -> serde_json::Result<Value> {
    if op == Api::NAME { parse_exactly(json) } else { serde_json::from_str(json) }
}

/// The request that a tool call stands for. OpenAI gives the arguments as a JSON text, and Anthropic as an object.
pub(crate) fn request_for(name: &str, arguments: Value) -> Result<Value> {
    let invalid = |problem: String| {
        Error::invalid(format!("the arguments are not {problem}"))
            .with_hint("give a JSON object with the tool's parameters")
    };
    let arguments = match arguments {
        Value::String(text) if text.trim().is_empty() => Value::Null,
        Value::String(text) => parse_parameters(name, &text).map_err(|error| invalid(format!("JSON: {error}")))?,
        arguments => arguments,
    };
    let mut fields = match arguments {
        Value::Null => Map::new(),
        Value::Object(fields) => fields,
        _ => return Err(invalid("an object".into())),
    };
    // The tool's name decides what runs, so that a host which has looked at the name is not misled.
    fields.insert("op".into(), name.into());
    Ok(fields.into())
}
