//! The typed layer that UniFFI gives to Kotlin and Swift. It is Rust, in the shapes that UniFFI has.

use std::collections::BTreeSet;

use heck::ToUpperCamelCase;
use serde_json::Value;

use super::catalogue::{Catalogue, Definition, Field, Operation, Presence, Shape, Type, typed_name};
use super::{File, NOTICE, each, joined, wrap};
use crate::shell::command;

const DERIVE: &str = "Clone, Debug, serde::Serialize, serde::Deserialize";

pub fn files(catalogue: &Catalogue) -> Vec<File> {
    let file = |path, code: String| File {
        path,
        text: format!("// {NOTICE}\n\n{code}"),
        formatters: vec![command("rustfmt", "--edition 2024")],
    };
    vec![
        file("core/uniffi/src/generated/types.rs", types(catalogue)),
        file("core/uniffi/src/generated/errors.rs", errors(catalogue)),
        file("core/uniffi/src/generated/methods.rs", methods(catalogue)),
    ]
}

fn types(catalogue: &Catalogue) -> String {
    let data: BTreeSet<_> = catalogue.operations.iter().map(|operation| operation.data.name()).collect();
    let events = each(&catalogue.events, |event| {
        let (name, data) = (event.name.to_upper_camel_case(), kind(&event.data));
        format!("{}#[serde(rename = {:?})] {name} {{ data: {data} }},\n", comment(&event.doc), event.name)
    });
    [
        "use crate::values::*;\n\n".into(),
        record("Config", "How a session starts its browser and answers.", &catalogue.config),
        format!(
            "/// Something that has happened in a session.\n#[derive({DERIVE}, uniffi::Enum)]\n\
             #[serde(tag = \"event\")]\npub enum Event {{\n{events}}}\n\n"
        ),
        each(data, outcome),
        each(catalogue.typed_definitions(), definition),
    ]
    .concat()
}

/// UniFFI has no generic types, so there is an outcome for each type of data.
fn outcome(data: Option<&str>) -> String {
    format!(
        "/// The answer to a call.\n#[derive({DERIVE}, uniffi::Record)]\npub struct {}Outcome {{\n\
         /// Whether the verdict is ok.\npub ok: bool,\n{}\
         /// Why the call was cut short.\npub error: Option<ErrorInfo>,\n\
         /// What really happened.\npub verify: Verify,\n}}\n\n",
        data.unwrap_or_default(),
        each(data, |name| format!("/// What the operation returns.\npub data: {name},\n"))
    )
}

fn definition(Definition { name, doc, shape, .. }: &Definition) -> String {
    match shape {
        Shape::Record(fields) => record(typed_name(name), doc, fields),
        Shape::Words(words) => {
            let variants = each(words, |it| {
                format!("{}#[serde(rename = {:?})] {},\n", comment(&it.doc), it.word, it.word.to_upper_camel_case())
            });
            format!("{}#[derive({DERIVE}, uniffi::Enum)]\npub enum {name} {{\n{variants}}}\n\n", comment(doc))
        }
        // Neither language has unions. `values.rs` chooses a form for each.
        Shape::Union(_) => String::new(),
    }
}

fn record(name: &str, doc: &str, fields: &[Field]) -> String {
    let field = |field: &Field| {
        let attributes = default(field).map(|default| {
            let absence = if field.presence == Presence::Optional {
                "skip_serializing_if = \"Option::is_none\""
            } else {
                "default"
            };
            format!("#[serde({absence})]\n#[uniffi(default{default})]\n")
        });
        format!("{}{}pub {}: {},\n", comment(&field.doc), attributes.unwrap_or_default(), identifier(field), of(field))
    };
    let shown = if name == "Verify" { "#[uniffi::export(Display)]\n" } else { "" };
    let (doc, fields) = (comment(doc), each(fields, field));
    format!("{doc}#[derive({DERIVE}, uniffi::Record)]\n{shown}pub struct {name} {{\n{fields}}}\n\n")
}

