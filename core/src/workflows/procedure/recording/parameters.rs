//! Decides which values of a recording become inputs, and replaces them with bindings wherever they occur.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::step::Step;
use crate::error::{Error, Result};
use crate::memory::words;
use crate::model::{LazyRegex, origin_of, pattern, quote, without_login};
use crate::redact::looks_secret;
use crate::verdict::ChangeKind;
use crate::workflows::procedure::compiler::FIRST_TAB;
use crate::workflows::procedure::inputs::InputType;
use crate::workflows::procedure::template::BRACES;

/// A shorter value is too likely to occur by chance.
const SHORTEST_VALUE: usize = 3;
const WORDS_IN_A_NAME: usize = 4;

static CONFIRMATION_FIELD: LazyRegex =
    pattern!(r"(?i)confirm|again|repeat|re-?(type|enter)|verify|wiederhol|bestätig|répét|repet|確認|确认");

#[derive(Default)]
pub(super) struct Variable {
    name: String,
    /// The label of the field that it was entered in.
    label: String,
    pub value: String,
    kind: InputType,
    /// Whether the caller named it in `inputs`.
    is_chosen: bool,
    is_used: bool,
    /// Of a file whose name alone was seen.
    lacks_default: bool,
}

/// The inputs so far.
pub(super) struct Variables(pub Vec<Variable>);

/// A part of a text.
pub(super) enum Piece<'a> {
    Text(&'a str),
    /// The binding of the input whose value stood here.
    Input(String),
    /// The name of a file that is an input.
    FileName,
}

pub(super) fn has_binding(template: &str) -> bool {
    template.replace(BRACES, "").contains("{{")
}

pub(super) fn escaped(text: &str) -> String {
    text.replace("{{", BRACES)
}

/// Where a value occurs in a text as whole words.
fn find_whole(text: &str, value: &str) -> Option<usize> {
    let joins = |one: Option<char>, other: Option<char>| {
        [one, other].into_iter().all(|it| it.is_some_and(|it| it.is_alphanumeric() && it < '\u{e00}'))
    };
    let is_whole = |at: &usize| {
        !joins(text[..*at].chars().next_back(), value.chars().next())
            && !joins(value.chars().next_back(), text[at + value.len()..].chars().next())
    };
    text.match_indices(value).map(|(at, _)| at).find(is_whole).filter(|_| !value.is_empty())
}

/// Whether the value that a step entered can be an input: not if a target may have the same words by chance.
pub(super) fn can_be_input(steps: &[Step], entered_at: usize, value: &str) -> bool {
    let shows_value = |step: &Step| {
        step.verify.navigated_from.is_some()
            || step.shown.lines.iter().any(|it| it.kind == ChangeKind::Added && it.content.words.contains(value))
    };
    let is_doubtful = |nth: usize, target: &Value| {
        let context = [&target["under"]].into_iter().chain(target["near"].as_array().into_iter().flatten());
        let name = target["name"].as_str().or(target["text"].as_str()).filter(|name| find_whole(name, value).is_some());
        let is_in = name.is_some() || context.filter_map(Value::as_str).any(|text| find_whole(text, value).is_some());
        // In "Delete Ada" it is what the control acts on, and in "Test connection" what the control does.
        let is_verb = name.is_some_and(|name| name.starts_with(value) && (name != value || target["role"] == "button"));
        let may_be_its_result = nth > entered_at && (name.is_none() || steps[entered_at..nth].iter().any(shows_value));
        is_in && (is_verb || value.len() < SHORTEST_VALUE || !may_be_its_result)
    };
    !steps.iter().enumerate().filter(|(nth, _)| *nth != entered_at).any(|(nth, step)| {
        step.elements.iter().filter_map(|(field, _)| step.fields.get(field)).any(|it| is_doubtful(nth, it))
    })
}

impl Variable {
    fn binding(&self) -> String {
        format!("{{{{{}}}}}", self.name)
    }

    /// Whether a text that has its value has it from the input, and not by chance.
    fn is_telling(&self) -> bool {
        !self.lacks_default && (self.is_chosen || self.value.len() >= SHORTEST_VALUE)
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.kind == InputType::Text && self.is_telling() && find_whole(text, &self.value).is_some()
    }

