//! Writes one step as Playwright's calls, and what it expects as assertions.

use serde_json::Value;

use super::dialect::filled;
use super::expressions::Expressions;
use super::locators::Locators;
use crate::operation::Operation;
use crate::ops::{
    AssertThat, Back, Check, Click, CloseTab, Drag, Fill, Forward, Goto, HandleDialog, Hover, NewTab, Press, Reload,
    Scroll, Select, SwitchTab, TypeText, Uncheck, Upload, WaitFor,
};
use crate::workflows::procedure::compiler::{Body, Node};
use crate::workflows::procedure::template::{Fault, Part, Template};

pub(super) struct PlaywrightStep<'a> {
    code: &'a mut Expressions,
    fields: &'a Template,
    /// The expression for the step's tab.
    page: String,
}

impl PlaywrightStep<'_> {
    /// `answer` is the next step, if that answers a dialog. Playwright has to be told of that before the action.
    pub fn write(code: &mut Expressions, node: &Node, answer: Option<&Node>) -> Result<Vec<String>, Fault> {
        let Body::Request { op, fields, .. } = &node.body else { return Ok(Vec::new()) };
        let page = fields.field("tab").map_or(Ok("page".into()), |tab| page_of(tab, code))?;
        let mut step = PlaywrightStep { code, fields, page };
        let answer =
            answer.and_then(|next| if let Body::Request { fields, .. } = &next.body { Some(fields) } else { None });
        let mut lines = Vec::from_iter(step.dialog_handler(answer));
        lines.extend(step.count_of_twins()?);
        // What an action expects comes only after its dialog has been answered.
        let expect = answer.and_then(|it| it.field("expect")).or(fields.field("expect"));
        let expect = expect.filter(|_| op.name != HandleDialog::NAME);
        let mut action = step.action(op.name, node.id.as_deref())?;
        for (event, argument) in step.events(expect, node.id.is_some() && op.name != NewTab::NAME) {
            action = step.awaiting(event, &argument, node.id.as_deref(), action);
        }
        lines.extend(action);
        lines.extend(expect.map(|expect| step.assertions(expect)).transpose()?.into_iter().flatten());
        Ok(lines)
    }

    fn is_python(&self) -> bool {
        self.code.language.is_python()
    }

    fn locators(&mut self) -> Locators<'_> {
        Locators { code: self.code, page: &self.page }
    }

    fn locator(&mut self, field: &str) -> Result<String, Fault> {
        let target = self.fields.field(field).ok_or_else(|| format!("it has no {field}"))?;
        self.locators().of(target)
    }

    fn value(&mut self, field: &str) -> Option<String> {
        self.fields.field(field).map(|value| self.code.value(value))
    }

    fn is_set(&self, flag: &str) -> bool {
        matches!(self.fields.field(flag), Some(Template::Literal(Value::Bool(true))))
    }

    fn statement(&self, call: &str) -> String {
        if self.is_python() { call.into() } else { format!("await {call};") }
    }

    fn call(&self, subject: &str, method: &str, arguments: &[String], options: &[(&str, Option<String>)]) -> String {
        self.statement(&self.code.method_call(subject, method, arguments, options))
    }

    fn helper(&mut self, name: &'static str, arguments: &[String]) -> String {
        self.code.helpers.insert(name);
        format!("{}({})", self.code.name(name), arguments.join(", "))
    }

    fn url_pattern(&mut self, pattern: &Template) -> String {
        self.code.helpers.insert("regex_part");
        let pattern = self.code.value(pattern);
        self.helper("url_pattern", &[pattern])
    }

    /// Their order tells them apart only while their number is the same.
    fn count_of_twins(&mut self) -> Result<Option<String>, Fault> {
        let Some((target, count)) = self.fields.field("target").and_then(|it| Some((it, it.field("of")?))) else {
            return Ok(None);
        };
        let (twins, count) = (self.locators().with_twins(target)?, self.code.value(count));
        Ok(Some(self.call(&format!("expect({twins})"), "to_have_count", &[count], &[])))
    }

    fn dialog_handler(&mut self, answer: Option<&Template>) -> Option<String> {
        let given = answer.and_then(|it| it.field("answer")).or(self.fields.field("dialog"))?;
        let texts = [given].into_iter().chain(answer.and_then(|it| it.field("text")));
        let arguments: Vec<_> = [self.page.clone()].into_iter().chain(texts.map(|it| self.code.value(it))).collect();
        Some(filled(self.code.dialect.statement, &[&self.helper("answer_dialog", &arguments)]))
    }

    fn action(&mut self, op: &str, id: Option<&str>) -> Result<Vec<String>, Fault> {
        let (page, keyboard) = (self.page.clone(), format!("{}.keyboard", self.page));
        let has_target = self.fields.field("target").is_some();
        let subject = if has_target && op != AssertThat::NAME { self.locator("target")? } else { page.clone() };
        let (text, position) = (Vec::from_iter(self.value("text")), self.value("position"));
        let line = match op {
            Goto::NAME => {
                let url = Vec::from_iter(self.value("url"));
                self.call(&page, "goto", &url, &[])
            }
            Back::NAME => self.call(&page, "go_back", &[], &[]),
            Forward::NAME => self.call(&page, "go_forward", &[], &[]),
            Reload::NAME => self.call(&page, "reload", &[], &[]),
            Click::NAME if self.is_set("by_script") => {
                self.call(&subject, "dispatch_event", &[self.code.text("click")], &[])
            }
            Click::NAME => {
                let [button, count, modifiers] = ["button", "count", "modifiers"].map(|field| self.value(field));
                let options =
                    [("button", button), ("click_count", count), ("modifiers", modifiers), ("position", position)];
                self.call(&subject, "click", &[], &options)
            }
            Hover::NAME => self.call(&subject, "hover", &[], &[("position", position)]),
            Check::NAME | Uncheck::NAME => self.call(&subject, op, &[], &[]),
            Fill::NAME => {
                let enter =
                    self.is_set("submit").then(|| self.call(&keyboard, "press", &[self.code.text("Enter")], &[]));
                return Ok([self.call(&subject, "fill", &text, &[])].into_iter().chain(enter).collect());
            }
            TypeText::NAME if has_target => self.call(&subject, "press_sequentially", &text, &[]),
            TypeText::NAME => self.call(&keyboard, "type", &text, &[]),
            Press::NAME => {
                let Some(Template::Literal(Value::String(keys))) = self.fields.field("keys") else {
                    return Err("its keys are an input".into());
                };
                let receiver = |nth| if nth == 0 && has_target { &subject } else { &keyboard };
                let press = |(nth, chord)| self.call(receiver(nth), "press", &[self.code.text(chord)], &[]);
                return Ok(keys.split_whitespace().enumerate().map(press).collect());
            }
            Select::NAME => {
                let arguments = [subject, self.value("option").unwrap_or_default()];
                self.code.helpers.insert("locator");
                let call = self.helper("choose", &arguments);
                self.statement(&call)
            }
            // The target may be the field, or a button that opens its chooser.
            Upload::NAME => {
                let arguments = [subject, self.value("files").unwrap_or_default()];
                self.code.helpers.insert("locator");
                let call = self.helper("upload", &arguments);
                self.statement(&call)
            }
            Drag::NAME => {
                let (to, at) = (self.locator("to")?, self.value("to_position"));
                self.call(&subject, "drag_to", &[to], &[("source_position", position), ("target_position", at)])
            }
            WaitFor::NAME | AssertThat::NAME => return self.checks(),
            NewTab::NAME | SwitchTab::NAME | CloseTab::NAME => return Ok(self.tab_action(op, id)),
            // Playwright scrolls by itself, and the dialog has been answered.
            Scroll::NAME | HandleDialog::NAME => return Ok(Vec::new()),
            _ => return Err(format!("it has no {op}")),
        };
        Ok(vec![line])
    }

    fn tab_action(&mut self, op: &str, id: Option<&str>) -> Vec<String> {
        let assign = |page: &str| filled(self.code.dialect.statement, &[&format!("page = {page}")]);
        let context = if self.is_python() { "page.context" } else { "page.context()" };
        match op {
            NewTab::NAME => {
                let mut lines = vec![assign(if self.is_python() {
                    "page.context.new_page()"
                } else {
                    "await page.context().newPage()"
                })];
                lines.extend(id.map(|id| filled(self.code.dialect.assignment, &[&self.code.text(id), "page"])));
                let url = self.value("url");
                lines.into_iter().chain(url.map(|url| self.call("page", "goto", &[url], &[]))).collect()
            }
            SwitchTab::NAME => vec![assign(&self.page)],
            _ => {
                let last =
                    format!("{context}.{}", if self.is_python() { "pages[-1]" } else { "pages().at(-1) ?? page" });
                let close = self.call(&self.page, "close", &[], &[]);
                [close].into_iter().chain((self.page == "page").then(|| assign(&last))).collect()
            }
        }
    }

    /// What has to be waited for from before the action, each with the argument that says which.
    fn events(&mut self, expect: Option<&Template>, opens_tab: bool) -> Vec<(&'static str, String)> {
        let field = |name| expect.and_then(|it| it.field(name));
        let response = field("request").map(|request| {
            let pattern = self.url_pattern(request.field("url").unwrap_or(&Template::Literal("".into())));
            let method = request.field("method").map(|method| self.code.value(method));
            let test = match self.is_python() {
                true => ["lambda it: it.status < 400 and bool($1.search(it.url))", " and it.request.method == $1"],
                false => ["(it) => it.status() < 400 && $1.test(it.url())", " && it.request().method() === $1"],
            };
            ("response", filled(test[0], &[&pattern]) + &method.map(|it| filled(test[1], &[&it])).unwrap_or_default())
        });
        let others = [field("download").map(|_| "download"), opens_tab.then_some("popup")];
        response.into_iter().chain(others.into_iter().flatten().map(|event| (event, String::new()))).collect()
    }

    /// A popup is kept under the step's `id`.
    fn awaiting(&self, event: &str, argument: &str, id: Option<&str>, action: Vec<String>) -> Vec<String> {
        let (page, name) = (&self.page, id.filter(|_| event == "popup").map(|id| self.code.text(id)));
        let keep = |value: &str| name.as_ref().map(|name| filled(self.code.dialect.assignment, &[name, value]));
        let inner = action.into_iter().map(|line| format!("\t{line}"));
        if self.is_python() {
            let head =
                format!("with {page}.expect_{event}({argument}){}:", if name.is_some() { " as popup" } else { "" });
            return [head].into_iter().chain(inner).chain(keep("popup.value")).collect();
        }
        let wait = if argument.is_empty() {
            format!("waitForEvent('{event}')")
        } else {
            format!("waitForResponse({argument})")
        };
        let end = keep(&format!("await {event}")).unwrap_or_else(|| format!("await {event};"));
        let head = ["{".into(), format!("\tconst {event} = {page}.{wait};")];
        head.into_iter().chain(inner).chain([format!("\t{end}"), "}".into()]).collect()
    }

    /// The fields of `wait_for` and `assert_that`.
    fn checks(&mut self) -> Result<Vec<String>, Fault> {
        let mut lines =
            Vec::from_iter(self.value("time_ms").map(|time| self.call(&self.page, "wait_for_timeout", &[time], &[])));
        lines.extend(self.is_set("quiet").then(|| self.call(&self.page, "wait_for_load_state", &[], &[])));
        lines.extend(self.assertions(self.fields)?);
        if self.fields.field("target").is_some() {
            let subject = format!("expect({})", self.locator("target")?);
            let [value, checked, enabled] = ["value", "checked", "enabled"].map(|field| self.value(field));
            lines.extend(value.map(|value| self.call(&subject, "to_have_value", &[value], &[])));
            lines.extend(checked.is_some().then(|| self.call(&subject, "to_be_checked", &[], &[("checked", checked)])));
            lines.extend(enabled.is_some().then(|| self.call(&subject, "to_be_enabled", &[], &[("enabled", enabled)])));
        }
        Ok(lines)
    }

    fn assertions(&mut self, expect: &Template) -> Result<Vec<String>, Fault> {
        let (page, mut lines) = (self.page.clone(), Vec::new());
        let texts = expect.field("text").into_iter().chain(expect.field("texts").into_iter().flat_map(Template::items));
        for text in texts {
            let text = self.code.value(text);
            let locator = self.code.method_call(&page, "get_by_text", &[text], &[]);
            let shown = self.locators().shown(&locator);
            lines.push(self.call(&format!("expect({shown})"), "to_be_visible", &[], &[]));
        }
        if let Some(pattern) = expect.field("pattern") {
            self.code.helpers.insert("timeout");
            let arguments = [page.clone(), self.code.value(pattern)];
            let call = self.helper("expect_line", &arguments);
            lines.push(self.statement(&call));
        }
        if let Some(url) = expect.field("url") {
            let (method, pattern) = (if self.is_python() { "to_have_url" } else { "toHaveURL" }, self.url_pattern(url));
            lines.push(self.statement(&format!("expect({page}).{method}({pattern})")));
        }
        for (field, method) in [("visible", "to_be_visible"), ("gone", "to_be_hidden")] {
            let Some(target) = expect.field(field) else { continue };
            let locator = self.locators().of(target)?;
            let shown = self.locators().shown(&locator);
            lines.push(self.call(&format!("expect({shown})"), method, &[], &[]));
        }
        if let Some((target, text)) = expect.field("value").and_then(|it| it.field("target").zip(it.field("text"))) {
            let (locator, text) = (self.locators().of(target)?, self.code.value(text));
            lines.push(self.call(&format!("expect({locator})"), "to_have_value", &[text], &[]));
        }
        Ok(lines)
    }
}

/// A tab is bound to the first one, or to the step that opened it.
fn page_of(tab: &Template, code: &Expressions) -> Result<String, Fault> {
    match tab {
        Template::Text(parts) if let [Part::Bound(binding, _)] = &parts[..] => {
            Ok(format!("values[{}]", code.text(&binding.source)))
        }
        _ => Err("it names a tab by its id".into()),
    }
}
