//! From a procedure's text to steps that have been checked against the catalogue.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};

use serde_json::{Map, Value, json};
use serde_saphyr::Spanned;
use sha2::{Digest, Sha256};

use super::format::{Document, Entries, Entry, OnFail, line_of};
use super::inputs::{Input, Inputs, Sort, check_complete};
use super::kind::Kind;
use super::library::Texts;
use super::template::{Binding, Fault, Scope, Source, Template};
use crate::error::{Error, ErrorCode, Result};
use crate::memory::Site;
use crate::model::{Verify, quote};
use crate::operation::{Dispatch, Effect, Operation, Tag};
use crate::ops::{AssertThat, Goto};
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
    /// With its start, its preconditions and its success criteria, each in its place.
    pub steps: Vec<Node>,
    pub outputs: Vec<(String, Template)>,
    /// Of what it does, and what those do that it calls.
    pub digest: String,
    pub sites: BTreeSet<Site>,
    /// Each operation that it may run.
    pub operations: BTreeMap<String, Effect>,
}

pub(super) struct Node {
    /// `3`, or `precondition 1`.
    pub label: String,
    pub line: u64,
    pub id: Option<String>,
    pub is_risky: bool,
    pub on_fail: OnFail<Vec<Node>>,
    pub work: Work,
}

pub(super) enum Work {
    Request { op: String, effect: Effect, required: Vec<String>, fields: Template },
    ForEach { list: Binding, item: String, steps: Vec<Node> },
    Call { procedure: Arc<Procedure>, inputs: Vec<(String, Template)> },
}

struct Compiler<'a> {
    texts: &'a Texts,
    dispatch: &'a dyn Dispatch,
    schemas: HashMap<String, Value>,
    done: HashMap<Name, Arc<Procedure>>,
    /// The procedures whose calls have led here.
    callers: Vec<Name>,
}

/// What is gathered of one procedure on the way.
#[derive(Default)]
struct Tally {
    file: String,
    digest: Sha256,
    sites: BTreeSet<Site>,
    operations: BTreeMap<String, Effect>,
}

pub(super) fn compile(name: &Name, texts: &Texts, dispatch: &dyn Dispatch) -> Result<Arc<Procedure>> {
    Compiler { texts, dispatch, schemas: HashMap::new(), done: HashMap::new(), callers: Vec::new() }.procedure(name)
}

/// Reads a request that is to be a step. A host that withholds an operation must not find it run inside another.
pub(super) fn check_step(request: &Value, dispatch: &dyn Dispatch) -> Result<Effect> {
    let op = dispatch.check(request.clone())?;
    match op.is(Tag::NeverAStep) || matches!(op.effect, Effect::Script | Effect::Secret) {
        true => Err(Error::invalid(format!("{} cannot be a step of a procedure", op.name))),
        false => Ok(op.effect),
    }
}