    fn file_name(&self) -> Option<&str> {
        Path::new(&self.value).file_name()?.to_str().filter(|_| self.kind == InputType::Path)
    }
}

impl Variables {
    pub fn chosen(inputs: BTreeMap<String, String>) -> Self {
        let variable = |(name, value): (String, String)| {
            let origin = origin_of(&value);
            let kind = if origin.is_some() { InputType::Url } else { InputType::Text };
            let value = origin.filter(|origin| origin == value.trim_end_matches('/')).unwrap_or(value);
            Variable { name: name.trim().to_lowercase(), kind, value, is_chosen: true, ..Variable::default() }
        };
        Self(inputs.into_iter().map(variable).collect())
    }

    pub fn has_chosen_in(&self, text: &str) -> bool {
        self.0.iter().any(|it| it.is_chosen && find_whole(text, &it.value).is_some())
    }

    /// Of the text inputs that a template has, the one that was entered last: its place in that order, and its binding.
    pub fn latest_in(&self, template: &str) -> Option<(usize, String)> {
        let bindings = self.0.iter().enumerate().filter(|(_, it)| it.kind == InputType::Text);
        bindings.map(|(nth, it)| (nth, it.binding())).rfind(|(_, binding)| template.contains(binding))
    }

    pub fn binding_ignoring_case(&self, text: &str) -> Option<String> {
        let is_same = |it: &&Variable| it.kind == InputType::Text && it.value.to_lowercase() == text.to_lowercase();
        self.0.iter().find(is_same).map(Variable::binding)
    }

    /// Whether it has just the words of an input's value, as `red-fox` has of "Red Fox".
    pub fn has_slug(&self, text: &str) -> bool {
        let own = words::of(text);
        own.len() > 1 && self.0.iter().any(|it| it.kind == InputType::Text && words::of(&it.value) == own)
    }

    /// Whether it has a word of an input's value, as a cut title does.
    pub fn has_word(&self, text: &str) -> bool {
        let values = self.0.iter().filter(|it| matches!(it.kind, InputType::Text | InputType::Path));
        let own = words::of(text);
        values.flat_map(|it| words::of(it.file_name().unwrap_or(&it.value))).any(|word| own.contains(&word))
    }

    /// `is_known` is false if only the file's name was seen.
    pub fn bind_file(&mut self, path: &str, label: &str, is_known: bool) -> String {
        let binding = self.bind(path, label, InputType::Path);
        self.0.iter_mut().filter(|it| it.value == path && !it.is_chosen).for_each(|it| it.lacks_default = !is_known);
        binding
    }

    /// The binding for a whole value. Two fields share an input only if it was chosen, or one repeats the other.
    pub fn bind(&mut self, value: &str, label: &str, kind: InputType) -> String {
        let is_repeat = label.is_empty() || kind != InputType::Text || CONFIRMATION_FIELD.is_match(label);
        let is_same = |it: &Variable| {
            it.value == value && (it.is_chosen || (it.kind == kind && (is_repeat || it.label == label)))
        };
        let nth = self.0.iter().position(is_same).unwrap_or_else(|| {
            let stem = words::of(label).into_iter().take(WORDS_IN_A_NAME).collect::<Vec<_>>().join("_");
            let stem = if stem.is_empty() || stem == "inputs" || stem == FIRST_TAB { "value".into() } else { stem };
            let mut names = [stem.clone()].into_iter().chain((2..).map(|nth| format!("{stem}_{nth}")));
            let name = names.find(|name| self.0.iter().all(|it| it.name != *name)).unwrap_or_default();
            self.0.push(Variable { name, label: label.into(), value: value.into(), kind, ..Variable::default() });
            self.0.len() - 1
        });
        let variable = &mut self.0[nth];
        (variable.is_used, variable.kind) = (true, if kind == InputType::Text { variable.kind } else { kind });
        variable.binding()
    }

    /// The text with a binding wherever an input's value occurs in it.
    pub fn template(&mut self, text: &str) -> String {
        self.template_of(text, Variable::is_telling)
    }

    pub fn template_chosen(&mut self, text: &str) -> String {
        self.template_of(text, |it| it.is_chosen)
    }

