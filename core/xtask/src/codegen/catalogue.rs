//! The catalogue in the few shapes that every language has. Names are the wire's, in snake case.

use serde_json::Value;

pub struct Catalogue {
    pub operations: Vec<Operation>,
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
    /// The required ones first, in the order in which a method takes them; the shared ones last.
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
