//! Writes steps as statements.

use std::collections::BTreeSet;

use serde_json::json;

use super::dialect::{Language, filled};
use super::expressions::Expressions;
use super::playwright::PlaywrightStep;
use crate::error::{Error, ErrorCode, Result};
use crate::store::Name;
use crate::workflows::procedure::compiler::{Body, FIRST_TAB, Node, Procedure};
use crate::workflows::procedure::format::OnFail;
use crate::workflows::procedure::template::Template;

struct Writer {
    code: Expressions,
    /// Each procedure's name, with the name and the source of its function.
    functions: Vec<(Name, String, String)>,
}

pub(super) fn program(procedure: &Procedure, language: Language) -> Result<String> {
    let code = Expressions { language, dialect: language.dialect(), helpers: BTreeSet::new() };
    let mut writer = Writer { code, functions: Vec::new() };
    let main = writer.function(procedure)?;
    let types =
        writer.code.literal(&procedure.inputs.iter().map(|(name, it)| (name.clone(), json!(it.kind))).collect());
    let mut is_wanted = true;
    let frame = writer.code.dialect.frame.lines().filter(|line| match line.strip_prefix('@') {
        Some(helper) => {
            is_wanted = helper == "end" || writer.code.helpers.contains(helper);
            false
        }
        None => is_wanted,
    });
    let frame: String = frame.flat_map(|line| [line, "\n"]).collect();
    let functions: Vec<_> = writer.functions.iter().map(|(.., function)| &**function).collect();
    Ok(filled(&frame, &[&functions.join(if language.is_python() { "\n\n\n" } else { "\n\n" }), &main, &types]))
}

impl Writer {
    /// Writes a procedure as a function, once, and returns the function's name.
    fn function(&mut self, procedure: &Procedure) -> Result<String> {
        if let Some((_, name, _)) = self.functions.iter().find(|(done, ..)| *done == procedure.name) {
            return Ok(name.clone());
        }
        let (dialect, nth) = (self.code.dialect, self.functions.len());
        let words = procedure.name.to_string().replace(|letter: char| !letter.is_ascii_alphanumeric(), " ");
        let plain = self.code.name(&["run"].into_iter().chain(words.split_whitespace()).collect::<Vec<_>>().join("_"));
        let name =
            if self.functions.iter().any(|(_, taken, _)| *taken == plain) { format!("{plain}{nth}") } else { plain };
        self.functions.push((procedure.name.clone(), name.clone(), String::new()));

        let defaults = procedure.inputs.iter().filter_map(|(name, input)| Some((name.clone(), input.default.clone()?)));
        let mut body = vec![filled(dialect.defaults, &[&self.code.literal(&defaults.collect())])];
        let required: Vec<_> =
            procedure.inputs.iter().filter(|(_, it)| it.default.is_none()).map(|(name, _)| name.clone()).collect();
        if !required.is_empty() {
            self.code.helpers.insert("require");
            body.push(filled(dialect.required, &[&self.code.literal(&required.into())]));
        }
        let (steps, first_tab) = (self.steps(&procedure.steps)?, self.code.text(FIRST_TAB));
        if steps.iter().any(|line| line.contains(&format!("values[{first_tab}]"))) {
            self.code.helpers.insert("current_tab");
            body.push(filled(dialect.assignment, &[&first_tab, dialect.first_tab]));
        }
        body.extend(steps);
        body.push(filled(dialect.result, &[&self.code.object(&procedure.outputs, false)]));
        self.functions[nth].2 =
            self.block(filled(dialect.function, &[&name]), body).join("\n").replace('\t', dialect.indent);
        Ok(name)
    }

    /// Literals have their tabs and line breaks escaped, so those can mark the layout.
    fn block(&self, head: String, body: Vec<String>) -> Vec<String> {
        let inner = body.iter().flat_map(|lines| lines.split('\n')).map(|line| format!("\t{line}"));
        [head].into_iter().chain(inner).chain(self.code.dialect.end.map(String::from)).collect()
    }

