//! Turns calls into steps that mean the same in another session.

use serde::Deserialize;
use serde_json::{Value, json};

use super::corrections::corrected_among;
use super::demonstration::as_calls;
use super::step::Step;
use crate::browser::Chord;
use crate::model::{Dialog, DialogKind, RiskKind, Target, Verdict, Verify, web_address};
use crate::observers::RecordedStep;
use crate::operation::{Effect, Operation, OperationInfo, Tag};
use crate::ops::{HandleDialog, Login, Press, ReplaceText};
use crate::runtime::Context;
use crate::workflows::procedure::compiler::check_step;
use crate::workflows::procedure::kind::Kind;
use crate::workflows::procedure::replay::Replay;

/// Also returns the calls that had to be left out, each with why.
pub(super) fn steps_of(calls: Vec<RecordedStep>, context: &Context<'_>) -> (Vec<Step>, Vec<String>) {
    let (mut steps, mut left_out) = (Vec::<Step>::new(), Vec::new());
    for call in as_calls(calls) {
        let convert = |call: RecordedStep| {
            let op = call.request["op"].as_str().unwrap_or_default().to_owned();
            step_of(call, context).map_err(|why| (op, why))
        };
        match call.and_then(convert) {
            Ok(step) => split_off_answer(step).into_iter().for_each(|step| add(&mut steps, step)),
            Err((name, why)) => left_out.push((name, steps.len(), why)),
        }
    }
    steps.pop_if(|last| last.verify.awaits_answer());
    let start = steps.first().and_then(Step::start);
    let corrected = corrected_among(&steps);
    let steps_before =
        |end: usize| usize::from(start.is_some()) + corrected.iter().take(end).filter(|it| !**it).count();
    let left_out = left_out.iter().map(|(name, at, why)| format!("{name} after step {}, as {why}", steps_before(*at)));
    let left_out = left_out.collect();
    let kept = steps.into_iter().zip(&corrected).filter_map(|(step, is_corrected)| (!is_corrected).then_some(step));
    (start.into_iter().chain(kept).collect(), left_out)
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
    let Some(answer) = step.fields.shift_remove("dialog").filter(|_| !step.verify.awaits_answer()) else {
        return vec![step];
    };
    let fields =
        [("answer".into(), answer), asks].into_iter().chain(step.fields.shift_remove_entry("expect")).collect();
    let url = step.verify.navigated_from.clone().or(step.verify.url.clone());
    let dialogs = vec![Dialog { answer: None, ..question }];
    let verify = std::mem::replace(&mut step.verify, Verify { url, dialogs, ..Verify::new(Verdict::Unsettled, "") });
    let shown = std::mem::take(&mut step.shown);
    let answer = Step { verify, shown, ..Step::new::<HandleDialog>(fields, step.tab.clone()) };
    vec![step, answer]
}

/// Drops a dialog that was never answered.
fn add(steps: &mut Vec<Step>, mut step: Step) {
    if let Some(asking) = steps.pop_if(|last| last.verify.awaits_answer()).filter(|_| step.is::<HandleDialog>()) {
        let question = asking.verify.dialogs.last().map(|dialog| json!(dialog.message));
        step.fields.extend(question.map(|question| ("question".into(), question)));
        steps.push(asking);
    }
    steps.push(step);
}

fn step_of(call: RecordedStep, context: &Context<'_>) -> Result<Step, String> {
    let RecordedStep { request, targets, is_at_secret, tab, verify, shown, foreign } = call;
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
    // Before a step that is hard to undo, all that was around the element must still be.
    let is_risky = verify.risk.as_ref().is_some_and(|risk| risk.kind != RiskKind::Unknown);
    let mut elements = Vec::new();
    for name in Vec::from_iter(fields.keys().filter(|name| kinds.field(name) == Some(Kind::Target)).cloned()) {
        let given = Target::deserialize(&fields[&name]).map_err(|error| error.to_string())?;
        let durable = targets.iter().find(|(used, _)| *used == given).map(|(_, it)| it.clone()).unwrap_or_default();
        let own = Some(&given).filter(|given| given.lasts());
        let identity = durable.lenient.as_ref().filter(|_| !is_risky).or(durable.target.as_ref());
        // A read prefers a selector: the element's name is often the very text that is read, and will differ next time.
        let choices = match op.effect {
            Effect::Read => [own, durable.selector.as_ref().filter(|it| json!(it)["text"].is_null()), identity],
            _ => [identity, own, None],
        };
        match choices.into_iter().flatten().chain(&durable.selector).next() {
            Some(target) => fields[&name] = json!(target.formal()),
            // `login` finds its form by itself.
            None if op.name == Login::NAME => drop(fields.shift_remove(&name)),
            None => return Err("its element has no name or id to be found by again".into()),
        }
        let position = if name == "to" { "to_position" } else { "position" };
        let offset = durable.position.filter(|_| kinds.field(position).is_some());
        fields.extend(offset.map(|offset| (position.into(), json!(offset))));
        elements.push((name, durable));
    }
    Ok(Step { op, fields, elements, is_at_secret, tab, verify, shown, is_demonstrated: foreign.is_some() })
}
