//! Compiles a procedure's YAML to steps that have been checked against the catalogue.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value, json};
use serde_saphyr::Spanned;
use sha2::{Digest, Sha256};

use super::format::{Document, OnFail, RawStep, RawSteps, line_of};
use super::inputs::{Input, InputType, Inputs, check_complete};
use super::kind::Kind;
use super::library::YamlFiles;
use super::template::{Binding, Fault, Scope, Source, Template};
use crate::error::{Error, ErrorCode, Result};
use crate::memory::Site;
use crate::model::{Verify, quote};
use crate::operation::{Dispatch, Effect, Operation, OperationInfo, Tag};
use crate::ops::{AssertThat, Goto, HandleDialog};
use crate::runtime::Context;
use crate::store::{Name, at_line, hex};

const DEEPEST_CALL: usize = 8;
/// The binding of the tab in which a run began.
pub(super) const FIRST_TAB: &str = "first_tab";

static VERIFY: LazyLock<Kind> = LazyLock::new(|| {
    let schema = schemars::schema_for!(Verify).to_value();
    Kind::of(&schema, &schema["$defs"])
});

pub(super) struct Procedure {
    pub name: Name,
    pub description: String,
    pub inputs: Inputs,
    /// All sections, in the order in which they run.
    pub steps: Vec<Node>,
    pub outputs: Vec<(String, Template)>,
    /// A hash of its steps, and of those of the procedures that it calls.
    pub digest: String,
    pub sites: BTreeSet<Site>,
    /// Each operation that it may run.
    pub operations: BTreeMap<&'static str, OperationInfo>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Start,
    Preconditions,
    Steps,
    Success,
}

pub(super) struct Node {
    /// `3`, or `precondition 1`.
    pub label: String,
    pub section: Section,
    pub line: u64,
    pub id: Option<String>,
    pub is_risky: bool,
    pub on_fail: OnFail<Vec<Node>>,
    pub body: Body,
}

pub(super) enum Body {
    Request { op: OperationInfo, required: Vec<String>, fields: Template },
    ForEach { list: Binding, item: String, steps: Vec<Node> },
    Call { procedure: Arc<Procedure>, inputs: Vec<(String, Template)> },
}

impl Node {
    pub fn answers_dialog(&self) -> bool {
        matches!(&self.body, Body::Request { op, .. } if op.name == HandleDialog::NAME)
    }
}

/// A step's body, and what its `id` gives to later bindings.
type Compiled = Result<(Body, Source), Fault>;

struct Compiler<'a> {
    texts: &'a YamlFiles,
    dispatch: &'a dyn Dispatch,
    schemas: HashMap<String, Value>,
    done: HashMap<Name, Arc<Procedure>>,
    /// The procedures whose calls have led here.
    callers: Vec<Name>,
    current: Metadata,
}

/// What is collected of a procedure while its steps are compiled.
#[derive(Default)]
struct Metadata {
    file: String,
    digest: Sha256,
    sites: BTreeSet<Site>,
    operations: BTreeMap<&'static str, OperationInfo>,
}

pub(super) fn compile(name: &Name, texts: &YamlFiles, dispatch: &dyn Dispatch) -> Result<Arc<Procedure>> {
    let (schemas, done, callers, current) = Default::default();
    Compiler { texts, dispatch, schemas, done, callers, current }.procedure(name)
}

/// Checks a request that is to be a step. An operation that a host withholds must not be run inside a procedure.
pub(super) fn check_step(request: &Value, dispatch: &dyn Dispatch) -> Result<OperationInfo> {
    let op = dispatch.check(request.clone())?;
    match op.is(Tag::NeverAStep) || op.is_privileged() {
        true => Err(Error::invalid(format!("{} cannot be a step of a procedure", op.name))),
        false => Ok(op),
    }
}

/// Whether this caller, under this policy, may run a step.
pub(super) fn check_allowed(OperationInfo { name, effect, .. }: OperationInfo, context: &Context<'_>) -> Result<()> {
    context.caller.check_offered(name)?;
    context.engine.rules().check_effect(name, effect)
}