    fn template_of(&mut self, text: &str, counts: impl Fn(&Variable) -> bool) -> String {
        let write = |piece| match piece {
            Piece::Text(text) => escaped(text),
            Piece::Input(binding) => binding,
            Piece::FileName => String::new(),
        };
        self.split(text, |it| counts(it).then_some(&*it.value)).into_iter().map(write).collect()
    }

    /// The text, split where an input's value or an uploaded file's name occurs in it.
    pub fn pieces<'a>(&mut self, text: &'a str) -> Vec<Piece<'a>> {
        self.split(text, |it| it.file_name().or(it.is_telling().then_some(&it.value)))
    }

    fn split<'a>(&mut self, mut text: &'a str, sought: impl Fn(&Variable) -> Option<&str>) -> Vec<Piece<'a>> {
        let mut pieces = Vec::new();
        loop {
            let found = self.0.iter_mut().filter(|it| it.kind != InputType::Password).filter_map(|it| {
                let (at, length) = sought(it).and_then(|value| Some((find_whole(text, value)?, value.len())))?;
                Some((at, length, it))
            });
            let Some((at, length, variable)) = found.min_by_key(|(at, length, _)| (*at, Reverse(*length))) else {
                pieces.push(Piece::Text(text));
                return pieces;
            };
            variable.is_used = true;
            let is_whole = length == variable.value.len() && !variable.lacks_default;
            pieces.extend([
                Piece::Text(&text[..at]),
                if is_whole { Piece::Input(variable.binding()) } else { Piece::FileName },
            ]);
            text = &text[at + length..];
        }
    }

    /// The URL with bindings. The first origin becomes an input. Another input replaces only a whole query value, or if
    /// it was chosen, a path segment.
    pub fn address(&mut self, url: &str) -> String {
        let url = &*without_login(url);
        let is_start = |it: &Variable| {
            it.kind == InputType::Url
                && url.strip_prefix(&it.value).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']))
        };
        let known = self.0.iter().filter(|it| is_start(it)).map(|it| it.value.clone()).max_by_key(String::len);
        let first = origin_of(url)
            .filter(|origin| url.starts_with(origin) && self.0.iter().all(|it| it.kind != InputType::Url));
        let start = known.or(first).unwrap_or_default();
        let mut written = if start.is_empty() { String::new() } else { self.bind(&start, "site", InputType::Url) };
        for piece in url[start.len()..].split_inclusive(['/', '?', '&', '=', '#']) {
            let part = piece.trim_end_matches(['/', '?', '&', '=', '#']);
            let plain = percent_encoding::percent_decode_str(&part.replace('+', " ")).decode_utf8_lossy().into_owned();
            let counts = |it: &Variable| it.is_chosen || (written.ends_with('=') && plain.len() >= SHORTEST_VALUE);
            let is_input = self.0.iter().any(|it| counts(it) && it.value == plain && it.kind == InputType::Text);
            let parameter =
                written.strip_suffix('=').and_then(|it| it.rsplit(['?', '&', '#']).next()).map(str::to_owned);
            written += &match parameter.filter(|name| !plain.is_empty() && looks_secret(name, &plain)) {
                Some(name) => self.bind(&plain, &name, InputType::Password),
                None if is_input => self.bind(&plain, "", InputType::Text),
                None => escaped(part),
            };
            written += &piece[part.len()..];
        }
        written
    }

    /// The names and values of the inputs that have no default.
    pub fn passwords(&self) -> Vec<(String, String)> {
        let passwords = self.0.iter().filter(|it| it.kind == InputType::Password);
        passwords.map(|it| (it.name.clone(), it.value.clone())).collect()
    }

    /// As the file declares them. A password has no default.
    pub fn declared(self) -> Result<Map<String, Value>> {
        let declare = |Variable { name, value, kind, is_used, lacks_default, .. }| match kind {
            _ if !is_used => Err(Error::invalid(format!("the value of the input {} stands in no step", quote(&name)))
                .with_hint("give it just as it was typed or shown")),
            _ if lacks_default || kind == InputType::Password => Ok((name, json!({ "type": kind }))),
            _ => Ok((name, json!({ "type": kind, "default": value }))),
        };
        self.0.into_iter().map(declare).collect()
    }
}
