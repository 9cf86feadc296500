//! Writes what the engine and the injected script say to each other as JSON Schema.

use std::{env, fs};

use heck::ToLowerCamelCase;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, json};

use super::state::Note;

type Describe = fn(&mut SchemaGenerator) -> Schema;

pub(crate) struct Method {
    pub receiver: &'static str,
    pub name: &'static str,
    pub arguments: &'static [(&'static str, Describe)],
    pub result: Describe,
}
inventory::collect!(Method);

#[test]
fn the_page_api_is_current() {
    let (mut methods, mut generator) = (Vec::from_iter(inventory::iter::<Method>), SchemaGenerator::default());
    methods.sort_by_key(|method| method.name);
    let describe = |method: &Method| {
        let argument =
            |(name, describe): &(&str, Describe)| (name.to_lower_camel_case(), describe(&mut generator).into());
        let arguments = Map::from_iter(method.arguments.iter().map(argument));
        let about = json!({ "on": method.receiver, "arguments": arguments, "result": (method.result)(&mut generator) });
        (method.name.to_lower_camel_case(), about)
    };
    let (methods, note) = (Map::from_iter(methods.into_iter().map(describe)), generator.subschema_for::<Note>());
    let api = format!("{:#}\n", json!({ "methods": methods, "note": note, "$defs": generator.definitions() }));
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/js/generated/page-api.json");
    if env::var_os("SUREHAND_CODEGEN").is_some() {
        fs::write(path, &api).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == api, "page-api.json is out of date: run `cargo xtask codegen`");
}
