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
    pub sort: Sort,
    pub default: Option<Value>,
    pub choices: Vec<String>,
    #[serde(skip_serializing)]
    pub description: String,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Sort {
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
    pub fn kind(&self) -> Kind {
        match self.sort {
            Sort::Text if !self.choices.is_empty() => Kind::Words(self.choices.clone()),
            Sort::Text | Sort::Secret | Sort::Password => Kind::Text,
            Sort::Number => Kind::Number,
            Sort::Boolean => Kind::Flag,
            Sort::List => Kind::List(Kind::Any.into()),
            Sort::Url => Kind::Url,
            Sort::Path => Kind::Path,
        }
    }

    /// A command line has only texts, so each type is also read from one. The fault never quotes the value.
    pub fn accept(&self, value: &Value) -> Result<Value, String> {
        let text = value.as_str().map(str::trim);
        let read = || text.map_or(Some(value.clone()), |text| serde_json::from_str(text).ok());
        let (accepted, wanted) = match self.sort {
            Sort::Text if !self.choices.is_empty() => {
                let is_meant = |choice: &&String| text.is_some_and(|text| text.to_lowercase() == choice.to_lowercase());
                let choice = self.choices.iter().find(is_meant);
                return choice.map(|it| it.clone().into()).ok_or_else(|| format!("one of {}", self.choices.join(", ")));
            }
            Sort::Text | Sort::Path | Sort::Password => (text.map(|_| value.clone()), "a text: put it in quotes"),
            Sort::Number => (read().filter(Value::is_number), "a number"),
            Sort::Boolean => (
                value.as_bool().or(text.and_then(|it| it.to_lowercase().parse().ok())).map(Into::into),
                "true or false",
            ),
            Sort::List => (read().filter(Value::is_array), "a list, as in [\"a\", \"b\"]"),
            Sort::Url => (text.and_then(web_address).map(Into::into), "an http or https address"),
            Sort::Secret => {
                (text.and_then(|name| SecretName::new(name).ok()).map(|it| it.as_str().into()), "a secret's name")
            }
        };
        accepted.ok_or_else(|| wanted.into())
    }
}

/// The given values in their types, and the defaults of the rest.
pub(super) fn accept(inputs: &Inputs, given: impl IntoIterator<Item = (String, Value)>) -> Result<Map<String, Value>> {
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
    if lacking.is_empty() {
        Ok(())
    } else {
        Err(invalid(inputs, format!("it needs a value for {}", lacking.join(", "))))
    }
}

fn invalid(inputs: &Inputs, message: String) -> Error {
    let hint = match inputs.keys().map(String::as_str).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => "it has no inputs".into(),
        names => format!("its inputs are {names}"),
    };
    Error::invalid(message).with_hint(hint)
}
