//! Writes steps as statements. Every text of the procedure's goes into the program as a literal.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Language;
use super::dialect::{Dialect, filled};
use crate::store::Name;
use crate::workflows::procedure::compiling::{FIRST_TAB, Node, Procedure, Work};
use crate::workflows::procedure::escaping::Escape;
use crate::workflows::procedure::format::OnFail;
use crate::workflows::procedure::template::{Access, Binding, Part, Template};

struct Writer {
    language: Language,
    dialect: &'static Dialect,
    helpers: BTreeSet<&'static str>,
    /// Each procedure's name, its function's, and that function.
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

impl Writer {
    /// Returns its name.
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

    /// No literal has a tab or a line's end in it, so those are free to mark the layout.
    fn block(&self, head: String, body: Vec<String>) -> Vec<String> {
        let inner = body.iter().flat_map(|lines| lines.split('\n')).map(|line| format!("\t{line}"));
        [head].into_iter().chain(inner).chain(self.dialect.end.map(String::from)).collect()
    }

    fn steps(&mut self, nodes: &[Node]) -> Vec<String> {
        let (mut lines, dialect) = (Vec::new(), self.dialect);
        for (nth, node) in nodes.iter().enumerate() {
            let may_ask = matches!(nodes.get(nth + 1), Some(Node { work: Work::Request { op, .. }, .. }) if op == "handle_dialog");
            lines.extend(node.is_risky.then(|| format!("{} The procedure marks this step as risky.", dialect.comment)));
            let own = self.step(node, may_ask);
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

    fn step(&mut self, node: &Node, may_ask: bool) -> Vec<String> {
        let call = match &node.work {
            Work::Request { op, required, fields, .. } => self.request(op, required, fields, may_ask),
            Work::Call { procedure, inputs } => {
                filled(self.dialect.call, &[&self.function(procedure), &self.object(inputs, false)])
            }
            Work::ForEach { list, item, steps } => {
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

    /// A step that may open a question for the next one to answer is not held to its verdict.
    fn request(&mut self, op: &str, required: &[String], fields: &Template, may_ask: bool) -> String {
        let Template::Record(fields) = fields else { return String::new() };
        if self.language == Language::Rust {
            let own: String =
                fields.iter().map(|(name, it)| format!(", {}: {}", self.text(name), self.value(it))).collect();
            let request = format!("json!({{ \"op\": \"{op}\"{own} }})");
            return if may_ask {
                format!("json!(session.request({request}).await)")
            } else {
                format!("step(session, {request}).await?")
            };
        }
        let by_place = required.iter().filter_map(|name| fields.iter().find(|(field, _)| field == name));
        let mut arguments: Vec<_> = by_place.map(|(_, value)| self.value(value)).collect();
        let lenient = [("strict".to_owned(), Template::Literal(false.into()))];
        let others =
            fields.iter().filter(|(name, _)| !required.contains(name)).chain(lenient.iter().filter(|_| may_ask));
        let options = others.flat_map(|(name, value)| match value {
            Template::Record(parts) if name == "expect" => {
                parts.iter().map(|(part, it)| (format!("expect_{part}"), it)).collect()
            }
            _ => vec![(name.clone(), value)],
        });
        let is_python = self.language == Language::Python;
        let options: Vec<_> = options
            .map(|(name, it)| format!("{}{}{}", self.name(&name), if is_python { "=" } else { ": " }, self.value(it)))
            .collect();
        if !options.is_empty() {
            arguments.push(if is_python { options.join(", ") } else { format!("{{ {} }}", options.join(", ")) });
        }
        format!("{}session.{}({})", if is_python { "" } else { "await " }, self.name(op), arguments.join(", "))
    }

    /// One of the catalogue's, as the language has it.
    fn name(&self, name: &str) -> String {
        if self.language != Language::TypeScript {
            return name.into();
        }
        let capital =
            |word: &str| word.split_at_checked(1).map_or(word.into(), |(first, rest)| first.to_uppercase() + rest);
        name.split('_').enumerate().map(|(nth, word)| if nth == 0 { word.into() } else { capital(word) }).collect()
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
            Value::Array(items) => {
                filled(self.dialect.list, &[&items.iter().map(|it| self.literal(it)).collect::<Vec<_>>().join(", ")])
            }
            Value::Object(fields) => self
                .braced(fields.iter().map(|(name, it)| format!("{}: {}", self.text(name), self.literal(it))).collect()),
        }
    }

    fn braced(&self, fields: Vec<String>) -> String {
        if fields.is_empty() { "{}".into() } else { filled(self.dialect.object, &[&fields.join(", ")]) }
    }

    fn object(&mut self, fields: &[(String, Template)], is_own: bool) -> String {
        let is_bare = is_own && self.language == Language::TypeScript;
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
            Template::List(items) => {
                filled(self.dialect.list, &[&items.iter().map(|it| self.value(it)).collect::<Vec<_>>().join(", ")])
            }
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
