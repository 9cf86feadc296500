//! An operation's parameters on the command line: required ones are positional, and the rest are flags.

use clap::builder::{PossibleValuesParser, TypedValueParser, ValueParser};
use clap::{Arg, ArgAction, ArgMatches};
use serde_json::Value;
use surehand::embed::command::parse_exactly;

use crate::catalogue::{entries, words};

/// Flags that every command has.
const RESERVED_FLAGS: [&str; 3] = ["json", "session", "help"];
/// A first parameter of one of these names may go without its flag, as in `scroll down`.
const POSITIONAL_NAMES: [&str; 8] = ["url", "target", "direction", "path", "text", "query", "site", "step"];
const EXPECT: &str = "expect";

pub(super) struct Field {
    pub name: &'static str,
    pub kind: Kind,
    pub position: Position,
    is_list: bool,
    is_expectation: bool,
    description: &'static Value,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    Required,
    /// Positional or as a flag.
    Either,
    Flag,
}

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Text,
    Path,
    Target,
    Switch,
    Number,
    Word(Vec<&'static str>),
    Json,
}

impl Field {
    pub fn all_of(parameters: &'static Value, definitions: &'static Value) -> Vec<Self> {
        let field = |(name, schema): (&'static String, &'static Value), is_expectation| {
            let (kind, is_list) = Kind::of(schema, definitions);
            Self { name, kind, is_list, is_expectation, position: Position::Flag, description: &schema["description"] }
        };
        let expectations = || entries(&definitions["Expect"]["properties"]).map(|one| field(one, true));
        let mut fields: Vec<_> = entries(&parameters["properties"])
            .flat_map(|one| if one.0 == EXPECT { expectations().collect() } else { vec![field(one, false)] })
            .collect();
        let rank =
            |field: &Self| words(&parameters["required"]).position(|name| name == field.name && !field.is_expectation);
        fields.sort_by_key(|field| rank(field).unwrap_or(usize::MAX));
        for (nth, field) in fields.iter_mut().enumerate().filter(|(_, field)| !field.is_expectation) {
            if rank(field).is_some() {
                field.position = Position::Required;
            } else if nth == 0 && POSITIONAL_NAMES.contains(&field.name) {
                field.position = Position::Either;
            }
        }
        fields
    }

    fn flag(&self) -> String {
        let name = self.name.replace('_', "-");
        match self.is_expectation {
            true => format!("{EXPECT}-{name}"),
            false if RESERVED_FLAGS.contains(&self.name) => format!("{name}-value"),
            false => name,
        }
    }

    fn placeholder(&self) -> String {
        self.flag().to_uppercase()
    }

    pub fn arguments(&self) -> Vec<Arg> {
        let plain = |id: String| {
            (Arg::new(id).value_parser(self.kind.parser()).help(one_line(self.description)))
                .action(if self.is_list { ArgAction::Append } else { ArgAction::Set })
                .allow_negative_numbers(true)
                .ignore_case(true)
        };
        let flag = || {
            let as_on_the_wire = self.flag().contains('-').then(|| self.flag().replace('-', "_"));
            let flag = plain(self.flag()).long(self.flag()).aliases(as_on_the_wire).value_name(self.kind.label());
            let flag = if self.is_expectation { flag.help_heading("Expectations") } else { flag };
            match self.kind {
                Kind::Switch => flag.num_args(0..=1).require_equals(true).default_missing_value("true"),
                _ => flag,
            }
        };
        match self.position {
            Position::Required => vec![plain(self.placeholder()).required(true)],
            Position::Either => vec![plain(self.placeholder()), flag().hide(true).conflicts_with(self.placeholder())],
            Position::Flag => vec![flag()],
        }
    }

    /// Writes its value into a request, if it was given.
    pub fn copy(&self, arguments: &ArgMatches, request: &mut Value) {
        let given = |id: String| arguments.try_get_many::<Value>(&id).ok().flatten();
        let Some(mut values) = given(self.placeholder()).or_else(|| given(self.flag())) else { return };
        let holder = if self.is_expectation { &mut request[EXPECT] } else { request };
        holder[self.name] = match self.is_list {
            true => values.flat_map(|value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()])).collect(),
            false => values.next().cloned().into(),
        };
    }
}

impl Kind {
    /// Also returns whether the parameter takes a list.
    fn of(schema: &'static Value, definitions: &'static Value) -> (Self, bool) {
        let forms = |key: &str| schema[key].as_array().into_iter().flatten();
        if let Some(name) = schema["$ref"].as_str().and_then(|path| path.strip_prefix("#/$defs/")) {
            return if name == "Target" { (Self::Target, false) } else { Self::of(&definitions[name], definitions) };
        }
        // Where a parameter takes one value or a list, the list is the last form.
        if let Some(form) = forms("anyOf").rfind(|form| form["type"] != "null") {
            return Self::of(form, definitions);
        }
        let kind = match schema["type"].as_str().or(words(&schema["type"]).next()) {
            Some("array") => return (Self::of(&schema["items"], definitions).0, true),
            Some("string") if schema["format"] == "path" => Self::Path,
            Some("string") => Self::Text,
            Some("boolean") => Self::Switch,
            Some("integer" | "number") => Self::Number,
            _ if schema["oneOf"].is_array() => {
                Self::Word(forms("oneOf").filter_map(|form| form["const"].as_str()).collect())
            }
            _ => Self::Json,
        };
        (kind, false)
    }

    fn label(&self) -> &'static str {
        match self {
            Self::Text => "TEXT",
            Self::Path => "PATH",
            Self::Target => "TARGET",
            Self::Switch => "BOOL",
            Self::Number => "NUMBER",
            Self::Word(_) => "WORD",
            Self::Json => "JSON",
        }
    }

    fn parser(&self) -> ValueParser {
        let parse: fn(&str) -> Result<Value, String> = match self.clone() {
            Self::Word(words) => {
                let spelt = |words: &[&str], given: String| {
                    words.iter().find(|word| word.eq_ignore_ascii_case(&given)).copied().into()
                };
                return PossibleValuesParser::new(&words).map(move |given| -> Value { spelt(&words, given) }).into();
            }
            Self::Text => |text| Ok(text.into()),
            // The session's working folder need not be this command's.
            Self::Path => {
                |text| Ok(std::path::absolute(text).map_err(|error| error.to_string())?.to_string_lossy().into())
            }
            Self::Target => {
                |text| Ok(serde_json::from_str(text).ok().filter(Value::is_object).unwrap_or_else(|| text.into()))
            }
            Self::Switch => |text| Ok(text.to_lowercase().parse::<bool>().map_err(|_| "it is true or false")?.into()),
            Self::Number => |text| text.parse().map(Value::Number).map_err(|_| "it is not a number".into()),
            Self::Json => |text| {
                parse_exactly(text).map_err(|error| {
                    format!("it is not JSON ({error}); write JSON in single quotes, as in '{{\"x\": 1}}'")
                })
            },
        };
        parse.into()
    }
}

pub(super) fn one_line(description: &Value) -> String {
    description.as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}
