//! The OpenAPI description. A goal's fields and its outcome come from the catalogue.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use surehand::Operation;
use surehand::agent::Run;

pub(super) fn description() -> Value {
    let protocol = surehand::protocol();
    let run = &protocol["operations"][Run::NAME];
    let state = json!({ "enum": ["queued", "running", "ended"] });
    let mut schemas = json!({
        "Goal": run["parameters"],
        "Status": {
            "type": "object",
            "required": ["id", "state", "progress"],
            "properties": {
                "id": { "type": "string" },
                "state": state,
                "progress": { "type": "array", "items": { "type": "string" } },
                "outcome": {
                    "description": "Once it has ended. Only `ok` says whether the goal was reached.",
                    "allOf": [protocol["outcome"], { "properties": { "data": { "anyOf": [run["data"], { "type": "null" }] } } }],
                },
            },
        },
        "Overview": {
            "type": "object",
            "required": ["capacity", "goals"],
            "properties": {
                "capacity": { "type": "integer", "description": "How many goals may run or wait." },
                "goals": {
                    "type": "array",
                    "items": { "type": "object", "properties": { "id": { "type": "string" }, "state": state } },
                },
            },
        },
        "Refusal": { "type": "object", "required": ["error"], "properties": { "error": { "$ref": "#/$defs/Error" } } },
    });
    let mut named = BTreeSet::new();
    relink(&mut schemas, &mut named);
    while let Some(name) = named.pop_first() {
        if schemas[&name].is_null() {
            schemas[&name] = protocol["$defs"][&name].clone();
            relink(&mut schemas[&name], &mut named);
        }
    }
    json!({
        "openapi": "3.1.0",
        "info": { "title": "surehand goals", "version": env!("CARGO_PKG_VERSION") },
        "security": [{ "token": [] }],
        "paths": paths(),
        "components": { "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } }, "schemas": schemas },
    })
}

fn paths() -> Value {
    let body =
        |name: &str| json!({ "application/json": { "schema": { "$ref": format!("#/components/schemas/{name}") } } });
    let answer = |description: &str, name| json!({ "description": description, "content": body(name) });
    let operation = |id: &str, summary: &str, mut responses: Value| {
        responses["401"] = answer("The token is missing or wrong.", "Refusal");
        responses["403"] = answer("The Host is not loopback, or there is an Origin.", "Refusal");
        json!({ "operationId": id, "summary": summary, "responses": responses })
    };
    let of_goal = |method: &str, id, summary, found: Value| {
        let responses = json!({ "200": found, "404": answer("There is no such goal.", "Refusal") });
        let parameter = json!({ "name": "id", "in": "path", "required": true, "schema": { "type": "string" } });
        json!({ "parameters": [parameter], method: operation(id, summary, responses) })
    };
    let added = json!({
        "202": answer("It is queued.", "Status"),
        "400": answer("It is malformed.", "Refusal"),
        "413": answer("It is larger than 256 KB.", "Refusal"),
        "429": answer("The queue is full.", "Refusal"),
    });
    let mut add = operation("addGoal", "Queues a goal", added);
    add["requestBody"] = json!({ "required": true, "content": body("Goal") });
    let stream = json!({
        "description": "A `progress` event for each line, as a JSON string, and last an `outcome` event.",
        "content": { "text/event-stream": { "schema": { "type": "string" } } },
    });
    json!({
        "/goal": { "post": add },
        "/goal/{id}": of_goal("get", "getGoal", "Tells how a goal stands", answer("Its status.", "Status")),
        "/goal/{id}/events": of_goal("get", "followGoal", "Streams a goal's progress", stream),
        "/goal/{id}/cancel": of_goal("post", "cancelGoal", "Cancels a goal", answer("It has ended.", "Status")),
        "/status": { "get": operation("getStatus", "Lists the goals", json!({ "200": answer("The oldest is first.", "Overview") })) },
    })
}

/// Points references at where OpenAPI keeps schemas, and notes their names.
fn relink(schema: &mut Value, named: &mut BTreeSet<String>) {
    match schema {
        Value::String(text) if text.starts_with("#/$defs/") => {
            named.insert(text.replace("#/$defs/", ""));
            *text = text.replace("$defs", "components/schemas");
        }
        Value::Array(items) => items.iter_mut().for_each(|item| relink(item, named)),
        Value::Object(fields) => fields.values_mut().for_each(|field| relink(field, named)),
        _ => {}
    }
}