impl Compiler<'_> {
    fn procedure(&mut self, name: &Name) -> Result<Arc<Procedure>> {
        if let Some(done) = self.done.get(name) {
            return Ok(Arc::clone(done));
        }
        let text = self
            .texts
            .get(name)
            .ok_or_else(|| Error::new(ErrorCode::NotFound, format!("there is no procedure {name}")))?;
        let document = Document::parse(&text.file, &text.yaml)?;
        let mut tally = Tally { file: text.file.clone(), ..Tally::default() };
        tally.digest.update(json!(document).to_string());
        let (inputs, mut scope) = declare(&document, &mut tally)?;
        if document.steps.is_empty() {
            return Err(at_line(&text.file, 1, "it has no steps"));
        }
        self.callers.push(name.clone());
        let mut steps = Vec::new();
        if let Some(url) = &document.start {
            let entry = Entry { fields: Map::from_iter([("url".into(), json!(url.value))]), ..Entry::default() };
            steps.push(self.node("start".into(), line_of(url), &entry, Some(Goto::NAME), &mut scope, &mut tally)?);
        }
        let check = Some(AssertThat::NAME);
        steps.extend(self.nodes("precondition ", &document.preconditions, check, &mut scope, &mut tally)?);
        steps.extend(self.nodes("", &document.steps, None, &mut scope, &mut tally)?);
        steps.extend(self.nodes("success criterion ", &document.success, check, &mut scope, &mut tally)?);
        self.callers.pop();
        let output = |(name, value): (&String, &Spanned<Value>)| {
            let template = scope.template(&value.value, "", &Kind::Any);
            Ok((name.clone(), template.map_err(|fault| at_line(&text.file, line_of(value), fault))?))
        };
        let outputs = document.outputs.iter().map(output).collect::<Result<_>>()?;
        let Tally { digest, sites, operations, .. } = tally;
        let (name, description, digest) = (name.clone(), document.description, hex(&digest.finalize()));
        let procedure = Arc::new(Procedure { name, description, inputs, steps, outputs, digest, sites, operations });
        self.done.insert(procedure.name.clone(), Arc::clone(&procedure));
        Ok(procedure)
    }

    fn nodes(
        &mut self,
        what: &str,
        entries: &Entries,
        op: Option<&str>,
        scope: &mut Scope,
        tally: &mut Tally,
    ) -> Result<Vec<Node>> {
        let node = |(nth, entry): (usize, &Spanned<Entry>)| {
            self.node(format!("{what}{nth}"), line_of(entry), &entry.value, op, scope, tally)
        };
        (1..).zip(entries).map(node).collect()
    }

    fn node(
        &mut self,
        label: String,
        line: u64,
        entry: &Entry,
        op: Option<&str>,
        scope: &mut Scope,
        tally: &mut Tally,
    ) -> Result<Node> {
        let file = tally.file.clone();
        let here = |fault: Fault| at_line(&file, line, fault);
        let mut fields = entry.fields.clone();
        let is_risky = fields.shift_remove("risky").map_or(Some(false), |flag| flag.as_bool());
        let is_risky = is_risky.ok_or_else(|| here("`risky` is true or false".into()))?;
        let mut word = |key: &str| match fields.shift_remove(key) {
            Some(Value::String(word)) => Ok(Some(word.trim().to_owned())),
            Some(_) => Err(here(format!("`{key}` takes a text: put it in quotes"))),
            None => Ok(None),
        };
        let (id, item) = (word("id")?, word("as")?);
        let (work, source) = match (word("op")?.as_deref().or(op), word("call")?, word("for_each")?, &entry.steps) {
            (Some(op), None, None, _) if item.is_none() => {
                fields.extend(entry.steps.as_ref().map(|_| ("steps".into(), json!([]))));
                self.request(&op.to_lowercase(), &fields, scope, tally).map_err(here)?
            }
            (None, Some(name), None, None) if item.is_none() => {
                let name = Name::new(&name).map_err(|error| here(error.message))?;
                if self.callers.contains(&name) || self.callers.len() > DEEPEST_CALL {
                    return Err(here(format!("{name} would call itself, or calls go more than {DEEPEST_CALL} deep")));
                }
                call(self.procedure(&name)?, fields, scope, tally).map_err(here)?
            }
            (None, None, Some(list), Some(steps)) if fields.is_empty() && id.is_none() => {
                let list = scope.template(&json!(list), "for_each", &Kind::List(Kind::Any.into())).map_err(here)?;
                let Template::Whole(list, _) = list else {
                    return Err(here("`for_each` takes one binding of a list, such as \"{{users}}\"".into()));
                };
                let mut inner = scope.clone();
                let each = Source::Value(list.kind.item().unwrap_or(Kind::Any));
                let item = introduce(item.as_deref().unwrap_or("item"), each, &mut inner).map_err(here)?;
                let steps = self.nodes("", steps, None, &mut inner, tally)?;
                (Work::ForEach { list, item, steps }, Source::Value(Kind::Any))
            }
            _ => {
                return Err(here(
                    "a step has `op` and its fields, `call` and `inputs`, or `for_each`, `as` and `steps`".into(),
                ));
            }
        };
        let on_fail = match &entry.on_fail {
            OnFail::Stop => OnFail::Stop,
            OnFail::Instead(steps) => OnFail::Instead(self.nodes("", steps, None, &mut scope.clone(), tally)?),
        };
        let id = id.map(|id| introduce(&id, source, scope)).transpose().map_err(here)?;
        Ok(Node { label, line, id, is_risky, on_fail, work })
    }

    fn request(
        &mut self,
        op: &str,
        fields: &Map<String, Value>,
        scope: &Scope,
        tally: &mut Tally,
    ) -> Result<(Work, Source), Fault> {
        let schema = self.schemas.entry(op.into()).or_insert_with(|| self.dispatch.schema(op).unwrap_or_default());
        if schema.is_null() {
            return Err(format!("there is no operation {}", quote(op)));
        }
        let kind = |part: &str| Kind::of(&schema[part], &schema["$defs"]);
        let template = scope.fields(fields, &kind("parameters"))?;
        let mut sample = template.sample()?;
        sample["op"] = op.into();
        let effect = check_step(&sample, self.dispatch).map_err(|error| error.message)?;
        tally.operations.insert(op.into(), effect);
        let url = fields.get("url").and_then(Value::as_str).filter(|_| effect == Effect::Browse);
        tally.sites.extend(url.and_then(|url| Site::named(url.split("{{").next()?).ok()));
        let required = serde_json::from_value(schema["parameters"]["required"].clone()).unwrap_or_default();
        Ok((
            Work::Request { op: op.into(), effect, required, fields: template },
            Source::Step(kind("data"), VERIFY.clone()),
        ))
    }
}

