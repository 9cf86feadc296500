//! The table by which Python and Node check arguments and convert answers as they run.

use serde_json::{Map, Value, json};

use super::catalogue::{Catalogue, Definition, Field, Operation, Presence, Shape, Type, typed_name};

pub fn table(catalogue: &Catalogue) -> Value {
    let operation = |operation: &Operation| {
        let shape = json!({ "arguments": record(&catalogue.arguments(operation)), "data": kind(&operation.data) });
        (operation.name.clone(), shape)
    };
    let definition = |Definition { name, shape, .. }: &Definition| {
        let shape = match shape {
            Shape::Record(fields) => record(fields),
            Shape::Words(words) => json!({ "words": words.iter().map(|it| &it.word).collect::<Vec<_>>() }),
            Shape::Union(forms) => json!({ "union": forms.iter().map(kind).collect::<Vec<_>>() }),
        };
        (typed_name(name).to_owned(), shape)
    };
    json!({
        "config": record(&catalogue.config),
        "operations": catalogue.operations.iter().map(operation).collect::<Map<_, _>>(),
        "events": catalogue.events.iter().map(|it| (it.name.clone(), kind(&it.data))).collect::<Map<_, _>>(),
        "types": catalogue.typed_definitions().map(definition).collect::<Map<_, _>>(),
    })
}

fn record(fields: &[Field]) -> Value {
    let default = |field: &Field| match &field.presence {
        Presence::Default(value) => Some((field.name.clone(), value.clone())),
        _ => None,
    };
    json!({
        "fields": fields.iter().map(|field| (field.name.clone(), kind(&field.kind))).collect::<Map<_, _>>(),
        "required": fields.iter().filter(|field| field.is_required()).map(|field| &field.name).collect::<Vec<_>>(),
        "defaults": fields.iter().filter_map(default).collect::<Map<_, _>>(),
    })
}

/// A word in lower case, the name of a definition, or a list or a map of one of those.
fn kind(of: &Type) -> Value {
    match of {
        Type::Null | Type::Any => "any".into(),
        Type::Bool => "bool".into(),
        Type::Count => "count".into(),
        Type::Number => "number".into(),
        Type::Text => "text".into(),
        Type::Path => "path".into(),
        Type::Bytes => "bytes".into(),
        Type::List(item) => json!({ "list": kind(item) }),
        Type::Map(value) => json!({ "map": kind(value) }),
        Type::Named(name) => typed_name(name).into(),
    }
}