impl Compiler<'_> {
    fn procedure(&mut self, name: &Name) -> Result<Arc<Procedure>> {
        if let Some(done) = self.done.get(name) {
            return Ok(Arc::clone(done));
        }
        let unknown = || {
            Error::new(ErrorCode::NotFound, format!("there is no procedure {name}"))
                .with_hint("procedure_list has the names")
        };
        let text = self.texts.get(name).ok_or_else(unknown)?;
        let document = Document::parse(&text.file, &text.yaml)?;
        let mut metadata = Metadata { file: text.file.clone(), ..Metadata::default() };
        metadata.digest.update(json!(document).to_string());
        let (inputs, mut scope) = declare(&document, &mut metadata)?;
        if document.steps.is_empty() {
            return Err(at_line(&text.file, 1, "it has no steps"));
        }
        self.callers.push(name.clone());
        let outer = std::mem::replace(&mut self.current, metadata);
        let mut steps = Vec::new();
        if let Some(url) = &document.start {
            let raw = RawStep { fields: Map::from_iter([("url".into(), json!(url.value))]), ..RawStep::default() };
            steps.push(self.node(Section::Start, 1, line_of(url), &raw, &mut scope)?);
        }
        steps.extend(self.nodes(Section::Preconditions, &document.preconditions, &mut scope)?);
        steps.extend(self.nodes(Section::Steps, &document.steps, &mut scope)?);
        steps.extend(self.nodes(Section::Success, &document.success, &mut scope)?);
        self.callers.pop();
        let output = |(name, value): (&String, &Spanned<Value>)| {
            let template = scope.template(&value.value, "", &Kind::Any);
            Ok((name.clone(), template.map_err(|fault| at_line(&text.file, line_of(value), fault))?))
        };
        let outputs = document.outputs.iter().map(output).collect::<Result<_>>()?;
        let Metadata { digest, sites, operations, .. } = std::mem::replace(&mut self.current, outer);
        let (name, description, digest) = (name.clone(), document.description, hex(&digest.finalize()));
        let procedure = Arc::new(Procedure { name, description, inputs, steps, outputs, digest, sites, operations });
        self.done.insert(procedure.name.clone(), Arc::clone(&procedure));
        Ok(procedure)
    }

    fn nodes(&mut self, section: Section, steps: &RawSteps, scope: &mut Scope) -> Result<Vec<Node>> {
        (1..).zip(steps).map(|(nth, raw)| self.node(section, nth, line_of(raw), &raw.value, scope)).collect()
    }

    fn node(&mut self, section: Section, nth: usize, line: u64, raw: &RawStep, scope: &mut Scope) -> Result<Node> {
        let (label, default_op) = match section {
            Section::Start => ("start".into(), Some(Goto::NAME)),
            Section::Preconditions => (format!("precondition {nth}"), Some(AssertThat::NAME)),
            Section::Steps => (nth.to_string(), None),
            Section::Success => (format!("success criterion {nth}"), Some(AssertThat::NAME)),
        };
        let file = self.current.file.clone();
        let here = |fault: Fault| at_line(&file, line, fault);
        let mut fields = raw.fields.clone();
        let is_risky = fields.shift_remove("risky").map_or(Some(false), |flag| flag.as_bool());
        let is_risky = is_risky.ok_or_else(|| here("`risky` is true or false".into()))?;
        let mut word = |key: &str| match fields.shift_remove(key) {
            Some(Value::String(word)) => Ok(Some(word.trim().to_owned())),
            Some(_) => Err(here(format!("`{key}` takes a text: put it in quotes"))),
            None => Ok(None),
        };
        let (id, item, op) = (word("id")?, word("as")?, word("op")?);
        let (body, source) = match (op.as_deref().or(default_op), word("call")?, word("for_each")?, &raw.steps) {
            (Some(op), None, None, _) if item.is_none() => {
                fields.extend(raw.steps.as_ref().map(|_| ("steps".into(), json!([]))));
                self.request(&op.to_lowercase(), &fields, scope).map_err(here)?
            }
            (None, Some(name), None, None) if item.is_none() => {
                let name = Name::new(&name).map_err(|error| here(error.message))?;
                if self.callers.contains(&name) || self.callers.len() > DEEPEST_CALL {
                    return Err(here(format!("{name} would call itself, or calls go more than {DEEPEST_CALL} deep")));
                }
                self.procedure(&name).and_then(|callee| self.call(callee, fields, scope).map_err(here))?
            }
            (None, None, Some(list), Some(steps)) if fields.is_empty() && id.is_none() => {
                let list = scope.template(&json!(list), "for_each", &Kind::List(Kind::Any.into())).map_err(here)?;
                let Template::Whole(list, _) = list else {
                    return Err(here("`for_each` takes one binding of a list, such as \"{{users}}\"".into()));
                };
                let mut inner = scope.clone();
                let each = Source::Value(list.kind.item().unwrap_or(Kind::Any));
                let item = define(item.as_deref().unwrap_or("item"), each, &mut inner).map_err(here)?;
                let steps = self.nodes(Section::Steps, steps, &mut inner)?;
                (Body::ForEach { list, item, steps }, Source::Value(Kind::Any))
            }
            _ => {
                let forms = "a step has `op` and its fields, `call` and `inputs`, or `for_each`, `as` and `steps`";
                return Err(here(forms.into()));
            }
        };
        let on_fail = match &raw.on_fail {
            OnFail::Stop => OnFail::Stop,
            OnFail::Instead(steps) => OnFail::Instead(self.nodes(Section::Steps, steps, &mut scope.clone())?),
        };
        let id = id.map(|id| define(&id, source, scope)).transpose().map_err(here)?;
        Ok(Node { label, section, line, id, is_risky, on_fail, body })
    }

    fn request(&mut self, op: &str, fields: &Map<String, Value>, scope: &Scope) -> Compiled {
        let schema = self.schemas.entry(op.into()).or_insert_with(|| self.dispatch.schema(op).unwrap_or_default());
        if schema.is_null() {
            return Err(format!("there is no operation {}", quote(op)));
        }
        let kind = |part: &str| Kind::of(&schema[part], &schema["$defs"]);
        let template = scope.fields(fields, &kind("parameters"))?;
        let mut sample = template.sample()?;
        sample["op"] = op.into();
        let op = check_step(&sample, self.dispatch).map_err(|error| error.message)?;
        self.current.operations.insert(op.name, op);
        let url = fields.get("url").and_then(Value::as_str).filter(|_| op.effect == Effect::Browse);
        self.current.sites.extend(url.and_then(|url| Site::named(url.split("{{").next()?).ok()));
        let required = serde_json::from_value(schema["parameters"]["required"].clone()).unwrap_or_default();
        Ok((Body::Request { op, required, fields: template }, Source::Step(kind("data"), VERIFY.clone())))
    }

    fn call(&mut self, procedure: Arc<Procedure>, mut fields: Map<String, Value>, scope: &Scope) -> Compiled {
        let given = match fields.shift_remove("inputs") {
            None if fields.is_empty() => Map::new(),
            Some(Value::Object(given)) if fields.is_empty() => given,
            _ => return Err("`call` takes only `inputs`, each a name and a value".into()),
        };
        let bind = |(name, value): (String, Value)| {
            let name = name.to_lowercase();
            let input = procedure
                .inputs
                .get(&name)
                .ok_or_else(|| format!("{} has no input {}", procedure.name, quote(&name)))?;
            let template = scope.template(&value, "", &input.value_kind())?;
            if let Template::Literal(value) = &template {
                let is_password = input.kind == InputType::Password;
                let accepted = if is_password { Err("bound, and not written out".into()) } else { input.accept(value) };
                accepted.map_err(|wanted| format!("the input {name} must be {wanted}"))?;
            }
            Ok((name, template))
        };
        let inputs: Vec<_> = given.into_iter().map(bind).collect::<Result<_, Fault>>()?;
        let has = |name: &str| inputs.iter().any(|(given, _)| given == name);
        check_complete(&procedure.inputs, has)
            .map_err(|error| format!("to call {}, {}", procedure.name, error.message))?;
        self.current.digest.update(&procedure.digest);
        self.current.sites.extend(procedure.sites.iter().cloned());
        self.current.operations.extend(procedure.operations.clone());
        let kind_of =
            |it: &Template| if let Template::Whole(binding, _) = it { binding.kind.clone() } else { Kind::Any };
        let source = Source::Outputs(procedure.outputs.iter().map(|(name, it)| (name.clone(), kind_of(it))).collect());
        Ok((Body::Call { procedure, inputs }, source))
    }
}

