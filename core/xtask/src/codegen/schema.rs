//! Reads the catalogue from the protocol's JSON Schema. A shape that is not known here is an error, never `Any`.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::catalogue::{Catalogue, Definition, Event, Field, Operation, Presence, Shape, Type, Word};
use crate::shell::{Failure, Result};

/// Keywords that say nothing of a value's shape.
const REMARKS: [&str; 5] = ["description", "default", "format", "minimum", "maximum"];
const SHAPED_BY_HAND: [&str; 3] = ["Outcome", "Config", "Event"];
const CALL_FIELDS: [&str; 2] = ["tab", "timeout_ms"];
const ACTION_FIELDS: [&str; 2] = ["expect", "dialog"];

pub fn read(protocol: &Value) -> Result<Catalogue> {
    let named = &protocol["$defs"];
    let operations = entries(&protocol["operations"]).map(|(name, schema)| operation(name, schema));
    let events = items(&named["Event"]["oneOf"]).map(event);
    let definitions = entries(named).filter(|(name, _)| !SHAPED_BY_HAND.contains(&name.as_str()));
    let of_an_action = record("goto", &protocol["operations"]["goto"]["parameters"])?;
    let shared = |names: [&str; 2]| of_an_action.iter().filter(|it| names.contains(&&*it.name)).cloned().collect();
    let mut catalogue = Catalogue {
        operations: operations.collect::<Result<_>>()?,
        call_fields: shared(CALL_FIELDS),
        action_fields: shared(ACTION_FIELDS),
        config: record("Config", &named["Config"])?,
        events: events.collect::<Result<_>>()?,
        definitions: definitions.map(|(name, schema)| definition(name, schema)).collect::<Result<_>>()?,
    };
    mark_directions(&mut catalogue)?;
    Ok(catalogue)
}

fn operation(name: &str, schema: &Value) -> Result<Operation> {
    let parameters = &schema["parameters"];
    let mut fields = record(name, parameters)?;
    let acts = fields.iter().any(|field| field.name == "expect");
    fields.retain(|field| field.is_required() || ![CALL_FIELDS, ACTION_FIELDS].concat().contains(&&*field.name));
    let place = |field: &Field| items(&parameters["required"]).position(|required| *required == field.name);
    fields.sort_by_key(|field| place(field).unwrap_or(usize::MAX));
    let (group, effect) = (text(&schema["group"]), text(&schema["effect"]));
    let data = kind(name, &schema["data"])?;
    Ok(Operation { name: name.into(), doc: doc(schema), group, effect, acts, fields, data })
}

fn event(schema: &Value) -> Result<Event> {
    let fields = &schema["properties"];
    let name = fields["event"]["const"].as_str().ok_or_else(|| unknown("Event", schema))?;
    Ok(Event { name: name.into(), doc: doc(schema), data: kind(name, &fields["data"])? })
}

fn definition(name: &str, schema: &Value) -> Result<Definition> {
    let word = |schema: &Value| match (&schema["const"], &keywords(schema)[..]) {
        (Value::String(word), ["const", "type"]) => Ok(Word { word: word.clone(), doc: doc(schema) }),
        _ => Err(unknown(name, schema)),
    };
    let shape = match keywords(schema)[..] {
        ["oneOf"] => Shape::Words(items(&schema["oneOf"]).map(word).collect::<Result<_>>()?),
        ["anyOf"] => Shape::Union(items(&schema["anyOf"]).map(|form| kind(name, form)).collect::<Result<_>>()?),
        _ => Shape::Record(record(name, schema)?),
    };
    Ok(Definition { name: name.into(), doc: doc(schema), shape, is_given: false, is_returned: false })
}

fn record(name: &str, schema: &Value) -> Result<Vec<Field>> {
    let is_known = |keyword: &&str| ["type", "properties", "required", "additionalProperties"].contains(keyword);
    let is_closed = schema.get("additionalProperties").is_none_or(|more| more == false);
    if schema["type"] != "object" || !is_closed || !keywords(schema).iter().all(is_known) {
        return Err(unknown(name, schema));
    }
    let is_required = |field: &str| items(&schema["required"]).any(|required| required == field);
    entries(&schema["properties"]).map(|(key, schema)| field(name, key, schema, is_required(key))).collect()
}

fn field(record: &str, name: &str, schema: &Value, is_required: bool) -> Result<Field> {
    let place = format!("{record}.{name}");
    let (inner, is_nullable) = without_null(schema);
    let kind = kind(&place, &inner)?;
    let presence = match (&kind, schema.get("default")) {
        _ if is_required => Presence::Required,
        _ if is_nullable => Presence::Optional,
        (_, Some(default)) => Presence::Default(default.clone()),
        // A field that is left out of an answer when it is empty has no default in its schema.
        (Type::Bool, _) => Presence::Default(json!(false)),
        (Type::Text, _) => Presence::Default(json!("")),
        (Type::List(_), _) => Presence::Default(json!([])),
        (Type::Map(_), _) => Presence::Default(json!({})),
        _ => return Err(unknown(&place, schema)),
    };
    Ok(Field { name: name.into(), doc: doc(schema), kind, presence })
}

