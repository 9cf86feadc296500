//! A procedure's typed inputs.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::kind::Kind;
use crate::error::{Error, Result};
use crate::model::{SecretName, quote, web_address};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an input, such as `{ type: text }`")]
pub(super) struct Input {
    #[serde(rename = "type")]
    pub kind: InputType,
    pub default: Option<Value>,
    pub choices: Vec<String>,
    #[serde(skip_serializing)]
    pub description: String,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum InputType {
    #[default]
    #[serde(alias = "string")]
    Text,
    Number,
    Boolean,
    List,
    Url,
    Path,
    /// The name of a secret in the vault.
    Secret,
    /// A value that is masked, and never stored.
    Password,
}

pub(super) type Inputs = IndexMap<String, Input>;

impl Input {
    pub fn value_kind(&self) -> Kind {
        match self.kind {
            InputType::Text if !self.choices.is_empty() => Kind::Words(self.choices.clone()),
            InputType::Text | InputType::Secret | InputType::Password => Kind::Text,
            InputType::Number => Kind::Number,
            InputType::Boolean => Kind::Flag,
            InputType::List => Kind::List(Kind::Any.into()),
            InputType::Url => Kind::Url,
            InputType::Path => Kind::Path,
        }
    }

    /// A command line has only strings, so each type is also parsed from one. The error never quotes the value, which
    /// may be a password.
    pub fn accept(&self, value: &Value) -> Result<Value, String> {
        let text = value.as_str().map(str::trim);
        let read = || text.map_or(Some(value.clone()), |text| serde_json::from_str(text).ok());
        let flag = || text?.to_lowercase().parse().ok();
        let (accepted, wanted) = match self.kind {
            InputType::Text if !self.choices.is_empty() => {
                let is_meant = |choice: &&String| text.is_some_and(|text| text.to_lowercase() == choice.to_lowercase());
                let choice = self.choices.iter().find(is_meant);
                return choice.map(|it| it.clone().into()).ok_or_else(|| format!("one of {}", self.choices.join(", ")));
            }
            InputType::Text | InputType::Path | InputType::Password => {
                (text.map(|_| value.clone()), "a text: put it in quotes")
            }
            InputType::Number => (read().filter(Value::is_number), "a number"),
            InputType::Boolean => (value.as_bool().or_else(flag).map(Into::into), "true or false"),
            InputType::List => (read().filter(Value::is_array), "a list, as in [\"a\", \"b\"]"),
            InputType::Url => (text.and_then(web_address).map(Into::into), "an http or https URL"),
            InputType::Secret => {
                (text.and_then(|name| SecretName::new(name).ok()).map(|it| it.as_str().into()), "a secret's name")
            }
        };
        accepted.ok_or_else(|| wanted.into())
    }
}

/// The given values in their types, and the defaults of the rest.
pub(super) fn accept(inputs: &Inputs, given: Map<String, Value>) -> Result<Map<String, Value>> {
    let defaults = inputs.iter().filter_map(|(name, input)| Some((name.clone(), input.default.clone()?)));
    let accept = |(name, value): (String, Value)| {
        let name = name.to_lowercase();
        let input = inputs.get(&name).ok_or_else(|| invalid(inputs, format!("there is no input {}", quote(&name))))?;
        let value =
            input.accept(&value).map_err(|wanted| invalid(inputs, format!("the input {name} must be {wanted}")))?;
        Ok((name, value))
    };
    defaults.chain(given.into_iter().filter(|(_, value)| !value.is_null())).map(accept).collect()
}

pub(super) fn check_complete(inputs: &Inputs, has: impl Fn(&str) -> bool) -> Result<()> {
    let lacking: Vec<_> =
        inputs.iter().filter(|(name, it)| it.default.is_none() && !has(name)).map(|(name, _)| &**name).collect();
    let incomplete = || invalid(inputs, format!("it needs a value for {}", lacking.join(", ")));
    lacking.is_empty().then_some(()).ok_or_else(incomplete)
}

fn invalid(inputs: &Inputs, message: String) -> Error {
    let hint = match inputs.keys().map(String::as_str).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => "it has no inputs".into(),
        names => format!("its inputs are {names}"),
    };
    Error::invalid(message).with_hint(hint)
}
