//! Turns the steps of a person, or of a CDP client, into the calls that would do the same.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::browser::{DemonstratedInput, Demonstration, Durable, MouseButton};
use crate::call::Call;
use crate::model::{DialogKind, Target, Verdict, Verify, origin_of};
use crate::observers::{ForeignFacts, RecordedStep};
use crate::operation::Operation;
use crate::ops::{Check, Click, Drag, Fill, Goto, Hover, NewTab, Press, Select, TypeText, Uncheck, Upload};

/// They stand for the step's element and for a drag's destination, as refs would in a call.
const ELEMENT: &str = "e1";
const DESTINATION: &str = "e2";
/// So many characters in a row, outside any field, are no shortcuts. They may be a password that missed its field.
const SHORTEST_STRAY_TEXT: usize = 4;
const FOCUS_KEYS: [&str; 2] = ["Tab", "Shift+Tab"];

/// A call, or else a step's name and why it is left out.
pub(super) type Converted = Result<RecordedStep, (String, String)>;

#[derive(Default)]
struct Converter {
    calls: Vec<Converted>,
    tabs: HashSet<String>,
}

/// Surehand's own calls pass through unchanged, if they were ok.
pub(super) fn as_calls(steps: Vec<RecordedStep>) -> Vec<Converted> {
    let mut converter = Converter::default();
    let mut steps = without_stray_text(steps).into_iter().peekable();
    while let Some(step) = steps.next() {
        let step = match step {
            Ok(step) => step,
            Err(left_out) => {
                converter.calls.push(Err(left_out));
                continue;
            }
        };
        let tabs = step.tab.iter().chain(step.verify.opened_tabs.iter().map(|tab| &tab.id));
        let tabs: Vec<_> = tabs.cloned().collect();
        match step.foreign.clone() {
            Some(foreign) => {
                converter.convert(step, foreign, steps.peek().and_then(|next| demonstration_of(next.as_ref().ok()?)))
            }
            None if step.verify.verdict == Verdict::Unsettled && !step.verify.awaits_answer() => {
                let op = step.request["op"].as_str().unwrap_or_default();
                converter.calls.push(Err((op.into(), format!("its end was unknown: {}", step.verify.reason))));
            }
            None => converter.calls.push(Ok(step)),
        }
        converter.tabs.extend(tabs);
    }
    converter.calls
}

/// Drops the characters that were typed outside any field, but for a few that had an effect, as shortcuts do.
fn without_stray_text(steps: Vec<RecordedStep>) -> Vec<Converted> {
    let is_character = |step: &RecordedStep| {
        let input = demonstration_of(step).map(|it| &it.input);
        matches!(input, Some(DemonstratedInput::Press { keys }) if keys.trim_start_matches("Shift+").chars().count() == 1)
    };
    let kept_of = |run: &[RecordedStep]| match run {
        [first, ..] if !is_character(first) => vec![Ok(first.clone())],
        _ if run.len() >= SHORTEST_STRAY_TEXT => vec![Err(("typing".into(), "it went into no field".into()))],
        _ => run.iter().filter(|key| key.verify.verdict.is_ok() || key.shown.has_sent).cloned().map(Ok).collect(),
    };
    steps.chunk_by(|one, next| is_character(one) && is_character(next)).flat_map(kept_of).collect()
}

fn demonstration_of(step: &RecordedStep) -> Option<&Demonstration> {
    step.foreign.as_ref()?.demonstration.as_ref()
}

