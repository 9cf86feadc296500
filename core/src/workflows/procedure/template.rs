//! Values with `{{bindings}}` in them: checked against what is in scope, and later filled in.

use std::collections::HashMap;
use std::fmt;

use serde_json::{Map, Value, json};

use super::escape::Escape;
use super::kind::Kind;
use crate::model::{Target, quote};

/// The binding that gives a literal `{{`.
pub(super) const BRACES: &str = "{{'{{'}}";

/// An error message, without its file and line.
pub(super) type Fault = String;
pub(super) type Values = Map<String, Value>;

pub(super) enum Template {
    Literal(Value),
    /// A binding that is the whole value, with the kind that the operation takes there.
    Whole(Binding, Kind),
    Text(Vec<Part>),
    List(Vec<Template>),
    Record(Vec<(String, Template)>),
    /// An object with any keys.
    Map(Vec<(String, Template)>),
}

pub(super) enum Part {
    Words(String),
    Bound(Binding, Escape),
}

pub(super) struct Binding {
    written: String,
    pub source: String,
    pub path: Vec<Access>,
    pub kind: Kind,
}

pub(super) enum Access {
    /// A field that the catalogue defines.
    Field(String),
    Key(String),
    Index(usize),
}

#[derive(Clone)]
pub(super) enum Source {
    Value(Kind),
    /// A step's outcome, with the kinds of its data and its verify block.
    Step(Kind, Kind),
    /// The outputs of a procedure that was called.
    Outputs(HashMap<String, Kind>),
}

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub sources: HashMap<String, Source>,
}

impl Scope {
    fn bind(&self, written: &str) -> Result<Binding, Fault> {
        let plain = written.trim().replace('[', ".").replace(']', "");
        let mut words = plain.strip_prefix("inputs.").unwrap_or(&plain).split('.').peekable();
        let (source, mut path) = (words.next().unwrap_or_default().to_lowercase(), Vec::new());
        let fault = |why: String| format!("{{{{{}}}}} {why}", written.trim());
        let mut kind = match self.sources.get(&source) {
            None => return Err(fault(format!("names no input, item or earlier step; write {BRACES} for two braces"))),
            Some(Source::Value(kind)) => kind.clone(),
            Some(Source::Outputs(outputs)) => {
                let name = words.next().unwrap_or_default();
                path.push(Access::Key(name.into()));
                outputs.get(name).cloned().ok_or_else(|| fault("names no output of that procedure".into()))?
            }
            Some(Source::Step(data, verify)) => {
                let half = words.next_if(|word| ["data", "verify"].contains(word)).unwrap_or("data");
                path.push(Access::Field(half.into()));
                if half == "data" { data.clone() } else { verify.clone() }
            }
        };
        for word in words {
            let (access, inner) = match (word.parse(), &kind) {
                (Ok(index), Kind::List(_) | Kind::Any) => (Access::Index(index), kind.item()),
                (_, Kind::Record(_)) => (Access::Field(word.into()), kind.field(word)),
                _ => (Access::Key(word.into()), kind.field(word)),
            };
            kind = inner.ok_or_else(|| match &kind {
                Kind::Record(fields) if !fields.is_empty() => {
                    let names: Vec<_> = fields.iter().map(|(name, _)| &**name).collect();
                    fault(format!("has no field {word}: there are {}", names.join(", ")))
                }
                Kind::Record(_) => fault("is of a step that gives no data, but only `verify`".into()),
                kind => fault(format!("has no field {word}, as that is {}", kind.name())),
            })?;
            path.push(access);
        }
        Ok(Binding { written: written.trim().into(), source, path, kind })
    }

    /// `field` is the name that the value stands under, and `wanted` what the operation takes there.
    pub fn template(&self, value: &Value, field: &str, wanted: &Kind) -> Result<Template, Fault> {
        match value {
            Value::String(text) if *wanted == Kind::Target => {
                let formal = self.template(&json!(Target::from(text).formal()), field, wanted)?;
                Ok(if text.contains("{{") { formal } else { Template::Literal(value.clone()) })
            }
            Value::String(text) => self.text(text, field, wanted),
            Value::Array(items) => {
                let item = |item| self.template(item, field, &wanted.item().unwrap_or(Kind::Any));
                items.iter().map(item).collect::<Result<_, _>>().map(Template::List)
            }
            Value::Object(fields) => self.fields(fields, wanted),
            Value::Null => Ok(Template::Literal(Value::Null)),
            _ if wanted.is_text() || matches!(wanted, Kind::Target | Kind::OneOrMany(_)) => {
                Err(format!("`{field}` takes a text: put it in quotes"))
            }
            _ => Ok(Template::Literal(value.clone())),
        }
    }

