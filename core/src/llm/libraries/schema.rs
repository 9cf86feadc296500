//! A caller's JSON Schema.

use boon::{CompileError, Compiler, SchemaIndex, Schemas, SchemeUrlLoader};
use serde_json::Value;

use crate::error::{Error, ErrorCode, Result};
use crate::model::{clip, one_line};

const SCHEMA_URI: &str = "urn:schema";
const MAX_BYTES: usize = 50_000;

pub(crate) struct Schema {
    pub source: Value,
    compiled: Schemas,
    root: SchemaIndex,
}

impl Schema {
    pub fn new(source: Value) -> Result<Self> {
        if source.to_string().len() > MAX_BYTES {
            return Err(Error::new(ErrorCode::LimitExceeded, format!("a schema may have {MAX_BYTES} bytes")));
        }
        let (mut compiler, mut compiled) = (Compiler::new(), Schemas::new());
        // The usual loader would follow a `$ref` to any file.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        let invalid = |error: CompileError| {
            let message = format!("the schema is not JSON Schema: {}", on_one_line(format!("{error:#}")));
            Error::invalid(message).with_hint("a $ref can point only within it")
        };
        compiler.add_resource(SCHEMA_URI, source.clone()).map_err(invalid)?;
        let root = compiler.compile(SCHEMA_URI, &mut compiled).map_err(invalid)?;
        Ok(Self { source, compiled, root })
    }

    /// The value, or what is wrong with it.
    pub fn fit(&self, value: &Value) -> Result<Value, String> {
        let checked = self.compiled.validate(value, self.root).map_err(|error| on_one_line(format!("{error:#}")));
        checked.map(|()| value.clone())
    }
}

fn on_one_line(text: String) -> String {
    clip(&one_line(&text), 600)
}