impl Converter {
    fn convert(&mut self, step: RecordedStep, foreign: ForeignFacts, next: Option<&Demonstration>) {
        let ForeignFacts { subject, demonstration, opened_url } = foreign;
        let op = step.request["op"].as_str().unwrap_or_default();
        let name = subject.as_ref().map_or_else(|| op.into(), |subject| format!("{op} {subject}"));
        // A client's navigation is a step already.
        let has_navigated = |last: &RecordedStep| {
            last.foreign.is_some() && last.request["op"] != Hover::NAME && demonstration_of(last).is_none()
        };
        if let Some(url) = opened_url.filter(|url| origin_of(url).is_some() && !self.last().is_some_and(has_navigated))
        {
            let verify = Verify { url: Some(url.clone()), ..Verify::new(Verdict::Verified, "") };
            self.navigate(RecordedStep {
                request: Goto::call(url).into(),
                verify,
                tab: step.tab.clone(),
                ..RecordedStep::default()
            });
        }
        let why_left_out = match (step.verify.verdict, demonstration) {
            (Verdict::Failed, _) => format!("it failed: {}", step.verify.reason),
            _ if step.verify.dialogs.iter().any(|it| it.kind == DialogKind::Prompt) => {
                "what was typed into its prompt() cannot be seen".into()
            }
            (_, Some(demonstration)) if only_prepares(&step, &demonstration, next) => return,
            (_, Some(Demonstration { input: DemonstratedInput::Type { text: None }, .. })) => {
                "it edited a text in place: record that with fill or replace_text".into()
            }
            (_, Some(demonstration)) => return self.input(step, demonstration),
            (_, None) if subject.is_none() => return self.navigate(step),
            (_, None) => return,
        };
        self.calls.push(Err((name, why_left_out)));
    }

    fn last(&self) -> Option<&RecordedStep> {
        self.calls.last()?.as_ref().ok()
    }

    fn take_last_if(&mut self, is_wanted: impl Fn(&RecordedStep) -> bool) -> Option<RecordedStep> {
        self.calls.pop_if(|last| last.as_ref().is_ok_and(&is_wanted))?.ok()
    }