    fn steps(&mut self, nodes: &[Node]) -> Result<Vec<String>> {
        let (mut lines, dialect) = (Vec::new(), self.code.dialect);
        for (nth, node) in nodes.iter().enumerate() {
            let answer = nodes.get(nth + 1).filter(|next| next.answers_dialog());
            lines.extend(node.is_risky.then(|| format!("{} The procedure marks this step as risky.", dialect.comment)));
            let own = self.step(node, answer)?;
            let OnFail::Instead(instead) = &node.on_fail else {
                lines.extend(own);
                continue;
            };
            self.code.helpers.extend(["pass_over", "timeout"]);
            let mut attempt = self.block(dialect.attempt.into(), own);
            attempt.truncate(attempt.len() - usize::from(dialect.end.is_some()));
            let instead = self.steps(instead)?;
            lines.extend(attempt.into_iter().chain(self.block(dialect.recovery.into(), instead)));
        }
        Ok(lines)
    }

    /// `answer` is the next step, if that answers a dialog.
    fn step(&mut self, node: &Node, answer: Option<&Node>) -> Result<Vec<String>> {
        let call = match &node.body {
            Body::Request { .. } if self.code.language.is_playwright() => {
                let unsupported = |why| {
                    Error::new(
                        ErrorCode::Unsupported,
                        format!("the step at line {} has no form in Playwright: {why}", node.line),
                    )
                    .with_hint("change that step, or export to python or typescript")
                };
                return PlaywrightStep::write(&mut self.code, node, answer).map_err(unsupported);
            }
            Body::Request { op, required, fields } => self.request(op.name, required, fields, answer.is_some()),
            Body::Call { procedure, inputs } => {
                filled(self.code.dialect.call, &[&self.function(procedure)?, &self.code.object(inputs, false)])
            }
            Body::ForEach { list, item, steps } => {
                self.code.helpers.insert("items");
                let body = self.steps(steps)?;
                let body = if body.is_empty() && self.code.dialect.end.is_none() { vec!["pass".into()] } else { body };
                return Ok(self.block(
                    filled(self.code.dialect.for_each, &[&self.code.text(item), &self.code.binding(list)]),
                    body,
                ));
            }
        };
        Ok(match &node.id {
            Some(id) => vec![filled(self.code.dialect.assignment, &[&self.code.text(id), &call])],
            None => vec![filled(self.code.dialect.statement, &[&call])],
        })
    }

    /// A step that opens a dialog for the next step to answer is not ok, so its verdict is ignored.
    fn request(&mut self, op: &str, required: &[String], fields: &Template, is_answered_next: bool) -> String {
        let Template::Record(fields) = fields else { return String::new() };
        if self.code.language == Language::Rust {
            let own: String = fields
                .iter()
                .map(|(name, it)| format!(", {}: {}", self.code.text(name), self.code.value(it)))
                .collect();
            let request = format!("json!({{ \"op\": \"{op}\"{own} }})");
            return if is_answered_next {
                format!("json!(session.request({request}).await)")
            } else {
                format!("step(session, {request}).await?")
            };
        }
        let positional = required.iter().filter_map(|name| fields.iter().find(|(field, _)| field == name));
        let mut arguments: Vec<_> = positional.map(|(_, value)| self.code.value(value)).collect();
        let lenient = is_answered_next.then(|| ("strict".to_owned(), Template::Literal(false.into())));
        let others = fields.iter().filter(|(name, _)| !required.contains(name)).chain(&lenient);
        let options = others.flat_map(|(name, value)| match value {
            Template::Record(parts) if name == "expect" => {
                parts.iter().map(|(part, it)| (format!("expect_{part}"), it)).collect()
            }
            _ => vec![(name.clone(), value)],
        });
        let is_python = self.code.language == Language::Python;
        let sign = if is_python { "=" } else { ": " };
        let options =
            Vec::from_iter(options.map(|(name, it)| format!("{}{sign}{}", self.code.name(&name), self.code.value(it))));
        if !options.is_empty() {
            arguments.push(if is_python { options.join(", ") } else { format!("{{ {} }}", options.join(", ")) });
        }
        format!("{}session.{}({})", if is_python { "" } else { "await " }, self.code.name(op), arguments.join(", "))
    }
}
