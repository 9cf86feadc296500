//! Boxes, radio buttons and native lists.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::keyboard::focus;
use super::{Act, Action};
use crate::error::{Error, ErrorCode, Result};
use crate::input::{Chord, Gesture};
use crate::locate::{Aimed, Element, Use, aim};
use crate::model::{Target, quote};
use crate::operation::operation;
use crate::verify::{Claim, Input, Intent};

const OPTIONS_SUGGESTED: usize = 10;

/// Ticks a box, a switch or a radio button, unless it is ticked.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Check {
    /// What to tick.
    pub target: Target,
}
operation!(Check, "check", Input, Edit -> (), Acts);

impl Action for Check {
    fn target(&self) -> Option<(&Target, Use)> {
        Some((&self.target, Use::Tick))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Claim> {
        set_ticked(act, true).await
    }
}

/// Takes the tick from a box or a switch, if it has one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Uncheck {
    /// What to untick.
    pub target: Target,
}
operation!(Uncheck, "uncheck", Input, Edit -> (), Acts);

impl Action for Uncheck {
    fn target(&self) -> Option<(&Target, Use)> {
        Some((&self.target, Use::Tick))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Claim> {
        set_ticked(act, false).await
    }
}

async fn set_ticked(act: &mut Act<'_>, wanted: bool) -> Result<Claim> {
    let Aimed { element: Element { mention, .. }, point, facts } = act.aimed()?;
    let state = if wanted { "checked" } else { "unchecked" };
    if facts.checked == Some(wanted) {
        return Ok(Claim::Holds(format!("{mention} was already {state}")));
    }
    if facts.checked.is_none() && !wanted {
        return Err(Error::new(
            ErrorCode::NotEditable,
            format!("{mention} is partly checked, and a click would check it"),
        )
        .with_hint("check it, and then uncheck it"));
    }
    if facts.radio && !wanted {
        return Err(Error::new(ErrorCode::NotEditable, format!("{mention} cannot be unchecked"))
            .with_hint("check another of its group"));
    }
    act.begin(Input::Press, Intent::State).await?;
    act.send(Gesture::Click(point)).await?;
    let asks_more = act.settle().await?.page.offers_choices;
    Ok(match act.read_back().await? {
        None => Claim::None,
        Some(now) if now.checked == Some(wanted.into()) => Claim::Holds(format!("{mention} is {state}")),
        Some(_) if asks_more => {
            Claim::Broken(format!("{mention} is not {state}, and the page has brought up new controls"))
        }
        Some(_) => Claim::Broken(format!("{mention} did not stay {state}")),
    })
}

/// Chooses an option of a native list, as its only selection.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Select {
    /// The list.
    pub target: Target,
    /// The option's label, or else its value.
    pub option: String,
}
operation!(Select, "select", Input, Edit -> (), Acts);

#[derive(Deserialize)]
pub(super) struct Choices {
    pub options: Vec<Choice>,
    dropdown: bool,
}

#[derive(Deserialize)]
pub(super) struct Choice {
    label: String,
    value: String,
    pub selected: bool,
    enabled: bool,
}

impl Choices {
    /// The one option that `wanted` names: by label, then by value, then by label in any letter case.
    pub fn index_of(&self, wanted: &str, list: &str) -> Result<usize> {
        let folded = wanted.trim().to_lowercase();
        let tests: [&dyn Fn(&Choice) -> bool; 3] =
            [&|it| it.label == wanted, &|it| it.value == wanted, &|it| it.label.to_lowercase() == folded];
        for test in tests {
            let found: Vec<_> = self.options.iter().enumerate().filter(|(_, option)| test(option)).collect();
            match found[..] {
                [] => {}
                [(index, first), ..] if found.iter().all(|(_, other)| other.value == first.value) => return Ok(index),
                _ => {
                    let values: Vec<_> =
                        found.iter().take(OPTIONS_SUGGESTED).map(|(_, option)| quote(&option.value)).collect();
                    return Err(Error::new(
                        ErrorCode::Ambiguous,
                        format!("{list} has {} options {}", found.len(), quote(wanted)),
                    )
                    .with_hint(format!("give one of their values: {}", values.join(", "))));
                }
            }
        }
        let nearness = |option: &Choice| {
            let label = option.label.to_lowercase();
            f64::from(u8::from(label.contains(&folded)))
                + strsim::jaro_winkler(&label, &crate::model::clip(&folded, 200))
        };
        let mut near: Vec<_> = self.options.iter().map(|option| (nearness(option), quote(&option.label))).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let near: Vec<_> = near.into_iter().take(OPTIONS_SUGGESTED).map(|(_, label)| label).collect();
        Err(Error::new(ErrorCode::NotFound, format!("{list} has no option {}", quote(wanted)))
            .with_hint(format!("the nearest are {}", near.join(", "))))
    }