fn errors(catalogue: &Catalogue) -> String {
    let variant = |class: &str| class.trim_end_matches("Error").to_owned();
    let variants = each(catalogue.error_classes(), |(class, code)| {
        format!(
            "{}{} {{ reason: String, hint: Option<String>, retry_after_ms: Option<i64>, verify: Verify }},\n",
            comment(&code.doc),
            variant(&class)
        )
    });
    let arms = each(catalogue.error_classes(), |(class, code)| {
        format!(
            "ErrorCode::{} => Self::{} {{ reason, hint, retry_after_ms, verify }},\n",
            code.word.to_upper_camel_case(),
            variant(&class)
        )
    });
    let reasons =
        joined(catalogue.error_classes(), " | ", |(class, _)| format!("Self::{} {{ reason, .. }}", variant(&class)));
    format!(
        "use super::types::*;\n\n\
         /// A call that did not end well.\n#[derive(Debug, uniffi::Error)]\npub enum SurehandError {{\n{variants}}}\n\n\
         impl SurehandError {{\n\
         pub(crate) fn new(ErrorInfo {{ code, message: reason, hint, retry_after_ms }}: ErrorInfo, verify: Verify) -> Self {{\n\
         match code {{\n{arms}}}\n}}\n\n\
         pub(crate) fn reason(&self) -> &str {{\nmatch self {{ {reasons} => reason }}\n}}\n}}\n"
    )
}

fn methods(catalogue: &Catalogue) -> String {
    format!(
        "use serde_json::json;\n\nuse super::errors::SurehandError;\nuse super::types::*;\n\
         use crate::session::Session;\nuse crate::values::*;\n\n#[uniffi::export]\nimpl Session {{\n{}}}\n",
        each(&catalogue.operations, |operation| method(operation, &catalogue.arguments(operation)))
    )
}

fn method(Operation { name, doc, data, .. }: &Operation, arguments: &[Field]) -> String {
    let mut optional: Vec<_> =
        arguments.iter().filter_map(|field| Some(identifier(field) + &default(field)?)).collect();
    // UniFFI takes a name with no value only at the end.
    optional.sort_by_key(|default| !default.contains('='));
    format!(
        "{}#[uniffi::method(default({}))]\n\
         pub async fn {name}(&self, {}) -> Result<{}Outcome, SurehandError> {{\n\
         let arguments = [{}];\nself.request({name:?}, arguments).await\n}}\n\n",
        comment(doc),
        joined(optional, ", ", |default| default),
        joined(arguments, ", ", |field| format!("{}: {}", identifier(field), of(field))),
        data.name().unwrap_or_default(),
        joined(arguments, ", ", |field| format!("({:?}, json!({}))", field.name, identifier(field)))
    )
}

/// What follows `default` in UniFFI's attributes. With nothing, that is the type's own.
fn default(field: &Field) -> Option<String> {
    match &field.presence {
        Presence::Required => None,
        Presence::Optional => Some(" = None".into()),
        Presence::Default(Value::Object(_)) => Some(String::new()),
        Presence::Default(value) => Some(format!(" = {value}")),
    }
}

fn identifier(field: &Field) -> String {
    if ["ref", "type"].contains(&field.name.as_str()) { format!("r#{}", field.name) } else { field.name.clone() }
}

fn of(field: &Field) -> String {
    if field.presence == Presence::Optional { format!("Option<{}>", kind(&field.kind)) } else { kind(&field.kind) }
}

fn kind(of: &Type) -> String {
    match of {
        Type::Null | Type::Any => "Json".into(),
        Type::Bool => "bool".into(),
        // Kotlin's unsigned numbers need a suffix on every literal.
        Type::Count => "i64".into(),
        Type::Number => "f64".into(),
        Type::Text | Type::Path => "String".into(),
        Type::Bytes => "Bytes".into(),
        Type::List(item) => format!("Vec<{}>", kind(item)),
        Type::Map(value) => format!("std::collections::HashMap<String, {}>", kind(value)),
        Type::Named(name) => typed_name(name).into(),
    }
}

fn comment(text: &str) -> String {
    each(wrap(text, 110), |line| format!("/// {line}\n"))
}
