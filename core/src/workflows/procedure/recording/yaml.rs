//! Writes recorded steps as a procedure's YAML.

use std::collections::{BTreeMap, HashMap};

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};
use serde_saphyr::FlowMap;

use super::context::{is_told_by_own_output, with_bound_context, without_demanded_number};
use super::expectations::{Expectations, is_telling};
use super::parameters::{Variables, can_be_input, escaped, has_binding};
use super::step::Step;
use crate::browser::Durable;
use crate::error::Result;
use crate::model::{Verdict, origin_of, quote, web_address};
use crate::operation::{Effect, Group, Tag};
use crate::ops::{Login, NewTab, SwitchTab, Upload};
use crate::redact::{MASK, Secrets, looks_secret};
use crate::store::write_yaml;
use crate::verdict::Change;
use crate::workflows::procedure::compiler::FIRST_TAB;
use crate::workflows::procedure::format::VERSION;
use crate::workflows::procedure::inputs::InputType;
use crate::workflows::procedure::replay::Replay;

/// The fields that hold the value of an operation with [`Tag::EntersValue`].
const ENTERED: [&str; 3] = ["text", "option", "username"];
/// A click on one of these chooses a value, as `select` does.
const CHOICE_ROLES: [&str; 2] = ["option", "radio"];
/// These fields choose how a step works, so they never get a binding.
const NEVER_BOUND: [&str; 9] =
    ["keys", "dialog", "answer", "button", "modifiers", "direction", "format", "role", "tab"];

struct Writer<'a> {
    steps: &'a [Step],
    secrets: &'a Secrets,
    variables: Variables,
    written: Vec<Map<String, Value>>,
    remarks: Vec<String>,
    first_url: String,
    /// The binding for each tab, and the step that opened it, which needs an `id` if the binding is used.
    tabs: HashMap<String, (String, Option<usize>)>,
    current_tab: Option<String>,
}

pub(super) struct Written {
    pub yaml: String,
    /// What the caller should know of it.
    pub remarks: Vec<String>,
    pub passwords: Vec<(String, String)>,
}

pub(super) fn yaml_of(
    steps: Vec<Step>,
    chosen: BTreeMap<String, String>,
    description: Option<String>,
    secrets: &Secrets,
) -> Result<Written> {
    let first = steps.first().filter(|first| !first.is::<NewTab>()).and_then(|first| first.tab.clone());
    let mut writer = Writer {
        steps: &steps,
        secrets,
        variables: Variables::chosen(chosen.into_iter().map(|(name, it)| (name, as_in_steps(it, &steps))).collect()),
        written: Vec::new(),
        remarks: Vec::new(),
        first_url: steps.iter().find_map(|step| step.fields.get("url")?.as_str()).unwrap_or_default().into(),
        tabs: first.iter().map(|tab| (tab.clone(), (FIRST_TAB.into(), None))).collect(),
        current_tab: first,
    };
    (0..steps.len()).for_each(|nth| writer.write(nth));
    let passwords = writer.variables.passwords();
    let inputs = Some(writer.variables.declared()?).filter(|inputs| !inputs.is_empty());
    let mut document =
        json!({ "version": VERSION, "description": description, "inputs": inputs, "steps": writer.written });
    document.as_object_mut().into_iter().for_each(|parts| parts.retain(|_, part| !part.is_null()));
    secrets.scrub_json(&mut document, false);
    Ok(Written { yaml: write_yaml(&Layout { value: &document, depth: 0 })?, remarks: writer.remarks, passwords })
}

