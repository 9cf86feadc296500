//! The catalogue in the few shapes that every language has. Names are the wire's, in snake case.

use heck::ToUpperCamelCase;
use serde_json::Value;

pub struct Catalogue {
    pub operations: Vec<Operation>,
    /// What every operation takes besides its own fields.
    pub call_fields: Vec<Field>,
    /// What every action takes besides those.
    pub action_fields: Vec<Field>,
    /// The options of a session.
    pub config: Vec<Field>,
    /// On the wire an event is `{"event": name, "data": …}`.
    pub events: Vec<Event>,
    /// Every named type but the outcome, the config and the event, which each language shapes in its own way.
    pub definitions: Vec<Definition>,
}

pub struct Operation {
    pub name: String,
    pub doc: String,
    pub group: String,
    pub effect: String,
    pub acts: bool,
    /// Its own. The required ones come first, in the order in which a method takes them.
    pub fields: Vec<Field>,
    pub data: Type,
}

pub struct Event {
    pub name: String,
    pub doc: String,
    pub data: Type,
}

pub struct Definition {
    pub name: String,
    pub doc: String,
    pub shape: Shape,
    /// Whether callers give it. Some types are both given and returned.
    pub is_given: bool,
    pub is_returned: bool,
}

pub enum Shape {
    Record(Vec<Field>),
    /// One of these strings.
    Words(Vec<Word>),
    /// Any of these. JSON's own kinds of value tell them apart.
    Union(Vec<Type>),
}

pub struct Word {
    pub word: String,
    pub doc: String,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub doc: String,
    pub kind: Type,
    pub presence: Presence,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Presence {
    Required,
    /// It may be left out, and then has no value.
    Optional,
    /// It may be left out, and then has this value.
    Default(Value),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// The data of an operation that returns nothing.
    Null,
    /// Any JSON. It is the user's, so its keys are never converted.
    Any,
    Bool,
    /// A whole number that is not negative.
    Count,
    Number,
    Text,
    /// A string on the wire.
    Path,
    /// Base64 on the wire.
    Bytes,
    List(Box<Type>),
    /// From strings. The keys are the user's, and are never converted.
    Map(Box<Type>),
    /// One of the definitions.
    Named(String),
}

impl Catalogue {
    pub fn definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.iter().find(|definition| definition.name == name)
    }

    /// The words of a definition such as `ErrorCode`.
    pub fn words(&self, name: &str) -> &[Word] {
        match self.definition(name).map(|definition| &definition.shape) {
            Some(Shape::Words(words)) => words,
            _ => &[],
        }
    }

    /// What every typed method takes by name.
    pub fn call_arguments(&self) -> Vec<Field> {
        let doc = "If false, a call that was carried out returns its outcome, good or bad.".into();
        let strict = Field { name: "strict".into(), doc, kind: Type::Bool, presence: Presence::Optional };
        self.call_fields.iter().cloned().chain([strict]).collect()
    }

    /// What the typed method of an action takes besides. `expect` is spread out, as `expect_text` and so on.
    pub fn action_arguments(&self) -> Vec<Field> {
        let spread = |field: &Field| match field.kind.name().and_then(|name| self.definition(name)) {
            Some(Definition { shape: Shape::Record(parts), .. }) if field.name == "expect" => {
                let doc = |part: &Field| format!("To expect afterwards. {}", part.doc);
                parts
                    .iter()
                    .map(|it| Field { name: format!("expect_{}", it.name), doc: doc(it), ..it.clone() })
                    .collect()
            }
            _ => vec![field.clone()],
        };
        self.action_fields.iter().flat_map(spread).collect()
    }

    /// All that an operation's typed method takes.
    pub fn arguments(&self, operation: &Operation) -> Vec<Field> {
        let action = if operation.acts { self.action_arguments() } else { Vec::new() };
        let shared = action.into_iter().chain(self.call_arguments()).filter(|field| !operation.has(&field.name));
        operation.fields.iter().cloned().chain(shared).collect()
    }

    /// The definitions that the typed layers show.
    pub fn typed_definitions(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(|definition| definition.name != "Expect")
    }

    /// Each error code, with the name of its class.
    pub fn error_classes(&self) -> impl Iterator<Item = (String, &Word)> {
        let class = |code: &Word| format!("{}Error", code.word.trim_end_matches("_error").to_upper_camel_case());
        self.words("ErrorCode").iter().map(move |code| (class(code), code))
    }
}

/// What the typed layers call a definition. Every language has an `Error` of its own.
pub fn typed_name(name: &str) -> &str {
    if name == "Error" { "ErrorInfo" } else { name }
}

impl Operation {
    pub fn has(&self, field: &str) -> bool {
        self.fields.iter().any(|own| own.name == field)
    }
}

impl Field {
    pub fn is_required(&self) -> bool {
        self.presence == Presence::Required
    }
}

impl Shape {
    pub(super) fn parts(&self) -> Vec<&Type> {
        match self {
            Self::Record(fields) => fields.iter().map(|field| &field.kind).collect(),
            Self::Words(_) => Vec::new(),
            Self::Union(forms) => forms.iter().collect(),
        }
    }
}

impl Type {
    /// The definition that it is made of, if any.
    pub(super) fn name(&self) -> Option<&str> {
        match self {
            Self::Named(name) => Some(name),
            Self::List(inner) | Self::Map(inner) => inner.name(),
            _ => None,
        }
    }
}