fn declare(document: &Document, tally: &mut Tally) -> Result<(Inputs, Scope)> {
    let (mut inputs, mut scope) =
        (Inputs::new(), Scope { sources: [(FIRST_TAB.into(), Source::Value(Kind::Text))].into() });
    for (name, declared) in &document.inputs {
        let (input, here) = (&declared.value, |fault: Fault| at_line(&tally.file, line_of(declared), fault));
        let name = introduce(name, Source::Value(input.kind()), &mut scope).map_err(here)?;
        if input.sort == Sort::Password && input.default.is_some() {
            return Err(here("a password has no default: keep it in the vault, and use the type secret".into()));
        }
        let default = input.default.as_ref().map(|default| input.accept(default)).transpose();
        let default = default.map_err(|wanted| here(format!("the default of {name} must be {wanted}")))?;
        tally
            .sites
            .extend(default.as_ref().filter(|_| input.sort == Sort::Url).and_then(|url| Site::of(url.as_str()?)));
        inputs.insert(name, Input { default, ..input.clone() });
    }
    Ok((inputs, scope))
}

/// Brings a name into scope, in lower case.
fn introduce(name: &str, source: Source, scope: &mut Scope) -> Result<String, Fault> {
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

fn call(
    procedure: Arc<Procedure>,
    mut fields: Map<String, Value>,
    scope: &Scope,
    tally: &mut Tally,
) -> Result<(Work, Source), Fault> {
    let given = match fields.shift_remove("inputs") {
        None if fields.is_empty() => Map::new(),
        Some(Value::Object(given)) if fields.is_empty() => given,
        _ => return Err("`call` takes only `inputs`, each a name and a value".into()),
    };
    let bind = |(name, value): (String, Value)| {
        let name = name.to_lowercase();
        let input =
            procedure.inputs.get(&name).ok_or_else(|| format!("{} has no input {}", procedure.name, quote(&name)))?;
        let template = scope.template(&value, "", &input.kind())?;
        if let Template::Literal(value) = &template {
            let is_password = input.sort == Sort::Password;
            let accepted = if is_password { Err("bound, and not written out".into()) } else { input.accept(value) };
            accepted.map_err(|wanted| format!("the input {name} must be {wanted}"))?;
        }
        Ok((name, template))
    };
    let inputs: Vec<_> = given.into_iter().map(bind).collect::<Result<_, Fault>>()?;
    let has = |name: &str| inputs.iter().any(|(given, _)| given == name);
    check_complete(&procedure.inputs, has).map_err(|error| format!("to call {}, {}", procedure.name, error.message))?;
    tally.digest.update(&procedure.digest);
    tally.sites.extend(procedure.sites.iter().cloned());
    tally.operations.extend(procedure.operations.clone());
    let kind_of =
        |output: &Template| if let Template::Whole(binding, _) = output { binding.kind.clone() } else { Kind::Any };
    let source =
        Source::Outputs(procedure.outputs.iter().map(|(name, output)| (name.clone(), kind_of(output))).collect());
    Ok((Work::Call { procedure, inputs }, source))
}
