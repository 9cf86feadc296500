//! Writes values as expressions. Every string of the procedure goes into the program as a literal.

use std::collections::BTreeSet;

use heck::ToLowerCamelCase;
use serde_json::Value;

use super::dialect::{Dialect, Language, filled};
use crate::workflows::procedure::escape::Escape;
use crate::workflows::procedure::template::{Access, Binding, Part, Template};

pub(super) struct Expressions {
    pub language: Language,
    pub dialect: &'static Dialect,
    /// Those of the frame's helpers that the program calls.
    pub helpers: BTreeSet<&'static str>,
}

pub(super) fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

impl Expressions {
    /// The name of an operation or a field, in the language's case.
    pub fn name(&self, name: &str) -> String {
        if self.language.is_typescript() { name.to_lower_camel_case() } else { name.into() }
    }

    pub fn text(&self, text: &str) -> String {
        if self.language == Language::Rust { format!("{text:?}") } else { Value::from(text).to_string() }
    }

    pub fn literal(&self, value: &Value) -> String {
        let [null, yes, no] = self.dialect.constants;
        match value {
            Value::Null => null.into(),
            Value::Bool(is_so) => if *is_so { yes } else { no }.into(),
            Value::Number(number) => number.to_string(),
            Value::String(text) => self.text(text),
            Value::Array(items) => list(items.iter().map(|it| self.literal(it))),
            Value::Object(fields) => self
                .braced(fields.iter().map(|(name, it)| format!("{}: {}", self.text(name), self.literal(it))).collect()),
        }
    }

    fn braced(&self, fields: Vec<String>) -> String {
        if fields.is_empty() { "{}".into() } else { filled(self.dialect.object, &[&fields.join(", ")]) }
    }

    pub fn object(&mut self, fields: &[(String, Template)], is_record: bool) -> String {
        let is_bare = is_record && self.language.is_typescript();
        let field = |(name, it): &(String, Template)| {
            format!("{}: {}", if is_bare { self.name(name) } else { self.text(name) }, self.value(it))
        };
        let fields = fields.iter().map(field).collect();
        self.braced(fields)
    }

    pub fn value(&mut self, template: &Template) -> String {
        match template {
            Template::Literal(value) => self.literal(value),
            Template::Whole(binding, _) => self.binding(binding),
            Template::List(items) => list(items.iter().map(|it| self.value(it))),
            Template::Record(fields) => self.object(fields, true),
            Template::Map(fields) => self.object(fields, false),
            Template::Text(parts) => self.concatenation(parts),
        }
    }

    pub fn concatenation(&mut self, parts: &[Part]) -> String {
        let written: Vec<_> = parts.iter().map(|part| self.part(part)).collect();
        match (self.language, &written[..]) {
            (Language::Rust, [_, _, ..]) => {
                format!("format!(\"{}\", {})", "{}".repeat(written.len()), written.join(", "))
            }
            _ => written.join(" + "),
        }
    }

    /// An option that is `None` is left out.
    pub fn method_call(
        &self,
        subject: &str,
        method: &str,
        arguments: &[String],
        options: &[(&str, Option<String>)],
    ) -> String {
        let sign = if self.language.is_python() { "=" } else { ": " };
        let given =
            options.iter().filter_map(|(name, value)| Some(format!("{}{sign}{}", self.name(name), value.as_ref()?)));
        let options = Some(Vec::from_iter(given).join(", ")).filter(|it| !it.is_empty());
        let options = options.map(|it| if self.language.is_python() { it } else { format!("{{ {it} }}") });
        format!(
            "{subject}.{}({})",
            self.name(method),
            Vec::from_iter(arguments.iter().cloned().chain(options)).join(", ")
        )
    }

    fn part(&mut self, part: &Part) -> String {
        let (binding, escape) = match part {
            Part::Words(words) => return self.text(words),
            Part::Bound(binding, escape) => (binding, escape),
        };
        let guard = match escape {
            Escape::Plain => None,
            Escape::Address => Some("address"),
            Escape::UrlPart => Some("url_part"),
            Escape::Css => Some("css_part"),
            Escape::Html => Some("html_part"),
            Escape::FileName => Some("file_name"),
            Escape::Regex => Some("regex_part"),
        };
        let is_rust = self.language == Language::Rust;
        let helpers = (is_rust || !binding.kind.is_text()).then_some("text").into_iter().chain(guard);
        helpers.fold(format!("{}{}", if is_rust { "&" } else { "" }, self.binding(binding)), |inner, helper| {
            self.helpers.insert(helper);
            format!("{}({inner}){}", self.name(helper), if is_rust { "?" } else { "" })
        })
    }

    pub fn binding(&self, Binding { source, path, .. }: &Binding) -> String {
        let access = |access: &Access| match access {
            Access::Field(name) if self.language != Language::Rust => format!(".{}", self.name(name)),
            Access::Field(key) | Access::Key(key) => format!("[{}]", self.text(key)),
            Access::Index(index) => format!("[{index}]"),
        };
        format!("values[{}]{}", self.text(source), path.iter().map(access).collect::<String>())
    }
}
