//! Reads the values that CDP's `Runtime` domain gives.

use serde_json::Value;

use crate::model::clip;

/// A `Runtime.RemoteObject` on one line: an error without its stack, an object with its first fields.
pub(crate) fn describe_value(object: &Value) -> String {
    let fields = object["preview"]["properties"].as_array().filter(|_| object["subtype"].is_null());
    match (&object["value"], object["description"].as_str(), fields) {
        (Value::String(text), ..) => clip(text, 1000),
        (_, _, Some(fields)) => {
            let field = |field: &Value| Some(format!("{}: {}", field["name"].as_str()?, field["value"].as_str()?));
            format!("{{{}}}", fields.iter().filter_map(field).collect::<Vec<_>>().join(", "))
        }
        (_, Some(description), _) => description.split("\n    at ").next().unwrap_or_default().to_owned(),
        _ if object["type"] == "undefined" => "undefined".into(),
        _ if object.is_null() => String::new(),
        (value, ..) => value.to_string(),
    }
}

/// What an evaluation gave, or else what it threw.
pub(crate) fn value_of(mut answer: Value) -> Result<Value, String> {
    match answer.get("exceptionDetails") {
        Some(details) => Err(describe_value(&details["exception"])),
        None if answer["result"]["unserializableValue"].is_string() => {
            Ok(answer["result"]["unserializableValue"].take())
        }
        None => Ok(answer["result"]["value"].take()),
    }
}