    /// The keys that open a dropdown, go to an option and take it. The page hears of that one option only.
    fn keys_to(&self, index: usize) -> Result<Vec<Chord>> {
        let steps = self.options[..index].iter().filter(|option| option.enabled).count();
        let from_end = self.options[index + 1..].iter().filter(|option| option.enabled).count();
        let way = if steps <= from_end {
            format!("Home {}", "ArrowDown ".repeat(steps))
        } else {
            format!("End {}", "ArrowUp ".repeat(from_end))
        };
        Chord::parse_all(&format!("{way} Enter"))
    }
}

impl Action for Select {
    fn target(&self) -> Option<(&Target, Use)> {
        Some((&self.target, Use::Choose))
    }

    async fn perform(&self, act: &mut Act<'_>) -> Result<Claim> {
        let list = act.aimed()?;
        let name = &list.element.mention;
        let choices: Choices = list.element.ask("choices", json!({})).await?;
        let index = choices.index_of(&self.option, name)?;
        let Choice { label, value, selected, enabled } = &choices.options[index];
        if *selected && choices.options.iter().filter(|option| option.selected).count() == 1 {
            return Ok(Claim::Holds(format!("{name} already has {} selected", quote(label))));
        }
        if !enabled {
            return Err(Error::new(ErrorCode::Disabled, format!("the option {} of {name} is disabled", quote(label))));
        }
        if choices.dropdown {
            choose_in_dropdown(act, &list.element, &choices, index).await?;
        } else {
            click_option(act, &list.element, index).await?;
        }
        act.settle().await?;
        act.aimed = Some(list.clone());
        if act.read_back().await?.is_none() {
            return Ok(Claim::None);
        }
        let now: Choices = act.aimed()?.element.ask("choices", json!({})).await?;
        let chosen: Vec<_> = now.options.iter().filter(|option| option.selected).collect();
        Ok(match chosen[..] {
            [only] if only.value == *value => Claim::Holds(format!("{name} has {} selected", quote(label))),
            [] => Claim::Broken(format!("{name} has nothing selected")),
            [first, ..] => {
                Claim::Broken(format!("{name} has {} selected instead of {}", quote(&first.label), quote(label)))
            }
        })
    }
}

async fn choose_in_dropdown(act: &mut Act<'_>, list: &Element, choices: &Choices, index: usize) -> Result<()> {
    focus(list).await?;
    act.begin(Input::Keys, Intent::State).await?;
    // On macOS the list is a menu of the system's, which the protocol's keys do not reach.
    if cfg!(target_os = "macos") {
        return act.deliver(list.ask::<bool>("setOption", json!({ "index": index }))).await.map(drop);
    }
    act.send(Gesture::Keys(Chord::parse_all("Alt+ArrowDown")?)).await?;
    // On a closed list each arrow would choose an option, and Enter might send the form.
    if list.ask("isOpen", json!({})).await? {
        act.send(Gesture::Keys(choices.keys_to(index)?)).await?;
    }
    Ok(())
}

async fn click_option(act: &mut Act<'_>, list: &Element, index: usize) -> Result<()> {
    let context = act.context;
    let option = Target::by_ref(format!(
        "e{}",
        list.related("option", json!({ "index": index }), &context.engine.refs).await?.number
    ));
    let aimed = aim(context.locator(&act.tab), &option, Use::Press, context.patience(), context.deadline).await?;
    let point = act.aimed.insert(aimed).point;
    act.begin(Input::Press, Intent::State).await?;
    act.send(Gesture::Click(point)).await
}
