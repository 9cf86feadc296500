//! Writes steps as statements. Every string of the procedure goes into the program as a literal.

use std::collections::BTreeSet;

use heck::ToLowerCamelCase;
use serde_json::Value;

use super::dialect::{Dialect, Language, filled};
use crate::store::Name;
use crate::workflows::procedure::compiler::{Body, FIRST_TAB, Node, Procedure};
use crate::workflows::procedure::escape::Escape;
use crate::workflows::procedure::format::OnFail;
use crate::workflows::procedure::template::{Access, Binding, Part, Template};

struct Writer {
    language: Language,
    dialect: &'static Dialect,
    helpers: BTreeSet<&'static str>,
    /// Each procedure's name, with the name and the source of its function.
    functions: Vec<(Name, String, String)>,
}

pub(super) fn program(procedure: &Procedure, language: Language) -> String {
    let mut writer = Writer { language, dialect: language.dialect(), helpers: BTreeSet::new(), functions: Vec::new() };
    let main = writer.function(procedure);
    let mut is_wanted = true;
    let frame = writer.dialect.frame.lines().filter(|line| match line.strip_prefix('@') {
        Some(helper) => {
            is_wanted = helper == "end" || writer.helpers.contains(helper);
            false
        }
        None => is_wanted,
    });
    let frame: String = frame.flat_map(|line| [line, "\n"]).collect();
    let functions: Vec<_> = writer.functions.iter().map(|(.., function)| &**function).collect();
    filled(&frame, &[&functions.join(if language == Language::Python { "\n\n\n" } else { "\n\n" }), &main])
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

impl Writer {
    /// Writes a procedure as a function, once, and returns the function's name.
    fn function(&mut self, procedure: &Procedure) -> String {
        if let Some((_, name, _)) = self.functions.iter().find(|(done, ..)| *done == procedure.name) {
            return name.clone();
        }
        let (dialect, nth) = (self.dialect, self.functions.len());
        let words = procedure.name.to_string().replace(|letter: char| !letter.is_ascii_alphanumeric(), " ");
        let plain = self.name(&["run"].into_iter().chain(words.split_whitespace()).collect::<Vec<_>>().join("_"));
        let name =
            if self.functions.iter().any(|(_, taken, _)| *taken == plain) { format!("{plain}{nth}") } else { plain };
        self.functions.push((procedure.name.clone(), name.clone(), String::new()));

        let defaults = procedure.inputs.iter().filter_map(|(name, input)| Some((name.clone(), input.default.clone()?)));
        let mut body = vec![filled(dialect.defaults, &[&self.literal(&defaults.collect())])];
        let required: Vec<_> =
            procedure.inputs.iter().filter(|(_, it)| it.default.is_none()).map(|(name, _)| name.clone()).collect();
        if !required.is_empty() {
            self.helpers.insert("require");
            body.push(filled(dialect.required, &[&self.literal(&required.into())]));
        }
        let (steps, first_tab) = (self.steps(&procedure.steps), self.text(FIRST_TAB));
        if steps.iter().any(|line| line.contains(&format!("values[{first_tab}]"))) {
            self.helpers.insert("current_tab");
            body.push(filled(dialect.assignment, &[&first_tab, dialect.first_tab]));
        }
        body.extend(steps);
        body.push(filled(dialect.result, &[&self.object(&procedure.outputs, false)]));
        self.functions[nth].2 =
            self.block(filled(dialect.function, &[&name]), body).join("\n").replace('\t', dialect.indent);
        name
    }

    /// Literals have their tabs and line breaks escaped, so those can mark the layout.
    fn block(&self, head: String, body: Vec<String>) -> Vec<String> {
        let inner = body.iter().flat_map(|lines| lines.split('\n')).map(|line| format!("\t{line}"));
        [head].into_iter().chain(inner).chain(self.dialect.end.map(String::from)).collect()
    }

    fn steps(&mut self, nodes: &[Node]) -> Vec<String> {
        let (mut lines, dialect) = (Vec::new(), self.dialect);
        for (nth, node) in nodes.iter().enumerate() {
            let is_answered_next = nodes.get(nth + 1).is_some_and(Node::answers_dialog);
            lines.extend(node.is_risky.then(|| format!("{} The procedure marks this step as risky.", dialect.comment)));
            let own = self.step(node, is_answered_next);
            let OnFail::Instead(instead) = &node.on_fail else {
                lines.extend(own);
                continue;
            };
            self.helpers.insert("pass_over");
            let mut attempt = self.block(dialect.attempt.into(), own);
            attempt.truncate(attempt.len() - usize::from(dialect.end.is_some()));
            let instead = self.steps(instead);
            lines.extend(attempt.into_iter().chain(self.block(dialect.recovery.into(), instead)));
        }
        lines
    }

    fn step(&mut self, node: &Node, is_answered_next: bool) -> Vec<String> {
        let call = match &node.body {
            Body::Request { op, required, fields } => self.request(op.name, required, fields, is_answered_next),
            Body::Call { procedure, inputs } => {
                filled(self.dialect.call, &[&self.function(procedure), &self.object(inputs, false)])
            }
            Body::ForEach { list, item, steps } => {
                self.helpers.insert("items");
                let body = self.steps(steps);
                let body = if body.is_empty() && self.dialect.end.is_none() { vec!["pass".into()] } else { body };
                return self.block(filled(self.dialect.for_each, &[&self.text(item), &self.binding(list)]), body);
            }
        };
        match &node.id {
            Some(id) => vec![filled(self.dialect.assignment, &[&self.text(id), &call])],
            None => vec![filled(self.dialect.statement, &[&call])],
        }
    }

    /// A step that opens a dialog for the next step to answer is not ok, so its verdict is ignored.
    fn request(&mut self, op: &str, required: &[String], fields: &Template, is_answered_next: bool) -> String {
        let Template::Record(fields) = fields else { return String::new() };
        if self.language == Language::Rust {
            let own: String =
                fields.iter().map(|(name, it)| format!(", {}: {}", self.text(name), self.value(it))).collect();
            let request = format!("json!({{ \"op\": \"{op}\"{own} }})");
            return if is_answered_next {
                format!("json!(session.request({request}).await)")
            } else {
                format!("step(session, {request}).await?")
            };
        }
        let positional = required.iter().filter_map(|name| fields.iter().find(|(field, _)| field == name));
        let mut arguments: Vec<_> = positional.map(|(_, value)| self.value(value)).collect();
        let lenient = is_answered_next.then(|| ("strict".to_owned(), Template::Literal(false.into())));
        let others = fields.iter().filter(|(name, _)| !required.contains(name)).chain(&lenient);
        let options = others.flat_map(|(name, value)| match value {
            Template::Record(parts) if name == "expect" => {
                parts.iter().map(|(part, it)| (format!("expect_{part}"), it)).collect()
            }
            _ => vec![(name.clone(), value)],
        });
        let is_python = self.language == Language::Python;
        let sign = if is_python { "=" } else { ": " };
        let options = Vec::from_iter(options.map(|(name, it)| format!("{}{sign}{}", self.name(&name), self.value(it))));
        if !options.is_empty() {
            arguments.push(if is_python { options.join(", ") } else { format!("{{ {} }}", options.join(", ")) });
        }
        format!("{}session.{}({})", if is_python { "" } else { "await " }, self.name(op), arguments.join(", "))
    }

    /// The name of an operation or a field, in the language's case.
    fn name(&self, name: &str) -> String {
        if self.language == Language::TypeScript { name.to_lower_camel_case() } else { name.into() }
    }

    fn text(&self, text: &str) -> String {
        if self.language == Language::Rust { format!("{text:?}") } else { Value::from(text).to_string() }
    }

    fn literal(&self, value: &Value) -> String {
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

    fn object(&mut self, fields: &[(String, Template)], is_record: bool) -> String {
        let is_bare = is_record && self.language == Language::TypeScript;
        let field = |(name, it): &(String, Template)| {
            format!("{}: {}", if is_bare { self.name(name) } else { self.text(name) }, self.value(it))
        };
        let fields = fields.iter().map(field).collect();
        self.braced(fields)
    }

    fn value(&mut self, template: &Template) -> String {
        match template {
            Template::Literal(value) => self.literal(value),
            Template::Whole(binding, _) => self.binding(binding),
            Template::List(items) => list(items.iter().map(|it| self.value(it))),
            Template::Record(fields) => self.object(fields, true),
            Template::Map(fields) => self.object(fields, false),
            Template::Text(parts) => {
                let written: Vec<_> = parts.iter().map(|part| self.part(part)).collect();
                match (self.language, &written[..]) {
                    (Language::Rust, [_, _, ..]) => {
                        format!("format!(\"{}\", {})", "{}".repeat(written.len()), written.join(", "))
                    }
                    _ => written.join(" + "),
                }
            }
        }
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
        };
        let is_rust = self.language == Language::Rust;
        let helpers = (is_rust || !binding.kind.is_text()).then_some("text").into_iter().chain(guard);
        helpers.fold(format!("{}{}", if is_rust { "&" } else { "" }, self.binding(binding)), |inner, helper| {
            self.helpers.insert(helper);
            format!("{}({inner}){}", self.name(helper), if is_rust { "?" } else { "" })
        })
    }

    fn binding(&self, Binding { source, path, .. }: &Binding) -> String {
        let access = |access: &Access| match access {
            Access::Field(name) if self.language != Language::Rust => format!(".{}", self.name(name)),
            Access::Field(key) | Access::Key(key) => format!("[{}]", self.text(key)),
            Access::Index(index) => format!("[{index}]"),
        };
        format!("values[{}]{}", self.text(source), path.iter().map(access).collect::<String>())
    }
}