    pub fn fields(&self, fields: &Map<String, Value>, wanted: &Kind) -> Result<Template, Fault> {
        let is_record = matches!(wanted, Kind::Record(_) | Kind::Target);
        let field = |(name, value): (&String, &Value)| {
            let kind = wanted.field(name).unwrap_or(Kind::Any);
            Ok((name.clone(), self.template(value, if is_record { name } else { "" }, &kind)?))
        };
        let mut all: Vec<_> = fields.iter().map(field).collect::<Result<_, Fault>>()?;
        if *wanted == Kind::Target {
            if fields.contains_key("ref") || fields.contains_key("mark") {
                return Err("a ref or a mark lasts for one session only: give a role and a name".into());
            }
            // A bound name matches exactly: "Bob" must not find "Bobby" or "bob".
            let is_naming = |name: &str| ["name", "text", "under"].contains(&name);
            let is_bound = all.iter().any(|(name, it)| is_naming(name) && matches!(it, Template::Text(_)));
            let is_loose = !fields.contains_key("exact");
            all.extend((is_bound && is_loose).then(|| ("exact".into(), Template::Literal(true.into()))));
        }
        Ok(if is_record { Template::Record(all) } else { Template::Map(all) })
    }

    fn text(&self, text: &str, field: &str, wanted: &Kind) -> Result<Template, Fault> {
        let (mut parts, mut words, mut rest) = (Vec::new(), String::new(), text);
        while let Some((before, opened)) = rest.split_once("{{") {
            words += before;
            if let Some(after) = opened.strip_prefix(&BRACES[2..]) {
                (words, rest) = (words + "{{", after);
                continue;
            }
            let (written, after) =
                opened.split_once("}}").ok_or(format!("a {{{{ is not closed: write {BRACES} for two braces"))?;
            parts.extend((!words.is_empty()).then(|| Part::Words(std::mem::take(&mut words))));
            parts.push(Part::Bound(self.bind(written)?, Escape::Plain));
            rest = after;
        }
        words += rest;
        if parts.is_empty() {
            return Ok(Template::Literal(words.into()));
        }
        parts.extend((!words.is_empty()).then_some(Part::Words(words)));
        let single = if let Kind::OneOrMany(item) = wanted { item } else { wanted };
        let is_whole = |parts: &[Part]| match parts {
            [Part::Bound(binding, _)] => !single.is_text() || matches!(binding.kind, Kind::List(_)),
            _ => false,
        };
        if is_whole(&parts)
            && let Some(Part::Bound(binding, _)) = parts.pop()
        {
            return match wanted.takes(&binding.kind) {
                true => Ok(Template::Whole(binding, wanted.clone())),
                false => Err(format!("{binding} is {}, which cannot be bound to `{field}`", binding.kind.name())),
            };
        }
        for (nth, part) in parts.iter_mut().enumerate() {
            if let Part::Bound(binding, escape) = part {
                *escape = escape_for(binding, field, single, nth == 0)?;
            }
        }
        Ok(Template::Text(parts))
    }
}

fn escape_for(binding: &Binding, field: &str, wanted: &Kind, is_first: bool) -> Result<Escape, Fault> {
    Ok(match (field, wanted, &binding.kind) {
        (.., kind @ (Kind::List(_) | Kind::Map(_) | Kind::Record(_))) => {
            return Err(format!("{binding} is {}, and `{field}` takes a text", kind.name()));
        }
        (_, Kind::Url, Kind::Url | Kind::Any) if is_first => Escape::Address,
        (_, Kind::Url, _) if is_first => return Err(format!("{binding} begins a URL, so it needs the type url")),
        (_, Kind::Path, Kind::Path) | ("keys", _, Kind::Words(_)) => Escape::Plain,
        (_, Kind::Path, _) => Escape::FileName,
        (_, Kind::Url, _) | ("path", ..) => Escape::UrlPart,
        ("css" | "selector", ..) => Escape::Css,
        ("html", ..) => Escape::Html,
        ("pattern", ..) => Escape::Regex,
        ("keys", ..) => return Err(format!("{binding} would be pressed as keys: use type_text, or give it choices")),
        _ => Escape::Plain,
    })
}

impl Binding {
    pub fn value(&self, values: &Values) -> Result<Value, Fault> {
        let Some(source) = values.get(&self.source) else {
            return Err(format!("{self} has no value: its step did not run, or its input was not given"));
        };
        // An answer leaves out a field that is empty.
        let is_field =
            matches!(self.path.split_last(), Some((Access::Field(_), parent)) if follow(source, parent).is_object());
        match (follow(source, &self.path), &self.kind) {
            (Value::Null, Kind::List(_)) if is_field => Ok(json!([])),
            (Value::Null, Kind::Flag) if is_field => Ok(json!(false)),
            (Value::Null, ..) => Err(format!("{self} has no value")),
            (value, ..) => Ok(value.clone()),
        }
    }
}