    /// A tab that no step has opened gets a `new_tab`.
    fn navigate(&mut self, mut step: RecordedStep) {
        let is_new_tab = !self.tabs.is_empty() && step.tab.as_ref().is_some_and(|tab| !self.tabs.contains(tab));
        match is_new_tab && step.request["op"] == Goto::NAME {
            true => step.request["op"] = NewTab::NAME.into(),
            false => step.request["tab"] = json!(step.tab),
        }
        step.request.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, it| !it.is_null()));
        self.calls.push(Ok(step));
    }

    fn input(&mut self, step: RecordedStep, demonstration: Demonstration) {
        let Demonstration { mut element, hovered, destination, is_secret, input, .. } = demonstration;
        if let Some(hovered) = hovered {
            let (verify, tab) = (Verify { url: page_before(&step), ..Verify::default() }, step.tab.clone());
            let hover = RecordedStep { verify, tab, ..RecordedStep::default() };
            self.push(hover, Hover::call(ELEMENT).into(), Some(hovered));
        }
        let mut step = RecordedStep { is_at_secret: is_secret, ..step };
        let is_on_element = |op: &'static str| {
            let target = element.as_ref().and_then(|it| it.target.clone().or(it.selector.clone()));
            move |last: &RecordedStep| last.request["op"] == op && target.is_some() && target_of(last) == target
        };
        let request: Value = match input {
            DemonstratedInput::Click { count, button, modifiers } => {
                let call = Click::call(ELEMENT).maybe((count > 1).then_some(count), Call::<Click>::count);
                let call = call.maybe((button != MouseButton::Left).then_some(button), Call::<Click>::button);
                call.with("modifiers", Some(modifiers).filter(|it| !it.is_empty())).into()
            }
            DemonstratedInput::Tick { on: true } => Check::call(ELEMENT).into(),
            DemonstratedInput::Tick { on: false } => Uncheck::call(ELEMENT).into(),
            DemonstratedInput::Drag => {
                step.targets.extend(destination.map(|durable| (DESTINATION.into(), durable)));
                Drag::call(ELEMENT, DESTINATION).into()
            }
            // A `fill` by itself would leave the field, and many fields then drop or commit their text.
            DemonstratedInput::Press { keys }
                if keys == "Enter"
                    && let Some(fill) = self.take_last_if(is_on_element(Fill::NAME)) =>
            {
                step.is_at_secret |= fill.is_at_secret;
                Fill::call(ELEMENT, fill.request["text"].as_str().unwrap_or_default()).submit(true).into()
            }
            DemonstratedInput::Press { keys } => {
                element = element.filter(|it| it.target.is_some() || it.selector.is_some());
                Press::call(keys).maybe(element.as_ref().map(|_| ELEMENT), Call::<Press>::target).into()
            }
            DemonstratedInput::Fill { text } => Fill::call(ELEMENT, text).into(),
            DemonstratedInput::Type { text } => {
                let earlier = self.take_last_if(is_on_element(TypeText::NAME));
                let start = earlier.as_ref().and_then(|it| it.request["text"].as_str()).unwrap_or_default();
                TypeText::call(format!("{start}{}", text.unwrap_or_default())).into()
            }
            DemonstratedInput::Select { options } => {
                json!({ "op": Select::NAME, "target": ELEMENT, "option": one_or_many(options) })
            }
            DemonstratedInput::Upload { names } => {
                // The field is often hidden behind the button that opened its chooser.
                let button = self.take_last_if(|last| last.shown.opened_chooser);
                element = button.and_then(|mut it| it.targets.pop()).map(|(_, durable)| durable).or(element);
                json!({ "op": Upload::NAME, "target": ELEMENT, "files": one_or_many(names) })
            }
        };
        self.push(step, request, element);
    }

    fn push(&mut self, mut step: RecordedStep, mut request: Value, element: Option<Durable>) {
        let answer = step.verify.dialogs.iter().find(|it| it.kind != DialogKind::Alert).and_then(|it| it.answer);
        let options = [("tab", json!(step.tab)), ("dialog", json!(answer))];
        options.into_iter().filter(|(_, it)| !it.is_null()).for_each(|(name, it)| request[name] = it);
        step.targets.extend(element.map(|durable| (ELEMENT.into(), durable)));
        self.calls.push(Ok(RecordedStep { request, ..step }));
    }
}

/// Whether a click or a key had no effect, or only brought the focus to where the next step would put it anyway.
fn only_prepares(step: &RecordedStep, own: &Demonstration, next: Option<&Demonstration>) -> bool {
    let target = |it: &Demonstration| it.element.as_ref().and_then(|element| element.target.clone());
    let is_next_here = target(own).is_some() && next.is_some_and(|next| target(next) == target(own));
    // One that was cut short may have had its effect later.
    let has_only_moved = step.shown.has_only_moved && step.verify.verdict != Verdict::Unsettled;
    match (&own.input, next.map(|next| &next.input)) {
        // It has placed the caret.
        (_, Some(DemonstratedInput::Type { .. })) => false,
        (DemonstratedInput::Click { .. }, Some(DemonstratedInput::Fill { .. } | DemonstratedInput::Select { .. }))
            if is_next_here =>
        {
            !step.shown.has_sent
        }
        (DemonstratedInput::Press { keys }, _) if FOCUS_KEYS.contains(&keys.as_str()) => step.shown.has_only_moved,
        (DemonstratedInput::Click { .. } | DemonstratedInput::Press { .. } | DemonstratedInput::Drag, _) => {
            has_only_moved
        }
        _ => false,
    }
}

fn target_of(call: &RecordedStep) -> Option<Target> {
    let (_, durable) = call.targets.last()?;
    durable.target.clone().or(durable.selector.clone())
}

fn page_before(step: &RecordedStep) -> Option<String> {
    step.verify.navigated_from.clone().or(step.verify.url.clone())
}

fn one_or_many(texts: Vec<String>) -> Value {
    if let [only] = &texts[..] { json!(only) } else { json!(texts) }
}
