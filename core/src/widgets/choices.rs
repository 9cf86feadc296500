//! Which of a list's options a caller means.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::browser::page_calls;
use crate::error::{Error, ErrorCode, Result};
use crate::model::{clip, quote};
use crate::page::locate::Element;

const OPTIONS_SUGGESTED: usize = 10;

page_calls!(Element: pub fn choices() -> Choices;);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Choices {
    pub options: Vec<Choice>,
    pub multiple: bool,
    pub dropdown: bool,
    /// Whether a choice may take effect with no button pressed.
    pub acts_at_once: bool,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Choice {
    pub label: String,
    /// The first line, of an option that goes on to describe itself.
    pub lead: String,
    pub value: String,
    pub selected: bool,
    pub enabled: bool,
}

impl Choice {
    pub(crate) fn has_value_of(&self, other: &Self) -> bool {
        !self.value.is_empty() && self.value == other.value
    }

    /// By its whole label or its value.
    pub(crate) fn is_called(&self, wanted: &str) -> bool {
        self.value == wanted || self.label.to_lowercase() == wanted.trim().to_lowercase()
    }

    /// `Paris` matches `Paris, France`, and `JFK` matches `New York (JFK)`. `Admin` does not match `Admin assistant`.
    fn is_called_in_short(&self, folded: &str) -> bool {
        let label = self.label.to_lowercase();
        let rest = label.strip_prefix(folded).unwrap_or_default();
        let is_set_off = [", ", " (", " <", " - ", " – ", " — ", " · "].iter().any(|it| rest.starts_with(it));
        !self.lead.is_empty() && (is_set_off || label.ends_with(&format!("({folded})")))
    }
}

impl Choices {
    /// The one option that `wanted` names: by label, by value, by label in any letter case, or by a part that is set off.
    pub fn index_of(&self, wanted: &str, list: &str) -> Result<usize> {
        let folded = wanted.trim().to_lowercase();
        let tests: [&dyn Fn(&Choice) -> bool; 4] = [
            &|it| it.label == wanted,
            &|it| it.value == wanted,
            &|it| it.label.to_lowercase() == folded || (!folded.is_empty() && it.lead.to_lowercase() == folded),
            &|it| it.is_called_in_short(&folded),
        ];
        for test in tests {
            let found: Vec<_> = self.options.iter().enumerate().filter(|(_, option)| test(option)).collect();
            match found[..] {
                [] => {}
                [(index, _)] => return Ok(index),
                [(index, first), ..]
                    if !first.value.is_empty() && found.iter().all(|(_, it)| it.value == first.value) =>
                {
                    return Ok(index);
                }
                _ => return Err(ambiguous(found.into_iter().map(|(_, option)| option).collect(), wanted, list)),
            }
        }
        Err(self.missing(wanted, list))
    }

    /// The same, unless that option is disabled.
    pub fn usable(&self, wanted: &str, list: &str) -> Result<usize> {
        let index = self.index_of(wanted, list)?;
        match &self.options[index] {
            Choice { enabled: false, selected: false, label, .. } => {
                Err(Error::new(ErrorCode::Disabled, format!("the option {} of {list} is disabled", quote(label)))
                    .with_hint("choose another option, or first do what enables it"))
            }
            _ => Ok(index),
        }
    }

    fn missing(&self, wanted: &str, list: &str) -> Error {
        let folded = clip(&wanted.trim().to_lowercase(), 200);
        let nearness = |option: &Choice| {
            let label = clip(&option.label.to_lowercase(), 200);
            f64::from(u8::from(label.contains(&folded))) + strsim::jaro_winkler(&label, &folded)
        };
        let mut near: Vec<_> = self.options.iter().map(|option| (nearness(option), quote(&option.label))).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let near: Vec<_> = near.into_iter().take(OPTIONS_SUGGESTED).map(|(_, label)| label).collect();
        let hint =
            if near.is_empty() { "it offers nothing".into() } else { format!("the nearest are {}", near.join(", ")) };
        Error::new(ErrorCode::NotFound, format!("{list} has no option {}", quote(wanted))).with_hint(hint)
    }
}

fn ambiguous(found: Vec<&Choice>, wanted: &str, list: &str) -> Error {
    let are_twins = found.iter().all(|option| option.label == found[0].label);
    let told_by =
        |option: &&Choice| quote(if are_twins && !option.value.is_empty() { &option.value } else { &option.label });
    let names: Vec<_> = found.iter().take(OPTIONS_SUGGESTED).map(told_by).collect();
    Error::new(ErrorCode::Ambiguous, format!("{list} has {} options {}", found.len(), quote(wanted)))
        .with_hint(format!("give one of {}", names.join(", ")))
}

/// `"a"`, `"a", "b"`, or `nothing`.
pub(crate) fn listed<'a>(labels: impl IntoIterator<Item = &'a String>) -> String {
    let quoted: Vec<_> = labels.into_iter().map(|label| quote(label)).collect();
    if quoted.is_empty() { "nothing".into() } else { quoted.join(", ") }
}

pub(crate) fn takes_one(list: &str) -> Error {
    Error::invalid(format!("{list} takes exactly one option"))
}
