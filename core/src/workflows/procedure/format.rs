//! The YAML format of a procedure.

use std::fmt;

use indexmap::IndexMap;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use serde_saphyr::Spanned;

use super::inputs::Input;
use crate::error::{ErrorCode, Result};
use crate::model::{LazyRegex, pattern};
use crate::store::{at_line, check_size, read_yaml};

pub(super) const VERSION: u64 = 1;
const FORMAT_HINT: &str = "a procedure has `version: 1` and a list of `steps`; docs/procedures.md has the format";

pub(super) type RawSteps = Vec<Spanned<RawStep>>;

/// What is serialized of it is hashed, so that is all that decides what a run does.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a procedure, with version and steps")]
pub(super) struct Document {
    #[serde(alias = "Version")]
    pub version: u64,
    #[serde(default, alias = "Description", skip_serializing)]
    pub description: String,
    #[serde(default, alias = "Inputs")]
    pub inputs: IndexMap<String, Spanned<Input>>,
    #[serde(alias = "Start")]
    pub start: Option<Spanned<String>>,
    #[serde(default, alias = "Preconditions")]
    pub preconditions: RawSteps,
    #[serde(alias = "Steps")]
    pub steps: RawSteps,
    #[serde(default, alias = "Success")]
    pub success: RawSteps,
    #[serde(default, alias = "Outputs")]
    pub outputs: IndexMap<String, Spanned<Value>>,
}

/// A step, or a condition.
#[derive(Default, Serialize)]
pub(super) struct RawStep {
    pub fields: Map<String, Value>,
    pub steps: Option<RawSteps>,
    pub on_fail: OnFail<RawSteps>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum OnFail<Steps> {
    #[default]
    Stop,
    /// These run in the failed step's place. `continue` has none.
    Instead(Steps),
}

/// YAML reads `text: Order #12` as "Order". That is refused, unless a space after the `#` shows that a comment is
/// meant.
fn check_no_text_is_cut(file: &str, text: &str) -> Result<()> {
    static CUT: LazyRegex = pattern!(r#"^[\s-]*(?:(?:text|value):|\w+:\s+[^\s"'|>\[{#\d][^#]*)\s(#\w+)"#);
    let mut suspects =
        (1..).zip(text.lines()).filter_map(|(number, line)| Some((number, CUT.captures(line)?))).peekable();
    if suspects.peek().is_none() {
        return Ok(());
    }
    // In a block scalar the `#` starts no comment, so the line is among what was parsed.
    let read = read_yaml::<serde_json::Value>(file, text, VERSION)?.to_string();
    suspects.find(|(_, found)| !read.contains(found[0].trim())).map_or(Ok(()), |(number, found)| {
        let cause = format!("YAML takes {} for a comment: put the text in quotes, or a space after the #", &found[1]);
        Err(at_line(file, number, cause))
    })
}

impl Document {
    pub fn parse(file: &str, text: &str) -> Result<Self> {
        check_size(file, text.len())?;
        let text = text.trim_start_matches('\u{feff}');
        let document: Self = read_yaml(file, text, VERSION).map_err(|error| match error.code {
            ErrorCode::InvalidFile => error.with_hint(FORMAT_HINT),
            _ => error,
        })?;
        check_no_text_is_cut(file, text).map(|()| document)
    }

    /// The names after `call`, each with its line.
    pub fn calls(&self) -> Vec<(&str, u64)> {
        let (mut calls, mut waiting) = (Vec::new(), Vec::from_iter(&self.steps));
        while let Some(step) = waiting.pop() {
            calls.extend(step.value.fields.get("call").and_then(Value::as_str).map(|name| (name, line_of(step))));
            waiting.extend(step.value.steps.iter().flatten());
            if let OnFail::Instead(steps) = &step.value.on_fail {
                waiting.extend(steps);
            }
        }
        calls
    }
}

pub(super) fn line_of<T>(part: &Spanned<T>) -> u64 {
    part.referenced.line()
}

// By hand, as `flatten` and `untagged` would lose the lines of inner steps.
impl<'de> Deserialize<'de> for RawStep {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for RawStep {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a step, such as `op: reload`")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match &*key.to_lowercase() {
                "steps" => self.steps = Some(map.next_value()?),
                "on_fail" => self.on_fail = map.next_value()?,
                key => drop(self.fields.insert(key.into(), map.next_value()?)),
            }
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for OnFail<RawSteps> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::Stop)
    }
}

impl<'de> Visitor<'de> for OnFail<RawSteps> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("stop, continue, or a list of steps")
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<Self, E> {
        match &*word.to_lowercase() {
            "stop" => Ok(Self::Stop),
            "continue" => Ok(Self::Instead(Vec::new())),
            _ => Err(E::invalid_value(de::Unexpected::Str(word), &self)),
        }
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut steps: S) -> Result<Self, S::Error> {
        std::iter::from_fn(|| steps.next_element().transpose()).collect::<Result<_, _>>().map(Self::Instead)
    }
}