fn follow<'a>(source: &'a Value, path: &[Access]) -> &'a Value {
    path.iter().fold(source, |value, access| match access {
        Access::Field(name) | Access::Key(name) => &value[name],
        Access::Index(index) => &value[index],
    })
}

impl fmt::Display for Binding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{{{{{}}}}}", self.written)
    }
}

impl Template {
    /// A value that has no bindings.
    pub fn of_value(value: &Value) -> Self {
        match value {
            Value::Array(items) => Self::List(items.iter().map(Self::of_value).collect()),
            Value::Object(fields) => {
                Self::Record(fields.iter().map(|(name, it)| (name.clone(), Self::of_value(it))).collect())
            }
            _ => Self::Literal(value.clone()),
        }
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::Record(fields) = self else { return None };
        fields.iter().find(|(field, it)| field == name && !matches!(it, Self::Literal(Value::Null))).map(|(_, it)| it)
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn fill(&self, values: &Values) -> Result<Value, Fault> {
        self.fill_by(&|binding, _| binding.value(values))
    }

    /// With a value of the right kind for each binding.
    pub fn sample(&self) -> Result<Value, Fault> {
        self.fill_by(&|binding, wanted| Ok(if *wanted == Kind::Text { &binding.kind } else { wanted }.sample()))
    }

    fn fill_by(&self, value_of: &dyn Fn(&Binding, &Kind) -> Result<Value, Fault>) -> Result<Value, Fault> {
        let part = |part: &Part| match part {
            Part::Words(words) => Ok(words.clone()),
            Part::Bound(binding, escape) => {
                let text = match value_of(binding, if *escape == Escape::Address { &Kind::Url } else { &Kind::Text })? {
                    Value::String(text) => text,
                    Value::Array(_) | Value::Object(_) => return Err(format!("{binding} is no text")),
                    value => value.to_string(),
                };
                escape.apply(&text).map_err(|wanted| format!("{binding} is {}, and not {wanted}", quote(&text)))
            }
        };
        match self {
            Self::Literal(value) => Ok(value.clone()),
            Self::Whole(binding, wanted) => {
                value_of(binding, if *wanted == Kind::Any { &binding.kind } else { wanted })
            }
            Self::Text(parts) => parts.iter().map(part).collect::<Result<String, _>>().map(Value::from),
            Self::List(items) => items.iter().map(|item| item.fill_by(value_of)).collect(),
            Self::Record(fields) | Self::Map(fields) => {
                fields.iter().map(|(name, field)| Ok((name.clone(), field.fill_by(value_of)?))).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(field: &str, wanted: Kind, written: Value, value: &str) -> Result<Value, Fault> {
        let scope = Scope { sources: [("it".into(), Source::Value(Kind::Text))].into() };
        scope.template(&written, field, &wanted)?.fill(&Values::from_iter([("it".into(), value.into())]))
    }

    #[test]
    fn a_value_stays_data() {
        for value in ["e12", "css=a", r#"button "Pay""#, r#"{"css":"a"}"#, "{{it}}", "key=a"] {
            assert_eq!(
                filled("target", Kind::Target, json!("{{it}}"), value),
                Ok(json!({ "text": value, "exact": true }))
            );
        }
        for (field, wanted, written, value, result) in [
            ("url", Kind::Url, "https://a.test/{{it}}?q=1", "../x?y#z*", "https://a.test/..%2Fx%3Fy%23z%2A?q=1"),
            ("selector", Kind::Text, "[id='{{it}}']", "a'],b", r"[id='a\000027 \00005d \00002c b']"),
            ("html", Kind::Text, "<b>{{ inputs.it }}</b>", "<i>", "<b>&lt;i&gt;</b>"),
            ("pattern", Kind::Text, "^Saved {{it}}$", "a.b  (c)|", r"^Saved a\.b \(c\)\|$"),
            ("text", Kind::Text, "{{'{{'}}it}} {{it}}", "{{it}}", "{{it}} {{it}}"),
        ] {
            assert_eq!(filled(field, wanted, json!(written), value), Ok(json!(result)));
        }
    }

    #[test]
    fn a_value_that_cannot_stay_data_is_refused() {
        for (field, wanted, written, value) in [
            ("url", Kind::Url, "https://a.test/a/{{it}}/b", ".."),
            ("url", Kind::Url, "{{it}}", "https://a.test"),
            ("files", Kind::OneOrMany(Kind::Path.into()), "bills/{{it}}", "../key"),
            ("keys", Kind::Text, "{{it}}", "Enter"),
            ("fields", Kind::List(Kind::Record(Vec::new()).into()), "{{it}}", "a"),
        ] {
            assert!(filled(field, wanted, json!(written), value).is_err(), "{written}");
        }
    }
}
