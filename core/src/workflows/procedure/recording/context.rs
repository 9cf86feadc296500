//! Adjusts the texts around a recorded target to what will differ in another run.

use serde_json::{Map, Value, json};

use super::parameters::{Variables, escaped, has_binding};
use super::step::Step;
use crate::browser::Durable;

const CONTEXT: [&str; 3] = ["under", "near", "around"];

/// Whether a text of `near` has a number that an earlier step brought about, as a notebook cell's output has.
pub(super) fn is_told_by_own_output(target: &Value, earlier: &[Step], variables: &mut Variables) -> bool {
    let on_this_page = earlier.iter().rev().take_while(|step| !step.shown.is_new_page);
    let outputs: Vec<_> =
        on_this_page.filter(|step| step.shown.has_sent).flat_map(|step| &step.shown.arrivals).collect();
    let near = target["near"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut numbered = near.filter(|text| text.contains(char::is_numeric));
    numbered.any(|text| outputs.iter().any(|line| line.words == text) && !has_binding(&variables.template(text)))
}

/// A text that has an input names the element's record, and so is demanded. The other cells of its row vary with it, and
/// are dropped. `target` and `strict` have their bindings, and `strict` has all that stood around the element.
pub(super) fn with_bound_context(
    mut target: Value,
    strict: &Value,
    durable: &Durable,
    variables: &mut Variables,
) -> Value {
    let is_durable = |fields: &&mut Map<_, _>| CONTEXT.iter().any(|it| fields.contains_key(*it));
    let Some(fields) = target.as_object_mut().filter(is_durable) else { return target };
    if !durable.has_twins {
        adjust_when_alone(fields, strict);
    }
    let cells = durable.cells.iter().map(|cell| (escaped(&cell.place), variables.template(&cell.text)));
    let naming = cells.into_iter().find(|(_, text)| has_binding(text)).map(|(place, text)| place + &text);
    fields.extend(naming.map(|naming| ("near".into(), json!([naming]))));
    let has_other = fields.contains_key("under") || fields.contains_key("near");
    match fields.get("around").and_then(Value::as_array).is_none_or(Vec::is_empty) {
        true if has_other => drop(fields.shift_remove("around")),
        true => drop(fields.insert("around".into(), json!([]))),
        false => {}
    }
    target
}

/// For an element with no twin, on a page about a record that the run has chosen or made. In its heading, as in "Delete
/// row 3", the number is that record's.
pub(super) fn without_demanded_number(target: &mut Value) {
    let Some(fields) = target.as_object_mut() else { return };
    if fields.get("under").and_then(Value::as_str).is_some_and(has_own_number) {
        fields.shift_remove("under");
        fields.entry("around").or_insert(json!([]));
    }
}

fn adjust_when_alone(fields: &mut Map<String, Value>, strict: &Value) {
    let is_bound = |text: &Value| text.as_str().is_some_and(has_binding);
    // In "It leaks #7" the number is of this run alone.
    let is_of_this_run = |text: &Value| is_bound(text) && text.as_str().is_some_and(has_own_number);
    let names_record = |text: &&Value| is_bound(text) && !is_of_this_run(text);
    let is_named = fields.get("name").is_some_and(is_bound);
    fields.retain(|name, it| match &**name {
        "near" => !is_named && !it.as_array().is_some_and(|texts| texts.iter().any(is_of_this_run)),
        "under" => !is_of_this_run(it),
        _ => true,
    });
    if let Some(Value::Array(around)) = fields.get_mut("around") {
        around.retain(|text| !is_bound(text));
    }
    let near: Vec<_> = strict["near"].as_array().into_iter().flatten().filter(names_record).collect();
    fields.extend(Some(&strict["under"]).filter(names_record).map(|it| ("under".into(), it.clone())));
    fields.extend((!near.is_empty() && !is_named).then(|| ("near".into(), json!(near))));
}

fn has_own_number(template: &str) -> bool {
    template.split("{{").any(|part| part.rsplit("}}").next().is_some_and(|it| it.contains(char::is_numeric)))
}
