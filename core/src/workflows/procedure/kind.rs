//! The types in the catalogue's JSON Schemas, as far as bindings need them.

use serde_json::{Value, json};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Any,
    Flag,
    Number,
    Text,
    /// A whole URL.
    Url,
    /// Of a file on this machine.
    Path,
    /// One of these texts.
    Words(Vec<String>),
    Target,
    List(Box<Kind>),
    OneOrMany(Box<Kind>),
    /// An object with any keys.
    Map(Box<Kind>),
    Record(Vec<(String, Kind)>),
}

impl Kind {
    pub fn of(schema: &Value, definitions: &Value) -> Self {
        let of = |schema| Self::of(schema, definitions);
        let all = |key: &str| schema[key].as_array().into_iter().flatten();
        if let Some(name) = schema["$ref"].as_str().and_then(|path| path.strip_prefix("#/$defs/")) {
            return if name == "Target" { Self::Target } else { of(&definitions[name]) };
        }
        let forms: Vec<_> = all("anyOf").filter(|form| form["type"] != "null").collect();
        let values = &schema["additionalProperties"];
        match (schema["type"].as_str().or(schema["type"][0].as_str()), &forms[..]) {
            (_, [only]) => of(only),
            (_, [one, many]) if many["type"] == "array" => Self::OneOrMany(of(one).into()),
            (Some("boolean"), _) => Self::Flag,
            (Some("integer" | "number"), _) => Self::Number,
            (Some("string"), _) if schema["format"] == "path" => Self::Path,
            (Some("string"), _) => Self::Text,
            (Some("array"), _) => Self::List(of(&schema["items"]).into()),
            (Some("object"), _) if values.is_object() || *values == true => Self::Map(of(values).into()),
            (Some("object" | "null"), _) => {
                let fields = schema["properties"].as_object().into_iter().flatten();
                let field = |(name, schema): (&String, _)| match of(schema) {
                    Self::Text if name == "url" => (name.clone(), Self::Url),
                    kind => (name.clone(), kind),
                };
                Self::Record(fields.map(field).collect())
            }
            _ if schema["oneOf"].is_array() => {
                Self::Words(all("oneOf").filter_map(|word| Some(word["const"].as_str()?.into())).collect())
            }
            _ => Self::Any,
        }
    }

    /// `None` if it has no such field.
    pub fn field(&self, name: &str) -> Option<Self> {
        match (self, name) {
            (Self::Record(fields), _) => fields.iter().find(|(field, _)| field == name).map(|(_, kind)| kind.clone()),
            (Self::Map(kind), _) => Some((**kind).clone()),
            (Self::Any, _) => Some(Self::Any),
            (Self::Target, "within") => Some(Self::Target),
            (Self::Target, "near" | "around") => Some(Self::List(Self::Text.into())),
            (Self::Target, "nth" | "of" | "x" | "y") => Some(Self::Number),
            (Self::Target, "exact") => Some(Self::Flag),
            (Self::Target, _) => Some(Self::Text),
            _ => None,
        }
    }

    /// `None` if it is no list.
    pub fn item(&self) -> Option<Self> {
        match self {
            Self::List(kind) | Self::OneOrMany(kind) => Some((**kind).clone()),
            Self::Any => Some(Self::Any),
            _ => None,
        }
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Text | Self::Url | Self::Path | Self::Words(_))
    }

    /// Whether a binding of the kind `bound` can be the whole value. Data never becomes a target, a path or a set of
    /// options.
    pub fn takes(&self, bound: &Self) -> bool {
        match (self, bound) {
            (Self::Any, _) | (Self::Path, Self::Path) => true,
            (Self::Target | Self::Record(_) | Self::Path, _) => false,
            (Self::List(item) | Self::OneOrMany(item), Self::List(_) | Self::Any) => {
                bound.item().is_some_and(|it| item.takes(&it))
            }
            (Self::OneOrMany(item), _) => item.takes(bound),
            (Self::Map(value), Self::Map(bound)) => value.takes(bound),
            (_, Self::Any) => true,
            _ => self == bound || (self.is_text() && bound.is_text()),
        }
    }

    /// A value of this kind, with which a request can be checked before the real one is known.
    pub fn sample(&self) -> Value {
        match self {
            Self::Flag => json!(true),
            Self::Number => json!(1),
            Self::Url => json!("https://example.com"),
            Self::Words(words) => json!(words.first()),
            Self::List(item) => json!([item.sample()]),
            Self::OneOrMany(item) => item.sample(),
            Self::Map(_) | Self::Record(_) => json!({}),
            Self::Any | Self::Text | Self::Path | Self::Target => json!("a"),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Any => "any value",
            Self::Flag => "true or false",
            Self::Number => "a number",
            Self::Text | Self::Words(_) | Self::Url => "a text",
            Self::Path => "a path",
            Self::Target => "a target",
            Self::List(_) | Self::OneOrMany(_) => "a list",
            Self::Map(_) | Self::Record(_) => "a set of fields",
        }
    }
}
