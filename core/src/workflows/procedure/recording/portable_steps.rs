//! Turns calls into steps that mean the same in another session.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::browser::Chord;
use crate::model::{DialogKind, Target, Verdict, Verify, origin_of, web_address};
use crate::observers::{RecordedStep, Shown};
use crate::operation::{Effect, Operation, OperationInfo, Tag};
use crate::ops::{Goto, HandleDialog, Login, Press, ReplaceText};
use crate::page::locate::Durable;
use crate::runtime::Context;
use crate::workflows::procedure::compiler::check_step;
use crate::workflows::procedure::kind::Kind;
use crate::workflows::procedure::replay::Replay;

pub(super) struct Step {
    pub op: OperationInfo,
    pub fields: Map<String, Value>,
    /// What else is known of the element in each field that has a durable target.
    pub elements: Vec<(String, Durable)>,
    pub is_at_secret: bool,
    pub tab: Option<String>,
    pub verify: Verify,
    pub shown: Shown,
}

impl Step {
    /// A step that the caller did not make.
    fn new<O: Operation>(fields: Map<String, Value>, tab: Option<String>) -> Self {
        let (elements, verify, shown) = Default::default();
        Self { op: OperationInfo::of::<O>(), fields, elements, is_at_secret: false, tab, verify, shown }
    }

    pub fn is<O: Operation>(&self) -> bool {
        self.op.name == O::NAME
    }

    fn is_setting(&self) -> bool {
        self.op.is(Tag::SetsField) && self.fields.get("submit") != Some(&json!(true))
    }

    fn has_open_dialog(&self) -> bool {
        self.verify.verdict == Verdict::Unsettled
    }

    /// The `goto` that a recording needs before this, as its first step.
    fn start(&self) -> Option<Self> {
        let needs_page =
            !(self.op.is(Tag::NeedsNoPage) || self.op.is(Tag::OpensUrl) && self.fields.contains_key("url"));
        let url = self.verify.navigated_from.as_ref().or(self.verify.url.as_ref())?;
        let fields = Map::from_iter([("url".into(), json!(url))]);
        (needs_page && origin_of(url).is_some()).then(|| Self::new::<Goto>(fields, self.tab.clone()))
    }
}

/// Also returns the calls that had to be left out, each with why.
pub(super) fn steps_of(calls: Vec<RecordedStep>, context: &Context<'_>) -> (Vec<Step>, Vec<String>) {
    let (mut steps, mut left_out) = (Vec::<Step>::new(), Vec::new());
    for call in calls {
        let op = call.request["op"].as_str().unwrap_or_default().to_owned();
        match step_of(call, context) {
            Ok(step) => split_off_answer(step).into_iter().for_each(|step| add(&mut steps, step)),
            Err(why) => left_out.push(format!("{op} after step {}, as {why}", steps.len())),
        }
    }
    steps.pop_if(|last| last.has_open_dialog());
    (steps.first().and_then(Step::start).into_iter().chain(steps).collect(), left_out)
}

/// A `confirm()` or `prompt()` is answered by a step of its own, which first checks the question.
fn split_off_answer(mut step: Step) -> Vec<Step> {
    let mut questions =
        step.verify.dialogs.iter().filter(|it| matches!(it.kind, DialogKind::Confirm | DialogKind::Prompt));
    let (Some(question), None) = (questions.next().cloned(), questions.next()) else { return vec![step] };
    let asks = ("question".into(), json!(question.message));
    if step.is::<HandleDialog>() {
        step.fields.extend([asks]);
        return vec![step];
    }
    let Some(answer) = step.fields.shift_remove("dialog").filter(|_| !step.has_open_dialog()) else {
        return vec![step];
    };
    let fields =
        [("answer".into(), answer), asks].into_iter().chain(step.fields.shift_remove_entry("expect")).collect();
    let url = step.verify.navigated_from.clone().or(step.verify.url.clone());
    let verify = std::mem::replace(&mut step.verify, Verify { url, ..Verify::new(Verdict::Unsettled, "") });
    let shown = std::mem::take(&mut step.shown);
    let answer = Step { verify, shown, ..Step::new::<HandleDialog>(fields, step.tab.clone()) };
    vec![step, answer]
}