impl Writer<'_> {
    fn write(&mut self, nth: usize) {
        let step = &self.steps[nth];
        let mut fields = Map::from_iter([("op".into(), json!(step.op.name))]);
        // The target comes first, so that the value that is typed does not become a binding in the field's name.
        let is_entered = |name: &str| step.op.is(Tag::EntersValue) && ENTERED.contains(&name);
        let (entered, others): (Vec<_>, Vec<_>) = step.fields.iter().partition(|(name, _)| is_entered(name));
        let (expected, others): (Vec<_>, Vec<_>) = others.into_iter().partition(|(name, _)| *name == "expect");
        for (name, value) in [others, entered, expected].concat() {
            let element = step.elements.iter().find(|(field, _)| field == name);
            let written = match (&**name, value, element) {
                ("tab", Value::String(tab), _) => self.tab(step, tab),
                ("target", ..) if let Some(choice) = self.choice(nth) => Some(choice),
                (.., Some((_, durable))) => Some(self.target(nth, value, durable)),
                _ if is_entered(name) => Some(each_text(value, |text| self.entered(nth, name, text))),
                ("files", ..) if step.is::<Upload>() => {
                    Some(each_text(value, |path| self.variables.bind_file(path, "file", !step.is_demonstrated)))
                }
                ("url", Value::String(url), _) if is_url(url) => Some(self.variables.address(url).into()),
                ("inputs", Value::Object(inputs), _) => {
                    Some(inputs.iter().map(|(name, it)| (name, self.call_input(nth, name, it))).collect())
                }
                _ if name == "expect" || name == "question" || step.op.group == Group::Checking => {
                    Some(self.bound(value, name, Variables::template))
                }
                _ => Some(self.bound(value, name, Variables::template_chosen)),
            };
            fields.extend(written.map(|written| (name.clone(), written)));
        }
        if step.op.acts && !step.is::<Login>() {
            self.add_expectation(nth, &mut fields);
        }
        if step.is::<Replay>() {
            let call = ("call".into(), fields["name"].clone());
            fields = [call].into_iter().chain(fields.shift_remove_entry("inputs")).collect();
        }
        self.written.push(fields);
        self.follow_tabs(nth);
    }

    /// The caller's own `expect` is kept.
    fn add_expectation(&mut self, nth: usize, fields: &mut Map<String, Value>) {
        let Self { steps, written, first_url, variables, secrets, .. } = self;
        let step = &steps[nth];
        let mut expect = Expectations { steps, written, first_url, variables, secrets }.of(step, fields.get("target"));
        expect.retain(|_, it| !self.secrets.masked(it.to_string()).contains(MASK));
        if !expect.is_empty() {
            fields.entry("expect").or_insert(expect.into());
        }
        let is_last = self.steps[nth + 1..].iter().all(|later| !later.op.acts);
        let needs_proof = step.op.effect != Effect::Browse && !step.is_setting() && (step.shown.has_sent || is_last);
        let has_proof = step.verify.verdict == Verdict::Verified || fields.get("expect").is_some_and(is_telling);
        if needs_proof && !has_proof {
            let (number, op) = (nth + 1, step.op.name);
            self.remarks.push(format!(
                "step {number}, {op}, showed nothing that tells a success from a refusal: give it an `expect`"
            ));
        }
    }

    /// The target of a step that chose an option, with the option's name as an input.
    fn choice(&mut self, nth: usize) -> Option<Value> {
        let step = &self.steps[nth];
        let role = step.target_part("role").filter(|role| CHOICE_ROLES.contains(role))?;
        let name = step.target_part("name").filter(|name| !has_binding(&self.variables.template(name)))?;
        if step.op.effect == Effect::Read || step.element()?.has_twins || !can_be_input(self.steps, nth, name) {
            return None;
        }
        let opener =
            nth.checked_sub(1).map(|nth| &self.steps[nth]).filter(|it| it.target_part("role") == Some("combobox"));
        let label = opener.and_then(|it| it.target_part("name")).filter(|_| role == "option").unwrap_or("choice");
        let mut target =
            json!({ "role": role, "name": self.variables.bind(name, label, InputType::Text), "around": [] });
        step.fields["target"]
            .get("within")
            .into_iter()
            .for_each(|frame| target["within"] = self.bound(frame, "", Variables::template));
        Some(target)
    }

    fn bound(&mut self, value: &Value, name: &str, template: fn(&mut Variables, &str) -> String) -> Value {
        match value {
            Value::String(text) if NEVER_BOUND.contains(&name) || name == "url" => escaped(text).into(),
            Value::String(text) => template(&mut self.variables, text).into(),
            Value::Array(items) => items.iter().map(|item| self.bound(item, name, template)).collect(),
            Value::Object(fields) => fields.iter().map(|(name, it)| (name, self.bound(it, name, template))).collect(),
            plain => plain.clone(),
        }
    }

    fn target(&mut self, nth: usize, target: &Value, durable: &Durable) -> Value {
        let is_volatile = is_told_by_own_output(target, &self.steps[..nth], &mut self.variables);
        let target = durable.by_order.as_ref().filter(|_| is_volatile).map_or_else(|| target.clone(), |it| json!(it));
        let [target, strict] = [target, json!(durable.target)].map(|it| self.bound(&it, "", Variables::template));
        let mut target = with_bound_context(target, &strict, durable, &mut self.variables);
        if !durable.has_twins && self.is_on_page_of_own_record() {
            without_demanded_number(&mut target);
        }
        target
    }

    /// Whether the step that led to this page had an input in its target, or was a write that the page repeats an input of.
    fn is_on_page_of_own_record(&self) -> bool {
        let arrival = self.steps.iter().zip(&self.written).rfind(|(step, _)| step.verify.navigated_from.is_some());
        arrival.is_some_and(|(step, written)| {
            let is_bound = |target: &Value| has_binding(&target.to_string());
            let shows_input = |line: &Change| self.variables.0.iter().any(|it| it.is_in(&line.content.words));
            (step.shown.has_sent && step.shown.lines.iter().any(shows_input))
                || written.get("target").is_some_and(is_bound)
        })
    }

    fn entered(&mut self, nth: usize, field: &str, text: &str) -> String {
        let step = &self.steps[nth];
        let (value, enter) = text.strip_suffix('\n').map_or((text, ""), |value| (value, "\n"));
        let target = step.fields.get("target").unwrap_or(&Value::Null);
        let label = target["name"].as_str().or(target["text"].as_str()).unwrap_or(field);
        // An editor is named after its file, which may be an input itself.
        let label = if self.variables.0.iter().any(|it| it.value == label) { field } else { label };
        let is_known_secret = step.is_at_secret || !self.secrets.ranges_in(value.as_bytes()).is_empty();
        let written = match () {
            () if value.is_empty() => String::new(),
            () if is_known_secret || looks_secret(label, value) => {
                self.variables.bind(value, label, InputType::Password)
            }
            () if self.variables.has_chosen_in(value) => self.variables.template_chosen(value),
            () if can_be_input(self.steps, nth, value) => self.variables.bind(value, label, InputType::Text),
            () => {
                let quoted = quote(value);
                self.remarks
                    .push(format!("{quoted} is no input, as a target may have it by chance: name it in `inputs`"));
                escaped(value)
            }
        };
        written + enter
    }

    fn call_input(&mut self, nth: usize, name: &str, value: &Value) -> Value {
        match value.as_str() {
            Some(url) if is_url(url) => self.variables.address(url).into(),
            Some(text) => self.entered(nth, name, text).into(),
            None => self.bound(value, "", Variables::template_chosen),
        }
    }

    /// `None` where the step would go to that tab anyway.
    fn tab(&mut self, step: &Step, tab: &str) -> Option<Value> {
        if !step.is::<SwitchTab>() && self.current_tab.as_deref() == Some(tab) {
            return None;
        }
        let Some((binding, opener)) = self.tabs.get(tab) else { return Some(tab.into()) };
        if let Some(opener) = *opener {
            self.written[opener].shift_insert(1, "id".into(), id_of(opener).into());
        }
        Some(format!("{{{{{binding}}}}}").into())
    }

    fn follow_tabs(&mut self, nth: usize) {
        let (step, id) = (&self.steps[nth], id_of(nth));
        for (index, tab) in step.verify.opened_tabs.iter().enumerate() {
            self.tabs.insert(tab.id.clone(), (format!("{id}.verify.opened_tabs.{index}.id"), Some(nth)));
        }
        if step.is::<NewTab>() {
            self.tabs.extend(step.tab.clone().map(|tab| (tab, (format!("{id}.id"), Some(nth)))));
        }
        if step.op.is(Tag::ChangesTab) {
            self.current_tab.clone_from(&step.tab);
        }
    }
}