fn declare(document: &Document, metadata: &mut Metadata) -> Result<(Inputs, Scope)> {
    let mut inputs = Inputs::new();
    let mut scope = Scope { sources: [(FIRST_TAB.into(), Source::Value(Kind::Text))].into() };
    for (name, declared) in &document.inputs {
        let (input, here) = (&declared.value, |fault: Fault| at_line(&metadata.file, line_of(declared), fault));
        let name = define(name, Source::Value(input.value_kind()), &mut scope).map_err(here)?;
        if input.kind == InputType::Password && input.default.is_some() {
            return Err(here("a password has no default: keep it in the vault, and use the type secret".into()));
        }
        let default = input.default.as_ref().map(|default| input.accept(default)).transpose();
        let default = default.map_err(|wanted| here(format!("the default of {name} must be {wanted}")))?;
        let url = default.as_ref().and_then(Value::as_str).filter(|_| input.kind == InputType::Url);
        metadata.sites.extend(url.and_then(Site::of));
        inputs.insert(name, Input { default, ..input.clone() });
    }
    Ok((inputs, scope))
}

/// Brings a name into scope, in lower case.
fn define(name: &str, source: Source, scope: &mut Scope) -> Result<String, Fault> {
    let name = name.trim().to_lowercase();
    let is_odd = |letter: char| {
        letter.is_whitespace() || (letter.is_ascii() && !letter.is_ascii_alphanumeric() && !"_-".contains(letter))
    };
    if name.is_empty() || name.contains(is_odd) || name == "inputs" {
        return Err(format!("{} cannot be a name: give letters, digits, _ and -", quote(&name)));
    }
    match scope.sources.insert(name.clone(), source) {
        None => Ok(name),
        Some(_) => Err(format!("the name {name} is taken")),
    }
}