fn without_null(schema: &Value) -> (Value, bool) {
    let mut inner = schema.clone();
    match (schema["type"].as_array().map(Vec::as_slice), schema["anyOf"].as_array().map(Vec::as_slice)) {
        (Some([kind, null]), None) if null == "null" => inner["type"] = kind.clone(),
        (None, Some([form, null])) if null["type"] == "null" && keywords(schema) == ["anyOf"] => inner = form.clone(),
        _ => return (inner, false),
    }
    (inner, true)
}

fn kind(place: &str, schema: &Value) -> Result<Type> {
    let inner = |keyword: &str| kind(place, &schema[keyword]).map(Box::new);
    let name = schema["$ref"].as_str().and_then(|path| path.strip_prefix("#/$defs/"));
    Ok(match (&keywords(schema)[..], schema["type"].as_str(), name) {
        ([], ..) if schema.is_object() || schema == true => Type::Any,
        (["$ref"], _, Some(name)) => Type::Named(name.into()),
        (["type"], Some("null"), _) => Type::Null,
        (["type"], Some("boolean"), _) => Type::Bool,
        (["type"], Some("integer"), _) if schema["minimum"] == 0 => Type::Count,
        (["type"], Some("number"), _) => Type::Number,
        (["type"], Some("string"), _) if schema["format"] == "path" => Type::Path,
        (["type"], Some("string"), _) => Type::Text,
        (["contentEncoding", "type"], Some("string"), _) if schema["contentEncoding"] == "base64" => Type::Bytes,
        (["items", "type"], Some("array"), _) => Type::List(inner("items")?),
        (["additionalProperties", "type"], Some("object"), _) => Type::Map(inner("additionalProperties")?),
        _ => return Err(unknown(place, schema)),
    })
}

fn mark_directions(catalogue: &mut Catalogue) -> Result {
    let Catalogue { operations, action_fields, config, events, .. } = &*catalogue;
    let fields = operations.iter().flat_map(|operation| &operation.fields).chain(action_fields).chain(config);
    let given = reach(catalogue, fields.filter_map(|field| field.kind.name()).chain(["ToolFormat"]))?;
    let data = operations.iter().map(|operation| &operation.data).chain(events.iter().map(|event| &event.data));
    let returned = reach(catalogue, data.filter_map(Type::name).chain(["Verify", "Error", "ToolResult"]))?;
    for definition in &mut catalogue.definitions {
        (definition.is_given, definition.is_returned) =
            (given.contains(&definition.name), returned.contains(&definition.name));
    }
    Ok(())
}

/// These definitions, and all that they are made of.
fn reach<'a>(catalogue: &'a Catalogue, names: impl Iterator<Item = &'a str>) -> Result<BTreeSet<String>> {
    let (mut reached, mut next) = (BTreeSet::new(), names.collect::<Vec<_>>());
    while let Some(name) = next.pop() {
        let definition = catalogue.definition(name).ok_or_else(|| Failure::new(format!("{name} is not defined")))?;
        if reached.insert(name.to_owned()) {
            next.extend(definition.shape.parts().into_iter().filter_map(Type::name));
        }
    }
    Ok(reached)
}

fn unknown(place: &str, schema: &Value) -> Failure {
    Failure::new(format!("the generator does not know the shape of {place}: {schema}"))
        .advise("use a shape of core/xtask/src/codegen/catalogue.rs, or teach the generator this one")
}

/// Sorted.
fn keywords(schema: &Value) -> Vec<&str> {
    let all = entries(schema).map(|(keyword, _)| keyword.as_str());
    all.filter(|keyword| !REMARKS.contains(keyword)).collect::<BTreeSet<_>>().into_iter().collect()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flat_map(Map::iter)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// On one line.
fn doc(schema: &Value) -> String {
    text(&schema["description"]).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only_field(schema: Value) -> Result<Field> {
        field("Thing", "it", &schema, false)
    }

    #[test]
    fn a_field_is_read_with_what_its_absence_means() {
        for (schema, kind, presence) in [
            (json!({ "type": ["string", "null"] }), Type::Text, Presence::Optional),
            (json!({ "type": "boolean", "default": true }), Type::Bool, Presence::Default(json!(true))),
            (json!({ "type": "array", "items": true }), Type::List(Type::Any.into()), Presence::Default(json!([]))),
            (
                json!({ "anyOf": [{ "$ref": "#/$defs/A" }, { "type": "null" }] }),
                Type::Named("A".into()),
                Presence::Optional,
            ),
        ] {
            let field = only_field(schema).unwrap();
            assert_eq!((field.kind, field.presence), (kind, presence));
        }
    }

    #[test]
    fn an_unknown_shape_is_refused_with_its_place() {
        for schema in [
            json!({ "type": "array", "prefixItems": [{ "type": "string" }] }),
            json!({ "type": ["string", "number"] }),
            json!({ "type": "object", "properties": {} }),
            json!({ "type": ["integer", "null"], "format": "int32" }),
            json!({ "type": "string", "pattern": "^a" }),
            json!({ "allOf": [{ "$ref": "#/$defs/A" }] }),
            json!(false),
        ] {
            let failure = only_field(schema.clone()).err().unwrap_or_else(|| panic!("{schema} was taken"));
            assert!(failure.to_string().contains("the shape of Thing.it"), "{failure}");
        }
        let tagged = json!({ "oneOf": [{ "type": "object", "properties": { "a": { "type": "string" } } }] });
        assert!(definition("Tagged", &tagged).is_err());
    }
}
