//! An operation as a method of the Node package: required fields as arguments, then options, all in camel case.

use std::sync::LazyLock;

use heck::{ToLowerCamelCase, ToSnakeCase};
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::model::Outcome;
use crate::model::exact_numbers::keep_long_integers;

/// What the protocol says of one operation.
pub(super) struct Signature {
    pub name: &'static str,
    pub schema: Value,
}

impl Signature {
    /// The request for a call with these arguments, and whether it throws unless it is ok.
    pub fn request(&self, mut args: Vec<Value>) -> Result<(Value, bool)> {
        let required: Vec<_> = self.required().collect();
        // A model knows the operations as tools too, where every field is given by its name.
        let is_by_name = matches!(&args[..], [Value::Object(it)] if required.iter().all(|name| it.contains_key(*name)));
        let positional = if is_by_name { 0 } else { required.len().min(args.len()) };
        let mut fields = match &args.split_off(positional)[..] {
            [] | [Value::Null] => Map::new(),
            [Value::Object(options)] => options.clone(),
            _ => return Err(Error::invalid("the options must be one object").with_hint(self.usage())),
        };
        fields.extend(required.into_iter().map(String::from).zip(args));
        let is_strict = fields.remove("strict") != Some(false.into());
        let mut request = json!({});
        for (name, value) in fields {
            match name.to_snake_case().strip_prefix("expect_").filter(|_| self.takes("expect")) {
                Some(kind) if request["expect"].is_object() => request["expect"][kind] = value,
                Some(kind) => request["expect"] = json!({ kind: value }),
                None => request[name] = value,
            }
        }
        let mut request = Shape::of(&self.schema["parameters"], &self.schema).to_wire(request);
        request["op"] = self.name.into();
        Ok((request, is_strict))
    }

    /// How the method is called.
    pub fn usage(&self) -> String {
        let names = self.schema["parameters"]["properties"].as_object().into_iter().flat_map(Map::keys);
        let options = names.filter(|name| !self.required().any(|it| it == *name)).map(|it| it.to_lower_camel_case());
        let options = format!("{{ {} }}", options.collect::<Vec<_>>().join(", "));
        let parts: Vec<_> = self.required().map(|name| name.to_lower_camel_case()).chain([options]).collect();
        format!("write session.{}({})", self.name.to_lower_camel_case(), parts.join(", "))
    }

    pub fn data_for_script(&self, data: Value) -> Value {
        Shape::of(&self.schema["data"], &self.schema).to_script(keep_long_integers(data))
    }

    fn required(&self) -> impl Iterator<Item = &str> {
        self.schema["parameters"]["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    fn takes(&self, field: &str) -> bool {
        !self.schema["parameters"]["properties"][field].is_null()
    }
}

/// Its `data` is left as it is.
pub(super) fn outcome_for_script(outcome: &Outcome) -> Value {
    static SCHEMA: LazyLock<Value> = LazyLock::new(|| schemars::schema_for!(Outcome).to_value());
    Shape::of(&SCHEMA, &SCHEMA).to_script(json!(outcome))
}

/// A place in a JSON Schema. Only the keys that it names change their case, so a user's own data stays as it is.
#[derive(Clone, Copy)]
struct Shape<'a> {
    schema: &'a Value,
    root: &'a Value,
}

impl<'a> Shape<'a> {
    fn of(schema: &'a Value, root: &'a Value) -> Self {
        match schema["$ref"].as_str().and_then(|path| root.pointer(path.strip_prefix('#')?)) {
            Some(definition) => Self::of(definition, root),
            None => Self { schema, root },
        }
    }

    /// The schema under `keyword`, in whichever form of a union has it.
    fn part(self, keyword: &str) -> Option<Self> {
        let mut forms = self.schema["anyOf"].as_array().into_iter().flatten();
        let own = self.schema.get(keyword).map(|schema| Self::of(schema, self.root));
        own.or_else(|| forms.find_map(|form| Self::of(form, self.root).part(keyword)))
    }

    fn fields(self) -> impl Iterator<Item = (&'a String, Self)> {
        let fields = self.part("properties").and_then(|it| it.schema.as_object()).into_iter().flatten();
        fields.map(move |(name, schema)| (name, Self::of(schema, self.root)))
    }

    fn to_wire(self, value: Value) -> Value {
        self.convert(value, Self::to_wire, |given| {
            let rename = |(key, value): (String, Value)| match self
                .fields()
                .find(|(name, _)| **name == key || name.to_lower_camel_case() == key)
            {
                Some((name, shape)) => (name.clone(), shape.to_wire(value)),
                None => (key, value),
            };
            given.into_iter().map(rename).collect()
        })
    }

    fn to_script(self, value: Value) -> Value {
        self.convert(value, Self::to_script, |mut wire| {
            let rename = |(name, shape): (&String, Self)| {
                let value = wire.remove(name).or_else(|| shape.when_absent())?;
                Some((name.to_lower_camel_case(), shape.to_script(value)))
            };
            self.fields().filter_map(rename).collect()
        })
    }

    fn convert(
        self,
        value: Value,
        inner: fn(Self, Value) -> Value,
        record: impl FnOnce(Map<String, Value>) -> Value,
    ) -> Value {
        match (value, self.part("items"), self.part("additionalProperties")) {
            (Value::Array(items), Some(item), _) => items.into_iter().map(|it| inner(item, it)).collect(),
            (Value::Object(fields), ..) if self.part("properties").is_some() => record(fields),
            (Value::Object(map), _, Some(item)) => map.into_iter().map(|(key, it)| (key, inner(item, it))).collect(),
            (value, ..) => value,
        }
    }

    /// The wire leaves out a field that is empty.
    fn when_absent(self) -> Option<Value> {
        match self.schema["type"].as_str()? {
            "array" => Some(json!([])),
            "object" => Some(json!({})),
            "string" => Some(json!("")),
            "boolean" => Some(json!(false)),
            _ => self.schema.get("default").cloned(),
        }
    }
}