/// Writes a text, or each of a list.
fn each_text(value: &Value, mut write: impl FnMut(&str) -> String) -> Value {
    let mut one = |value: &Value| value.as_str().map_or_else(|| value.clone(), |text| write(text).into());
    match value {
        Value::Array(items) => items.iter().map(one).collect(),
        _ => one(value),
    }
}

/// A URL with no scheme is known by its query.
fn is_url(text: &str) -> bool {
    let has_query = text.split_once('?').is_some_and(|(_, query)| query.contains('='));
    text.contains("://") || (has_query && !text.contains(char::is_whitespace))
}

/// Spells a chosen URL as the steps do, if one of them opens that site or page.
fn as_in_steps(value: String, steps: &[Step]) -> String {
    let is_opened = |address: &String| {
        let mut opened = steps.iter().filter_map(|step| step.fields.get("url")?.as_str());
        opened.any(|url| url.starts_with(address) && origin_of(url) == origin_of(address))
    };
    web_address(&value).filter(is_opened).unwrap_or(value)
}

fn id_of(nth: usize) -> String {
    format!("step_{}", nth + 1)
}

/// Writes each input, target and expectation on one line.
struct Layout<'a> {
    value: &'a Value,
    depth: usize,
}

impl Serialize for Layout<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let inner = |value| Layout { value, depth: self.depth + 1 };
        match self.value {
            Value::Object(fields) if self.depth > 2 || (self.depth == 2 && fields.contains_key("type")) => {
                FlowMap(fields).serialize(serializer)
            }
            Value::Object(fields) => serializer.collect_map(fields.iter().map(|(name, value)| (name, inner(value)))),
            Value::Array(items) => serializer.collect_seq(items.iter().map(inner)),
            plain => plain.serialize(serializer),
        }
    }
}
