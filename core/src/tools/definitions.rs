//! Tool definitions: the protocol's schemas, with no references and as few tokens as will do.

use serde_json::{Map, Value, json};

use crate::catalogue::protocol;
use crate::model::ToolFormat;
use crate::operation::Operation;
use crate::ops::Batch;

/// Short descriptions for the fields that every tool repeats. A model names its targets by strings.
const TARGET: &str = "A ref (e12) or visible name.";
const SHARED_FIELDS: [(&str, &str); 4] = [
    ("expect", "What should be true afterwards; gone and visible take a ref or name."),
    ("dialog", "How to answer a confirm() that this opens."),
    ("tab", ""),
    ("timeout_ms", ""),
];

/// `step_only` are not tools, and are listed in the description of `batch`.
pub(crate) fn definitions(format: ToolFormat, is_tool: impl Fn(&str) -> bool, step_only: &[&str]) -> Vec<Value> {
    let define = |(name, operation): (&String, &Value)| {
        let (mut description, mut parameters) =
            (one_line(&operation["description"]), parameters(&operation["parameters"]));
        if name == Batch::NAME {
            let step =
                json!({ "type": "object", "properties": { "op": { "type": "string" } }, "additionalProperties": true });
            parameters["properties"]["steps"]["items"] = step;
            description
                .extend((!step_only.is_empty()).then(|| format!(" Steps can also be: {}.", step_only.join(", "))));
        }
        match format {
            ToolFormat::OpenAi => json!({
                "type": "function",
                "function": { "name": name, "description": description, "parameters": parameters },
            }),
            // Here `strict` is on by default, and would make every field required.
            ToolFormat::OpenAiResponses => json!({
                "type": "function", "name": name, "description": description, "parameters": parameters, "strict": false,
            }),
            ToolFormat::Anthropic => json!({ "name": name, "description": description, "input_schema": parameters }),
        }
    };
    fields_of(&protocol()["operations"]).filter(|(name, _)| is_tool(name)).map(define).collect()
}

fn parameters(schema: &Value) -> Value {
    let mut parameters = inline(schema, true);
    for (name, description) in SHARED_FIELDS {
        if let Some(field) = parameters["properties"].get_mut(name) {
            *field = inline(&schema["properties"][name], false);
            if !description.is_empty() {
                field["description"] = description.into();
            }
        }
    }
    parameters
}

fn inline(schema: &Value, is_described: bool) -> Value {
    let schema = without_null(schema);
    let name = schema["$ref"].as_str().and_then(|path| path.strip_prefix("#/$defs/"));
    let mut description = schema.get("description").map(one_line);
    let mut inlined = match name {
        Some("Target") => {
            description = Some(description.into_iter().chain([TARGET.into()]).collect::<Vec<_>>().join(" "));
            json!({ "type": "string" })
        }
        Some(name) => inline(&protocol()["$defs"][name], is_described),
        None => shape(&schema, is_described),
    };
    if let Some(description) = description.filter(|_| is_described) {
        inlined["description"] = description.into();
    }
    inlined
}

fn shape(schema: &Value, is_described: bool) -> Value {
    let each = |list: &str| schema[list].as_array().into_iter().flatten();
    if schema["oneOf"].is_array() {
        return json!({ "type": "string", "enum": each("oneOf").map(|word| &word["const"]).collect::<Vec<_>>() });
    }
    if schema["anyOf"].is_array() {
        return json!({ "anyOf": each("anyOf").map(|form| inline(form, false)).collect::<Vec<_>>() });
    }
    if schema["type"].is_null() {
        return any_json();
    }
    let kept = ["type", "required"].into_iter().filter_map(|key| Some((key, schema.get(key)?.clone())));
    let mut shape: Value = kept.collect();
    if let Some(items) = schema.get("items") {
        shape["items"] = inline(items, is_described);
    }
    if schema["additionalProperties"].is_object() {
        shape["additionalProperties"] = inline(&schema["additionalProperties"], is_described);
    } else if schema["type"] == "object" && schema["additionalProperties"] != true {
        let fields = fields_of(&schema["properties"]).map(|(name, field)| (name, inline(field, is_described)));
        shape["properties"] = fields.collect();
    }
    shape
}

/// Some clients take a schema with no type for a string, and some providers refuse it.
fn any_json() -> Value {
    let mut forms = Vec::from(["object", "string", "number", "boolean"].map(|kind| json!({ "type": kind })));
    forms.push(json!({ "type": "array", "items": { "anyOf": forms } }));
    json!({ "anyOf": forms })
}

/// A model leaves an optional field out, so its schema need not allow null.
fn without_null(schema: &Value) -> Value {
    let mut schema = schema.clone();
    if let Some([kind, _null]) = schema["type"].as_array().map(Vec::as_slice) {
        schema["type"] = kind.clone();
    }
    if let Some([Value::Object(form), null]) = schema["anyOf"].as_array().cloned().as_deref()
        && null["type"] == "null"
        && let Some(fields) = schema.as_object_mut()
    {
        fields.remove("anyOf");
        fields.extend(form.clone());
    }
    schema
}

fn fields_of(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flat_map(Map::iter)
}

fn one_line(text: &Value) -> String {
    text.as_str().unwrap_or_default().replace('\n', " ")
}