/// Drops a dialog that was never answered, and a field's earlier value if nothing but other fields was set since.
fn add(steps: &mut Vec<Step>, mut step: Step) {
    if let Some(asking) = steps.pop_if(|last| last.has_open_dialog()).filter(|_| step.is::<HandleDialog>()) {
        let question = asking.verify.dialogs.last().map(|dialog| json!(dialog.message));
        step.fields.extend(question.map(|question| ("question".into(), question)));
        steps.push(asking);
    }
    let run = steps.len() - steps.iter().rev().take_while(|earlier| earlier.is_setting()).count();
    let is_same_field =
        |earlier: &Step| earlier.tab == step.tab && earlier.fields.get("target") == step.fields.get("target");
    if let Some(nth) = steps[run..].iter().position(is_same_field).filter(|_| step.op.is(Tag::SetsField)) {
        // A step that sent a write, as a checkbox that saves itself does, is kept.
        if steps[run + nth].verify.requests.iter().all(|request| request.method == "GET") {
            steps.remove(run + nth);
        }
    }
    steps.push(step);
}

fn step_of(call: RecordedStep, context: &Context<'_>) -> Result<Step, String> {
    let RecordedStep { request, targets, is_at_secret, tab, verify, shown } = call;
    // A replay becomes a `call` step.
    let op = match request["op"] == Replay::NAME {
        true => OperationInfo::of::<Replay>(),
        false => check_step(&request, context.dispatch).map_err(|error| error.message)?,
    };
    let is_about_secret = is_at_secret || shown.has_secret;
    let types_keys = || {
        Chord::parse_all(request["keys"].as_str().unwrap_or_default())
            .is_ok_and(|all| all.iter().any(|it| it.enters_text() && it.trigger().is_none()))
    };
    if is_about_secret && (op.name == ReplaceText::NAME || (op.name == Press::NAME && types_keys())) {
        return Err("it holds a part of a password".into());
    }
    let schema = context.dispatch.schema(op.name).unwrap_or_default();
    let kinds = Kind::of(&schema["parameters"], &schema["$defs"]);
    let Value::Object(mut fields) = request else { return Err("it is no request".into()) };
    fields.retain(|name, value| name != "op" && !value.is_null());
    let address = fields.get("url").filter(|_| op.is(Tag::OpensUrl)).and_then(|url| web_address(url.as_str()?));
    fields.extend(address.map(|address| ("url".into(), address.into())));
    if let Some(Value::Object(expect)) = fields.get_mut("expect") {
        expect.retain(|name, it| {
            let lasts = |target: &Value| Target::deserialize(target).is_ok_and(|target| target.lasts());
            match &**name {
                "gone" | "visible" => lasts(it),
                "value" => lasts(&it["target"]),
                _ => !it.is_null(),
            }
        });
    }
    fields.retain(|name, value| name != "expect" || *value != json!({}));
    let mut elements = Vec::new();
    for name in Vec::from_iter(fields.keys().filter(|name| kinds.field(name) == Some(Kind::Target)).cloned()) {
        let given = Target::deserialize(&fields[&name]).map_err(|error| error.to_string())?;
        let durable = targets.iter().find(|(used, _)| *used == given).map(|(_, it)| it.clone()).unwrap_or_default();
        let own = Some(&given).filter(|given| given.lasts());
        // A read prefers a selector: the element's name is often the very text that is read, and will differ next time.
        let choices = match op.effect {
            Effect::Read => {
                [own, durable.selector.as_ref().filter(|it| json!(it)["text"].is_null()), durable.target.as_ref()]
            }
            _ => [durable.target.as_ref(), own, None],
        };
        match choices.into_iter().flatten().chain(&durable.selector).next() {
            Some(target) => fields[&name] = json!(target.formal()),
            // `login` finds its form by itself.
            None if op.name == Login::NAME => drop(fields.shift_remove(&name)),
            None => return Err(format!("{given} has no name or id to be found by again")),
        }
        let position = if name == "to" { "to_position" } else { "position" };
        let offset = durable.position.filter(|_| kinds.field(position).is_some());
        fields.extend(offset.map(|offset| (position.into(), json!(offset))));
        elements.push((name, durable));
    }
    Ok(Step { op, fields, elements, is_at_secret, tab, verify, shown })
}
