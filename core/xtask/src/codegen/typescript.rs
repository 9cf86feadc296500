//! The typed TypeScript layer.

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use super::catalogue::{Catalogue, Definition, Field, Operation, Presence, Shape, Type, typed_name};
use super::{File, NOTICE, each, joined, shapes, wrap};
use crate::tools::node_tool;

pub fn files(catalogue: &Catalogue) -> Vec<File> {
    let file = |path, code: String| File {
        path,
        text: format!("// {NOTICE}\n\n{code}"),
        formatters: vec![node_tool("prettier", &format!("--stdin-filepath {path}"))],
    };
    let table = shapes::table(catalogue);
    let table = format!("import type {{ Shapes }} from '../shapes';\n\nexport const SHAPES: Shapes = {table};");
    vec![
        file("bindings-node/ts/generated/types.ts", types(catalogue)),
        file("bindings-node/ts/generated/errors.ts", errors(catalogue)),
        file("bindings-node/ts/generated/methods.ts", methods(catalogue)),
        file("bindings-node/ts/generated/shapes.ts", table),
    ]
}

fn types(catalogue: &Catalogue) -> String {
    let options = |name: &str, base: &str, doc: &str, fields: Vec<&Field>| {
        let base = if base.is_empty() { String::new() } else { format!("extends {base}") };
        format!("{}export interface {name} {base} {{\n{}}}\n\n", comment(doc), each(fields, |it| property(it, true)))
    };
    let of_operation = |operation: &Operation| {
        let mut base = if operation.acts { "ActionOptions" } else { "CallOptions" }.to_owned();
        if let Some(shared) = catalogue.call_fields.iter().find(|field| operation.has(&field.name)) {
            base = format!("Omit<{base}, '{}'>", shared.name.to_lower_camel_case());
        }
        let doc = format!("The options of `{}`.", operation.name.to_lower_camel_case());
        options(&options_name(operation), &base, &doc, operation.fields.iter().filter(|it| !it.is_required()).collect())
    };
    let events = each(&catalogue.events, |event| {
        format!("{}{}: {};\n", comment(&event.doc), event.name.to_lower_camel_case(), kind(&event.data, false))
    });
    [
        "import type { Abortable } from 'node:events';\n\n".into(),
        options(
            "SessionOptions",
            "",
            "How a session starts its browser and answers.",
            catalogue.config.iter().collect(),
        ),
        options("CallOptions", "Abortable", "What every call takes.", catalogue.call_arguments().iter().collect()),
        options(
            "ActionOptions",
            "CallOptions",
            "What every action takes.",
            catalogue.action_arguments().iter().collect(),
        ),
        each(&catalogue.operations, of_operation),
        format!("{}export interface Events {{\n{events}}}\n\n", comment("Each event, with its data.")),
        each(catalogue.typed_definitions(), definition),
    ]
    .concat()
}

fn definition(Definition { name, doc, shape, is_given, .. }: &Definition) -> String {
    let name = typed_name(name);
    let (doc, declaration) = match shape {
        Shape::Record(fields) => {
            (doc.clone(), format!("interface {name} {{\n{}}}", each(fields, |field| property(field, *is_given))))
        }
        Shape::Words(words) => (
            format!("{doc}\n{}", each(words, |it| format!("\n- `{}`: {}", it.word, it.doc))),
            format!("type {name} = {};", joined(words, " | ", |it| format!("{:?}", it.word))),
        ),
        Shape::Union(forms) => {
            (doc.clone(), format!("type {name} = {};", joined(forms, " | ", |it| kind(it, *is_given))))
        }
    };
    format!("{}export {declaration}\n\n", comment(&doc))
}

/// In what is returned, a default has been filled in.
fn property(field: &Field, is_given: bool) -> String {
    let (mark, absent) = match (&field.presence, is_given) {
        (Presence::Required, _) | (Presence::Default(_), false) => ("", ""),
        (_, true) => ("?", " | undefined"),
        (_, false) => ("?", ""),
    };
    let name = field.name.to_lower_camel_case();
    format!("{}{name}{mark}: {}{absent};\n", comment(&field.doc), kind(&field.kind, is_given))
}

fn errors(catalogue: &Catalogue) -> String {
    let classes = each(catalogue.error_classes(), |(class, code)| {
        // This is the name by which Node's own APIs tell an abort.
        let name = if code.word == "cancelled" { "AbortError" } else { &class };
        let body = format!("declare readonly code: {:?};\nstatic {{ this.prototype.name = {name:?}; }}", code.word);
        format!("{}export class {class} extends SurehandError {{ {body} }}\n\n", comment(&code.doc))
    });
    let by_code = joined(catalogue.error_classes(), ", ", |(class, code)| format!("{}: {class}", code.word));
    format!(
        "import {{ SurehandError }} from '../failure';\n\n{classes}{}export const errorsByCode = {{ {by_code} }} as const;",
        comment("The class of each error code.")
    )
}

fn methods(catalogue: &Catalogue) -> String {
    format!(
        "import type {{ Outcome }} from '../outcome';\nimport type * as types from './types';\n\n\
         {}export abstract class Methods {{\n\
         protected abstract request<T>(name: string, required: object, options: unknown): Promise<Outcome<T>>;\n\n{}}}",
        comment("A method for each operation."),
        each(&catalogue.operations, method)
    )
}

fn method(operation: &Operation) -> String {
    let required: Vec<_> = operation.fields.iter().filter(|field| field.is_required()).collect();
    let name = |field: &Field| field.name.to_lower_camel_case();
    let qualified = |of: &Type, is_given| match of.name().map(typed_name) {
        Some(name) => kind(of, is_given).replace(name, &format!("types.{name}")),
        None => kind(of, is_given),
    };
    let doc =
        format!("{}{}", operation.doc, each(&required, |field| format!("\n@param {} {}", name(field), field.doc)));
    format!(
        "{}{}({}options?: types.{}): Promise<Outcome<{}>> {{ return this.request({:?}, {{ {} }}, options); }}\n\n",
        comment(&doc),
        operation.name.to_lower_camel_case(),
        each(&required, |field| format!("{}: {}{}, ", name(field), qualified(&field.kind, true), or_url(field))),
        options_name(operation),
        qualified(&operation.data, false),
        operation.name,
        joined(&required, ", ", |field| name(field))
    )
}

fn or_url(field: &Field) -> &'static str {
    if field.name == "url" { " | URL" } else { "" }
}

fn options_name(operation: &Operation) -> String {
    format!("{}Options", operation.name.to_upper_camel_case())
}

fn kind(of: &Type, is_given: bool) -> String {
    match of {
        Type::Null => "null".into(),
        Type::Any => "unknown".into(),
        Type::Bool => "boolean".into(),
        Type::Count | Type::Number => "number".into(),
        Type::Text | Type::Path => "string".into(),
        Type::Bytes => if is_given { "Uint8Array" } else { "Buffer" }.into(),
        Type::List(item) => format!("{}{}[]", if is_given { "readonly " } else { "" }, kind(item, is_given)),
        Type::Map(value) => format!("Record<string, {}>", kind(value, is_given)),
        Type::Named(name) => typed_name(name).into(),
    }
}

fn comment(text: &str) -> String {
    let lines: Vec<_> = text.replace("*/", "*\\/").lines().flat_map(|line| wrap(line, 110)).collect();
    match &lines[..] {
        [line] => format!("/** {line} */\n"),
        _ => format!("/**\n{} */\n", each(lines, |line| format!(" * {line}\n"))),
    }
}
