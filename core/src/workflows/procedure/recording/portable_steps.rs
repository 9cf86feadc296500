//! Turns calls into steps that mean the same in another session.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::browser::Chord;
use crate::model::{DialogKind, Target, Verdict, Verify, origin_of, web_address};
use crate::observers::RecordedStep;
use crate::operation::Effect;
use crate::page::locate::Durable;
use crate::redact::MASK;
use crate::runtime::Context;
use crate::workflows::procedure::compiling::check_step;
use crate::workflows::procedure::kind::Kind;

/// Of two of these on one field, with nothing else between, only the second counts.
const SETTINGS: [&str; 5] = ["fill", "fill_secret", "select", "check", "uncheck"];
/// The `url` of these is an address, and of the others a pattern.
const OPENING: [&str; 3] = ["goto", "new_tab", "login"];

pub(super) struct Step {
    pub op: String,
    pub fields: Map<String, Value>,
    /// What else is known of the element in each field that has a durable target.
    pub elements: Vec<(String, Durable)>,
    pub is_at_secret: bool,
    pub takes_expectation: bool,
    pub tab: Option<String>,
    pub verify: Verify,
}

impl Step {
    fn is_setting(&self) -> bool {
        SETTINGS.contains(&&*self.op) && self.fields.get("submit") != Some(&json!(true))
    }

    fn has_open_question(&self) -> bool {
        self.verify.verdict == Verdict::Unsettled
    }
}

/// With the calls that had to be left out.
pub(super) fn steps_of(landed: Vec<RecordedStep>, context: &Context<'_>) -> (Vec<Step>, Vec<String>) {
    let (mut steps, mut left_out) = (Vec::<Step>::new(), Vec::new());
    for call in landed {
        let op = call.request["op"].as_str().unwrap_or_default().to_owned();
        match step_of(call, context) {
            Ok(step) => with_own_answer(step).into_iter().for_each(|step| add(&mut steps, step)),
            Err(why) => left_out.push(format!("{op} after step {}, as {why}", steps.len())),
        }
    }
    steps.pop_if(|last| last.has_open_question());
    let start = steps.first().filter(|first| !["goto", "new_tab", "replay", "api"].contains(&&*first.op));
    let start = start.filter(|first| first.op != "login" || !first.fields.contains_key("url")).and_then(|first| {
        let url = first
            .verify
            .navigated_from
            .as_ref()
            .or(first.verify.url.as_ref())
            .filter(|url| origin_of(url).is_some())?;
        Some(Step {
            op: "goto".into(),
            fields: Map::from_iter([("url".into(), json!(url))]),
            elements: Vec::new(),
            is_at_secret: false,
            takes_expectation: false,
            tab: first.tab.clone(),
            verify: Verify::default(),
        })
    });
    (start.into_iter().chain(steps).collect(), left_out)
}

/// A question is answered by a step of its own, which first checks what it asks.
fn with_own_answer(mut step: Step) -> Vec<Step> {
    let mut questions =
        step.verify.dialogs.iter().filter(|it| matches!(it.kind, DialogKind::Confirm | DialogKind::Prompt));
    let (Some(question), None) = (questions.next().cloned(), questions.next()) else { return vec![step] };
    let asks = ("question".into(), json!(question.message));
    if step.op == "handle_dialog" {
        step.fields.extend([asks]);
        return vec![step];
    }
    let Some(answer) = step.fields.shift_remove("dialog").filter(|_| !step.has_open_question()) else {
        return vec![step];
    };
    let fields =
        [("answer".into(), answer), asks].into_iter().chain(step.fields.shift_remove_entry("expect")).collect();
    let url = step.verify.navigated_from.clone().or(step.verify.url.clone());
    let verify = std::mem::replace(&mut step.verify, Verify { url, ..Verify::new(Verdict::Unsettled, "") });
    let answering = Step {
        op: "handle_dialog".into(),
        fields,
        elements: Vec::new(),
        is_at_secret: false,
        takes_expectation: true,
        tab: step.tab.clone(),
        verify,
    };
    vec![step, answering]
}

fn add(steps: &mut Vec<Step>, mut step: Step) {
    if let Some(asking) = steps.pop_if(|last| last.has_open_question()).filter(|_| step.op == "handle_dialog") {
        let question = asking.verify.dialogs.last().map(|dialog| json!(dialog.message));
        step.fields.extend(question.map(|question| ("question".into(), question)));
        steps.push(asking);
    }
    let run = steps.len() - steps.iter().rev().take_while(|earlier| earlier.is_setting()).count();
    let is_same_field =
        |earlier: &Step| earlier.tab == step.tab && earlier.fields.get("target") == step.fields.get("target");
    if let Some(nth) = steps[run..].iter().position(is_same_field).filter(|_| SETTINGS.contains(&&*step.op)) {
        // One that has written, as a box that saves itself does, was a deed of its own.
        if steps[run + nth].verify.requests.iter().all(|request| request.method == "GET") {
            steps.remove(run + nth);
        }
    }
    steps.push(step);
}

fn step_of(
    RecordedStep { request, targets, is_at_secret, tab, verify }: RecordedStep,
    context: &Context<'_>,
) -> Result<Step, String> {
    let op = request["op"].as_str().unwrap_or_default().to_owned();
    let effect =
        if op == "replay" { Effect::Input } else { check_step(&request, context.dispatch).map_err(|it| it.message)? };
    let is_about_secret = is_at_secret || verify.changes.iter().any(|line| line.contains(&format!("= {MASK}")));
    let types_keys = || {
        Chord::parse_all(request["keys"].as_str().unwrap_or_default())
            .is_ok_and(|all| all.iter().any(|it| it.enters_text() && it.trigger().is_none()))
    };
    if is_about_secret && (op == "replace_text" || (op == "press" && types_keys())) {
        return Err("it holds a part of a password".into());
    }
    let schema = context.dispatch.schema(&op).unwrap_or_default();
    let kinds = Kind::of(&schema["parameters"], &schema["$defs"]);
    let Value::Object(mut fields) = request else { return Err("it is no request".into()) };
    fields.retain(|name, value| name != "op" && !value.is_null());
    let address = fields.get("url").filter(|_| OPENING.contains(&&*op)).and_then(|url| web_address(url.as_str()?));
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
        // What is read is often the very text that an element is named by.
        let choices = match effect {
            Effect::Read => {
                [own, durable.selector.as_ref().filter(|it| json!(it)["text"].is_null()), durable.target.as_ref()]
            }
            _ => [durable.target.as_ref(), own, None],
        };
        match choices.into_iter().flatten().chain(&durable.selector).next() {
            Some(target) => fields[&name] = json!(target.formal()),
            // It finds its form by itself.
            None if op == "login" => drop(fields.shift_remove(&name)),
            None => return Err(format!("{given} has no name or id to be found by again")),
        }
        let position = if name == "to" { "to_position" } else { "position" };
        fields.extend(
            durable.position.filter(|_| kinds.field(position).is_some()).map(|it| (position.into(), json!(it))),
        );
        elements.push((name, durable));
    }
    Ok(Step { op, fields, elements, is_at_secret, takes_expectation: kinds.field("expect").is_some(), tab, verify })
}
